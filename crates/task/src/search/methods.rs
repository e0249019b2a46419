//! Every search method, behind one type for its settings and one for its state.

use dungbeetle_evolve::network::{NetworkVariation, Topology};
use dungbeetle_evolve::program::Language;
use dungbeetle_evolve::{
    Batch, CmaEs, GaSettings, Gp, GpSettings, HillClimb, OpenEs, Outcome, RacingGp,
    RacingGpSettings, Scope, Search, Standing, StrategySettings, SuccessiveHalving,
    SuccessiveHalvingSettings,
};
use serde::{Deserialize, Serialize};

use super::plugin::{PluginSearch, SearchFactory};
use crate::controller::Genome;

/// The size of a search's first generation.
pub(crate) struct Size {
    pub weights: usize,
    pub episodes: usize,
}

impl Settings {
    pub(crate) fn generation_size(&self, instances: usize) -> Size {
        let (members, topology, instances) = match self {
            Self::Ga(settings, topology) => (settings.population, topology, instances),
            Self::CmaEs(settings, topology)
            | Self::OpenEs(settings, topology)
            | Self::HillClimb(settings, topology) => (settings.population, topology, instances),
            // It sees only a few instances at a time, and its last round has four times the
            // population.
            Self::SuccessiveHalving(settings, topology) => {
                (settings.population * settings.starters.max(4), topology, 1)
            }
            Self::PluginSearch(_, topology) => (1, topology, instances),
            Self::Gp(..) | Self::RacingGp(..) => {
                return Size {
                    weights: 0,
                    episodes: 1,
                };
            }
        };
        Size {
            weights: members * topology.genes(),
            episodes: members * instances,
        }
    }
}

type Ga = dungbeetle_evolve::Ga<NetworkVariation>;

fn dimension(topology: Topology) -> usize {
    topology.genes()
}

/// Each line gives a search's type, its settings, what describes its genomes, their variant of
/// [`Genome`], and the function that turns that description into what the search's constructor
/// takes.
macro_rules! methods {
    ($($search:ident($settings:ty, $shape:ty) -> $genome:ident by $convert:expr,)*) => {
        /// A method with its settings, from which any number of searches can be started.
        #[derive(Clone, Debug)]
        pub enum Settings {
            $(
                #[doc = concat!("Starts a `", stringify!($search), "`.")]
                $search($settings, $shape),
            )*
        }

        /// A search of any method.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum AnySearch {
            $(
                #[doc = concat!("A `", stringify!($search), "` under way.")]
                $search(Box<$search>),
            )*
        }

        impl Settings {
            /// Starts a search.
            pub fn start(&self, scope: Scope) -> AnySearch {
                match self.clone() {
                    $(Self::$search(settings, shape) => {
                        let search = $search::new(settings, $convert(shape), scope);
                        AnySearch::$search(search.into())
                    })*
                }
            }

            pub(super) fn evolves_programs(&self) -> bool {
                match self {
                    $(Self::$search(..) => stringify!($genome) == "Program",)*
                }
            }
        }

        impl Search for AnySearch {
            type Genome = Genome;

            fn ask(&mut self) -> Batch<Genome> {
                match self {
                    $(Self::$search(search) => {
                        search.ask().map(|genome| Genome::$genome(genome.into()))
                    })*
                }
            }

            fn tell(&mut self, outcomes: &[Outcome]) -> bool {
                match self {
                    $(Self::$search(search) => search.tell(outcomes),)*
                }
            }

            fn infuse(&mut self, genome: Genome) {
                match (self, genome) {
                    $((Self::$search(search), Genome::$genome(genome)) => {
                        search.infuse(genome.into())
                    })*
                    _ => panic!("a search takes only its own kind of genome"),
                }
            }

            fn champion(&self) -> Option<Genome> {
                match self {
                    $(Self::$search(search) => {
                        search.champion().map(|genome| Genome::$genome(genome.into()))
                    })*
                }
            }

            fn elite(&self, count: usize) -> Vec<Genome> {
                match self {
                    $(Self::$search(search) => {
                        let elite = search.elite(count).into_iter();
                        elite.map(|genome| Genome::$genome(genome.into())).collect()
                    })*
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
    Ga(GaSettings, Topology) -> Network by NetworkVariation,
    CmaEs(StrategySettings, Topology) -> Network by dimension,
    OpenEs(StrategySettings, Topology) -> Network by dimension,
    HillClimb(StrategySettings, Topology) -> Network by dimension,
    SuccessiveHalving(SuccessiveHalvingSettings, Topology) -> Network by dimension,
    PluginSearch(SearchFactory, Topology) -> Network by dimension,
    Gp(GpSettings, Language) -> Program by std::convert::identity,
    RacingGp(RacingGpSettings, Language) -> Program by std::convert::identity,
}
