//! The one loop around every search: budget, stopping, history, and scores that are not finite.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Problem};
use crate::search::{LARGEST_FITNESS, Search, Standing, WORST};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run<S> {
    search: S,
    limits: Limits,
    steps: u64,
    non_finite: u64,
    history: Vec<Record>,
    stop: Option<Stop>,
}

impl<S: Search> Run<S> {
    pub fn new(search: S, limits: Limits) -> Self {
        Self { search, limits, steps: 0, non_finite: 0, history: Vec::new(), stop: None }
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
    pub fn tell(&mut self, mut outcomes: Vec<Outcome>) {
        for outcome in &mut outcomes {
            self.steps += outcome.steps;
            if !outcome.fitness.is_finite() || outcome.fitness == WORST {
                self.non_finite += 1;
                outcome.fitness = WORST;
            } else {
                outcome.fitness = outcome.fitness.clamp(-LARGEST_FITNESS / 2.0, LARGEST_FITNESS / 2.0);
            }
        }
        if self.search.tell(&outcomes) {
            self.record();
            if self.limits.generations.is_some_and(|last| self.history.len() > last as usize) {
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
            self.limits.generations.map_or(0.0, |last| self.history.len() as f64 / (f64::from(last) + 1.0));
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

    pub fn history(&self) -> &[Record] {
        &self.history
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    fn record(&mut self) {
        self.history.push(Record {
            generation: self.history.len() as u32,
            steps: self.steps,
            standing: self.search.standing(),
        });
    }
}
