//! From the `[search]` section to a plan, with every default filled in and recorded.

use std::path::Path;

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::{MAX_DEPTH, MAX_NODES, TreeLimits};
use dungbeetle_evolve::*;

use super::controller::ControllerSpec;
use super::invalid::{Checked, Invalid, at_most, typed, within};
use super::search::{Infuse, Method, SearchSpec};
use super::values::{Count, Name};
use crate::champion::ControllerFile;
use crate::controller::Genome;
use crate::error::{Error, Result, suggestion};
use crate::plan::{Brief, Genomes, Plan, Settings};
use crate::task::Task;

const MAX_POPULATION: usize = 10_000;
/// Its memory grows with the square of this, and its time with the cube.
const MAX_CMA_ES_WEIGHTS: usize = 2000;
const DEFAULT_STEPS: u64 = 30_000_000;
const FEWEST_DEFAULT_EPISODES: u64 = 30_000;
const WORDS: &str = "write a list of instance names, or the word \"hardest\" or \"all\"";
/// The second paper's 20 generations of 40 programs, each run twice.
const DEFAULT_EPISODES_ON_LINE: u64 = 1600;

/// Takes a key from what was given, or its default, and records it in the resolved section.
macro_rules! take {
    ($resolved:ident, $given:ident . $key:ident, $default:expr) => {
        *$resolved.$key.insert($given.$key.unwrap_or($default))
    };
    ($resolved:ident, $given:ident . $key:ident, $default:expr, $range:expr) => {
        within(concat!("search.", stringify!($key)), take!($resolved, $given.$key, $default), $range)?
    };
}

impl Plan {
    /// For any problem, from the keys of a `[search]` section and the genomes to infuse.
    pub fn for_problem(keys: toml::Table, brief: &Brief, infused: Vec<Genome>) -> Result<Self> {
        let plan = typed::<SearchSpec>("search", keys.into()).and_then(|mut spec| spec.plan(brief, infused));
        plan.map_err(|invalid| Error::Input(format!("{}: {}", invalid.message, invalid.help)))
    }
}

impl SearchSpec {
    /// Reads the controllers to infuse, so that the resolved section needs no other file, and makes the plan.
    pub(super) fn resolve(&mut self, task: &Task, controller: &ControllerSpec, folder: &Path) -> Checked<Plan> {
        let mut infused = Vec::new();
        for (index, stored) in self.infuse_controllers.iter().enumerate() {
            infused.push(
                task.design
                    .genome(stored)
                    .map_err(|why| Invalid::new(&format!("search.infuse_controllers.{index}"), why, ""))?,
            );
        }
        for (index, file) in self.infuse_files.iter().enumerate() {
            let genome =
                ControllerFile::open(&folder.join(file)).and_then(|file| file.genome_for(&task.design, controller));
            let key = format!("search.infuse_files.{index}");
            infused.push(
                genome.map_err(|error| Invalid::new(&key, format!("cannot infuse `{file}`"), error.to_string()))?,
            );
        }
        let plan = self.plan(&task.brief(), infused)?;
        self.infuse_controllers = plan.infused.iter().map(|genome| task.design.store(genome)).collect();
        Ok(plan)
    }

    /// Fills in every setting that the method uses, and drops the others.
    fn plan(&mut self, brief: &Brief, infused: Vec<Genome>) -> Checked<Plan> {
        let given = std::mem::replace(self, Self { method: self.method, ..Self::default() });
        let (steps_per_trial, on_line) = (brief.steps_per_trial, matches!(brief.genomes, Genomes::Programs(_)));
        let (settings, specialist_settings) = self.settings(&given, brief)?;
        let (budget, generations) = match given.method {
            _ if on_line => (Some(DEFAULT_EPISODES_ON_LINE * steps_per_trial), None),
            Method::Ga => (None, Some(35)),
            _ => (Some(DEFAULT_STEPS.max(FEWEST_DEFAULT_EPISODES * steps_per_trial)), None),
        };
        let limits = Limits {
            generations: take!(self, given.generations, generations.into()).value().copied(),
            budget: take!(self, given.budget, budget.map(Count).into()).value().map(|budget| budget.0),
            steps_per_trial,
        };
        if limits.generations.is_none() && limits.budget.is_none() {
            return Err(Invalid::new(
                "search.budget",
                "nothing would end this search",
                "give `budget` or `generations`",
            ));
        }
        let objective = take!(self, given.objective, Objective::Mean);
        if let Objective::WorstShare(share) = objective {
            within("search.objective.worst_share", share, 1e-6..=1.0)?;
        }
        if objective != Objective::Mean && on_line {
            return Err(Invalid::new(
                "search.objective",
                "a program is judged on one instance at a time, so only by the mean",
                "use \"mean\", or a network",
            ));
        }
        let scope = Scope {
            instances: brief.instances.len(),
            steps_per_trial,
            budget: limits.budget,
            seed: 0,
            objective,
            noisy: brief.noisy,
        };
        let mut plan = Plan {
            settings,
            limits,
            scope,
            choice: self.choice(&given, brief)?,
            specialist_settings,
            specialist_generations: 0,
            infused,
        };
        if plan.has_specialists() {
            plan.specialist_generations = take!(self, given.specialist_generations, 75);
        }
        let least = plan.least_budget();
        if limits.budget.is_some_and(|budget| budget < least) {
            return Err(Invalid::new(
                "search.budget",
                "the budget does not pay for the search's first trials",
                format!("give at least {least} steps"),
            ));
        }
        Ok(plan)
    }

    fn choice(&mut self, given: &Self, brief: &Brief) -> Checked<Choice> {
        if let (Method::Islands, Some(population)) = (given.method, self.population) {
            return Ok(Choice::Islands { population });
        }
        let names = || brief.instances.iter().map(String::as_str);
        let find = |Name(name): &Name| {
            let unknown = || {
                Invalid::new(
                    "search.infuse",
                    format!("there is no training instance `{name}`"),
                    suggestion(name, names()),
                )
            };
            names().position(|known| known == name).ok_or_else(unknown)
        };
        Ok(match self.infuse.insert(given.infuse.clone().unwrap_or(Infuse::Instances(Vec::new()))) {
            Infuse::Word(Name(word)) if word == "all" => Choice::These((0..brief.instances.len()).collect()),
            Infuse::Word(Name(word)) if word == "hardest" => Choice::Hardest,
            Infuse::Word(name) => {
                Choice::These(vec![find(name).map_err(|unknown| Invalid { help: WORDS.into(), ..unknown })?])
            }
            Infuse::Instances(names) => Choice::These(names.iter().map(find).collect::<Checked<_>>()?),
        })
    }

    /// Of the search, and of its specialists.
    fn settings(&mut self, given: &Self, brief: &Brief) -> Checked<(Settings, Settings)> {
        let wrong_kind = |this: &str, other: &str| {
            let help = format!("use `method = \"auto\"`, or set `controller.kind = \"{other}\"`");
            Err(Invalid::new(
                "search.method",
                format!("this method evolves {other}s, and the controller is a {this}"),
                help,
            ))
        };
        let settings = match (&brief.genomes, given.method) {
            (Genomes::Networks(_), Method::Gp) => return wrong_kind("network", "program"),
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
            Method::Gp => {
                return Err(Invalid::new(
                    "search.method",
                    "`gp` evolves programs, not vectors of weights",
                    "use `auto`",
                ));
            }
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
