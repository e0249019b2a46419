//! The parameters of racing genetic programming.

use serde::{Deserialize, Serialize};

use crate::gp::settings::GpSettings;
use crate::ingredient::Ingredient;
use crate::program::Crossover;

const DEFAULT_MUTATION_CHANCE: f64 = 0.85;

/// The parameters of [`RacingGp`](crate::RacingGp).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RacingGpSettings {
    /// How trees are made and varied. Here `population` is the number of random programs that the
    /// search starts with unless one is infused, and the number of trials in a generation.
    /// `mutation` is the chance that a child comes from mutation instead of crossover.
    pub trees: GpSettings,
    /// The ingredients that are left out.
    pub without: Vec<Ingredient>,
}

impl Default for RacingGpSettings {
    fn default() -> Self {
        Self {
            trees: GpSettings {
                crossover: Crossover::Used,
                mutation: DEFAULT_MUTATION_CHANCE,
                ..GpSettings::default()
            },
            without: Vec::new(),
        }
    }
}

impl RacingGpSettings {
    pub(super) fn uses(&self, ingredient: Ingredient) -> bool {
        !self.without.contains(&ingredient)
    }
}
