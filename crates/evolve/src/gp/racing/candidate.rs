//! A program with the statistics of its trials.

use serde::{Deserialize, Serialize};

use crate::problem::Outcome;
use crate::program::{Parent, Program};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Candidate {
    pub program: Program,
    pub was_infused: bool,
    /// The instance of its first trial.
    first_instance: usize,
    /// How often each of its nodes ran, summed over its trials.
    pub usage: Vec<u32>,
    pub trials: u32,
    /// The mean score of its trials.
    pub mean: f64,
    /// The sum of the scores' squared deviations from that mean.
    pub squared_deviations: f64,
}

impl Candidate {
    pub fn new(program: Program, was_infused: bool, first_instance: usize) -> Self {
        let usage = vec![0; program.nodes().len()];
        Self {
            program,
            was_infused,
            first_instance,
            usage,
            trials: 0,
            mean: 0.0,
            squared_deviations: 0.0,
        }
    }

    pub fn as_parent(&self) -> Parent<'_> {
        Parent {
            program: &self.program,
            usage: &self.usage,
        }
    }

    /// Takes the instances in turn, which keeps a short series of trials fair.
    pub fn next_instance(&self, instances: usize) -> usize {
        (self.first_instance + self.trials as usize) % instances
    }

    /// Adds a trial to its statistics, by Welford's algorithm.
    pub fn record(&mut self, outcome: &Outcome) {
        self.trials += 1;
        for (total, &count) in self.usage.iter_mut().zip(&outcome.extras.usage) {
            *total = total.saturating_add(count);
        }
        let deviation = outcome.score() - self.mean;
        self.mean += deviation / f64::from(self.trials);
        self.squared_deviations += deviation * (outcome.score() - self.mean);
    }
}
