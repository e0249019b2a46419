//! Studies on disk, and the files that experiments name.
//!
//! A [`Study`] runs every arm from every seed, into one folder that survives being killed.
//! [`Disk`] gives the core its files and maps.
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

mod controller;
mod disk;
pub mod files;
mod folder;
mod lock;
pub mod maps;
mod pool;
mod publish;
mod remote;
mod robot_run;
mod store;
mod study;
mod tables;

pub use controller::{open_controller, open_elite};
pub use disk::Disk;
pub use pool::{RunId, thread_pool};
pub use remote::{Slice, run_slice};
pub use robot_run::{Operator, RobotRun};
pub use store::Store;
pub use study::{Shard, StartOptions, Study};
