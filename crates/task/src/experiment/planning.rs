//! From the `[search]` section to a plan, with every default filled in and recorded.

use std::path::Path;

use dungbeetle_evolve::*;

use super::controller::ControllerSpec;
use super::invalid::{Checked, Invalid, take, typed, within};
use super::search::{Infuse, Method, SearchSpec};
use super::unused;
use super::values::{Count, Name};
use crate::champion::ControllerFile;
use crate::controller::Genome;
use crate::error::{Result, suggestion};
use crate::host::{Host, NoFiles};
use crate::search::{Genomes, Plan, SearchFactory, SearchProblem, Settings, Size};
use crate::task::Task;

const DEFAULT_STEPS: u64 = 30_000_000;
const FEWEST_DEFAULT_EPISODES: u64 = 30_000;
const WORDS: &str = "write a list of instance names, or the word \"hardest\" or \"all\"";
const FEWEST_DEFAULT_GENERATIONS: u64 = 10;
const DEFAULT_GA_GENERATIONS: u32 = 35;
/// The second paper's first population of 50 programs, and its 20 generations of 100 episodes.
const DEFAULT_EPISODES_ON_LINE: u64 = 2050;
const MAX_EPISODES_AT_ONCE: usize = 10_000_000;

impl Plan {
    /// For any problem, from the keys of a `[search]` section and the genomes to infuse.
    pub fn for_problem(
        keys: toml::Table,
        problem: &SearchProblem,
        infused: Vec<Genome>,
    ) -> Result<Self> {
        let mut spec: SearchSpec = typed("search", keys.clone().into())?;
        let plan = spec.plan(&NoFiles, problem, infused)?;
        plan.check_cost()?;
        unused::check_search(&keys, &spec, problem)?;
        Ok(plan)
    }

    /// Refuses a search that memory cannot hold, or whose budget would end before it has got going.
    pub(super) fn check_cost(&self) -> Checked {
        for settings in [&self.settings, &self.specialist_settings] {
            let Size { weights, episodes } = settings.generation_size(self.scope.instances);
            for (count, limit, things, other) in [
                (
                    weights,
                    MAX_WEIGHTS_AT_ONCE,
                    "weights",
                    "`controller.hidden`",
                ),
                (
                    episodes,
                    MAX_EPISODES_AT_ONCE,
                    "episodes",
                    "the number of training instances",
                ),
            ] {
                if count > limit {
                    let message = format!(
                        "one generation would hold {count} {things}, and the limit is {limit}"
                    );
                    return Err(Invalid::new(
                        "search.population",
                        message,
                        format!("lower `search.population` or {other}"),
                    ));
                }
            }
        }
        let Some(budget) = self.limits.budget else {
            return Ok(());
        };
        let least = self.least_budget();
        if budget < least {
            let fewer_trials = if matches!(self.settings, Settings::Ga(..)) {
                ", or fewer `search.trials`"
            } else {
                ""
            };
            let of_specialists = if self.has_specialists() {
                " and its specialists'"
            } else {
                ""
            };
            return Err(Invalid::new(
                "search.budget",
                format!(
                    "`search.budget` does not pay for the search's first trials{of_specialists}"
                ),
                format!("give at least {least} steps{fewer_trials}"),
            ));
        }
        Ok(())
    }
}

impl SearchSpec {
    pub(super) const SECTION: &str = "search";

    /// Reads the controllers to infuse, so that the resolved section needs no other file, and makes the plan.
    pub(super) fn resolve(
        &mut self,
        host: &dyn Host,
        task: &Task,
        controller: &ControllerSpec,
        folder: &Path,
    ) -> Checked<Plan> {
        let mut infused = Vec::new();
        for (index, stored) in self.infuse_controllers.iter().enumerate() {
            infused.push(task.design.genome(stored).map_err(|why| {
                Invalid::new(&format!("search.infuse_controllers.{index}"), why, "")
            })?);
        }
        for (index, file) in self.infuse_files.iter().enumerate() {
            let genome = ControllerFile::open(host, &folder.join(file))
                .and_then(|file| file.genome_for(&task.design, controller));
            let key = format!("search.infuse_files.{index}");
            infused.push(genome.map_err(|error| {
                Invalid::new(&key, format!("cannot infuse `{file}`"), error.to_string())
            })?);
        }
        let plan = self.plan(host, &task.search_problem(), infused)?;
        self.infuse_controllers = plan
            .infused
            .iter()
            .map(|genome| task.design.store(genome))
            .collect();
        Ok(plan)
    }

