//! Infusion: evolve a specialist on one instance, then put it into the first population of the main
//! search. Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary Learning", section 2.4.
//!
//! In the paper a person knows which instance is hard. [`Choice::Hardest`] finds that out with
//! short probe runs, and infuses only the specialists that transfer best to the other instances.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::diversity::Archive;
use crate::evaluation::{Evaluation, evenly_spaced};
use crate::problem::{Batch, Outcome, WORST};
use crate::ranking::best_first;
use crate::search::{Scope, Search, Standing};
use crate::seed::{derive_seed, seed_from_name};
use crate::specialists::{Specialist, Specialists};

/// The most instances that are probed for their hardness.
const PROBED_INSTANCES: usize = 16;
/// A probe evolves for this share of a specialist's generations.
const PROBE_GENERATION_SHARE: f64 = 0.1;
/// The probes may spend this share of the specialists' budget.
const PROBE_BUDGET_SHARE: f64 = 0.25;
/// The specialists that follow may spend this share of what is left. The transfer test gets the
/// rest.
const CANDIDATE_BUDGET_SHARE: f64 = 0.9;
const WHOLE_BUDGET: f64 = 1.0;
/// This many of the hardest instances get a specialist.
const CANDIDATES: usize = 4;
/// This many of those specialists are infused.
const INFUSED: usize = 3;
/// The most trials that a specialist gets in the transfer test.
const TRANSFER_TRIALS: usize = 96;

/// The labels from which the seeds of the probes and of the specialists are derived.
const PROBE_LABEL: &str = "probe";
const SPECIALIST_LABEL: &str = "";

/// Which instances get a specialist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    /// The instances with these indices. With none, the main search starts at once.
    These(Vec<usize>),
    /// The instances on which short probe runs learn least.
    Hardest,
    /// The authors' earlier method (Spronck et al., 2001). Each instance gets an island, and the
    /// best members of all islands together fill the first population.
    Islands {
        /// The size of that population, which is also the most islands that there can be.
        population: usize,
    },
}

impl Choice {
    /// Returns how many specialists are evolved in full, on a problem with this many instances.
    fn specialists(&self, instances: usize) -> usize {
        match self {
            Self::These(chosen) => chosen.len(),
            Self::Hardest => CANDIDATES,
            Self::Islands { population } => instances.min(*population),
        }
    }

    /// Returns how many of those specialists are infused.
    pub fn infused(&self, instances: usize) -> usize {
        match self {
            Self::Hardest => INFUSED,
            _ => self.specialists(instances),
        }
    }

    /// Returns the specialists' budget as a multiple of the least that any one of them gets.
    pub fn budget_shares(&self, instances: usize) -> usize {
        if *self != Self::Hardest {
            return self.specialists(instances);
        }
        let of_probes = instances.min(PROBED_INSTANCES) as f64 / PROBE_BUDGET_SHARE;
        let of_candidates = CANDIDATES as f64 / (1.0 - PROBE_BUDGET_SHARE) / CANDIDATE_BUDGET_SHARE;
        of_probes.max(of_candidates).ceil() as usize
    }
}

/// The stages in their order. Only [`Choice::Hardest`] has the first and the third.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
enum Stage<S: Search> {
    /// Short runs measure how hard each instance is.
    Probe(Specialists<S>),
    /// The specialists evolve.
    Evolve(Specialists<S>),
    /// The specialists are compared across the instances.
    Transfer(Evaluation, Vec<S::Genome>),
    /// The main search runs.
    Main,
}

/// Any search, preceded by the evolution of its specialists. Their trials pass through `ask`, so
/// the run pays for them. Together they get at most half of the budget.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Genome: Serialize",
    deserialize = "S: Deserialize<'de>, S::Genome: Deserialize<'de>"
))]
pub struct Infusion<S: Search> {
    main: S,
    /// The search whose settings the specialists use.
    template: S,
    scope: Scope,
    choice: Choice,
    /// The generations of each specialist.
    generations: u32,
    stage: Stage<S>,
    /// The genomes that go into the main search when it starts.
    infused: Vec<S::Genome>,
    specialist_steps: u64,
}

impl<S: Search> Infusion<S> {
    /// Evolves specialists with the settings of `main`, for `generations`.
    pub fn new(main: S, scope: Scope, choice: Choice, generations: u32) -> Self {
        Self::with_template(main.restarted(scope), main, scope, choice, generations)
    }

    /// Evolves specialists with the settings of `template`, for `generations`.
    pub fn with_template(
        template: S,
        main: S,
        scope: Scope,
        choice: Choice,
        generations: u32,
    ) -> Self {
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
        infusion.stage = infusion.first_stage();
        infusion
    }

    /// Returns the main search.
    pub fn main(&self) -> &S {
        &self.main
    }

    /// Returns what the specialists have cost so far, probes included.
    pub fn specialist_steps(&self) -> u64 {
        self.specialist_steps
    }

    /// Returns how many specialists will be evolved in full, and their progress from 0 to 1.
    pub fn specialist_progress(&self) -> (usize, f64) {
        let count = self.choice.specialists(self.scope.instances);
        match &self.stage {
            Stage::Probe(_) => (count, 0.0),
            Stage::Evolve(specialists) => (count, specialists.progress()),
            Stage::Transfer(..) | Stage::Main => (count, 1.0),
        }
    }

