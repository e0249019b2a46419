//! The `[search]` section.

use std::path::Path;

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::{Crossover, MAX_DEPTH, MAX_NODES, TreeLimits};
use dungbeetle_evolve::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::controller::ControllerSpec;
use super::instances::Split;
use super::invalid::{Checked, Invalid, at_most, within};
use super::values::{Count, Name, OrFalse};
use crate::champion::{ControllerFile, StoredController};
use crate::controller::Design;
use crate::error::suggestion;
use crate::plan::{Plan, Settings};
use crate::task::Task;

const MAX_POPULATION: usize = 10_000;
/// Its memory grows with the square of this, and its time with the cube.
const MAX_CMA_ES_WEIGHTS: usize = 2000;
const DEFAULT_STEPS: u64 = 30_000_000;
const FEWEST_DEFAULT_EPISODES: u64 = 30_000;
const WORDS: &str = "write a list of instance names, or the word \"hardest\" or \"all\"";
/// The second paper's 20 generations of 40 programs, each run twice.
const DEFAULT_EPISODES_ON_LINE: u64 = 1600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Auto,
    Ga,
    Lexicase,
    Saw,
    Islands,
    CmaEs,
    OpenEs,
    HillClimb,
    Gp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of instance names, such as [\"5\"], or the word \"hardest\" or \"all\"")]
pub enum Infuse {
    Instances(Vec<Name>),
    Word(Name),
}

/// How the controller is found. Keys that the method does not use are ignored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSpec {
    /// `auto` by default. For networks also `ga`, `lexicase`, `saw`, `islands`, `cma-es`, `open-es` and
    /// `hill-climb`; for programs also `gp`.
    pub method: Method,
    /// The control steps that a run may spend, specialists and re-evaluations included. By default 1,600 episodes
    /// for programs, no limit for `ga`, and otherwise 30 million steps or 30,000 episodes, whichever is more.
    pub budget: Option<OrFalse<Count>>,
    /// Ends the run before its budget does. By default 35 for `ga`, and no limit for the rest.
    pub generations: Option<OrFalse<u32>>,
    /// The training instances to evolve specialists on, by name; or "all"; or "hardest", which finds them. By default none.
    pub infuse: Option<Infuse>,
    /// How long each specialist evolves; 75 by default. Together they get at most half of the budget.
    pub specialist_generations: Option<u32>,
    /// Champion files or programs to infuse, relative to this file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub infuse_files: Vec<String>,
    /// Controllers to infuse, written out as in a champion file. `infuse_files` are stored in this form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub infuse_controllers: Vec<StoredController>,
    /// Networks: what is maximised over the instances. `mean` by default, `worst`, or `{ worst_share = 0.25 }`.
    pub objective: Option<Objective>,
    /// `auto` for networks: the most strategies that start side by side; 12 by default.
    pub starters: Option<usize>,
    /// The spread that sampling starts with. By default 1 for `auto` and `cma-es`, 0.3 for `open-es`, and 0.2 for
    /// `hill-climb`.
    pub sigma: Option<f64>,
    /// `open-es`: Adam's step; 0.1 by default.
    pub learning_rate: Option<f64>,
    /// By default 100 for `ga` and its variants, 50 for programs, 16 for `auto` (per strategy, at first),
    /// 4 + 3 ln(weights) for `cma-es`, 32 for `open-es`, and 6 neighbours for `hill-climb`.
    pub population: Option<usize>,
    /// `ga`: how many members compete to be a parent; 2 by default.
    pub tournament: Option<usize>,
    /// `ga`: a child replaces one of this many members, drawn from all but the best; 3 by default.
    pub crowding: Option<usize>,
    /// `ga`: which of those it replaces. `similar` by default, or `worst`.
    pub replacement: Option<Replacement>,
    /// `ga`: trials per instance at first, above `retest_above`, and for a would-be best; [1, 10, 100] by default.
    pub trials: Option<[u32; 3]>,
    /// `ga`: the fitness that earns more trials. By default, or with `false`, the population's mean.
    pub retest_above: Option<OrFalse<f64>>,
    /// Programs: `random`, `h1`, `h2`, `h3`, `marking` or `used`. By default `random` for `gp`, `used` for `auto`.
    pub crossover: Option<Crossover>,
    /// Programs: the chance that a child is mutated; 0.1 by default for `gp`.
    pub mutation: Option<f64>,
    /// Programs: of the deepest trees in the first population; 4 by default.
    pub initial_depth: Option<usize>,
    /// Programs: no operator makes a tree with more nodes; 63 by default.
    pub max_nodes: Option<usize>,
    /// Programs: no operator makes a deeper tree; 8 by default.
    pub max_depth: Option<usize>,
    /// `auto` for programs: ingredients to leave out, for an ablation. Any of `racing`, `caution`, `novelty`,
    /// `used-mutation` and `early-stopping`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Ingredient>,
}

