//! Searches that each work on one instance, and share their batches.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Trial};
use crate::run::{Limits, Run};
use crate::search::{Scope, Search};
use crate::seed::{derive_seed, seed_from_name};

/// The most specialists that share a batch. Sharing keeps a vectorised problem busy.
const MAX_RUNNING: usize = 16;

/// The result of a search on a single instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Specialist<G> {
    /// The instance that it was evolved on.
    pub instance: usize,
    /// Its best genomes, the champion first. There are none if its budget paid for no batch.
    pub elite: Vec<G>,
    /// Its best fitness averaged over its generations, as in [`Run::mean_best`].
    pub learning: Option<f64>,
}

/// A specialist that is still evolving.
#[derive(Clone, Serialize, Deserialize)]
struct SpecialistRun<S> {
    /// Its position among the results.
    index: usize,
    run: Run<S>,
    /// How many trials of the last batch were its own.
    asked: usize,
}

/// Independent searches that each work on one instance.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
pub struct Specialists<S: Search> {
    template: S,
    /// The budget in this scope is for all the specialists together.
    scope: Scope,
    generations: u32,
    /// How many genomes each specialist returns.
    elite: usize,
    /// How many specialists have been started.
    started: usize,
    running: Vec<SpecialistRun<S>>,
    results: Vec<Specialist<S::Genome>>,
}

impl<S: Search> Specialists<S> {
    /// Prepares a specialist for each of `instances`. Each has the settings of `template`, and
    /// returns up to `elite` genomes. An instance that is named twice gets two different ones.
    pub fn new(
        template: S,
        scope: Scope,
        instances: &[usize],
        generations: u32,
        elite: usize,
    ) -> Self {
        let results = instances
            .iter()
            .map(|&instance| Specialist {
                instance,
                elite: Vec::new(),
                learning: None,
            })
            .collect();
        Self {
            template,
            scope,
            generations,
            elite,
            started: 0,
            running: Vec::new(),
            results,
        }
    }

    /// Returns the next trials of all running specialists, or `None` once all have finished.
    pub fn ask(&mut self) -> Option<Batch<S::Genome>> {
        let mut batch = Batch {
            from_start: true,
            ..Batch::default()
        };
        while batch.trials.is_empty() {
            while self.started < self.results.len() && self.running.len() < MAX_RUNNING {
                self.start_next();
            }
            if self.running.is_empty() {
                return None;
            }
            for mut specialist in std::mem::take(&mut self.running) {
                let result = &mut self.results[specialist.index];
                if let Some(own) = specialist.run.ask() {
                    specialist.asked = own.trials.len();
                    append_on_instance(&mut batch, own, result.instance);
                    self.running.push(specialist);
                } else {
                    result.elite = specialist.run.search().elite(self.elite);
                    result.learning = specialist.run.mean_best();
                }
            }
        }
        Some(batch)
    }

    /// Takes one outcome for each trial of the last batch, in order.
    pub fn tell(&mut self, outcomes: &[Outcome]) {
        let mut outcomes = outcomes.iter().cloned();
        for specialist in &mut self.running {
            let own = outcomes.by_ref().take(specialist.asked).collect();
            specialist.run.tell(own);
        }
    }

    /// Returns the results in the order of their instances. They are complete once `ask` has
    /// returned `None`.
    pub fn results(&self) -> &[Specialist<S::Genome>] {
        &self.results
    }

    /// Returns how much of the work is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let unfinished: f64 = self
            .running
            .iter()
            .map(|specialist| 1.0 - specialist.run.progress())
            .sum();
        (self.started as f64 - unfinished) / self.results.len().max(1) as f64
    }

    pub(crate) fn any_champion(&self) -> Option<S::Genome> {
        self.running.first()?.run.search().champion()
    }

    fn start_next(&mut self) {
        let instance = self.results[self.started].instance;
        let earlier = self.results[..self.started]
            .iter()
            .filter(|other| other.instance == instance)
            .count();
        // The seed ignores the other specialists, so that the arms of one study get the same ones.
        let seed = derive_seed(
            self.scope.seed,
            &[
                seed_from_name("specialist"),
                instance as u64,
                earlier as u64,
            ],
        );
        let budget = self
            .scope
            .budget
            .map(|budget| budget / self.results.len() as u64);
        let search = self.template.restarted(Scope {
            instances: 1,
            budget,
            seed,
            ..self.scope
        });
        let limits = Limits {
            generations: Some(self.generations),
            budget,
            steps_per_trial: self.scope.steps_per_trial,
        };
        self.running.push(SpecialistRun {
            index: self.started,
            run: Run::new(search, limits),
            asked: 0,
        });
        self.started += 1;
    }
}

/// Appends a specialist's batch to the shared one, with all its trials moved to `instance`.
fn append_on_instance<G>(shared: &mut Batch<G>, own: Batch<G>, instance: usize) {
    let offset = shared.genomes.len();
    for trial in own.trials {
        shared.trials.push(Trial {
            genome: offset + trial.genome,
            instance,
            seed: trial.seed,
        });
    }
    shared.genomes.extend(own.genomes);
    shared.needs_measures |= own.needs_measures;
}
