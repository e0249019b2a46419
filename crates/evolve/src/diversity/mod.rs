//! Searches for many different behaviours, and not only for the best one.
//!
//! A genome's behaviour is the mean of its [measures](crate::Outcome::measures) over the instances.

mod archive;
mod cma_mae;
mod grid;
mod illumination;
mod map_elites;
mod novelty;
mod settings;

pub use archive::{Archive, Elite};
pub use cma_mae::{CmaMae, CmaMaeSettings};
pub use grid::{Axis, Grid};
pub use map_elites::MapElites;
pub use novelty::NoveltySearch;
pub use settings::DiversitySettings;
