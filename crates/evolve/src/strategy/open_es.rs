//! Salimans, Ho, Chen, Sidor and Sutskever, "Evolution Strategies as a Scalable Alternative to
//! Reinforcement Learning" (2017).

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::incumbent::IncumbentTracker;
use super::settings::StrategySettings;
use super::warm_start::WarmStart;
use crate::problem::{Batch, Outcome};
use crate::ranking::utilities;
use crate::search::{Scope, Search, Standing};
use crate::vector::{displaced, standard_normal, to_genome, to_point};

const WEIGHT_DECAY: f64 = 0.005;
const ADAM_BETA_1: f64 = 0.9;
const ADAM_BETA_2: f64 = 0.999;
const ADAM_EPSILON: f64 = 1e-8;

/// OpenAI's evolution strategy: mirrored samples, centred ranks, weight decay and Adam.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenEs {
    settings: StrategySettings,
    dimension: usize,
    random: ChaCha8Rng,
    centre: Vec<f64>,
    /// The direction of each mirrored pair of samples in the last batch.
    directions: Vec<Vec<f64>>,
    adam: Adam,
    warm_start: WarmStart,
    tracker: IncumbentTracker,
}

impl OpenEs {
    /// Starts at the best genome that is infused, or else at a random point near the origin.
    pub fn new(settings: StrategySettings, dimension: usize, scope: Scope) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(scope.seed);
        let centre = standard_normal(dimension, &mut random)
            .iter()
            .map(|draw| draw * settings.sigma)
            .collect();
        Self {
            settings,
            dimension,
            random,
            centre,
            directions: Vec::new(),
            adam: Adam::new(dimension),
            warm_start: WarmStart::new(scope),
            tracker: IncumbentTracker::new(scope),
        }
    }

    /// Estimates the gradient at the centre from the samples' centred ranks, less the weight decay.
    fn gradient(&self, ranks: &[f64]) -> Vec<f64> {
        let mut gradient = Vec::with_capacity(self.dimension);
        for (index, coordinate) in self.centre.iter().enumerate() {
            let pairs = self.directions.iter().zip(ranks.chunks(2));
            let sum: f64 = pairs
                .map(|(direction, pair)| (pair[0] - pair[1]) * direction[index])
                .sum();
            gradient.push(sum / ranks.len() as f64 - WEIGHT_DECAY * coordinate);
        }
        gradient
    }
}

/// Replaces the scores by evenly spaced values, from 0.5 for the best to -0.5 for the worst.
fn centred_ranks(scores: &[f64]) -> Vec<f64> {
    let last_rank = scores.len() as f64 - 1.0;
    let by_rank: Vec<_> = (0..scores.len())
        .map(|rank| 0.5 - rank as f64 / last_rank)
        .collect();
    utilities(scores, &by_rank)
}

impl Search for OpenEs {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        if self.warm_start.is_pending() {
            return self.warm_start.ask(&mut self.random);
        }
        self.directions.clear();
        let mut samples = Vec::new();
        for _ in 0..self.settings.population / 2 {
            let direction = standard_normal(self.centre.len(), &mut self.random);
            samples.push(displaced(&self.centre, self.settings.sigma, &direction));
            samples.push(displaced(&self.centre, -self.settings.sigma, &direction));
            self.directions.push(direction);
        }
        self.tracker
            .ask(samples, to_genome(&self.centre), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.warm_start.is_pending() {
            self.centre = to_point(&self.warm_start.tell(outcomes, &mut self.tracker));
            return false;
        }
        let ranks = centred_ranks(self.tracker.tell(outcomes));
        let gradient = self.gradient(&ranks);
        self.adam
            .ascend(&mut self.centre, &gradient, self.settings.learning_rate);
        true
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.centre = to_point(&genome);
        self.warm_start.infuse(genome);
    }

    fn champion(&self) -> Option<Vec<f32>> {
        self.tracker.champion()
    }

    fn standing(&self) -> Standing {
        self.tracker.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.dimension, scope)
    }
}

/// The state of the Adam optimiser.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Adam {
    /// The moving average of the gradient.
    first_moment: Vec<f64>,
    /// The moving average of its square.
    second_moment: Vec<f64>,
    /// The bias correction of the first moment, which is 1 - β₁ᵗ after t steps.
    first_correction: f64,
    /// The bias correction of the second moment, which is 1 - β₂ᵗ.
    second_correction: f64,
}

impl Adam {
    fn new(dimension: usize) -> Self {
        Self {
            first_moment: vec![0.0; dimension],
            second_moment: vec![0.0; dimension],
            first_correction: 0.0,
            second_correction: 0.0,
        }
    }

    /// Moves `point` one step up the gradient.
    fn ascend(&mut self, point: &mut [f64], gradient: &[f64], learning_rate: f64) {
        self.first_correction = 1.0 + ADAM_BETA_1 * (self.first_correction - 1.0);
        self.second_correction = 1.0 + ADAM_BETA_2 * (self.second_correction - 1.0);
        for (index, &slope) in gradient.iter().enumerate() {
            let first = ADAM_BETA_1 * self.first_moment[index] + (1.0 - ADAM_BETA_1) * slope;
            let second =
                ADAM_BETA_2 * self.second_moment[index] + (1.0 - ADAM_BETA_2) * (slope * slope);
            let scale = (second / self.second_correction).sqrt() + ADAM_EPSILON;
            point[index] += learning_rate * first / self.first_correction / scale;
            self.first_moment[index] = first;
            self.second_moment[index] = second;
        }
    }
}
