//! The interface of every algorithm.

use serde::{Deserialize, Serialize};

use crate::diversity::Archive;
use crate::extras::StandingExtras;
use crate::objective::Objective;
use crate::problem::{Batch, Outcome, valid_score};

/// What a search needs to know of its problem before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The number of instances.
    pub instances: usize,
    /// The most steps that one trial can cost. Steps are the unit of the budget.
    pub steps_per_trial: u64,
    /// The steps that the search may spend, or `None` if only a number of generations ends it.
    pub budget: Option<u64>,
    /// The seed of all the search's random draws.
    pub seed: u64,
    /// How the scores on the instances are combined into one.
    pub objective: Objective,
    /// Whether a trial's fitness depends on its seed.
    pub noisy: bool,
}

impl Scope {
    /// Describes a noisy problem with no budget, whose trials cost one step each and whose
    /// objective is the mean.
    pub fn new(instances: usize, seed: u64) -> Self {
        Self {
            instances,
            steps_per_trial: 1,
            budget: None,
            seed,
            objective: Objective::Mean,
            noisy: true,
        }
    }
}

/// A search's own estimate of its best and mean fitness, which under noise is optimistic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The best fitness, or `None` if no finite one is known.
    pub best: Option<f64>,
    /// The mean of the finite fitnesses, or `None` if there are none.
    pub mean: Option<f64>,
    /// Statistics that only genetic programming reports.
    #[serde(flatten)]
    pub extras: StandingExtras,
}

impl Standing {
    /// Combines a best score with the mean of a population's scores.
    pub fn of(best: Option<f64>, population: impl IntoIterator<Item = f64>) -> Self {
        let scores: Vec<_> = population.into_iter().filter_map(valid_score).collect();
        let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        Self {
            best: best.and_then(valid_score),
            mean,
            extras: StandingExtras::default(),
        }
    }

    /// Takes the highest of these scores, and their mean.
    pub fn among(scores: &[f64]) -> Self {
        Self::of(
            scores.iter().copied().reduce(f64::max),
            scores.iter().copied(),
        )
    }
}

/// An optimiser with an ask-and-tell interface.
///
/// # Example
///
/// Random search for one number, on a problem with one instance:
///
/// ```
/// use dungbeetle_evolve::{Batch, Outcome, Scope, Search, Standing, derive_seed};
///
/// struct RandomSearch {
///     seed: u64,
///     candidate: u64,
///     best: Option<(u64, f64)>,
/// }
///
/// impl Search for RandomSearch {
///     type Genome = u64;
///
///     fn ask(&mut self) -> Batch<u64> {
///         let instance = 0;
///         let mut batch = Batch::default();
///         batch.push(self.candidate, [(instance, self.seed)]);
///         batch
///     }
///
///     fn tell(&mut self, outcomes: &[Outcome]) -> bool {
///         let fitness = outcomes[0].fitness.unwrap_or(f64::MIN);
///         if self.best.is_none_or(|(_, best)| fitness > best) {
///             self.best = Some((self.candidate, fitness));
///         }
///         self.candidate = derive_seed(self.seed, &[self.candidate]);
///         true
///     }
///
///     fn infuse(&mut self, genome: u64) {
///         self.candidate = genome;
///     }
///
///     fn champion(&self) -> Option<u64> {
///         self.best.map(|(genome, _)| genome)
///     }
///
///     fn standing(&self) -> Standing {
///         Standing::of(self.best.map(|(_, fitness)| fitness), [])
///     }
///
///     fn restarted(&self, scope: Scope) -> Self {
///         Self { seed: scope.seed, candidate: 0, best: None }
///     }
/// }
///
/// let mut search = RandomSearch { seed: 42, candidate: 0, best: None };
/// for _ in 0..1000 {
///     let ones = search.ask().genomes[0].count_ones();
///     search.tell(&[Outcome::new(ones.into(), 1)]);
/// }
/// assert!(search.champion().unwrap().count_ones() > 40);
/// ```
pub trait Search {
    /// What the search evolves.
    type Genome: Clone + PartialEq;

    /// Returns the next trials to run, at least one. Each `ask` is followed by one `tell`.
    fn ask(&mut self) -> Batch<Self::Genome>;

    /// Takes the outcomes of the batch just asked for, and says whether that ended a generation.
    fn tell(&mut self, outcomes: &[Outcome]) -> bool;

    /// Adds a genome from elsewhere, before the first `ask`.
    fn infuse(&mut self, genome: Self::Genome);

    /// Returns the genome that the search recommends now. There is one from the first `tell` on.
    fn champion(&self) -> Option<Self::Genome>;

    /// Returns up to `count` of its best genomes, the champion first.
    fn elite(&self, _count: usize) -> Vec<Self::Genome> {
        self.champion().into_iter().collect()
    }

    /// Returns the best genome that it has found for each behaviour, if it searches for diversity.
    fn archive(&self) -> Option<Archive<Self::Genome>> {
        None
    }

    /// Returns its current estimate of its best and mean fitness.
    fn standing(&self) -> Standing;

    /// Returns a new search with the same settings.
    fn restarted(&self, scope: Scope) -> Self
    where
        Self: Sized;
}
