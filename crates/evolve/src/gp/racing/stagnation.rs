//! Tells when racing genetic programming is stuck.

use serde::{Deserialize, Serialize};

use crate::problem::valid_score;

/// A challenger is progress if it beats the incumbent by this share of all gain so far.
const SMALLEST_GAIN: f64 = 0.01;
/// The search is stuck after this many challengers without progress.
const PATIENCE: usize = 50;
/// It waits longer by this share of the challengers that its last progress took.
const PATIENCE_GROWTH: f64 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stagnation {
    first_mean: Option<f64>,
    /// The number of the last challenger that was progress.
    last_progress: usize,
}

impl Stagnation {
    /// Takes a challenger's mean at the end of its race, and the incumbent's.
    pub fn record(&mut self, challenger: usize, mean: f64, incumbent: Option<f64>) {
        self.first_mean = self.first_mean.or(valid_score(mean));
        let whole_gain = mean - self.first_mean.unwrap_or(mean);
        if incumbent.is_none_or(|incumbent| mean - incumbent > SMALLEST_GAIN * whole_gain.abs()) {
            self.last_progress = challenger;
        }
    }

    pub fn is_stuck(&self, challengers: usize) -> bool {
        let patience = PATIENCE + (PATIENCE_GROWTH * self.last_progress as f64) as usize;
        challengers > self.last_progress + patience
    }
}
