//! Searches that each work on one instance, side by side.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Trial};
use crate::run::{Limits, Run};
use crate::search::{Scope, Search};
use crate::seed::{derive_seed, seed_from_name};

/// This many share each batch, which lets a vectorised problem fill its lanes.
const SIDE_BY_SIDE: usize = 16;

/// A finished specialist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Specialist<G> {
    pub instance: usize,
    /// Its best genomes, the champion first. Empty if its budget paid for nothing.
    pub elite: Vec<G>,
    /// Its best fitness, averaged over its generations: low where learning is slow or ends low.
    pub learning: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Apprentice<S> {
    place: usize,
    run: Run<S>,
    /// How many trials of the last batch were its own.
    asked: usize,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
pub struct Specialists<S: Search> {
    template: S,
    /// Its budget is for all of them together.
    scope: Scope,
    generations: u32,
    elite: usize,
    started: usize,
    at_work: Vec<Apprentice<S>>,
    results: Vec<Specialist<S::Genome>>,
}

impl<S: Search> Specialists<S> {
    /// One for each of `instances`, with the settings of `template`, each handing over `elite` genomes.
    /// An instance that is named twice gets two different ones.
    pub fn new(template: S, scope: Scope, instances: &[usize], generations: u32, elite: usize) -> Self {
        let results =
            instances.iter().map(|&instance| Specialist { instance, elite: Vec::new(), learning: None }).collect();
        Self { template, scope, generations, elite, started: 0, at_work: Vec::new(), results }
    }

    /// `None` once all are done.
    pub fn ask(&mut self) -> Option<Batch<S::Genome>> {
        let mut batch = Batch { from_start: true, ..Batch::default() };
        while batch.trials.is_empty() {
            while self.started < self.results.len() && self.at_work.len() < SIDE_BY_SIDE {
                self.start_next();
            }
            if self.at_work.is_empty() {
                return None;
            }
            self.at_work.retain_mut(|Apprentice { place, run, asked }| {
                let result = &mut self.results[*place];
                let Some(own) = run.ask() else {
                    result.elite = run.search().elite(self.elite);
                    result.learning = run.mean_best();
                    return false;
                };
                let (offset, instance) = (batch.genomes.len(), result.instance);
                batch.trials.extend(own.trials.iter().map(|trial| Trial {
                    genome: offset + trial.genome,
                    instance,
                    ..*trial
                }));
                batch.genomes.extend(own.genomes);
                *asked = own.trials.len();
                true
            });
        }
        Some(batch)
    }

    pub fn tell(&mut self, outcomes: &[Outcome]) {
        let mut outcomes = outcomes.iter().cloned();
        self.at_work
            .iter_mut()
            .for_each(|apprentice| apprentice.run.tell(outcomes.by_ref().take(apprentice.asked).collect()));
    }

    /// In the order of their instances, and complete once `ask` has returned `None`.
    pub fn results(&self) -> &[Specialist<S::Genome>] {
        &self.results
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let unfinished: f64 = self.at_work.iter().map(|apprentice| 1.0 - apprentice.run.progress()).sum();
        (self.started as f64 - unfinished) / self.results.len().max(1) as f64
    }

    pub(crate) fn any_champion(&self) -> Option<S::Genome> {
        self.at_work.first()?.run.search().champion()
    }

    fn start_next(&mut self) {
        let instance = self.results[self.started].instance;
        let earlier = self.results[..self.started].iter().filter(|other| other.instance == instance).count();
        // The seed ignores the other specialists, so that the arms of one study get the same ones.
        let seed = derive_seed(self.scope.seed, &[seed_from_name("specialist"), instance as u64, earlier as u64]);
        let budget = self.scope.budget.map(|budget| budget / self.results.len() as u64);
        let search = self.template.restarted(Scope { instances: 1, budget, seed, ..self.scope });
        let limits =
            Limits { generations: Some(self.generations), budget, steps_per_trial: self.scope.steps_per_trial };
        self.at_work.push(Apprentice { place: self.started, run: Run::new(search, limits), asked: 0 });
        self.started += 1;
    }
}
