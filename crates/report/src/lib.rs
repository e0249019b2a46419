//! Everything that dungbeetle writes for people to look at: pictures, pages, sentences and C.
//!
//! It returns text and bytes, and leaves writing them to its caller.
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

pub mod export;
pub mod numbers;
pub mod page;
pub mod picture;
pub mod wording;
