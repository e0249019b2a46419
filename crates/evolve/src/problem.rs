//! What a search asks of a problem, and what it gets back.

use serde::{Deserialize, Serialize};

/// One genome, once, on one instance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// An index into the batch's genomes.
    pub genome: usize,
    pub instance: usize,
    /// Decides the trial's noise.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch<G> {
    pub genomes: Vec<G>,
    pub trials: Vec<Trial>,
}

impl<G> Default for Batch<G> {
    fn default() -> Self {
        Self { genomes: Vec::new(), trials: Vec::new() }
    }
}

impl<G> Batch<G> {
    pub fn map<H>(self, convert: impl FnMut(G) -> H) -> Batch<H> {
        Batch { genomes: self.genomes.into_iter().map(convert).collect(), trials: self.trials }
    }

    /// Adds a genome with one trial for each pair of an instance and a seed.
    pub fn push(&mut self, genome: G, trials: impl IntoIterator<Item = (usize, u64)>) {
        let index = self.genomes.len();
        self.genomes.push(genome);
        self.trials.extend(trials.into_iter().map(|(instance, seed)| Trial { genome: index, instance, seed }));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub fitness: f64,
    /// What the trial cost, in the budget's unit.
    pub steps: u64,
    /// For a program, how often each of its nodes ran. Empty for other genomes.
    pub usage: Vec<u32>,
}

pub trait Problem {
    type Genome;

    /// One outcome for each trial, in order.
    fn evaluate(&mut self, batch: &Batch<Self::Genome>) -> Vec<Outcome>;
}