/// Takes a key from what was given, or its default, and records it in the resolved section.
macro_rules! take {
    ($resolved:ident, $given:ident . $key:ident, $default:expr) => {
        *$resolved.$key.insert($given.$key.unwrap_or($default))
    };
    ($resolved:ident, $given:ident . $key:ident, $default:expr, $range:expr) => {
        within(concat!("search.", stringify!($key)), take!($resolved, $given.$key, $default), $range)?
    };
}

impl SearchSpec {
    /// Fills in every setting that the method uses, and drops the others.
    pub(super) fn resolve(&mut self, task: &Task, controller: &ControllerSpec, folder: &Path) -> Checked<Plan> {
        let given = std::mem::replace(self, Self { method: self.method, ..Self::default() });
        let steps_per_trial = u64::from(task.steps);
        let (settings, specialist_settings) = self.settings(&given, task)?;
        let (budget, generations) = match (&task.design, given.method) {
            (Design::Program(_), _) => (Some(DEFAULT_EPISODES_ON_LINE * steps_per_trial), None),
            (_, Method::Ga) => (None, Some(35)),
            _ => (Some(DEFAULT_STEPS.max(FEWEST_DEFAULT_EPISODES * steps_per_trial)), None),
        };
        let objective = take!(self, given.objective, Objective::Mean);
        if let Objective::WorstShare(share) = objective {
            within("search.objective.worst_share", share, 1e-6..=1.0)?;
        }
        if objective != Objective::Mean && matches!(task.design, Design::Program(_)) {
            return Err(Invalid::new(
                "search.objective",
                "a program is judged on one instance at a time, so only by the mean",
                "use \"mean\", or a network",
            ));
        }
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
        let choice = Choice::These(Vec::new());
        let mut plan = Plan {
            settings,
            limits,
            objective,
            choice,
            specialist_settings,
            specialist_generations: 0,
            infused: Vec::new(),
        };
        self.infusion(given, task, controller, folder, &mut plan)?;
        let least = plan.least_budget(task);
        if limits.budget.is_some_and(|budget| budget < least) {
            return Err(Invalid::new(
                "search.budget",
                "the budget does not pay for the search's first trials",
                format!("give at least {least} steps"),
            ));
        }
        Ok(plan)
    }

    /// Of the search, and of its specialists.
    fn settings(&mut self, given: &Self, task: &Task) -> Checked<(Settings, Settings)> {
        let wrong_kind = |this: &str, other: &str| {
            let help = format!("use `method = \"auto\"`, or set `controller.kind = \"{other}\"`");
            Err(Invalid::new(
                "search.method",
                format!("this method evolves {other}s, and the controller is a {this}"),
                help,
            ))
        };
        let settings = match (&task.design, given.method) {
            (Design::Network(_), Method::Gp) => return wrong_kind("network", "program"),
            (Design::Network(design), _) => {
                self.network_settings(given, design.topology, task.split(Split::Train).len())?
            }
            (Design::Program(design), Method::Gp) => {
                Settings::Gp(self.gp(given, GpSettings::default())?, design.language.clone())
            }
            (Design::Program(design), Method::Auto) => {
                self.without.clone_from(&given.without);
                let trees = self.gp(given, ThriftySettings::default().trees)?;
                Settings::Thrifty(ThriftySettings { trees, without: given.without.clone() }, design.language.clone())
            }
            (Design::Program(_), _) => return wrong_kind("program", "network"),
        };
        // The paper's question is whether climbing can go on from a specialist that its own algorithm evolved.
        let Settings::HillClimb(_, topology) = settings else { return Ok((settings.clone(), settings)) };
        let for_specialists = self.ga(&Self { population: None, ..given.clone() }, task.split(Split::Train).len())?;
        Ok((self.network_settings(given, topology, 0)?, Settings::Ga(for_specialists, topology)))
    }

