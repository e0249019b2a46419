//! Exploration by behaviour, on a single instance.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::frontier::Frontier;
use crate::problem::{Batch, Outcome};
use crate::vector::{mutated, to_point};

/// This many genomes are random, before any is bred.
const RANDOM_GENOMES: u64 = 512;
/// The standard deviation of their genes, and of the largest mutation.
const LARGEST_SIGMA: f64 = 1.0;
/// No one size of mutation suits every problem, so each is drawn from this many halvings.
const HALVINGS: f64 = 4.0;
/// The chance that a child comes from the best genome, and so refines it.
const REFINING_CHANCE: f64 = 0.15;
/// The halvings that the size of such a mutation is drawn from.
const REFINING_HALVINGS: std::ops::Range<f64> = 1.0..7.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Explorer {
    pub instance: usize,
    dimension: usize,
    frontier: Frontier<Vec<f32>>,
    /// A genome from the strategies, which goes into the next batch.
    pub guest: Option<Vec<f32>>,
    trials: u64,
}

impl Explorer {
    pub fn new(instance: usize, dimension: usize) -> Self {
        Self {
            instance,
            dimension,
            frontier: Frontier::new(),
            guest: None,
            trials: 0,
        }
    }

    /// Returns the best genome that it has found.
    pub fn best(&self) -> Option<&[f32]> {
        Some(&self.frontier.best()?.genome)
    }

    /// Asks for one trial of each of `size` genomes.
    pub fn ask(&mut self, size: usize, random: &mut impl Rng) -> Batch<Vec<f32>> {
        let mut batch = Batch::default();
        let best = self.best().map(to_point);
        for _ in 0..size {
            let genome = self
                .guest
                .take()
                .unwrap_or_else(|| self.child(best.as_deref(), random));
            batch.push(genome, [(self.instance, random.next_u64())]);
        }
        batch
    }

    pub fn tell(&mut self, genomes: Vec<Vec<f32>>, outcomes: &[Outcome]) {
        for (genome, outcome) in genomes.into_iter().zip(outcomes) {
            self.frontier.add(genome, outcome);
            self.trials += 1;
        }
    }

    fn child(&mut self, best: Option<&[f64]>, random: &mut impl Rng) -> Vec<f32> {
        let Some(best) = best.filter(|_| self.trials >= RANDOM_GENOMES) else {
            return mutated(&vec![0.0; self.dimension], LARGEST_SIGMA, random);
        };
        let (parent, halvings) = if random.random_bool(REFINING_CHANCE) {
            (best.to_vec(), REFINING_HALVINGS)
        } else {
            let parent = self.frontier.parent(random).expect("it has a best genome");
            (to_point(parent), 0.0..HALVINGS)
        };
        let sigma = LARGEST_SIGMA * libm::exp2(-random.random_range(halvings));
        mutated(&parent, sigma, random)
    }
}
