//! A strategy that has not been dropped yet, with what is known of how well it does.

use serde::{Deserialize, Serialize};

use super::snes::Snes;
use crate::problem::{WORST, valid_score};
use crate::ranking::index_of_best;
use crate::statistics::mean;
use crate::strategy::incumbent::{Scored, keep_if_better, moving_average};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Candidate {
    pub strategy: Snes,
    /// Its best sample of this round, which can beat the centre where peaks are very narrow.
    pub best_sample: Option<Scored>,
    /// A moving average of its samples' scores.
    pub average_score: f64,
}

impl Candidate {
    pub fn new(centre: Vec<f64>, sigma: f64) -> Self {
        Self {
            strategy: Snes::new(centre, sigma),
            best_sample: None,
            average_score: WORST,
        }
    }

    pub fn has_run_this_round(&self) -> bool {
        self.best_sample.is_some()
    }

    pub fn update(&mut self, samples: &[Vec<f32>], scores: &[f64], pace: f64) {
        let best = index_of_best(scores);
        keep_if_better(&mut self.best_sample, scores[best], &samples[best]);
        self.average_score = moving_average(valid_score(self.average_score), mean(scores));
        self.strategy.update(scores, pace);
    }
}
