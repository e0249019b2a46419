//! The interface of every algorithm.

use serde::{Deserialize, Serialize};

use crate::exam::Exam;
use crate::objective::Objective;
use crate::problem::{Batch, Outcome, scored};

/// What a search needs to know of its problem before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub instances: usize,
    /// The most that one trial can cost.
    pub steps_per_trial: u64,
    /// `None` when only a number of generations ends the search.
    pub budget: Option<u64>,
    pub seed: u64,
    pub objective: Objective,
    /// Whether a trial's fitness depends on its seed.
    pub noisy: bool,
}

impl Scope {
    /// For a noisy problem whose trials cost one step each, with no budget, and the mean as its objective.
    pub fn new(instances: usize, seed: u64) -> Self {
        Self { instances, steps_per_trial: 1, budget: None, seed, objective: Objective::Mean, noisy: true }
    }

    /// For genomes that each had one trial on every instance.
    pub(crate) fn objective_of_each(&self, outcomes: &[Outcome]) -> Vec<f64> {
        Exam::once(0..self.instances).marks(outcomes).iter().map(|marks| self.objective.of(marks)).collect()
    }
}

/// A search's own, and so optimistic, estimate of where it stands. `None` where nothing finite was scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub best: Option<f64>,
    pub mean: Option<f64>,
    /// For programs: the share of all crossover cuts so far that fell on a node which had run.
    pub executed_cuts: Option<f64>,
}

impl Standing {
    pub fn of(best: Option<f64>, population: impl IntoIterator<Item = f64>) -> Self {
        let scores: Vec<_> = population.into_iter().filter_map(scored).collect();
        let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        Self { best: best.and_then(scored), mean, executed_cuts: None }
    }

    /// The highest of these scores, and their mean.
    pub fn among(scores: &[f64]) -> Self {
        Self::of(scores.iter().copied().reduce(f64::max), scores.iter().copied())
    }
}

pub trait Search {
    type Genome: Clone + PartialEq;

    /// The next trials to run; never none. Each `ask` is followed by one `tell`.
    fn ask(&mut self) -> Batch<Self::Genome>;

    /// Takes the outcomes of the batch just asked for, and says whether that ended a generation.
    fn tell(&mut self, outcomes: &[Outcome]) -> bool;

    /// Adds a genome from elsewhere, before the first `ask`.
    fn infuse(&mut self, genome: Self::Genome);

    /// The genome that the search would hand over now. There is one from the first `tell` on.
    fn champion(&self) -> Option<Self::Genome>;

    /// Up to `count` of its best genomes, the champion first.
    fn elite(&self, _count: usize) -> Vec<Self::Genome> {
        self.champion().into_iter().collect()
    }

    fn standing(&self) -> Standing;

    /// A new search with the same settings.
    fn restarted(&self, scope: Scope) -> Self
    where
        Self: Sized;
}
