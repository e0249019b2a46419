//! How successive halving divides its budget among rounds, strategies, samples and instances.
//!
//! A *bracket* is a series of three *stages*, each with fewer strategies and more samples than the
//! last. A stage has several *rounds*, each of which ends in a comparison. With a budget there is a
//! single bracket. Without one, brackets follow each other, each twice as long as the one before.

use serde::{Deserialize, Serialize};

use super::settings::SuccessiveHalvingSettings;
use crate::evaluation::Evaluation;
use crate::search::Scope;
use crate::strategy::settings::MAX_WEIGHTS_AT_ONCE;

/// For each stage, the share of a bracket that has been spent when each of its rounds ends.
const ROUND_ENDS: [&[f64]; 3] = [
    &[0.02, 0.05, 0.09, FIRST_STAGE_SHARE],
    &[0.25, 0.35],
    &[0.5, 0.65, 0.8, 0.98],
];
const FIRST_STAGE_SHARE: f64 = 0.15;
/// The number of instances on which a generation is evaluated, in each stage.
const INSTANCES_PER_GENERATION: [usize; 3] = [3, 4, 6];
/// One in this many strategies survives the first stage. A single one survives the second.
const FIRST_REDUCTION_FACTOR: usize = 3;
/// The share of a bracket that the comparison after a stage costs.
const COMPARISON_SHARE: f64 = 0.015;
/// The share that a comparison within a stage costs.
const MINOR_COMPARISON_SHARE: f64 = 0.0045;
/// A comparison can show a lack of progress only if each genome gets this many trials, or without
/// noise, all instances.
const FAIR_TRIALS: usize = 8;
/// The most genomes in a batch of exploration.
const EXPLORATION_BATCH: usize = 64;
/// The most trials on one instance that a genome gets in a comparison.
const MAX_COMPARISON_REPEATS: usize = 100;
/// The trials of the first bracket, when there is no budget.
const FIRST_BRACKET_TRIALS: u64 = 20_000;
/// The length of the first stage at the nominal budget.
const FIRST_STAGE_GENERATIONS: f64 = 150.0;
/// A small budget shortens the first stage by up to this factor, and then starts fewer strategies.
const LARGEST_SHORTENING: f64 = 3.0;
/// A large budget multiplies both the strategies and their samples by up to this factor.
const LARGEST_SCALE: f64 = 8.0;
/// Below this share of the nominal budget, generations keep their first size in every stage.
const SMALLEST_BUDGET_FOR_GROWTH: f64 = 0.1;
/// Below this share, too few later samples average out the noise of the first ones, so strategies
/// learn more slowly.
const BUDGET_FOR_FULL_PACE: f64 = 0.5;
const SLOWEST_PACE: f64 = 0.5;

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
        trials * FIRST_STAGE_SHARE / (FIRST_STAGE_GENERATIONS * trials_per_generation)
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
    /// The number of stages of this bracket that have ended.
    stage: usize,
    /// The number of rounds of this stage that have ended.
    round: usize,
    /// The steps that had been spent when this round began.
    round_start: u64,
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
            stage: 0,
            round: 0,
            round_start: 0,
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
        let stage = if self.relative_budget() < SMALLEST_BUDGET_FOR_GROWTH {
            0
        } else {
            self.stage.min(ROUND_ENDS.len() - 1)
        };
        let samples = self.settings.population as f64 * self.scale() * f64::from(1 << stage);
        GenerationSize {
            pairs: (samples / 2.0) as usize,
            instances: INSTANCES_PER_GENERATION[stage].min(self.scope.instances),
        }
    }

    /// Returns the factor on the strategies' learning rates.
    pub fn pace(&self) -> f64 {
        (self.relative_budget() / BUDGET_FOR_FULL_PACE)
            .sqrt()
            .clamp(SLOWEST_PACE, 1.0)
    }

    pub fn spend(&mut self, steps: u64) {
        self.spent_steps += steps;
    }

    /// Returns the steps that will have been spent when this round ends, unless the bracket is
    /// over.
    fn round_end(&self) -> Option<f64> {
        Some(ROUND_ENDS.get(self.stage)?[self.round] * self.bracket_steps as f64)
    }

    fn is_last_round_of_stage(&self) -> bool {
        ROUND_ENDS
            .get(self.stage)
            .is_none_or(|ends| self.round + 1 == ends.len())
    }

    /// Returns whether another generation of this many strategies would overrun the round. Within a
    /// stage, a round runs on into the next if the budget pays for no fair comparison between them.
    pub fn comparison_is_due(&mut self, strategies: usize) -> bool {
        // Each strategy enters two genomes, beside the incumbent and the last winner.
        while !self.is_last_round_of_stage() && !self.is_fair(&self.comparison(2 * strategies + 2))
        {
            self.round += 1;
        }
        let size = self.generation_size();
        let trials = 2 * size.pairs * size.instances * strategies;
        let spent_afterwards = self.spent_steps + trials as u64 * self.scope.steps_per_trial;
        self.round_end()
            .is_some_and(|end| spent_afterwards as f64 > end)
    }

    /// Returns the trials on which this many genomes are compared at the end of a round.
    pub fn comparison(&self, genomes: usize) -> Evaluation {
        let share = if self.is_last_round_of_stage() {
            COMPARISON_SHARE
        } else {
            MINOR_COMPARISON_SHARE
        };
        let all_trials = (share * self.bracket_trials()) as usize;
        let mut evaluation =
            Evaluation::spread(self.scope.instances, (all_trials / genomes).max(1));
        evaluation.repeats = if self.scope.noisy {
            evaluation.repeats.min(MAX_COMPARISON_REPEATS)
        } else {
            1
        };
        evaluation
    }

    /// Returns whether a comparison has enough trials to show a lack of progress.
    pub fn is_fair(&self, comparison: &Evaluation) -> bool {
        let is_exact = !self.scope.noisy && comparison.instances.len() == self.scope.instances;
        is_exact || comparison.instances.len() * comparison.repeats >= FAIR_TRIALS
    }

    /// Returns how many genomes may be explored next, if exploration is to take this share of the
    /// round.
    pub fn exploration_size(&self, share: f64) -> usize {
        let start = self.round_start as f64;
        let end = start + share * (self.round_end().unwrap_or(start) - start);
        let trials = (end - self.spent_steps as f64) / self.scope.steps_per_trial as f64;
        EXPLORATION_BATCH.min(trials as usize)
    }

    /// Ends a round, and returns how many strategies may go on.
    pub fn end_round(&mut self) -> usize {
        if self.is_last_round_of_stage() {
            self.stage += 1;
            self.round = 0;
        } else {
            self.round += 1;
        }
        self.round_start = self.spent_steps;
        match self.stage {
            0 => usize::MAX,
            1 => self.starters().div_ceil(FIRST_REDUCTION_FACTOR),
            _ => 1,
        }
    }

    pub fn bracket_is_over(&self) -> bool {
        self.stage == ROUND_ENDS.len()
    }

    pub fn start_next_bracket(&mut self) {
        self.stage = 0;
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
