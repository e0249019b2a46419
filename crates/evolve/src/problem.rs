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
    /// Lets a problem abandon hopeless trials. With `n` floors it may look at the fitness so far after each of
    /// `n + 1` equal parts of a trial but the last, and stop if it is below that part's floor.
    pub floors: Vec<f64>,
}

impl<G> Default for Batch<G> {
    fn default() -> Self {
        Self { genomes: Vec::new(), trials: Vec::new(), floors: Vec::new() }
    }
}

impl<G> Batch<G> {
    pub fn map<H>(self, convert: impl FnMut(G) -> H) -> Batch<H> {
        Batch { genomes: self.genomes.into_iter().map(convert).collect(), trials: self.trials, floors: self.floors }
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
    /// The fitness so far, each time that it was held against a floor.
    pub interim: Vec<f64>,
    /// Whether it fell below a floor. Then `fitness` is only that of the part that ran.
    pub abandoned: bool,
}

pub trait Problem {
    type Genome;

    /// One outcome for each trial, in order.
    fn evaluate(&mut self, batch: &Batch<Self::Genome>) -> Vec<Outcome>;
}
