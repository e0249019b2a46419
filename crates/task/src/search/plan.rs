//! A checked `[search]` section: its method, its limits and its specialists.

use dungbeetle_evolve::{
    Batch, Choice, Infusion, Limits, Objective, Run, Scope, Search, derive_seed, seed_from_name,
};

use super::methods::{AnySearch, Settings, Size};
use crate::behaviour::Behaviour;
use crate::controller::Genome;

/// A generation is large if it has more weights, episodes or matrix entries than this.
const LARGE_GENERATION: usize = 250_000;
/// No search gives a place of its own to more infused genomes than this.
const MOST_STAND_INS: usize = 100;
/// This many runs of a network search advance together, unless their generations are large.
const SMALL_RUNS_AT_ONCE: usize = 8;
/// This many runs of an on-line search advance together, as each has only a few episodes ready.
const ON_LINE_RUNS_AT_ONCE: usize = 4 * dungbeetle_sim::LANES;

/// A run of any method, with its specialists.
pub type Learner = Run<Infusion<AnySearch>>;

/// Everything that is needed to start a run, except its seed.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The method of the main search.
    pub settings: Settings,
    /// When the run ends.
    pub limits: Limits,
    /// The fitness at which it ends sooner.
    pub stop_at: Option<f64>,
    /// What the search is told of each episode, if it asks.
    pub behaviour: Behaviour,
    /// Its seed is a placeholder.
    pub scope: Scope,
    /// Which training instances get a specialist, by their position in the training split.
    pub choice: Choice,
    /// The method of the specialists.
    pub specialist_settings: Settings,
    /// The number of generations that each specialist evolves for.
    pub specialist_generations: u32,
    /// The genomes that the main search is given at its start.
    pub infused: Vec<Genome>,
}

impl Plan {
    /// Starts a run.
    pub fn start(&self, seed: u64) -> Learner {
        let scope = self.scope(seed);
        let template = self.specialist_settings.start(scope);
        let main = self.settings.start(scope);
        let mut search = Infusion::with_template(
            template,
            main,
            scope,
            self.choice.clone(),
            self.specialist_generations,
        );
        for genome in &self.infused {
            search.infuse(genome.clone());
        }
        let run = Run::new(search, self.limits);
        match self.stop_at {
            Some(fitness) => run.stopping_at(fitness, scope),
            None => run,
        }
    }

    /// Gives a search that was read from a checkpoint the one thing that cannot be stored: a
    /// plug-in's code.
    pub fn reattach(&self, learner: &Learner) {
        if let (Settings::PluginSearch(factory, _), AnySearch::PluginSearch(search)) =
            (&self.settings, learner.search().main())
        {
            search.attach(factory);
        }
    }

    /// Returns whether any specialist is evolved.
    pub fn has_specialists(&self) -> bool {
        self.choice != Choice::These(Vec::new())
    }

    /// Returns the smallest useful budget, in steps. With less, a search would leave much of its
    /// budget unspent, or stop before it has bred anything.
    pub fn least_budget(&self) -> u64 {
        let specialists = self.choice.infused(self.scope.instances);
        let shares = self.choice.budget_shares(self.scope.instances);
        let plain = first_batch(&self.settings, self.scope, &[]);
        let mut trials = plain.trials.len();
        // Any genome can stand for a specialist here.
        let stand_ins = plain
            .genomes
            .iter()
            .cycle()
            .take(specialists.min(MOST_STAND_INS));
        let infused: Vec<_> = self.infused.iter().chain(stand_ins).cloned().collect();
        if !infused.is_empty() {
            let batch = first_batch(&self.settings, self.scope, &infused);
            trials = trials.max(batch.trials.len());
        }
        if let Settings::Ga((ga, _), _) = &self.settings
            && self.scope.noisy
        {
            trials = trials.max(ga.trials[2] as usize * self.scope.instances);
        }
        if self.has_specialists() {
            let budget = self.scope.budget.map(|budget| budget / 2 / shares as u64);
            let scope = Scope {
                instances: 1,
                budget,
                ..self.scope
            };
            let batch = first_batch(&self.specialist_settings, scope, &[]);
            trials = trials.max(shares * batch.trials.len());
        }
        let batches = if self.is_on_line() && !self.has_specialists() {
            1
        } else {
            2
        };
        batches * trials as u64 * self.limits.steps_per_trial
    }

    /// Returns whether the search runs so few episodes at a time that a real robot could.
    pub fn is_on_line(&self) -> bool {
        self.settings.evolves_programs()
    }

    /// Returns how many runs to advance together, so that their batches add up to whole vectors and
    /// share the cost of setting up a simulator.
    pub fn runs_to_fill_lanes(&self) -> usize {
        let Size { weights, episodes } = self.settings.generation_size(self.scope.instances);
        let covariances = match &self.settings {
            Settings::CmaEs(_, topology) => topology.genes().pow(2),
            Settings::CmaMae(settings, topology) => settings.emitters * topology.genes().pow(2),
            _ => 0,
        };
        if self.is_on_line() {
            ON_LINE_RUNS_AT_ONCE
        } else if weights
            .max(episodes)
            .max(covariances)
            .max(self.settings.archive_weights())
            > LARGE_GENERATION
        {
            // Large runs fill the lanes alone, and several of them would only take memory.
            1
        } else {
            SMALL_RUNS_AT_ONCE
        }
    }

    /// Returns the scope of the search in the run with this seed.
    pub fn scope(&self, seed: u64) -> Scope {
        Scope {
            seed: derive_seed(seed, &[seed_from_name("search")]),
            ..self.scope
        }
    }

    /// Returns how the scores on several instances are combined into one.
    pub fn objective(&self) -> Objective {
        self.scope.objective
    }
}

/// Returns the first batch that a search asks for, once it has been given these genomes.
fn first_batch(settings: &Settings, scope: Scope, infused: &[Genome]) -> Batch<Genome> {
    let mut search = settings.start(scope);
    for genome in infused {
        search.infuse(genome.clone());
    }
    search.ask()
}
