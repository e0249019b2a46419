//! The core of dungbeetle: from the text of an experiment to the record of a finished run.
//!
//! It reads no file, clock or environment variable, so it also runs as WebAssembly. Whatever it
//! needs from outside, it asks of a [`host::Host`].
//!
//! Text becomes a checked [`experiment::Experiment`]. Each of its arms has a [`task::Task`], on
//! which [`rollout`] turns genomes into scores, and a [`search::Plan`], which starts a search. A
//! [`run::Job`] joins the two.
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

pub mod champion;
pub mod controller;
pub mod diagnostic;
pub mod environment;
pub mod error;
pub mod experiment;
mod format_1;
pub mod formula;
pub mod hardness;
pub mod host;
pub mod instance;
pub mod map;
pub mod monitor;
pub mod regions;
pub mod replay;
mod robot_model;
pub mod rollout;
pub mod run;
pub mod scoring;
pub mod search;
pub mod task;
pub mod version;
