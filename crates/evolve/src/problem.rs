//! What a search asks of a problem, and what it gets back.

use serde::{Deserialize, Serialize};

/// What a search ranks a trial by when its fitness was not finite. It drags any mean below every real score, yet
/// unlike an infinity it survives arithmetic. It never leaves this crate.
pub(crate) const WORST: f64 = -1e100;
const LARGEST_FITNESS: f64 = 1e50;

/// `None` is how every interface and every stored file says that a number was not finite.
pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// A mean of [`Outcome::score`]s, unless a trial in it was not finite.
pub(crate) fn scored(mean: f64) -> Option<f64> {
    (mean >= -LARGEST_FITNESS).then_some(mean)
}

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
    /// `n + 1` equal parts of a trial but the last, and stop if it is below that part's floor. A part whose
    /// floor is `None` is only looked at.
    pub floors: Vec<Option<f64>>,
    /// Whether each trial must begin at its instance's start, even in a problem that otherwise goes on from where
    /// the last trial ended.
    pub from_start: bool,
}

impl<G> Default for Batch<G> {
    fn default() -> Self {
        Self { genomes: Vec::new(), trials: Vec::new(), floors: Vec::new(), from_start: false }
    }
}

impl<G> Batch<G> {
    pub fn map<H>(self, convert: impl FnMut(G) -> H) -> Batch<H> {
        let Self { genomes, trials, floors, from_start } = self;
        Batch { genomes: genomes.into_iter().map(convert).collect(), trials, floors, from_start }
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
    /// `None` if it was not [finite]. Such a trial ranks below all others.
    pub fitness: Option<f64>,
    /// What the trial cost, in the budget's unit.
    pub steps: u64,
    /// For a program, how often each of its nodes ran. Empty for other genomes.
    pub usage: Vec<u32>,
    /// The fitness so far, each time that it was held against a floor.
    pub interim: Vec<Option<f64>>,
    /// Whether it fell below a floor. Then `fitness` is only that of the part that ran.
    pub abandoned: bool,
}

impl Outcome {
    /// The outcome of a whole trial.
    pub fn new(fitness: f64, steps: u64) -> Self {
        Self { fitness: finite(fitness), steps, ..Self::default() }
    }

    /// The number that searches average and rank.
    pub(crate) fn score(&self) -> f64 {
        let bounded = |fitness: f64| fitness.clamp(-LARGEST_FITNESS / 2.0, LARGEST_FITNESS / 2.0);
        self.fitness.and_then(finite).map_or(WORST, bounded)
    }
}

pub trait Problem {
    type Genome;

    /// One outcome for each trial, in order.
    fn evaluate(&mut self, batch: &Batch<Self::Genome>) -> Vec<Outcome>;
}