    /// Fills in every setting that the method uses, and drops the others.
    fn plan(
        &mut self,
        host: &dyn Host,
        problem: &SearchProblem,
        infused: Vec<Genome>,
    ) -> Checked<Plan> {
        let given = std::mem::replace(
            self,
            Self {
                method: self.method,
                ..Self::default()
            },
        );
        let (steps_per_trial, on_line) = (
            problem.steps_per_trial,
            matches!(problem.genomes, Genomes::Programs(_)),
        );
        let default_budget = match given.method {
            _ if on_line => Some(DEFAULT_EPISODES_ON_LINE * steps_per_trial),
            Method::Ga => None,
            _ => Some(DEFAULT_STEPS.max(FEWEST_DEFAULT_EPISODES * steps_per_trial)),
        };
        let mut budget = take!(self, given.budget, default_budget.map(Count).into())
            .value()
            .map(|budget| budget.0);
        let (choice, (settings, specialist_settings)) =
            match (&given.plugin, given.method, &problem.genomes) {
                (Some(name), Method::Auto, Genomes::Networks(topology)) => {
                    let settings =
                        Settings::PluginSearch(self.plugin(host, name, &infused)?, *topology);
                    (Choice::These(Vec::new()), (settings.clone(), settings))
                }
                _ => (
                    self.choice(&given, problem)?,
                    self.settings(&given, problem)?,
                ),
            };
        if given.budget.is_none() && !on_line {
            let generation =
                settings.generation_size(problem.instances.len()).episodes as u64 * steps_per_trial;
            budget = budget.map(|budget| budget.max(FEWEST_DEFAULT_GENERATIONS * generation));
            self.budget = Some(budget.map(Count).into());
        }
        let generations =
            (given.method == Method::Ga && budget.is_none()).then_some(DEFAULT_GA_GENERATIONS);
        let generations = take!(self, given.generations, generations.into())
            .value()
            .copied();
        let limits = Limits {
            generations,
            budget,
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
            instances: problem.instances.len(),
            steps_per_trial,
            budget: limits.budget,
            seed: 0,
            objective,
            noisy: problem.noisy,
        };
        let mut plan = Plan {
            settings,
            limits,
            scope,
            choice: match (given.method, self.population) {
                (Method::Islands, Some(population)) => Choice::Islands { population },
                _ => choice,
            },
            specialist_settings,
            specialist_generations: 0,
            infused,
        };
        if plan.has_specialists() {
            plan.specialist_generations = take!(self, given.specialist_generations, 75);
        }
        Ok(plan)
    }

    fn plugin(
        &mut self,
        host: &dyn Host,
        name: &str,
        infused: &[Genome],
    ) -> Checked<SearchFactory> {
        if !infused.is_empty() {
            let help = "leave out `search.infuse_files`, and start your search from their weights";
            return Err(Invalid::new(
                "search.plugin",
                "nothing can be infused into a plugged-in search",
                help,
            ));
        }
        self.plugin = Some(name.into());
        host.search(name)
            .ok_or_else(|| Invalid::missing_plugin("search.plugin", name))
    }

    fn choice(&mut self, given: &Self, problem: &SearchProblem) -> Checked<Choice> {
        if given.method == Method::Islands {
            // Every instance has an island, so there is nothing to choose.
            return Ok(Choice::These(Vec::new()));
        }
        let names = || problem.instances.iter().map(String::as_str);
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
        Ok(
            match self.infuse.insert(
                given
                    .infuse
                    .clone()
                    .unwrap_or(Infuse::Instances(Vec::new())),
            ) {
                Infuse::Word(Name(word)) if word == "all" => {
                    Choice::These((0..problem.instances.len()).collect())
                }
                Infuse::Word(Name(word)) if word == "hardest" => Choice::Hardest,
                Infuse::Word(name) => {
                    Choice::These(vec![find(name).map_err(|unknown| Invalid {
                        help: WORDS.into(),
                        ..unknown
                    })?])
                }
                Infuse::Instances(names) => {
                    Choice::These(names.iter().map(find).collect::<Checked<_>>()?)
                }
            },
        )
    }
}
