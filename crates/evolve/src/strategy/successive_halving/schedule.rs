//! How successive halving divides its budget among rounds, strategies, samples and instances.
//!
//! A *bracket* is one series of rounds. With a budget there is a single bracket. Without one,
//! brackets follow each other, each twice as long as the one before.

use serde::{Deserialize, Serialize};

use crate::evaluation::Evaluation;
use crate::search::Scope;
use crate::strategy::settings::MAX_WEIGHTS_AT_ONCE;

const ROUNDS: usize = 3;
/// The share of a bracket that has been spent when each round ends.
const ROUND_ENDS: [f64; ROUNDS] = [0.15, 0.35, 0.98];
/// The number of instances on which a generation is evaluated, in each round.
const INSTANCES_PER_GENERATION: [usize; ROUNDS] = [3, 4, 6];
/// One in this many strategies survives the first round. A single one survives the second.
const FIRST_REDUCTION_FACTOR: usize = 3;
/// The share of a bracket that the comparison after each round costs.
const COMPARISON_SHARE: f64 = 0.015;
/// The most trials on one instance that a genome gets in a comparison.
const MAX_COMPARISON_REPEATS: usize = 100;
/// The trials of the first bracket, when there is no budget.
const FIRST_BRACKET_TRIALS: u64 = 20_000;
/// The length of the first round at the nominal budget.
const FIRST_ROUND_GENERATIONS: f64 = 150.0;
/// A small budget shortens the first round by up to this factor, and then starts fewer strategies.
const LARGEST_SHORTENING: f64 = 3.0;
/// A large budget multiplies both the strategies and their samples by up to this factor.
const LARGEST_SCALE: f64 = 8.0;
/// Below this share of the nominal budget, generations keep their first size in every round.
const SMALLEST_BUDGET_FOR_GROWTH: f64 = 0.1;

/// The parameters of [`SuccessiveHalving`](crate::SuccessiveHalving).
///
/// The numbers hold at the *nominal budget*, which pays for a first round of 150 generations. A
/// larger budget buys more strategies and more samples in equal parts, and a much smaller one
/// starts fewer strategies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuccessiveHalvingSettings {
    /// The number of strategies that start.
    pub starters: usize,
    /// The samples per generation of each strategy in the first round. Each round doubles them.
    pub population: usize,
    /// The standard deviation that most strategies start with.
    pub sigma: f64,
}

impl SuccessiveHalvingSettings {
    /// Returns whether a budget of `trials` is large enough to start all the `starters`.
    pub fn starters_fit(&self, trials: u64, instances: usize) -> bool {
        self.starters == 1
            || LARGEST_SHORTENING * self.relative_budget(trials as f64, instances) >= 1.0
    }

    /// Returns a budget of `trials` as a multiple of the nominal budget.
    fn relative_budget(&self, trials: f64, instances: usize) -> f64 {
        let instances = INSTANCES_PER_GENERATION[0].min(instances);
        let trials_per_generation = (self.starters * self.population * instances) as f64;
        trials * ROUND_ENDS[0] / (FIRST_ROUND_GENERATIONS * trials_per_generation)
    }
}

/// The size of one strategy's generation.
pub(super) struct GenerationSize {
    /// The number of mirrored pairs of samples.
    pub pairs: usize,
    pub instances: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Schedule {
    settings: SuccessiveHalvingSettings,
    dimension: usize,
    scope: Scope,
    /// The number of rounds of this bracket that have ended.
    round: usize,
    /// The steps that this bracket may spend.
    bracket_steps: u64,
    /// The steps that it has spent.
    spent_steps: u64,
}

impl Schedule {
    pub fn new(settings: SuccessiveHalvingSettings, dimension: usize, scope: Scope) -> Self {
        let bracket_steps = scope
            .budget
            .unwrap_or(FIRST_BRACKET_TRIALS * scope.steps_per_trial);
        Self {
            settings,
            dimension,
            scope,
            round: 0,
            bracket_steps,
            spent_steps: 0,
        }
    }

    /// Returns how many strategies start a bracket, besides those of infused genomes.
    pub fn starters(&self) -> usize {
        let factor = self
            .scale()
            .min(LARGEST_SHORTENING * self.relative_budget());
        (self.settings.starters as f64 * factor).max(1.0) as usize
    }

    pub fn generation_size(&self) -> GenerationSize {
        let round = if self.relative_budget() < SMALLEST_BUDGET_FOR_GROWTH {
            0
        } else {
            self.round.min(ROUNDS - 1)
        };
        let samples = self.settings.population as f64 * self.scale() * f64::from(1 << round);
        GenerationSize {
            pairs: (samples / 2.0) as usize,
            instances: INSTANCES_PER_GENERATION[round].min(self.scope.instances),
        }
    }

    pub fn spend(&mut self, steps: u64) {
        self.spent_steps += steps;
    }

    /// Returns whether another generation of this many strategies would overrun the round.
    pub fn round_is_over(&self, strategies: usize) -> bool {
        let Some(round_end) = ROUND_ENDS.get(self.round) else {
            return false;
        };
        let size = self.generation_size();
        let trials = 2 * size.pairs * size.instances * strategies;
        let spent_afterwards = self.spent_steps + trials as u64 * self.scope.steps_per_trial;
        spent_afterwards as f64 > round_end * self.bracket_steps as f64
    }

    /// Returns the trials on which this many genomes are compared at the end of a round.
    pub fn comparison(&self, genomes: usize) -> Evaluation {
        let all_trials = (COMPARISON_SHARE * self.bracket_trials()) as usize;
        let mut evaluation =
            Evaluation::spread(self.scope.instances, (all_trials / genomes).max(1));
        evaluation.repeats = if self.scope.noisy {
            evaluation.repeats.min(MAX_COMPARISON_REPEATS)
        } else {
            1
        };
        evaluation
    }

    /// Ends a round that had this many strategies, and returns how many of them survive.
    pub fn end_round(&mut self, strategies: usize) -> usize {
        self.round += 1;
        if self.round == 1 {
            strategies.div_ceil(FIRST_REDUCTION_FACTOR)
        } else {
            1
        }
    }

    pub fn bracket_is_over(&self) -> bool {
        self.round == ROUNDS
    }

    pub fn start_next_bracket(&mut self) {
        self.round = 0;
        self.spent_steps = 0;
        self.bracket_steps *= 2;
    }

    fn bracket_trials(&self) -> f64 {
        self.bracket_steps as f64 / self.scope.steps_per_trial as f64
    }

    fn relative_budget(&self) -> f64 {
        self.settings
            .relative_budget(self.bracket_trials(), self.scope.instances)
    }

    /// Returns the factor on both the strategies and their samples that budget and memory allow.
    fn scale(&self) -> f64 {
        let samples = self.settings.starters as f64 * self.settings.population as f64;
        let relative_memory = MAX_WEIGHTS_AT_ONCE as f64 / (samples * self.dimension as f64);
        self.relative_budget()
            .min(relative_memory)
            .sqrt()
            .clamp(1.0, LARGEST_SCALE)
    }
}
