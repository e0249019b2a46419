//! An evolutionary-robotics workbench. It evolves controllers for small wheeled robots, repeats to
//! the byte, and says whether a difference is real.
//!
//! | To | Use |
//! |---|---|
//! | Describe a task and a study, or change a preset or a file | [`Builder`] |
//! | Run the study into a folder | [`Experiment::run`] |
//! | Score genomes of your own | [`Experiment::task`] and [`Task::score`] |
//! | Use what a run found | [`Champion`] |
//! | Plug in a kind of controller, or a search | [`Controller`], [`Search`] |
//!
//! Lengths are in millimetres and angles in degrees. The origin is at the bottom left.
//!
//! # Example
//!
//! This teaches a robot to get as far from its start as it can, in a room with a post.
//!
//! ```
//! use dungbeetle::{Builder, Split};
//!
//! let experiment = Builder::new()
//!     .size([600.0, 600.0])
//!     .post([300.0, 300.0], 40.0)
//!     .robot("khepera")
//!     .random_starts(Split::Train, 8)
//!     .episode(50, "distance(robot, start(robot))")
//!     .set("search.budget", 100_000)
//!     .build()?;
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//! let summary = experiment.run(folder)?;
//! let train = summary.arms[0].scores.train.as_ref().unwrap();
//! assert!(train.mean > Some(150.0));
//! # Ok::<(), dungbeetle::Error>(())
//! ```
//!
//! The `plugins` example runs a study with a controller and a search of its own.

mod builder;
mod champion;
mod cli;
mod experiment;
mod task;

pub use builder::Builder;
pub use champion::Champion;
pub use cli::command_line;
pub use dungbeetle_experiment::run::{
    ArmSummary, Comparison, Missing, SplitSummary, Splits, Summary, Verdict,
};
pub use dungbeetle_task::controller::Controller;
pub use dungbeetle_task::error::{Error, Result};
pub use dungbeetle_task::instance::Split;
pub use dungbeetle_task::scoring::Scores;
pub use dungbeetle_task::search::Search;
pub use experiment::Experiment;
pub use task::Task;
