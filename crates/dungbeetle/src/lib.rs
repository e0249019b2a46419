//! An evolutionary-robotics workbench: it evolves controllers for small wheeled robots, repeats to the byte,
//! and says whether a difference is real.
//!
//! Data flows one way. Files become a checked [`experiment::Experiment`], whose [`task::Task`] turns genomes into
//! scores. A [`study::Study`] runs the searches and stores their results.

pub mod arena;
pub mod champion;
pub mod cli;
pub mod controller;
pub mod diagnostic;
pub mod error;
pub mod experiment;
pub mod export;
pub mod files;
mod format_1;
pub mod formula;
pub mod hardness;
pub mod link;
pub mod maps;
mod monitor;
pub mod numbers;
pub mod picture;
pub mod plan;
pub mod regions;
pub mod replay;
pub mod report;
pub mod rollout;
pub mod scoring;
pub mod study;
pub mod task;

pub use error::{Error, Result};
