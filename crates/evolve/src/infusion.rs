//! Infusion: evolve a specialist on one instance, then put it into the first population of the real search.
//!
//! Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary Learning", section 2.4.

use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome, Trial};
use crate::run::{Limits, Run};
use crate::search::{Scope, Search, Standing};
use crate::seed::{derive_seed, seed_from_name};

/// This many specialists share each batch, which lets a vectorised problem fill its lanes.
const SIDE_BY_SIDE: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
struct Specialist<S> {
    instance: usize,
    run: Run<S>,
    /// How many trials of the last batch were its own.
    asked: usize,
}

/// Any search, preceded by its specialists. Their trials pass through `ask`, so the run pays for them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Infusion<S> {
    main: S,
    scope: Scope,
    instances: Vec<usize>,
    generations: u32,
    started: usize,
    specialists: Vec<Specialist<S>>,
    specialist_steps: u64,
}

impl<S: Search> Infusion<S> {
    /// Evolves one specialist for each of `instances`, with the settings of `main`, for `generations`.
    /// Together they get at most half of the budget. An instance that is named twice gets two different ones.
    pub fn new(main: S, scope: Scope, instances: Vec<usize>, generations: u32) -> Self {
        Self { main, scope, instances, generations, started: 0, specialists: Vec::new(), specialist_steps: 0 }
    }

    pub fn main(&self) -> &S {
        &self.main
    }

    /// What the specialists have cost so far.
    pub fn specialist_steps(&self) -> u64 {
        self.specialist_steps
    }

    /// How far the specialists have come, from 0 to 1. `None` when none is at work.
    pub fn specialist_progress(&self) -> Option<f64> {
        let unfinished: f64 = self.specialists.iter().map(|specialist| 1.0 - specialist.run.progress()).sum();
        (!self.specialists.is_empty()).then(|| (self.started as f64 - unfinished) / self.instances.len() as f64)
    }

    fn start_specialist(&mut self, instance: usize) {
        let earlier = self.instances[..self.started].iter().filter(|&&other| other == instance).count();
        // The seed ignores the other specialists, so that arms of one study share theirs.
        let seed = derive_seed(self.scope.seed, &[seed_from_name("specialist"), instance as u64, earlier as u64]);
        let budget = self.scope.budget.map(|budget| budget / 2 / self.instances.len() as u64);
        let search = self.main.restarted(Scope { instances: 1, budget, seed, ..self.scope });
        let limits =
            Limits { generations: Some(self.generations), budget, steps_per_trial: self.scope.steps_per_trial };
        self.specialists.push(Specialist { instance, run: Run::new(search, limits), asked: 0 });
        self.started += 1;
    }
}

impl<S: Search> Search for Infusion<S> {
    type Genome = S::Genome;

    fn ask(&mut self) -> Batch<S::Genome> {
        loop {
            while let Some(&instance) =
                self.instances.get(self.started).filter(|_| self.specialists.len() < SIDE_BY_SIDE)
            {
                self.start_specialist(instance);
            }
            if self.specialists.is_empty() {
                return self.main.ask();
            }
            let mut batch = Batch::default();
            self.specialists.retain_mut(|specialist| {
                let Some(asked) = specialist.run.ask() else {
                    specialist.run.search().champion().into_iter().for_each(|champion| self.main.infuse(champion));
                    return false;
                };
                let (offset, instance) = (batch.genomes.len(), specialist.instance);
                batch.trials.extend(asked.trials.iter().map(|trial| Trial {
                    genome: offset + trial.genome,
                    instance,
                    ..*trial
                }));
                batch.genomes.extend(asked.genomes);
                specialist.asked = asked.trials.len();
                true
            });
            if !batch.trials.is_empty() {
                return batch;
            }
        }
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.specialists.is_empty() {
            return self.main.tell(outcomes);
        }
        self.specialist_steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
        let mut outcomes = outcomes.iter().cloned();
        for specialist in &mut self.specialists {
            specialist.run.tell(outcomes.by_ref().take(specialist.asked).collect());
        }
        false
    }

    fn infuse(&mut self, genome: S::Genome) {
        self.main.infuse(genome);
    }

    fn champion(&self) -> Option<S::Genome> {
        self.main.champion().or_else(|| self.specialists.first()?.run.search().champion())
    }

    fn standing(&self) -> Standing {
        self.main.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.main.restarted(scope), scope, self.instances.clone(), self.generations)
    }
}
