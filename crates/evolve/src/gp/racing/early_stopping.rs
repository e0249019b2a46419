//! Early stopping: a trial ends once even the best finish seen so far could not save it.

use serde::{Deserialize, Serialize};

use crate::problem::Outcome;

/// The number of points in a trial at which it may be stopped.
const STOPPING_POINTS: usize = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct EarlyStopping {
    /// For each stopping point, the most fitness that any trial has gained from there to its end.
    largest_gains: [Option<f64>; STOPPING_POINTS],
}

impl EarlyStopping {
    /// Returns the thresholds below which a trial cannot be expected to reach `target`.
    ///
    /// With no target, no trial is stopped, but its interim fitness is still reported.
    pub fn thresholds(&self, target: Option<f64>) -> Vec<Option<f64>> {
        self.largest_gains
            .iter()
            .map(|&gain| Some(target? - gain?))
            .collect()
    }

    /// Learns from a trial that ran to its end.
    pub fn record(&mut self, outcome: &Outcome) {
        for (largest, &interim) in self.largest_gains.iter_mut().zip(&outcome.extras.interim) {
            let gain = outcome
                .fitness
                .zip(interim)
                .map(|(fitness, interim)| fitness - interim);
            if gain > *largest {
                *largest = gain;
            }
        }
    }
}