    /// Needs no robot, so it also serves for a search on any vector of numbers.
    pub(crate) fn network_settings(&mut self, given: &Self, topology: Topology, instances: usize) -> Checked<Settings> {
        let mut strategy = |population: usize, fewest: usize, sigma: f64| -> Checked<StrategySettings> {
            Ok(StrategySettings {
                population: take!(self, given.population, population, fewest..=MAX_POPULATION),
                sigma: take!(self, given.sigma, sigma, 1e-6..=1e3),
                learning_rate: if given.method == Method::OpenEs {
                    take!(self, given.learning_rate, 0.1, 1e-6..=1e3)
                } else {
                    0.0
                },
            })
        };
        let settings = match given.method {
            Method::Auto => {
                let StrategySettings { population, sigma, .. } = strategy(16, 4, 1.0)?;
                Settings::Derby(
                    DerbySettings { starters: take!(self, given.starters, 12, 1..=1000), population, sigma },
                    topology,
                )
            }
            Method::CmaEs => {
                at_most("search.method", topology.genes(), MAX_CMA_ES_WEIGHTS, "weights for `cma-es`")?;
                Settings::CmaEs(strategy(CmaEs::population_for(topology.genes()), 4, 1.0)?, topology)
            }
            Method::OpenEs => Settings::OpenEs(strategy(32, 4, 0.3)?, topology),
            Method::HillClimb => Settings::HillClimb(strategy(6, 1, 0.2)?, topology),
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
        let members = self.population.unwrap_or(1) * self.starters.unwrap_or(1);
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

    fn infusion(
        &mut self,
        given: Self,
        task: &Task,
        controller: &ControllerSpec,
        folder: &Path,
        plan: &mut Plan,
    ) -> Checked {
        let training: Vec<_> =
            task.split(Split::Train).iter().map(|&index| task.instances[index].name.as_str()).collect();
        let find = |Name(name): &Name| {
            let unknown = || {
                Invalid::new(
                    "search.infuse",
                    format!("there is no training instance `{name}`"),
                    suggestion(name, training.iter().copied()),
                )
            };
            training.iter().position(|known| known == name).ok_or_else(unknown)
        };
        plan.choice = match (given.method, self.population) {
            (Method::Islands, Some(population)) => Choice::Islands { population },
            _ => match self.infuse.insert(given.infuse.unwrap_or(Infuse::Instances(Vec::new()))) {
                Infuse::Word(Name(word)) if word == "all" => Choice::These((0..training.len()).collect()),
                Infuse::Word(Name(word)) if word == "hardest" => Choice::Hardest,
                Infuse::Word(name) => {
                    Choice::These(vec![find(name).map_err(|unknown| Invalid { help: WORDS.into(), ..unknown })?])
                }
                Infuse::Instances(names) => Choice::These(names.iter().map(find).collect::<Checked<_>>()?),
            },
        };
        if plan.has_specialists() {
            plan.specialist_generations = take!(self, given.specialist_generations, 75);
        }
        self.infuse_controllers = given.infuse_controllers;
        for (index, stored) in self.infuse_controllers.iter().enumerate() {
            let unfit = |why| Invalid::new(&format!("search.infuse_controllers.{index}"), why, "");
            plan.infused.push(task.design.genome(stored).map_err(unfit)?);
        }
        for (index, file) in given.infuse_files.iter().enumerate() {
            let genome =
                ControllerFile::open(&folder.join(file)).and_then(|file| file.genome_for(&task.design, controller));
            let genome = genome.map_err(|error| {
                Invalid::new(
                    &format!("search.infuse_files.{index}"),
                    format!("cannot infuse `{file}`"),
                    error.to_string(),
                )
            })?;
            self.infuse_controllers.push(task.design.store(&genome));
            plan.infused.push(genome);
        }
        Ok(())
    }
}
