//! Evolutionary search over problems that have many instances. It knows nothing of robots.
//!
//! A [`Search`] asks for a [`Batch`] of trials and is told their [`Outcome`]s. A [`Run`] holds a search
//! to its budget and keeps its history. [`Infusion`] wraps any search, and seeds it with specialists.
//! Higher fitness is always better. Every state is plain serde data, so a checkpoint is just that state.

mod exam;
mod ga;
mod gp;
mod infusion;
pub mod network;
mod objective;
mod problem;
pub mod program;
mod run;
mod search;
mod seed;
mod specialists;
pub mod statistics;
mod strategy;
mod thrifty;

pub use exam::evenly_spaced;
pub use ga::{Ga, GaSettings, Replacement, Selection};
pub use gp::{Gp, GpSettings};
pub use infusion::{Choice, Infusion};
pub use objective::Objective;
pub use problem::{Batch, Outcome, Problem, Trial, finite};
pub use run::{Limits, Record, Run, Stop};
pub use search::{Scope, Search, Standing};
pub use seed::{derive_seed, seed_from_name};
pub use specialists::{Specialist, Specialists};
pub use strategy::{CmaEs, Derby, DerbySettings, HillClimb, MAX_WEIGHTS_AT_ONCE, OpenEs, StrategySettings};
pub use thrifty::{Ingredient, Thrifty, ThriftySettings};
