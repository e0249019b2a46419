//! Every search method, behind one type for its settings and one for its state.

use dungbeetle_evolve::diversity::{
    Archive, CmaMae, CmaMaeSettings, DiversitySettings, Grid, MapElites, NoveltySearch,
};
use dungbeetle_evolve::network::{NetworkVariation, OperatorSettings, Scaled, Topology};
use dungbeetle_evolve::program::Language;
use dungbeetle_evolve::{
    Batch, CmaEs, Ga, GaSettings, Gp, GpSettings, HillClimb, Neat, OpenEs, Outcome, RacingGp,
    RacingGpSettings, Scope, Search, Standing, StrategySettings, SuccessiveHalving,
    SuccessiveHalvingSettings,
};
use serde::{Deserialize, Serialize};

use super::plugin::{PluginSearch, SearchFactory};
use crate::controller::Genome;

/// The size of a search's first generation.
pub struct Size {
    /// The weights of all its genomes together.
    pub weights: usize,
    /// The episodes that it runs.
    pub episodes: usize,
}

impl Settings {
    /// Returns the size of the first generation, on this many instances.
    pub fn generation_size(&self, instances: usize) -> Size {
        let (members, topology, instances) = match self {
            Self::Ga((settings, _), topology) => (settings.population, topology, instances),
            Self::Novelty(settings, topology) | Self::MapElites(settings, topology) => {
                (settings.population, topology, instances)
            }
            Self::CmaMae(settings, topology) => (
                settings.emitters * settings.shared.population,
                topology,
                instances,
            ),
            Self::CmaEs(settings, topology)
            | Self::OpenEs(settings, topology)
            | Self::Neat(settings, topology)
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

    /// Returns the grid of the search's archive, if it has one.
    pub fn grid(&self) -> Option<&Grid> {
        self.archive().map(|(settings, _)| &settings.grid)
    }

    /// Returns how many weights a full archive holds.
    pub fn archive_weights(&self) -> usize {
        self.archive().map_or(0, |(settings, topology)| {
            settings.grid.cells().saturating_mul(topology.genes())
        })
    }

    fn archive(&self) -> Option<(&DiversitySettings, &Topology)> {
        match self {
            Self::Novelty(settings, topology) | Self::MapElites(settings, topology) => {
                Some((settings, topology))
            }
            Self::CmaMae(settings, topology) => Some((&settings.shared, topology)),
            _ => None,
        }
    }
}

/// Turns the constructor of a search over vectors into one of a search over networks.
fn scaled<Parameters, S: Search<Genome = Vec<f32>>>(
    new: fn(Parameters, usize, Scope) -> S,
) -> impl Fn(Parameters, Topology, Scope) -> Scaled<S> {
    move |settings, topology, scope| Scaled::new(new(settings, topology.genes(), scope), &topology)
}

fn start_ga(
    (settings, operators): (GaSettings, OperatorSettings),
    topology: Topology,
    scope: Scope,
) -> Scaled<Ga<NetworkVariation>> {
    let variation = NetworkVariation {
        topology: topology.clone(),
        settings: operators,
    };
    Scaled::new(Ga::new(settings, variation, scope), &topology)
}

fn start_plugin(factory: SearchFactory, topology: Topology, scope: Scope) -> PluginSearch {
    PluginSearch::new(factory, topology.genes(), scope)
}

fn start_gp((settings, tournament): (GpSettings, usize), language: Language, scope: Scope) -> Gp {
    Gp::new(settings, language, scope).with_tournament(tournament)
}

/// Each line gives a method's name, its settings, what describes its genomes, their variant of
/// [`Genome`], the type of its search, and the function that starts one.
macro_rules! methods {
    ($($search:ident($settings:ty, $shape:ty) -> $genome:ident: $state:ty = $start:expr,)*) => {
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
                $search(Box<$state>),
            )*
        }

        impl Settings {
            /// Starts a search.
            pub fn start(&self, scope: Scope) -> AnySearch {
                match self.clone() {
                    $(Self::$search(settings, shape) => {
                        let search = $start(settings, shape, scope);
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

            fn archive(&self) -> Option<Archive<Genome>> {
                match self {
                    $(Self::$search(search) => {
                        Some(search.archive()?.map(|genome| Genome::$genome(genome.into())))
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
    Ga((GaSettings, OperatorSettings), Topology) -> Network: Scaled<Ga<NetworkVariation>>
        = start_ga,
    CmaEs(StrategySettings, Topology) -> Network: Scaled<CmaEs> = scaled(CmaEs::new),
    OpenEs(StrategySettings, Topology) -> Network: Scaled<OpenEs> = scaled(OpenEs::new),
    HillClimb(StrategySettings, Topology) -> Network: Scaled<HillClimb> = scaled(HillClimb::new),
    SuccessiveHalving(SuccessiveHalvingSettings, Topology) -> Network: Scaled<SuccessiveHalving>
        = scaled(SuccessiveHalving::new),
    Novelty(DiversitySettings, Topology) -> Network: Scaled<NoveltySearch>
        = scaled(NoveltySearch::new),
    MapElites(DiversitySettings, Topology) -> Network: Scaled<MapElites> = scaled(MapElites::new),
    CmaMae(CmaMaeSettings, Topology) -> Network: Scaled<CmaMae> = scaled(CmaMae::new),
    Neat(StrategySettings, Topology) -> Network: Neat = Neat::new,
    PluginSearch(SearchFactory, Topology) -> Network: PluginSearch = start_plugin,
    Gp((GpSettings, usize), Language) -> Program: Gp = start_gp,
    RacingGp(RacingGpSettings, Language) -> Program: RacingGp = RacingGp::new,
}
