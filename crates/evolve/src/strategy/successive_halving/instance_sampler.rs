//! Chooses the few instances on which a generation is evaluated, with a bias toward the hard ones.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::statistics::mean;
use crate::strategy::incumbent::moving_average;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct InstanceSampler {
    /// A moving average of the scores on each instance. One that has none yet counts as hardest.
    average_scores: Vec<Option<f64>>,
}

impl InstanceSampler {
    pub fn new(instances: usize) -> Self {
        Self {
            average_scores: vec![None; instances],
        }
    }

    /// Draws `count` distinct instances, each as the harder of two random ones.
    pub fn draw(&self, count: usize, random: &mut impl Rng) -> Vec<usize> {
        let instances = self.average_scores.len();
        if count == instances {
            return (0..instances).collect();
        }
        let mut drawn = Vec::new();
        while drawn.len() < count {
            let first = random.random_range(0..instances);
            let second = random.random_range(0..instances);
            let harder = if self.average_scores[second] < self.average_scores[first] {
                second
            } else {
                first
            };
            if !drawn.contains(&harder) {
                drawn.push(harder);
            }
        }
        drawn
    }

    /// Takes a row for each sample, with its score on each of `instances`.
    pub fn record(&mut self, instances: &[usize], rows: &[Vec<f64>]) {
        for (column, &instance) in instances.iter().enumerate() {
            let scores: Vec<_> = rows.iter().map(|row| row[column]).collect();
            let average = &mut self.average_scores[instance];
            *average = Some(moving_average(*average, mean(&scores)));
        }
    }
}
