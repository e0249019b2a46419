//! The same trials for several genomes. With common noise, their differences are not luck.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exam {
    pub instances: Vec<usize>,
    /// Of each instance.
    pub repeats: usize,
}

impl Exam {
    pub fn once(instances: impl IntoIterator<Item = usize>) -> Self {
        Self { instances: instances.into_iter().collect(), repeats: 1 }
    }

    pub fn trials(&self) -> usize {
        self.instances.len() * self.repeats
    }

    pub fn batch<G>(&self, genomes: impl IntoIterator<Item = G>, random: &mut impl Rng) -> Batch<G> {
        let repeated = self.instances.iter().flat_map(|&instance| std::iter::repeat_n(instance, self.repeats));
        let trials: Vec<_> = repeated.map(|instance| (instance, random.next_u64())).collect();
        let mut batch = Batch::default();
        genomes.into_iter().for_each(|genome| batch.push(genome, trials.iter().copied()));
        batch
    }

    /// For each genome, its mean on each instance.
    pub fn marks(&self, outcomes: &[Outcome]) -> Vec<Vec<f64>> {
        let mean = |repeats: &[Outcome]| repeats.iter().map(Outcome::score).sum::<f64>() / repeats.len() as f64;
        outcomes.chunks(self.trials()).map(|own| own.chunks(self.repeats).map(mean).collect()).collect()
    }
}

/// Indices from the highest value to the lowest. Equals keep their order.
pub(crate) fn best_first(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// At most `limit` of the numbers below `count`, evenly spaced.
pub fn evenly_spaced(count: usize, limit: usize) -> impl Iterator<Item = usize> {
    let taken = limit.min(count);
    (0..taken).map(move |index| index * count / taken)
}
