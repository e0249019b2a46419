//! The one loop around every search: budget, stopping, history, and scores that are not finite.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Problem, finite};
use crate::search::{Scope, Search, Standing};
use crate::target::Target;

/// The history keeps every generation up to twice this number. From then on it keeps this many for
/// each doubling of the generations.
const RECORDS_PER_DOUBLING: u32 = 512;

/// When a run ends. It stops at whichever limit it meets first, so it needs at least one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The number of generations, not counting the first population.
    pub generations: Option<u32>,
    /// The steps to spend. It is never exceeded, as a batch that might not fit is not started.
    pub budget: Option<u64>,
    /// The most steps that one trial can cost.
    pub steps_per_trial: u64,
}

/// The limit that ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The last generation has ended.
    Generations,
    /// The budget might not pay for the next batch.
    Budget,
    /// The champion has reached the target fitness.
    Target,
}

/// The state of a run at the end of one generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The number of the generation. The first population is generation 0.
    pub generation: u32,
    /// The steps spent since the start of the run.
    pub steps: u64,
    /// The search's own estimate of its fitness.
    pub standing: Standing,
}

impl Record {
    /// Whether it stays in the history once a later generation has ended.
    pub fn is_kept(&self) -> bool {
        let stride = 1 << (self.generation / RECORDS_PER_DOUBLING).max(1).ilog2();
        self.generation.is_multiple_of(stride)
    }
}

/// A search together with its limits, its cost so far and its history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run<S> {
    search: S,
    limits: Limits,
    target: Option<Target>,
    steps: u64,
    non_finite: u64,
    history: Vec<Record>,
    /// The sum of every generation's best fitness.
    sum_of_bests: Option<f64>,
    stop: Option<Stop>,
}

impl<S: Search> Run<S> {
    /// Starts a run of a search that has not been asked yet.
    pub fn new(search: S, limits: Limits) -> Self {
        Self {
            search,
            limits,
            target: None,
            steps: 0,
            non_finite: 0,
            history: Vec::new(),
            sum_of_bests: Some(0.0),
            stop: None,
        }
    }

    /// Also ends the run once its champion holds this fitness on fresh noise. The tests for that
    /// are paid from the budget, and take up to [`TARGET_TEST_SHARE`](crate::TARGET_TEST_SHARE) of
    /// it.
    pub fn stopping_at(self, fitness: f64, scope: Scope) -> Self {
        Self {
            target: Some(Target::new(fitness, scope)),
            ..self
        }
    }

    /// Returns the next trials to run, or `None` once the run has stopped.
    pub fn ask(&mut self) -> Option<Batch<S::Genome>> {
        if self.stop.is_some() {
            return None;
        }
        let batch = match &mut self.target {
            Some(target) if target.is_testing() => {
                target.ask(&self.search.champion().expect("a generation has ended"))
            }
            _ => self.search.ask(),
        };
        let cost = batch.trials.len() as u64 * self.limits.steps_per_trial;
        if self
            .limits
            .budget
            .is_some_and(|budget| self.steps + cost > budget)
        {
            self.stop = Some(Stop::Budget);
            if self
                .history
                .last()
                .is_none_or(|last| last.steps < self.steps)
            {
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
        if let Some(target) = self.target.as_mut().filter(|target| target.is_testing()) {
            if target.tell(&outcomes) {
                self.stop = Some(Stop::Target);
                // The test belongs to the generation whose champion it has confirmed.
                if let Some(last) = self.history.last_mut() {
                    last.steps = self.steps;
                }
            }
        } else if self.search.tell(&outcomes) {
            self.end_generation();
        }
    }

    fn end_generation(&mut self) {
        self.record();
        if self
            .limits
            .generations
            .is_some_and(|last| self.generations() > last.into())
        {
            self.stop = Some(Stop::Generations);
        } else if let Some(target) = &mut self.target {
            target.test_if_due(self.search.standing().best, self.steps);
        }
    }

    /// Runs to the end and returns the champion, or `None` if the budget paid for no batch.
    pub fn solve(&mut self, problem: &mut impl Problem<Genome = S::Genome>) -> Option<S::Genome> {
        while let Some(batch) = self.ask() {
            self.tell(problem.evaluate(&batch));
        }
        self.search.champion()
    }

    /// Returns how far the run has come toward its nearer limit, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let by_generations = self.limits.generations.map_or(0.0, |last| {
            self.generations() as f64 / (f64::from(last) + 1.0)
        });
        let by_steps = self
            .limits
            .budget
            .map_or(0.0, |budget| self.steps as f64 / budget as f64);
        if self.stop.is_some() {
            1.0
        } else {
            by_generations.max(by_steps)
        }
    }

    /// Returns the search in its present state.
    pub fn search(&self) -> &S {
        &self.search
    }

    /// Returns the steps spent so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Returns how many trials had a fitness that was not finite.
    pub fn non_finite(&self) -> u64 {
        self.non_finite
    }

    /// Returns the best fitness averaged over the generations, which is low if learning was slow or
    /// ended low.
    pub fn mean_best(&self) -> Option<f64> {
        finite(self.sum_of_bests? / self.generations() as f64)
    }

    /// Returns the latest generation, after the earlier ones that are [kept](Record::is_kept).
    pub fn history(&self) -> &[Record] {
        &self.history
    }

    /// Returns why the run ended, or `None` while it goes on.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Returns how many generations have ended, the first population included.
    fn generations(&self) -> u64 {
        self.history
            .last()
            .map_or(0, |last| u64::from(last.generation) + 1)
    }

    fn record(&mut self) {
        let generation = self.generations().try_into().unwrap_or(u32::MAX);
        let standing = self.search.standing();
        self.sum_of_bests = self
            .sum_of_bests
            .zip(standing.best)
            .map(|(sum, best)| sum + best);
        self.history.pop_if(|last| !last.is_kept());
        self.history.push(Record {
            generation,
            steps: self.steps,
            standing,
        });
    }
}
