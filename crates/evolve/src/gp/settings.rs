//! The parameters of genetic programming.

use serde::{Deserialize, Serialize};

use crate::program::{Crossover, TreeLimits};

/// The parameters of [`Gp`](crate::Gp).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpSettings {
    /// The number of members, which must be at least 4.
    pub population: usize,
    /// How crossover chooses its cuts.
    pub crossover: Crossover,
    /// The chance that a child also gets a subtree mutation.
    pub mutation: f64,
    /// The depth of the deepest trees in the first population.
    pub initial_depth: usize,
    /// The largest trees that any operator may make.
    pub limits: TreeLimits,
}

impl Default for GpSettings {
    fn default() -> Self {
        Self {
            population: 50,
            crossover: Crossover::Random,
            mutation: 0.1,
            initial_depth: 4,
            limits: TreeLimits::default(),
        }
    }
}
