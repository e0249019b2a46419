//! From the text of an experiment to the record of a finished run.
//!
//! Text becomes a checked [`Experiment`]. Each of its [`Arm`]s has a task and a plan for a search,
//! which a [`run::Job`] joins. Like `dungbeetle-task`, this crate reads no file, clock or
//! environment variable, so it also runs as WebAssembly.
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

pub mod champion;
pub mod diagnostic;
mod file;
mod format_1;
pub mod hardness;
mod robot_model;
pub mod run;
pub mod version;

pub use file::{
    Arm, ControllerSpec, Experiment, Layers, PRESETS, Preset, Spec, StartCheck, StudySpec,
    is_whole, plan_for_problem, schema, task_for,
};
