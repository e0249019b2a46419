//! What is kept of a finished run.

use dungbeetle_evolve::Record;
use serde::{Deserialize, Serialize};

use crate::champion::{Champion, StoredController};
use crate::experiment::{Arm, Split};

/// `None` is how stored files say that a number was not finite.
pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryRow {
    #[serde(flatten)]
    pub record: Record,
    /// The champion of that moment on fresh noise, per split, in the rows where it was scored.
    pub fresh: [Option<f64>; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub arm: String,
    pub seed: u64,
    pub steps: u64,
    /// The part of `steps` that went to specialists.
    pub specialist_steps: u64,
    /// Episodes whose fitness was not finite, in the search and in the final scoring.
    pub non_finite: u64,
    pub controller: StoredController,
    /// The champion's mean on each instance, on fresh noise.
    pub scores: Vec<Option<f64>>,
    /// Per split, the champion's mean of each measure.
    pub measures: [Vec<Option<f64>>; 2],
    pub history: Vec<HistoryRow>,
}

impl RunRecord {
    pub fn belongs_to(&self, arm: &Arm, seed: u64) -> bool {
        self.arm == arm.name && self.seed == seed && self.scores.len() == arm.task.instances.len()
    }

    /// The mean over a split's instances.
    pub fn score(&self, split: Split) -> Option<f64> {
        self.history.last()?.fresh[split as usize]
    }

    /// What its search maximised, on fresh noise. Champions are compared by it.
    pub fn merit(&self, arm: &Arm) -> Option<f64> {
        let scores: Option<Vec<_>> = arm.task.split(Split::Train).iter().map(|&index| self.scores[index]).collect();
        scores.map(|scores| arm.plan.objective().of(&scores))
    }

    pub fn champion(&self, arm: &Arm) -> Champion {
        Champion::new(arm, self.seed, self.score(Split::Train), self.steps, self.controller.clone())
    }
}
