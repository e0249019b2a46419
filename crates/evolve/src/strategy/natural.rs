//! One separable natural evolution strategy (Schaul, Glasmachers and Schmidhuber, 2011), with mirrored samples.
//! Its cost per sample is linear in the number of weights.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{network, normals, utilities};
use crate::network::Network;

/// The paper's rate is 1. With few samples on few instances, a step is mostly noise, and a smaller one does better.
const CENTRE_RATE: f64 = 0.4;
const SETTLING_RATE: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Natural {
    centre: Vec<f64>,
    sigmas: Vec<f64>,
    /// The centre, smoothed over the last generations, which averages out its jitter.
    settled: Vec<f64>,
    /// Of the samples that are out, one for each mirrored pair.
    directions: Vec<Vec<f64>>,
}

impl Natural {
    pub fn new(centre: Vec<f64>, sigma: f64) -> Self {
        Self { sigmas: vec![sigma; centre.len()], settled: centre.clone(), centre, directions: Vec::new() }
    }

    pub fn settled(&self) -> Network {
        network(self.settled.iter().copied())
    }

    pub fn sample(&mut self, pairs: usize, random: &mut impl Rng) -> Vec<Network> {
        self.directions = (0..pairs).map(|_| normals(self.centre.len(), random)).collect();
        let moved = |direction: &[f64], sign: f64| {
            network(
                self.centre
                    .iter()
                    .zip(&self.sigmas)
                    .zip(direction)
                    .map(|((weight, sigma), along)| weight + sign * sigma * along),
            )
        };
        self.directions.iter().flat_map(|direction| [moved(direction, 1.0), moved(direction, -1.0)]).collect()
    }

    /// Takes the scores of the last samples.
    pub fn update(&mut self, scores: &[f64]) {
        let (count, genes) = (scores.len() as f64, self.centre.len() as f64);
        let raw: Vec<_> =
            (1..=scores.len()).map(|rank| libm::log((count / 2.0 + 1.0) / rank as f64).max(0.0)).collect();
        let total: f64 = raw.iter().sum();
        let utilities = utilities(scores, &raw.iter().map(|weight| weight / total - 1.0 / count).collect::<Vec<_>>());
        let (mut pull, mut spread) = (vec![0.0; self.centre.len()], vec![0.0; self.centre.len()]);
        for (direction, pair) in self.directions.drain(..).zip(utilities.chunks(2)) {
            for ((pull, spread), along) in pull.iter_mut().zip(&mut spread).zip(direction) {
                *pull += (pair[0] - pair[1]) * along;
                *spread += (pair[0] + pair[1]) * along * along;
            }
        }
        let rate = (3.0 + libm::log(genes)) / (5.0 * genes.sqrt());

        for (gene, (weight, sigma)) in self.centre.iter_mut().zip(&mut self.sigmas).enumerate() {
            *weight += CENTRE_RATE * *sigma * pull[gene];
            *sigma = (*sigma * libm::exp(rate / 2.0 * spread[gene])).clamp(1e-7, 1e4);
            self.settled[gene] += SETTLING_RATE * (*weight - self.settled[gene]);
        }
    }
}
