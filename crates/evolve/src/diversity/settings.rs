//! The parameters that the searches for diversity share.

use serde::{Deserialize, Serialize};

use super::grid::Grid;

/// The parameters of [`MapElites`](super::MapElites) and [`NoveltySearch`](super::NoveltySearch).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiversitySettings {
    /// The cells of the archive.
    pub grid: Grid,
    /// The new genomes in each generation.
    pub population: usize,
    /// The standard deviation of a mutation.
    pub sigma: f64,
}
