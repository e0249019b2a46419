//! Tasks, and the episodes that turn genomes into scores on them.
//!
//! A [`task::Task`] holds a world, a robot, its starts, the formulas and the controller's design.
//! [`rollout`] runs episodes of it, and a [`search::Plan`] starts a search for its controller.
//!
//! It reads no file, clock or environment variable, so it also runs as WebAssembly. Whatever is
//! needed from outside is asked of a [`host::Host`].
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

pub mod behaviour;
pub mod controller;
pub mod environment;
pub mod error;
pub mod formula;
pub mod host;
pub mod instance;
pub mod map;
pub mod monitor;
pub mod regions;
pub mod replay;
pub mod rollout;
pub mod scoring;
pub mod search;
pub mod task;
