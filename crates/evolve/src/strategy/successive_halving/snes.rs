//! The separable natural evolution strategy (SNES) of Schaul, Glasmachers and Schmidhuber (2011),
//! with mirrored samples. Its cost per sample is linear in the dimension.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::ranking::utilities;
use crate::vector::{standard_normal, to_gene, to_genome};

/// The paper's rate is 1. With few samples on few instances a step is mostly noise, and a smaller
/// one does better.
const CENTRE_LEARNING_RATE: f64 = 0.7;
/// The standard deviations adapt this many times as fast as in the paper, since runs are short.
const SIGMA_RATE_FACTOR: f64 = 2.0;
/// The weight of the newest centre in the averaged centre.
const AVERAGING_RATE: f64 = 0.1;
const SMALLEST_SIGMA: f64 = 1e-7;
const LARGEST_SIGMA: f64 = 1e4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snes {
    centre: Vec<f64>,
    /// The standard deviation of each coordinate.
    sigmas: Vec<f64>,
    /// A moving average of the centre, which is less noisy than the centre itself.
    averaged_centre: Vec<f64>,
    /// The direction of each mirrored pair of the last samples.
    directions: Vec<Vec<f64>>,
}

impl Snes {
    pub fn new(centre: Vec<f64>, sigma: f64) -> Self {
        Self {
            sigmas: vec![sigma; centre.len()],
            averaged_centre: centre.clone(),
            centre,
            directions: Vec::new(),
        }
    }

    pub fn averaged_centre(&self) -> Vec<f32> {
        to_genome(&self.averaged_centre)
    }

    /// Draws mirrored pairs of samples. The two of a pair are adjacent.
    pub fn sample(&mut self, pairs: usize, random: &mut impl Rng) -> Vec<Vec<f32>> {
        self.directions.clear();
        let mut samples = Vec::new();
        for _ in 0..pairs {
            let direction = standard_normal(self.centre.len(), random);
            for sign in [1.0, -1.0] {
                let gene = |index: usize| {
                    to_gene(self.centre[index] + sign * self.sigmas[index] * direction[index])
                };
                samples.push((0..direction.len()).map(gene).collect());
            }
            self.directions.push(direction);
        }
        samples
    }

    /// Takes the scores of the last samples, and follows the natural gradient. `pace` scales both
    /// learning rates.
    pub fn update(&mut self, scores: &[f64], pace: f64) {
        let dimension = self.centre.len();
        let utilities = utilities(scores, &utilities_by_rank(scores.len()));
        let mut centre_gradient = vec![0.0; dimension];
        let mut sigma_gradient = vec![0.0; dimension];
        for (direction, pair) in self.directions.drain(..).zip(utilities.chunks(2)) {
            for (index, draw) in direction.into_iter().enumerate() {
                centre_gradient[index] += (pair[0] - pair[1]) * draw;
                sigma_gradient[index] += (pair[0] + pair[1]) * draw * draw;
            }
        }

        let sigma_learning_rate = pace * SIGMA_RATE_FACTOR * (3.0 + libm::log(dimension as f64))
            / (5.0 * (dimension as f64).sqrt());
        for index in 0..dimension {
            let sigma = self.sigmas[index];
            let growth = libm::exp(sigma_learning_rate / 2.0 * sigma_gradient[index]);
            self.centre[index] += pace * CENTRE_LEARNING_RATE * sigma * centre_gradient[index];
            self.sigmas[index] = (sigma * growth).clamp(SMALLEST_SIGMA, LARGEST_SIGMA);
            self.averaged_centre[index] +=
                AVERAGING_RATE * (self.centre[index] - self.averaged_centre[index]);
        }
    }
}

/// Returns the standard utilities of natural evolution strategies, best first. They sum to 0.
fn utilities_by_rank(samples: usize) -> Vec<f64> {
    let count = samples as f64;
    let weight = |rank: usize| libm::log((count / 2.0 + 1.0) / rank as f64).max(0.0);
    let weights: Vec<_> = (1..=samples).map(weight).collect();
    let total: f64 = weights.iter().sum();
    weights
        .iter()
        .map(|weight| weight / total - 1.0 / count)
        .collect()
}
