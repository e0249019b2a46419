//! The parameters of racing genetic programming.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gp::settings::GpSettings;
use crate::program::Crossover;

const DEFAULT_MUTATION_CHANCE: f64 = 0.85;

/// A part of racing genetic programming that can be left out, to measure what it contributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ingredient {
    /// A program's score is the mean of all its episodes, and a promising one runs again.
    Racing,
    /// Programs rank by their mean minus its standard error, so that luck in few episodes does not
    /// lead.
    Caution,
    /// A child that behaves like a program already tried is not run.
    Novelty,
    /// Mutations fall on nodes that ran.
    UsedMutation,
    /// A new program's episode ends once no ending seen so far could save it.
    EarlyStopping,
    /// The end of the budget goes to the best few programs in turn, so that a late rival must prove
    /// itself. Episodes in a row do not, since a robot that is not put back may settle into a loop
    /// that meets no wall.
    FinalRace,
}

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
