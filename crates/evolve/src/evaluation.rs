//! Evaluation of several genomes with common random numbers.
//!
//! Every genome gets the same instances and the same seeds, so that a difference between two
//! scores comes from the genomes and not from the noise.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::objective::Objective;
use crate::problem::{Batch, Outcome};

/// The trials that each genome of a batch gets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    pub instances: Vec<usize>,
    /// The number of trials on each instance.
    pub repeats: usize,
}

impl Evaluation {
    /// One trial on each of `instances`.
    pub fn once(instances: impl IntoIterator<Item = usize>) -> Self {
        Self {
            instances: instances.into_iter().collect(),
            repeats: 1,
        }
    }

    /// At most `trials` trials, spread evenly over a problem's instances.
    pub fn spread(instances: usize, trials: usize) -> Self {
        let instances: Vec<_> = evenly_spaced(instances, trials).collect();
        Self {
            repeats: trials / instances.len(),
            instances,
        }
    }

    /// Draws the seeds, and gives every genome the same trials.
    pub fn batch<'a, G: Clone + 'a>(
        &self,
        genomes: impl IntoIterator<Item = &'a G>,
        random: &mut impl Rng,
    ) -> Batch<G> {
        let mut trials = Vec::new();
        for &instance in &self.instances {
            for _ in 0..self.repeats {
                trials.push((instance, random.next_u64()));
            }
        }
        let mut batch = Batch::default();
        for genome in genomes {
            batch.push(genome.clone(), trials.iter().copied());
        }
        batch
    }

    /// Returns a row for each genome, with its mean score on each instance.
    pub fn instance_scores(&self, outcomes: &[Outcome]) -> Vec<Vec<f64>> {
        let mean = |trials: &[Outcome]| {
            trials.iter().map(Outcome::score).sum::<f64>() / trials.len() as f64
        };
        let row = |trials: &[Outcome]| trials.chunks(self.repeats).map(mean).collect();
        outcomes
            .chunks(self.instances.len() * self.repeats)
            .map(row)
            .collect()
    }

    /// Returns each genome's score under `objective`.
    pub fn scores(&self, outcomes: &[Outcome], objective: Objective) -> Vec<f64> {
        self.instance_scores(outcomes)
            .iter()
            .map(|row| objective.of(row))
            .collect()
    }
}

/// Returns at most `limit` of the numbers below `count`, evenly spaced.
pub fn evenly_spaced(count: usize, limit: usize) -> impl Iterator<Item = usize> {
    let taken = limit.min(count);
    (0..taken).map(move |index| index * count / taken)
}
