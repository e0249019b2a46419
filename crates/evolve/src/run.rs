//! The one loop around every search: budget, stopping, history, and scores that are not finite.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Problem, finite};
use crate::search::{Search, Standing};

/// The history has every generation up to twice this, and from then on this many for each doubling.
const RECORDS_PER_DOUBLING: u32 = 512;

/// A run ends at whichever limit it meets first, so it needs at least one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Not counting the first population.
    pub generations: Option<u32>,
    /// Never exceeded: a batch that might not fit is not started.
    pub budget: Option<u64>,
    pub steps_per_trial: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Generations,
    Budget,
}

/// The end of one generation. The first population is generation 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub generation: u32,
    pub steps: u64,
    pub standing: Standing,
}

impl Record {
    /// Whether it stays in the history once a later generation has ended.
    pub fn is_kept(&self) -> bool {
        let stride = 1 << (self.generation / RECORDS_PER_DOUBLING).max(1).ilog2();
        self.generation.is_multiple_of(stride)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run<S> {
    search: S,
    limits: Limits,
    steps: u64,
    non_finite: u64,
    history: Vec<Record>,
    /// The sum of every generation's best fitness.
    sum_of_bests: Option<f64>,
    stop: Option<Stop>,
}

impl<S: Search> Run<S> {
    pub fn new(search: S, limits: Limits) -> Self {
        Self { search, limits, steps: 0, non_finite: 0, history: Vec::new(), sum_of_bests: Some(0.0), stop: None }
    }

    /// `None` once the run has stopped.
    pub fn ask(&mut self) -> Option<Batch<S::Genome>> {
        if self.stop.is_some() {
            return None;
        }
        let batch = self.search.ask();
        let cost = batch.trials.len() as u64 * self.limits.steps_per_trial;
        if self.limits.budget.is_some_and(|budget| self.steps + cost > budget) {
            self.stop = Some(Stop::Budget);
            if self.history.last().is_none_or(|last| last.steps < self.steps) {
                self.record();
            }
            return None;
        }
        Some(batch)
    }

    /// Takes one outcome for each trial of the last batch, in order.
    pub fn tell(&mut self, outcomes: Vec<Outcome>) {
        for outcome in &outcomes {
            self.steps += outcome.steps;
            self.non_finite += u64::from(outcome.fitness.and_then(finite).is_none());
        }
        if self.search.tell(&outcomes) {
            self.record();
            if self.limits.generations.is_some_and(|last| self.generations() > last.into()) {
                self.stop = Some(Stop::Generations);
            }
        }
    }

    /// Runs to the end, and returns the champion. `None` if the budget did not pay for one batch.
    pub fn solve(&mut self, problem: &mut impl Problem<Genome = S::Genome>) -> Option<S::Genome> {
        while let Some(batch) = self.ask() {
            self.tell(problem.evaluate(&batch));
        }
        self.search.champion()
    }

    /// From 0 to 1, by the nearer limit.
    pub fn progress(&self) -> f64 {
        let by_generations =
            self.limits.generations.map_or(0.0, |last| self.generations() as f64 / (f64::from(last) + 1.0));
        let by_steps = self.limits.budget.map_or(0.0, |budget| self.steps as f64 / budget as f64);
        if self.stop.is_some() { 1.0 } else { by_generations.max(by_steps) }
    }

    pub fn search(&self) -> &S {
        &self.search
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many trials had a fitness that was not finite.
    pub fn non_finite(&self) -> u64 {
        self.non_finite
    }

    /// The best fitness, averaged over the generations: low where learning is slow or ends low.
    pub fn mean_best(&self) -> Option<f64> {
        finite(self.sum_of_bests? / self.generations() as f64)
    }

    /// The latest generation, and the earlier ones that are [kept](Record::is_kept).
    pub fn history(&self) -> &[Record] {
        &self.history
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// How many have ended, the first population included.
    fn generations(&self) -> u64 {
        self.history.last().map_or(0, |last| u64::from(last.generation) + 1)
    }

    fn record(&mut self) {
        let generation = self.generations().try_into().unwrap_or(u32::MAX);
        let standing = self.search.standing();
        self.sum_of_bests = self.sum_of_bests.zip(standing.best).map(|(sum, best)| sum + best);
        self.history.pop_if(|last| !last.is_kept());
        self.history.push(Record { generation, steps: self.steps, standing });
    }
}