    /// Returns what is left of the specialists' half of the budget.
    fn specialist_budget(&self) -> Option<u64> {
        self.scope
            .budget
            .map(|budget| (budget / 2).saturating_sub(self.specialist_steps))
    }

    /// Returns the scope for a group of specialists that may spend `share` of that.
    fn specialist_scope(&self, seed_label: &str, share: f64) -> Scope {
        let budget = self
            .specialist_budget()
            .map(|steps| (steps as f64 * share) as u64);
        let seed = derive_seed(self.scope.seed, &[seed_from_name(seed_label)]);
        Scope {
            budget,
            seed,
            ..self.scope
        }
    }

    fn probe_stage(&self) -> Stage<S> {
        let scope = self.specialist_scope(PROBE_LABEL, PROBE_BUDGET_SHARE);
        let instances: Vec<_> = evenly_spaced(self.scope.instances, PROBED_INSTANCES).collect();
        let generations = (f64::from(self.generations) * PROBE_GENERATION_SHARE) as u32;
        Stage::Probe(Specialists::new(
            self.template.restarted(scope),
            scope,
            &instances,
            generations,
            1,
        ))
    }

    /// Starts a specialist on each of `instances`, each of which will return `elite` genomes.
    fn evolve_stage(&self, instances: &[usize], budget_share: f64, elite: usize) -> Stage<S> {
        let scope = self.specialist_scope(SPECIALIST_LABEL, budget_share);
        Stage::Evolve(Specialists::new(
            self.template.restarted(scope),
            scope,
            instances,
            self.generations,
            elite,
        ))
    }

    fn first_stage(&self) -> Stage<S> {
        match &self.choice {
            Choice::These(instances) if instances.is_empty() => Stage::Main,
            Choice::These(instances) => self.evolve_stage(instances, WHOLE_BUDGET, 1),
            Choice::Islands { population } => {
                let islands: Vec<_> = evenly_spaced(self.scope.instances, *population).collect();
                self.evolve_stage(&islands, WHOLE_BUDGET, population / islands.len())
            }
            Choice::Hardest => self.probe_stage(),
        }
    }

    /// Gives specialists to the instances on which the probes learned least.
    fn after_probes(&self, probes: &[Specialist<S::Genome>]) -> Stage<S> {
        let learning: Vec<_> = probes
            .iter()
            .map(|probe| probe.learning.unwrap_or(WORST))
            .collect();
        let hardest_first = best_first(&learning)
            .into_iter()
            .rev()
            .map(|probe| probes[probe].instance);
        // With fewer instances than candidates, the hardest get more than one specialist.
        let instances: Vec<_> = hardest_first.cycle().take(CANDIDATES).collect();
        self.evolve_stage(&instances, CANDIDATE_BUDGET_SHARE, 1)
    }

    /// Goes on to the transfer test if it is needed and affordable, and else to the main search.
    fn after_evolution(&mut self, genomes: Vec<S::Genome>) -> Stage<S> {
        let affordable = match self.specialist_budget() {
            Some(steps) => (steps / self.scope.steps_per_trial) as usize / genomes.len().max(1),
            None => usize::MAX,
        };
        let trials = TRANSFER_TRIALS.min(affordable);
        if self.choice != Choice::Hardest || genomes.len() <= INFUSED || trials == 0 {
            return self.start_main(genomes);
        }
        Stage::Transfer(Evaluation::spread(self.scope.instances, trials), genomes)
    }

    /// The main search starts only now, so that it can plan with what is left of the budget.
    fn start_main(&mut self, specialists: Vec<S::Genome>) -> Stage<S> {
        let budget = self
            .scope
            .budget
            .map(|budget| budget - self.specialist_steps);
        self.main = self.main.restarted(Scope {
            budget,
            ..self.scope
        });
        self.infused.extend(specialists);
        for genome in &self.infused {
            self.main.infuse(genome.clone());
        }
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
                Stage::Transfer(evaluation, genomes) => {
                    let mut random = ChaCha8Rng::seed_from_u64(!self.scope.seed);
                    return Batch {
                        from_start: true,
                        ..evaluation.batch(genomes, &mut random)
                    };
                }
                Stage::Probe(probes) => self.after_probes(probes.results()),
                Stage::Evolve(specialists) => {
                    let genomes = specialists
                        .results()
                        .iter()
                        .flat_map(|result| result.elite.clone())
                        .collect();
                    self.after_evolution(genomes)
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
        } else if let Stage::Transfer(evaluation, genomes) = &self.stage {
            let ranking = best_first(&evaluation.scores(outcomes, self.scope.objective));
            let best = ranking[..INFUSED]
                .iter()
                .map(|&index| genomes[index].clone())
                .collect();
            self.stage = self.start_main(best);
        }
        false
    }

    fn infuse(&mut self, genome: S::Genome) {
        if matches!(self.stage, Stage::Main) {
            self.main.infuse(genome)
        } else {
            self.infused.push(genome)
        }
    }

    fn champion(&self) -> Option<S::Genome> {
        match &self.stage {
            Stage::Probe(specialists) | Stage::Evolve(specialists) => self
                .infused
                .first()
                .cloned()
                .or_else(|| specialists.any_champion()),
            Stage::Transfer(_, genomes) => genomes.first().cloned(),
            // The rest of the budget may not pay for the main search's first batch.
            Stage::Main => self
                .main
                .champion()
                .or_else(|| self.infused.first().cloned()),
        }
    }

    fn archive(&self) -> Option<Archive<S::Genome>> {
        self.main.archive()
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
