//! Each search method's settings, with their defaults and limits.

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::{MAX_DEPTH, MAX_NODES, TreeLimits};
use dungbeetle_evolve::*;

use super::invalid::{Checked, Invalid, at_most, take, within};
use super::search::{Method, SearchSpec};
use crate::plan::{Brief, Genomes, Settings};

const MAX_POPULATION: usize = 10_000;
/// Its memory grows with the square of this, and its time with the cube.
const MAX_CMA_ES_WEIGHTS: usize = 2000;

fn wrong_kind<T>(this: &str, other: &str) -> Checked<T> {
    let help = format!("use `method = \"auto\"`, or set `controller.kind = \"{other}\"`");
    Err(Invalid::new("search.method", format!("this method evolves {other}s, and the controller is a {this}"), help))
}

impl SearchSpec {
    /// Of the search, and of its specialists.
    pub(super) fn settings(&mut self, given: &Self, brief: &Brief) -> Checked<(Settings, Settings)> {
        let settings = match (&brief.genomes, given.method) {
            (Genomes::Networks(topology), _) => self.network_settings(given, *topology, brief.instances.len())?,
            (Genomes::Programs(language), Method::Gp) => {
                Settings::Gp(self.gp(given, GpSettings::default())?, language.clone())
            }
            (Genomes::Programs(language), Method::Auto) => {
                self.without.clone_from(&given.without);
                let trees = self.gp(given, ThriftySettings::default().trees)?;
                Settings::Thrifty(ThriftySettings { trees, without: given.without.clone() }, language.clone())
            }
            (Genomes::Programs(_), _) => return wrong_kind("program", "network"),
        };
        // The paper's question is whether climbing can go on from a specialist that its own algorithm evolved.
        let Settings::HillClimb(_, topology) = settings else { return Ok((settings.clone(), settings)) };
        let for_specialists = self.ga(&Self { population: None, ..given.clone() }, brief.instances.len())?;
        Ok((self.network_settings(given, topology, 0)?, Settings::Ga(for_specialists, topology)))
    }

    fn network_settings(&mut self, given: &Self, topology: Topology, instances: usize) -> Checked<Settings> {
        let mut strategy = |population: usize, fewest: usize, sigma: f64| -> Checked<StrategySettings> {
            Ok(StrategySettings {
                population: take!(self, given.population, population, fewest..=MAX_POPULATION),
                sigma: take!(self, given.sigma, sigma, 1e-6..=1e3),
                learning_rate: if given.method == Method::OpenEs {
                    take!(self, given.learning_rate, 0.03, 1e-6..=1e3)
                } else {
                    0.0
                },
            })
        };
        let settings = match given.method {
            Method::Auto => {
                let StrategySettings { population, sigma, .. } = strategy(8, 4, 0.25)?;
                Settings::Derby(
                    DerbySettings { starters: take!(self, given.starters, 4, 1..=1000), population, sigma },
                    topology,
                )
            }
            Method::CmaEs => {
                at_most("search.method", topology.genes(), MAX_CMA_ES_WEIGHTS, "weights for `cma-es`")?;
                Settings::CmaEs(strategy(CmaEs::population_for(topology.genes()), 4, 0.2)?, topology)
            }
            Method::OpenEs => Settings::OpenEs(strategy(32, 4, 0.1)?, topology),
            Method::HillClimb => Settings::HillClimb(strategy(6, 1, 0.05)?, topology),
            Method::Lexicase => {
                Settings::Ga(GaSettings { selection: Selection::Lexicase, ..self.ga(given, instances)? }, topology)
            }
            Method::Saw => {
                Settings::Ga(GaSettings { selection: Selection::Saw, ..self.ga(given, instances)? }, topology)
            }
            Method::Ga | Method::Islands => Settings::Ga(self.ga(given, instances)?, topology),
            Method::Gp => return wrong_kind("network", "program"),
        };
        let members = self.population.unwrap_or(1) * self.starters.map_or(1, |starters| 64 * starters);
        at_most(
            "search.population",
            members * topology.genes().max(instances),
            100_000_000,
            "weights or episodes in one population",
        )?;
        Ok(settings)
    }

    fn ga(&mut self, given: &Self, instances: usize) -> Checked<GaSettings> {
        let defaults = GaSettings::default();
        let settings = GaSettings {
            population: take!(self, given.population, defaults.population, 2..=MAX_POPULATION),
            selection: defaults.selection,
            tournament: take!(self, given.tournament, defaults.tournament, 1..=MAX_POPULATION),
            crowding: take!(self, given.crowding, defaults.crowding, 1..=MAX_POPULATION),
            replacement: take!(self, given.replacement, defaults.replacement),
            trials: take!(self, given.trials, defaults.trials),
            retest_above: take!(self, given.retest_above, defaults.retest_above.into()).value().copied(),
        };
        if settings.trials[0] == 0 || !settings.trials.is_sorted() {
            return Err(Invalid::new(
                "search.trials",
                "the three numbers of trials must start above 0 and not fall",
                "the paper has [1, 10, 100]",
            ));
        }
        at_most("search.trials", settings.trials[2] as usize * instances, 10_000_000, "episodes for one individual")?;
        settings.retest_above.map(|threshold| within("search.retest_above", threshold, -1e30..=1e30)).transpose()?;
        Ok(settings)
    }

    fn gp(&mut self, given: &Self, defaults: GpSettings) -> Checked<GpSettings> {
        Ok(GpSettings {
            population: take!(self, given.population, defaults.population, 4..=MAX_POPULATION),
            crossover: take!(self, given.crossover, defaults.crossover),
            mutation: take!(self, given.mutation, defaults.mutation, 0.0..=1.0),
            initial_depth: take!(self, given.initial_depth, defaults.initial_depth, 2..=MAX_DEPTH),
            limits: TreeLimits {
                max_nodes: take!(self, given.max_nodes, defaults.limits.max_nodes, 1..=MAX_NODES),
                max_depth: take!(self, given.max_depth, defaults.limits.max_depth, 1..=MAX_DEPTH),
            },
        })
    }
}
