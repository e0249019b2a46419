//! Genetic programming: two searches over the trees of [`crate::program`].

mod cut_counts;
mod racing;
mod settings;
mod steady_state;

pub use racing::{RacingGp, RacingGpSettings};
pub use settings::GpSettings;
pub use steady_state::Gp;
