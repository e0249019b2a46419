//! Searches over plain vectors of numbers: evolution strategies and hill climbing.
//!
//! They compute in `f64`, and their genomes are `Vec<f32>`.

mod cma_es;
mod hill_climb;
mod incumbent;
mod open_es;
mod settings;
mod successive_halving;
mod warm_start;

pub use cma_es::CmaEs;
pub(crate) use cma_es::{Distribution, Sample};
pub use hill_climb::HillClimb;
pub use open_es::OpenEs;
pub use settings::{MAX_WEIGHTS_AT_ONCE, StrategySettings};
pub use successive_halving::{SuccessiveHalving, SuccessiveHalvingSettings};
