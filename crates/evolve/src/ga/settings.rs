//! The parameters of the genetic algorithm.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The parameters of a [`Ga`](crate::Ga).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaSettings {
    /// The number of members, which must be at least 2.
    pub population: usize,
    /// How parents are chosen.
    pub selection: Selection,
    /// The number of members that meet in a tournament.
    pub tournament: usize,
    /// The crowding factor. A child replaces one of this many members, drawn from all but the best.
    pub crowding: usize,
    /// Which of those members the child replaces.
    pub replacement: Replacement,
    /// The trials per instance for every child, for one above `retest_above`, and for a new best.
    pub trials: [u32; 3],
    /// The fitness above which a child is retested. `None` stands for the population's mean at the
    /// start of the generation.
    pub retest_above: Option<f64>,
}

impl Default for GaSettings {
    /// Returns the paper's values, except for its threshold of 250, which belongs to its task.
    fn default() -> Self {
        Self {
            population: 100,
            selection: Selection::Tournament,
            tournament: 2,
            crowding: 3,
            replacement: Replacement::Similar,
            trials: [1, 10, 100],
            retest_above: None,
        }
    }
}

/// How parents are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selection {
    /// Tournaments by fitness, as in the paper.
    Tournament,
    /// Epsilon-lexicase selection over the instances.
    Lexicase,
    /// Tournaments by a weighted mean over the instances, with stepwise adaptation of the weights.
    Saw,
}

/// Which of the members drawn for crowding a child replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Replacement {
    /// The one that is most like the child.
    Similar,
    /// The one with the lowest fitness.
    Worst,
}
