//! Infusion: evolve a specialist on one instance, then put it into the first population of the real search.
//!
//! Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary Learning", section 2.4. There a person knows
//! which instance is hard. [`Choice::Hardest`] finds out, and keeps only the specialists that transfer.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::exam::{Exam, best_first, evenly_spaced};
use crate::problem::{Batch, Outcome, WORST};
use crate::search::{Scope, Search, Standing};
use crate::seed::{derive_seed, seed_from_name};
use crate::specialists::Specialists;

const PROBED_INSTANCES: usize = 16;
/// A probe evolves for this share of a specialist's generations.
const PROBE_SHARE: f64 = 0.1;
/// So many of the hardest instances get a specialist, and so many of those are infused.
const CANDIDATES: usize = 4;
const INFUSED: usize = 3;
const TRANSFER_TRIALS: usize = 96;

/// Which instances get a specialist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    These(Vec<usize>),
    Hardest,
    /// The authors' earlier method (Spronck et al., 2001): an island for each instance, of up to `population`,
    /// whose best members together fill the population.
    Islands {
        population: usize,
    },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
enum Stage<S: Search> {
    Probe(Specialists<S>),
    Evolve(Specialists<S>),
    Transfer(Exam, Vec<S::Genome>),
    Main,
}

/// Any search, preceded by its specialists. Their trials pass through `ask`, so the run pays for them.
/// Together they get at most half of the budget.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
pub struct Infusion<S: Search> {
    main: S,
    template: S,
    scope: Scope,
    choice: Choice,
    generations: u32,
    stage: Stage<S>,
    /// What goes into the main search when it starts.
    infused: Vec<S::Genome>,
    specialist_steps: u64,
}

impl<S: Search> Infusion<S> {
    /// Specialists evolve with the settings of `main`, for `generations`.
    pub fn new(main: S, scope: Scope, choice: Choice, generations: u32) -> Self {
        Self::with_template(main.restarted(scope), main, scope, choice, generations)
    }

    /// Specialists evolve with the settings of `template`.
    pub fn with_template(template: S, main: S, scope: Scope, choice: Choice, generations: u32) -> Self {
        let mut infusion = Self {
            main,
            template,
            scope,
            choice,
            generations,
            stage: Stage::Main,
            infused: Vec::new(),
            specialist_steps: 0,
        };
        let sample = |limit: usize| evenly_spaced(scope.instances, limit).collect::<Vec<_>>();
        infusion.stage = match &infusion.choice {
            Choice::These(instances) if instances.is_empty() => Stage::Main,
            Choice::These(instances) => Stage::Evolve(infusion.specialists("", 1.0, instances, generations, 1)),
            Choice::Islands { population } => {
                let islands = sample(*population);
                Stage::Evolve(infusion.specialists("", 1.0, &islands, generations, population / islands.len()))
            }
            Choice::Hardest => {
                let generations = (f64::from(generations) * PROBE_SHARE) as u32;
                Stage::Probe(infusion.specialists("probe", 0.25, &sample(PROBED_INSTANCES), generations, 1))
            }
        };
        infusion
    }

    pub fn main(&self) -> &S {
        &self.main
    }

    /// What the specialists have cost so far, probes included.
    pub fn specialist_steps(&self) -> u64 {
        self.specialist_steps
    }

    /// How many specialists will be evolved in full, and how far they have come, from 0 to 1.
    pub fn specialist_progress(&self) -> (usize, f64) {
        let count = match &self.choice {
            Choice::These(instances) => instances.len(),
            Choice::Hardest => CANDIDATES,
            Choice::Islands { population } => self.scope.instances.min(*population),
        };
        match &self.stage {
            Stage::Probe(_) => (count, 0.0),
            Stage::Evolve(specialists) => (count, specialists.progress()),
            Stage::Transfer(..) | Stage::Main => (count, 1.0),
        }
    }

    /// What is left of the specialists' half of the budget.
    fn allowance(&self) -> Option<u64> {
        self.scope.budget.map(|budget| (budget / 2).saturating_sub(self.specialist_steps))
    }

