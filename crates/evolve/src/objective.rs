//! What is maximised over the instances.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::statistics::{mean, sorted};

/// Keeps a product such as 0.1 × 30, which is slightly above 3, from being rounded up to 4.
const ROUNDING_MARGIN: f64 = 1e-9;

/// How the scores on the instances are combined into one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    /// The mean over all instances.
    #[default]
    Mean,
    /// The score on the worst instance.
    Worst,
    /// The mean of this share of the instances, the lowest ones, rounded up to whole instances.
    WorstShare(f64),
}

impl Objective {
    /// Combines `scores`, which has one value for each instance.
    pub fn of(self, scores: &[f64]) -> f64 {
        match self {
            Self::Mean => mean(scores),
            Self::Worst => scores.iter().copied().fold(f64::MAX, f64::min),
            Self::WorstShare(share) => {
                let count = (share * scores.len() as f64 - ROUNDING_MARGIN).ceil() as usize;
                mean(&sorted(scores)[..count.clamp(1, scores.len())])
            }
        }
    }
}
