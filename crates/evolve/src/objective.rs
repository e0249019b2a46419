//! What is maximised over the instances.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::statistics::{mean, sorted};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    #[default]
    Mean,
    Worst,
    /// The mean of this share of the instances, the lowest ones, rounded up to whole instances.
    WorstShare(f64),
}

impl Objective {
    /// `scores` has one value per instance.
    pub fn of(self, scores: &[f64]) -> f64 {
        match self {
            Self::Mean => mean(scores),
            Self::Worst => scores.iter().copied().fold(f64::MAX, f64::min),
            Self::WorstShare(share) => {
                // The margin keeps 0.1 × 30 from rounding up to 4.
                mean(&sorted(scores)[..((share * scores.len() as f64 - 1e-9).ceil() as usize).clamp(1, scores.len())])
            }
        }
    }
}
