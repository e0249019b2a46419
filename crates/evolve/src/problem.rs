//! What a search asks of a problem, and what it gets back.

use serde::{Deserialize, Serialize};

use crate::extras::{BatchExtras, OutcomeExtras};

/// The score of a trial whose fitness was not finite. It drags any mean below every real score, yet
/// unlike an infinity it survives arithmetic. It never leaves this crate.
pub(crate) const WORST: f64 = -1e100;
/// Real scores are clamped to half of this, which keeps them apart from any mean with [`WORST`].
const LARGEST_FITNESS: f64 = 1e50;

/// Returns the value if it is finite. Every interface and stored file uses `None` for the rest.
pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// Returns a mean of [`Outcome::score`]s, unless one of its trials had no finite fitness.
pub(crate) fn valid_score(mean: f64) -> Option<f64> {
    (mean >= -LARGEST_FITNESS).then_some(mean)
}

/// One run of one genome on one instance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// An index into the batch's genomes.
    pub genome: usize,
    /// An index into the problem's instances.
    pub instance: usize,
    /// The seed of the trial's noise.
    pub seed: u64,
}

/// The trials that a search wants to have run next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch<G> {
    /// The genomes that the trials refer to.
    pub genomes: Vec<G>,
    /// The trials, whose outcomes must be told in this order.
    pub trials: Vec<Trial>,
    /// Whether each trial must begin at its instance's start, even in a problem that otherwise goes
    /// on from where the last trial ended.
    pub from_start: bool,
    /// Whether each outcome should have its [measures](Outcome::measures).
    pub needs_measures: bool,
    /// Requests that only genetic programming makes, and that a problem may ignore.
    pub extras: BatchExtras,
}

impl<G> Default for Batch<G> {
    fn default() -> Self {
        Self {
            genomes: Vec::new(),
            trials: Vec::new(),
            from_start: false,
            needs_measures: false,
            extras: BatchExtras::default(),
        }
    }
}

impl<G> Batch<G> {
    /// Converts the genomes, and keeps the trials.
    pub fn map<H>(self, convert: impl FnMut(G) -> H) -> Batch<H> {
        Batch {
            genomes: self.genomes.into_iter().map(convert).collect(),
            trials: self.trials,
            from_start: self.from_start,
            needs_measures: self.needs_measures,
            extras: self.extras,
        }
    }

    /// Adds a genome with one trial for each pair of an instance and a seed.
    pub fn push(&mut self, genome: G, trials: impl IntoIterator<Item = (usize, u64)>) {
        let index = self.genomes.len();
        self.genomes.push(genome);
        for (instance, seed) in trials {
            self.trials.push(Trial {
                genome: index,
                instance,
                seed,
            });
        }
    }
}

/// The result of one trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The fitness, or `None` if it was not [finite]. Such a trial ranks below all others.
    pub fitness: Option<f64>,
    /// What the trial cost, in the budget's unit.
    pub steps: u64,
    /// Numbers that describe what the genome did, such as where a robot ended. Searches for
    /// diversity tell behaviours apart by them. They may be left out unless the batch needs them.
    #[serde(deserialize_with = "nan_for_null")]
    pub measures: Vec<f32>,
    /// Measurements that only genetic programming reads.
    pub extras: OutcomeExtras,
}

/// JSON stores a number that is not finite as `null`.
fn nan_for_null<'de, D: serde::Deserializer<'de>>(stored: D) -> Result<Vec<f32>, D::Error> {
    let values = Vec::<Option<f32>>::deserialize(stored)?.into_iter();
    Ok(values.map(|value| value.unwrap_or(f32::NAN)).collect())
}

impl Outcome {
    /// Makes the outcome of a trial that reached `fitness` and cost `steps`.
    pub fn new(fitness: f64, steps: u64) -> Self {
        Self {
            fitness: finite(fitness),
            steps,
            ..Self::default()
        }
    }

    /// Adds the measures of its behaviour.
    pub fn with_measures(mut self, measures: Vec<f32>) -> Self {
        self.measures = measures;
        self
    }

    /// Adds how often each node of a program ran, which genetic programming needs.
    pub fn with_usage(mut self, usage: Vec<u32>) -> Self {
        self.extras.usage = usage;
        self
    }

    /// Returns the number that searches average and rank, which is always finite.
    pub(crate) fn score(&self) -> f64 {
        let bounded = |fitness: f64| fitness.clamp(-LARGEST_FITNESS / 2.0, LARGEST_FITNESS / 2.0);
        self.fitness.and_then(finite).map_or(WORST, bounded)
    }
}

/// A fitness function over one or more instances. The [crate documentation](crate) has an example.
pub trait Problem {
    /// What the problem evaluates.
    type Genome;

    /// Runs the trials, and returns one outcome for each, in order.
    fn evaluate(&mut self, batch: &Batch<Self::Genome>) -> Vec<Outcome>;
}