    fn specialists(
        &self,
        purpose: &str,
        share: f64,
        instances: &[usize],
        generations: u32,
        elite: usize,
    ) -> Specialists<S> {
        let budget = self.allowance().map(|steps| (steps as f64 * share) as u64);
        let scope = Scope { budget, seed: derive_seed(self.scope.seed, &[seed_from_name(purpose)]), ..self.scope };
        Specialists::new(self.template.restarted(scope), scope, instances, generations, elite)
    }

    fn after_evolution(&mut self, genomes: Vec<S::Genome>) -> Stage<S> {
        let affordable = self
            .allowance()
            .map_or(usize::MAX, |steps| (steps / self.scope.steps_per_trial) as usize / genomes.len().max(1));
        let trials = TRANSFER_TRIALS.min(affordable);
        if self.choice != Choice::Hardest || genomes.len() <= INFUSED || trials == 0 {
            return self.start_main(genomes);
        }
        let exam = Exam::once(evenly_spaced(self.scope.instances, trials));
        Stage::Transfer(Exam { repeats: trials / exam.trials(), ..exam }, genomes)
    }

    /// The main search starts only now, so that it can plan with what is left of the budget.
    fn start_main(&mut self, specialists: Vec<S::Genome>) -> Stage<S> {
        self.main = self
            .main
            .restarted(Scope { budget: self.scope.budget.map(|budget| budget - self.specialist_steps), ..self.scope });
        self.infused.extend(specialists);
        self.infused.iter().for_each(|genome| self.main.infuse(genome.clone()));
        Stage::Main
    }
}

impl<S: Search> Search for Infusion<S> {
    type Genome = S::Genome;

    fn ask(&mut self) -> Batch<S::Genome> {
        loop {
            if let Stage::Probe(specialists) | Stage::Evolve(specialists) = &mut self.stage
                && let Some(batch) = specialists.ask()
            {
                return batch;
            }
            self.stage = match &self.stage {
                Stage::Main => return self.main.ask(),
                Stage::Transfer(exam, genomes) => {
                    let batch = exam.batch(genomes.iter().cloned(), &mut ChaCha8Rng::seed_from_u64(!self.scope.seed));
                    return Batch { from_start: true, ..batch };
                }
                Stage::Probe(probes) => {
                    let easiest_first = best_first(
                        &probes.results().iter().map(|probe| probe.learning.unwrap_or(WORST)).collect::<Vec<_>>(),
                    );
                    let hardest = easiest_first
                        .iter()
                        .rev()
                        .cycle()
                        .take(CANDIDATES)
                        .map(|&place| probes.results()[place].instance);
                    Stage::Evolve(self.specialists("", 0.9, &hardest.collect::<Vec<_>>(), self.generations, 1))
                }
                Stage::Evolve(specialists) => {
                    self.after_evolution(specialists.results().iter().flat_map(|result| result.elite.clone()).collect())
                }
            };
        }
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if matches!(self.stage, Stage::Main) {
            return self.main.tell(outcomes);
        }
        self.specialist_steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
        if let Stage::Probe(specialists) | Stage::Evolve(specialists) = &mut self.stage {
            specialists.tell(outcomes);
        } else if let Stage::Transfer(exam, genomes) = &self.stage {
            let transfer: Vec<_> = exam.marks(outcomes).iter().map(|marks| self.scope.objective.of(marks)).collect();
            self.stage =
                self.start_main(best_first(&transfer)[..INFUSED].iter().map(|&place| genomes[place].clone()).collect());
        }
        false
    }

    fn infuse(&mut self, genome: S::Genome) {
        if matches!(self.stage, Stage::Main) { self.main.infuse(genome) } else { self.infused.push(genome) }
    }

    fn champion(&self) -> Option<S::Genome> {
        match &self.stage {
            Stage::Probe(specialists) | Stage::Evolve(specialists) => {
                self.infused.first().cloned().or_else(|| specialists.any_champion())
            }
            Stage::Transfer(_, genomes) => genomes.first().cloned(),
            // The rest of the budget may not pay for the main search's first batch.
            Stage::Main => self.main.champion().or_else(|| self.infused.first().cloned()),
        }
    }

    fn standing(&self) -> Standing {
        self.main.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::with_template(
            self.template.restarted(scope),
            self.main.restarted(scope),
            scope,
            self.choice.clone(),
            self.generations,
        )
    }
}
