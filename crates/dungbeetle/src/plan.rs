//! A checked `[search]` section, and the searches that it starts.

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::Language;
use dungbeetle_evolve::*;
use serde::{Deserialize, Serialize};

use crate::controller::Genome;

/// A run of any method, with its specialists.
pub type Learner = Run<Infusion<AnySearch>>;

/// What a search must know of its problem, which need not be a robot's.
#[derive(Clone, Debug)]
pub struct Brief {
    /// The training instances' names.
    pub instances: Vec<String>,
    pub steps_per_trial: u64,
    pub noisy: bool,
    pub genomes: Genomes,
}

#[derive(Clone, Debug)]
pub enum Genomes {
    Networks(Topology),
    Programs(Language),
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub settings: Settings,
    pub limits: Limits,
    /// Its seed is a placeholder.
    pub(crate) scope: Scope,
    /// Its instances are positions among the training instances.
    pub choice: Choice,
    pub specialist_settings: Settings,
    pub specialist_generations: u32,
    pub infused: Vec<Genome>,
}

impl Plan {
    pub fn start(&self, seed: u64) -> Learner {
        let scope = self.scope(seed);
        let [template, main] = [&self.specialist_settings, &self.settings].map(|settings| settings.start(scope));
        let mut search =
            Infusion::with_template(template, main, scope, self.choice.clone(), self.specialist_generations);
        self.infused.iter().for_each(|genome| search.infuse(genome.clone()));
        Run::new(search, self.limits)
    }

    pub fn has_specialists(&self) -> bool {
        self.choice != Choice::These(Vec::new())
    }

    /// What it takes to have any champion at all.
    pub fn least_budget(&self) -> u64 {
        let mut search = self.settings.start(self.scope);
        self.infused.iter().for_each(|genome| search.infuse(genome.clone()));
        let first_batch = search.ask().trials.len() as u64 * self.limits.steps_per_trial;
        if self.has_specialists() { 2 * first_batch } else { first_batch }
    }

    /// Whether it runs so few episodes at a time that a real robot could.
    pub fn is_on_line(&self) -> bool {
        self.settings.evolves_programs()
    }

    /// How many runs to advance together, so that their batches add up to whole vectors, and share the cost of
    /// setting up a simulator.
    pub fn runs_to_fill_lanes(&self) -> usize {
        if self.is_on_line() { 4 * dungbeetle_sim::LANES } else { 8 }
    }

    pub fn scope(&self, seed: u64) -> Scope {
        Scope { seed: derive_seed(seed, &[seed_from_name("search")]), ..self.scope }
    }

    pub fn objective(&self) -> Objective {
        self.scope.objective
    }
}

/// Each line gives a search's type, its settings, what describes its genomes, and their variant of [`Genome`].
macro_rules! methods {
    ($($search:ident($settings:ty, $shape:ty) -> $genome:ident,)*) => {
        #[derive(Clone, Debug)]
        pub enum Settings {
            $($search($settings, $shape),)*
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum AnySearch {
            $($search(Box<$search>),)*
        }

        impl Settings {
            pub fn start(&self, scope: Scope) -> AnySearch {
                match self.clone() {
                    $(Self::$search(settings, shape) => AnySearch::$search($search::new(settings, shape, scope).into()),)*
                }
            }

            fn evolves_programs(&self) -> bool {
                match self {
                    $(Self::$search(..) => stringify!($genome) == "Program",)*
                }
            }
        }

        impl Search for AnySearch {
            type Genome = Genome;

            fn ask(&mut self) -> Batch<Genome> {
                match self {
                    $(Self::$search(search) => search.ask().map(Genome::$genome),)*
                }
            }

            fn tell(&mut self, outcomes: &[Outcome]) -> bool {
                match self {
                    $(Self::$search(search) => search.tell(outcomes),)*
                }
            }

            fn infuse(&mut self, genome: Genome) {
                match (self, genome) {
                    $((Self::$search(search), Genome::$genome(genome)) => search.infuse(genome),)*
                    _ => panic!("a search takes only its own kind of genome"),
                }
            }

            fn champion(&self) -> Option<Genome> {
                match self {
                    $(Self::$search(search) => search.champion().map(Genome::$genome),)*
                }
            }

            fn elite(&self, count: usize) -> Vec<Genome> {
                match self {
                    $(Self::$search(search) => search.elite(count).into_iter().map(Genome::$genome).collect(),)*
                }
            }

            fn standing(&self) -> Standing {
                match self {
                    $(Self::$search(search) => search.standing(),)*
                }
            }

            fn restarted(&self, scope: Scope) -> Self {
                match self {
                    $(Self::$search(search) => Self::$search(search.restarted(scope).into()),)*
                }
            }
        }
    };
}

methods! {
    Ga(GaSettings, Topology) -> Network,
    CmaEs(StrategySettings, Topology) -> Network,
    OpenEs(StrategySettings, Topology) -> Network,
    HillClimb(StrategySettings, Topology) -> Network,
    Derby(DerbySettings, Topology) -> Network,
    Gp(GpSettings, Language) -> Program,
    Thrifty(ThriftySettings, Language) -> Program,
}
