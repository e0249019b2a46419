//! Each search method's settings, with their defaults and limits.
//!
//! A method gets a key only through `take!`, which also records it. So a key that was given and is not recorded has
//! no effect, and [`super::unused`] finds it.

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::{MAX_DEPTH, MAX_NODES, TreeLimits};
use dungbeetle_evolve::*;

use super::invalid::{Checked, Invalid, at_most, take, within};
use super::search::{Infuse, Method, SearchSpec};
use super::values::{Count, OrFalse};
use crate::search::{Genomes, SearchProblem, Settings};

const MAX_POPULATION: usize = 10_000;
/// Its memory grows with the square of this, and its time with the cube.
const MAX_CMA_ES_WEIGHTS: usize = 2000;
/// By default the budget pays for at least this many of the GA's longest retests.
const FEWEST_RETESTS: u64 = 50;

fn wrong_kind<T>(this: &str, other: &str) -> Checked<T> {
    let help = format!("use `method = \"auto\"`, or set `controller.kind = \"{other}\"`");
    Err(Invalid::new(
        "search.method",
        format!("this method evolves {other}s, and the controller is a {this}"),
        help,
    ))
}

impl SearchSpec {
    /// Of the search, and of its specialists.
    pub(super) fn settings(
        &mut self,
        given: &Self,
        problem: &SearchProblem,
    ) -> Checked<(Settings, Settings)> {
        let settings = match (&problem.genomes, given.method) {
            (Genomes::Networks(topology), _) => self.network_settings(given, *topology, problem)?,
            (Genomes::Programs(language), Method::Gp) => {
                Settings::Gp(self.gp(given, GpSettings::default())?, language.clone())
            }
            (Genomes::Programs(language), Method::Auto) => {
                self.without.clone_from(&given.without);
                let trees = self.gp(given, RacingGpSettings::default().trees)?;
                Settings::RacingGp(
                    RacingGpSettings {
                        trees,
                        without: given.without.clone(),
                    },
                    language.clone(),
                )
            }
            (Genomes::Programs(_), _) => return wrong_kind("program", "network"),
        };
        // The paper's question is whether climbing can go on from a specialist that its own algorithm evolved.
        let Settings::HillClimb(_, topology) = settings else {
            return Ok((settings.clone(), settings));
        };
        let mut unrecorded = self.clone();
        let has_specialists = self.infuse != Some(Infuse::Instances(Vec::new()));
        let record = if has_specialists {
            &mut *self
        } else {
            &mut unrecorded
        };
        let neighbours = record.population;
        let for_specialists = record.ga(
            &Self {
                population: None,
                ..given.clone()
            },
            problem,
        )?;
        record.population = neighbours;
        Ok((settings, Settings::Ga(for_specialists, topology)))
    }

    fn network_settings(
        &mut self,
        given: &Self,
        topology: Topology,
        problem: &SearchProblem,
    ) -> Checked<Settings> {
        let mut strategy =
            |population: usize, fewest: usize, sigma: f64| -> Checked<StrategySettings> {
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
                let StrategySettings {
                    population, sigma, ..
                } = strategy(8, 4, 0.25)?;
                let population = population / 2 * 2;
                Settings::SuccessiveHalving(
                    SuccessiveHalvingSettings {
                        starters: take!(self, given.starters, 4, 1..=1000),
                        population,
                        sigma,
                    },
                    topology,
                )
            }
            Method::CmaEs => {
                at_most(
                    "search.method",
                    topology.genes(),
                    MAX_CMA_ES_WEIGHTS,
                    "weights for `cma-es`",
                )?;
                Settings::CmaEs(
                    strategy(CmaEs::population_for(topology.genes()), 4, 0.2)?,
                    topology,
                )
            }
            Method::OpenEs => Settings::OpenEs(strategy(32, 4, 0.1)?, topology),
            Method::HillClimb => Settings::HillClimb(strategy(6, 1, 0.05)?, topology),
            Method::Lexicase => Settings::Ga(
                GaSettings {
                    selection: Selection::Lexicase,
                    ..self.ga(given, problem)?
                },
                topology,
            ),
            Method::Saw => Settings::Ga(
                GaSettings {
                    selection: Selection::Saw,
                    ..self.ga(given, problem)?
                },
                topology,
            ),
            Method::Ga | Method::Islands => Settings::Ga(self.ga(given, problem)?, topology),
            Method::Gp => return wrong_kind("network", "program"),
        };
        if matches!(given.method, Method::Auto | Method::OpenEs) {
            // Their samples come in mirrored pairs.
            self.population = self.population.map(|population| population / 2 * 2);
        }
        Ok(settings)
    }

    /// The paper's trials, or fewer if they would use up the budget before anything has evolved.
    fn default_trials(&self, problem: &SearchProblem) -> [u32; 3] {
        let [first, second, most] = GaSettings::default().trials;
        let Some(Count(budget)) = self.budget.as_ref().and_then(OrFalse::value) else {
            return [first, second, most];
        };
        let affordable =
            budget / FEWEST_RETESTS / (problem.instances.len() as u64 * problem.steps_per_trial);
        let most = affordable.clamp(1, most.into()) as u32;
        [first, second.min(most.isqrt()), most]
    }

    fn ga(&mut self, given: &Self, problem: &SearchProblem) -> Checked<GaSettings> {
        let defaults = GaSettings {
            trials: self.default_trials(problem),
            ..GaSettings::default()
        };
        let tournament = match given.method {
            Method::Lexicase => defaults.tournament,
            _ => take!(
                self,
                given.tournament,
                defaults.tournament,
                1..=MAX_POPULATION
            ),
        };
        let settings = GaSettings {
            population: take!(
                self,
                given.population,
                defaults.population,
                2..=MAX_POPULATION
            ),
            selection: defaults.selection,
            tournament,
            crowding: take!(self, given.crowding, defaults.crowding, 1..=MAX_POPULATION),
            replacement: take!(self, given.replacement, defaults.replacement),
            trials: take!(self, given.trials, defaults.trials),
            retest_above: take!(self, given.retest_above, defaults.retest_above.into())
                .value()
                .copied(),
        };
        if settings.trials[0] == 0 || !settings.trials.is_sorted() {
            return Err(Invalid::new(
                "search.trials",
                "the three numbers of trials must start above 0 and not fall",
                "the paper has [1, 10, 100]",
            ));
        }
        at_most(
            "search.trials",
            settings.trials[2] as usize * problem.instances.len(),
            10_000_000,
            "episodes for one individual",
        )?;
        settings
            .retest_above
            .map(|threshold| within("search.retest_above", threshold, -1e30..=1e30))
            .transpose()?;
        Ok(settings)
    }

    fn gp(&mut self, given: &Self, defaults: GpSettings) -> Checked<GpSettings> {
        Ok(GpSettings {
            population: take!(
                self,
                given.population,
                defaults.population,
                4..=MAX_POPULATION
            ),
            crossover: take!(self, given.crossover, defaults.crossover),
            mutation: take!(self, given.mutation, defaults.mutation, 0.0..=1.0),
            initial_depth: take!(
                self,
                given.initial_depth,
                defaults.initial_depth,
                2..=MAX_DEPTH
            ),
            limits: TreeLimits {
                max_nodes: take!(
                    self,
                    given.max_nodes,
                    defaults.limits.max_nodes,
                    1..=MAX_NODES
                ),
                max_depth: take!(
                    self,
                    given.max_depth,
                    defaults.limits.max_depth,
                    1..=MAX_DEPTH
                ),
            },
        })
    }
}
