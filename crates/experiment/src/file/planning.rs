//! From the `[search]` section to a plan, with every default filled in and recorded.

use std::path::Path;

use dungbeetle_evolve::{Choice, Limits, MAX_WEIGHTS_AT_ONCE, Objective, Scope, TARGET_TEST_SHARE};

use super::controller::ControllerSpec;
use super::invalid::{Checked, Invalid, take, typed, within};
use super::methods::MethodSettings;
use super::search::{Infuse, Method, SearchSpec};
use super::unused;
use super::values::{Count, Name, OrFalse};
use crate::champion::ControllerFile;
use dungbeetle_task::behaviour::Behaviour;
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::{Result, suggestion};
use dungbeetle_task::host::{Host, NoFiles};
use dungbeetle_task::search::{Genomes, Plan, SearchFactory, SearchProblem, Settings, Size};
use dungbeetle_task::task::Task;

const DEFAULT_STEPS: u64 = 30_000_000;
const FEWEST_DEFAULT_EPISODES: u64 = 30_000;
const INFUSE_HELP: &str = "write a list of instance names, or the word \"hardest\" or \"all\"";
const FEWEST_DEFAULT_GENERATIONS: u64 = 10;
const DEFAULT_GA_GENERATIONS: u32 = 35;
/// The second paper's first population of 50 programs, and its 20 generations of 100 episodes.
const DEFAULT_PROGRAM_EPISODES: u64 = 2050;
const DEFAULT_SPECIALIST_GENERATIONS: u32 = 75;
const MAX_EPISODES_AT_ONCE: usize = 10_000_000;

/// Plans a search of any problem, from the keys of a `[search]` section and the genomes to
/// infuse.
pub fn plan_for_problem(
    keys: toml::Table,
    problem: &SearchProblem,
    infused: Vec<Genome>,
) -> Result<Plan> {
    let mut spec: SearchSpec = typed("search", keys.clone().into())?;
    let plan = spec.plan(&NoFiles, problem, infused)?;
    check_cost(&plan)?;
    unused::check_search(&keys, &spec, problem)?;
    Ok(plan)
}

/// Refuses a search that memory cannot hold, or whose budget would end before it has got going.
pub(super) fn check_cost(plan: &Plan) -> Checked {
    for settings in [&plan.settings, &plan.specialist_settings] {
        let Size { weights, episodes } = settings.generation_size(plan.scope.instances);
        check_generation(
            weights,
            MAX_WEIGHTS_AT_ONCE,
            "weights",
            "`controller.hidden`",
        )?;
        check_generation(
            episodes,
            MAX_EPISODES_AT_ONCE,
            "episodes",
            "the number of training instances",
        )?;
    }
    let archive_weights = plan.settings.archive_weights();
    if archive_weights > MAX_WEIGHTS_AT_ONCE {
        return Err(Invalid::new(
            "search.archive",
            format!(
                "a full archive would hold {archive_weights} weights, and the limit is {MAX_WEIGHTS_AT_ONCE}"
            ),
            "lower `search.archive.cells` or `controller.hidden`",
        ));
    }
    let Some(budget) = plan.limits.budget else {
        return Ok(());
    };
    let least = plan.least_budget();
    if budget < least {
        let fewer_trials = if matches!(plan.settings, Settings::Ga(..)) {
            ", or fewer `search.trials`"
        } else {
            ""
        };
        let of_specialists = if plan.has_specialists() {
            " and its specialists'"
        } else {
            ""
        };
        return Err(Invalid::new(
            "search.budget",
            format!("`search.budget` does not pay for the search's first trials{of_specialists}"),
            format!("give at least {least} steps{fewer_trials}"),
        ));
    }
    Ok(())
}

/// Refuses a generation that holds too many `things`. Their count grows with the population and
/// with `factor`.
fn check_generation(count: usize, limit: usize, things: &str, factor: &str) -> Checked {
    if count <= limit {
        return Ok(());
    }
    Err(Invalid::new(
        "search.population",
        format!("one generation would hold {count} {things}, and the limit is {limit}"),
        format!("lower `search.population` or {factor}"),
    ))
}

impl SearchSpec {
    pub(super) const SECTION: &str = "search";

    /// Reads the controllers to infuse, so that the resolved section needs no other file, and makes
    /// the plan.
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
        let mut problem = task.search_problem();
        let mut behaviour = Behaviour::EndPositions;
        if self.method.has_archive() {
            behaviour = Behaviour::for_archive(task);
            problem.measures = behaviour.measures(task);
        }
        let plan = Plan {
            behaviour,
            ..self.plan(host, &problem, infused)?
        };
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
        let given = std::mem::take(self);
        self.method = given.method;
        // The GA's default trials depend on the budget, and so it is taken before the settings.
        self.budget = Some(
            given
                .budget
                .unwrap_or(default_budget(given.method, problem).map(Count).into()),
        );
        let mut choice = Choice::These(Vec::new());
        let settings = match (&given.plugin, given.method, &problem.genomes) {
            (Some(name), Method::Auto, Genomes::Networks(topology)) => {
                let factory = self.plugin(host, name, &infused)?;
                MethodSettings::shared(Settings::PluginSearch(factory, topology.clone()))
            }
            _ => {
                choice = self.choice(&given, problem)?;
                self.settings(&given, problem)?
            }
        };
        if let (Method::Islands, Some(population)) = (given.method, self.population) {
            choice = Choice::Islands { population };
        }
        let limits = self.limits(&given, problem, &settings.main)?;
        let stop_at = given.stop_at.as_ref().and_then(OrFalse::value).copied();
        self.stop_at = Some(stop_at.into());
        let mut search_budget = limits.budget;
        if let Some(fitness) = stop_at {
            within("search.stop_at", fitness, -1e30..=1e30)?;
            // A search that plans for its budget must leave room for the tests.
            search_budget =
                search_budget.map(|steps| (steps as f64 * (1.0 - TARGET_TEST_SHARE)) as u64);
        }
        let scope = Scope {
            instances: problem.instances.len(),
            steps_per_trial: problem.steps_per_trial,
            budget: search_budget,
            seed: 0,
            objective: self.objective(&given, problem)?,
            noisy: problem.noisy,
        };
        let mut plan = Plan {
            settings: settings.main,
            limits,
            stop_at,
            behaviour: Behaviour::Measures,
            scope,
            choice,
            specialist_settings: settings.specialists,
            specialist_generations: 0,
            infused,
        };
        if plan.has_specialists() {
            plan.specialist_generations = take!(
                self,
                given.specialist_generations,
                DEFAULT_SPECIALIST_GENERATIONS
            );
        }
        Ok(plan)
    }

    /// Returns what ends the search. A default budget is raised if it pays for too few generations.
    fn limits(
        &mut self,
        given: &Self,
        problem: &SearchProblem,
        settings: &Settings,
    ) -> Checked<Limits> {
        let steps_per_trial = problem.steps_per_trial;
        let mut budget = self
            .budget
            .as_ref()
            .and_then(OrFalse::value)
            .map(|budget| budget.0);
        if given.budget.is_none() && !evolves_programs(problem) {
            let episodes = settings.generation_size(problem.instances.len()).episodes;
            let generation_steps = episodes as u64 * steps_per_trial;
            budget = budget.map(|budget| budget.max(FEWEST_DEFAULT_GENERATIONS * generation_steps));
            self.budget = Some(budget.map(Count).into());
        }
        let default_generations =
            (given.method == Method::Ga && budget.is_none()).then_some(DEFAULT_GA_GENERATIONS);
        let generations = take!(self, given.generations, default_generations.into());
        let generations = generations.value().copied();
        if generations.is_none() && budget.is_none() {
            return Err(Invalid::new(
                "search.budget",
                "nothing would end this search",
                "give `budget` or `generations`",
            ));
        }
        Ok(Limits {
            generations,
            budget,
            steps_per_trial,
        })
    }

    fn objective(&mut self, given: &Self, problem: &SearchProblem) -> Checked<Objective> {
        let objective = take!(self, given.objective, Objective::Mean);
        if let Objective::WorstShare(share) = objective {
            within("search.objective.worst_share", share, 1e-6..=1.0)?;
        }
        if objective != Objective::Mean && evolves_programs(problem) {
            return Err(Invalid::new(
                "search.objective",
                "a program is judged on one instance at a time, so only by the mean",
                "use \"mean\", or a network",
            ));
        }
        Ok(objective)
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

    /// Returns the instances to evolve specialists on.
    fn choice(&mut self, given: &Self, problem: &SearchProblem) -> Checked<Choice> {
        if given.method == Method::Islands {
            // Every instance has an island, so there is nothing to choose.
            return Ok(Choice::These(Vec::new()));
        }
        let infuse = given
            .infuse
            .clone()
            .unwrap_or(Infuse::Instances(Vec::new()));
        Ok(match self.infuse.insert(infuse) {
            Infuse::Word(Name(word)) if word == "all" => {
                Choice::These((0..problem.instances.len()).collect())
            }
            Infuse::Word(Name(word)) if word == "hardest" => Choice::Hardest,
            Infuse::Word(name) => {
                let position = find_instance(problem, name).map_err(|unknown| Invalid {
                    help: INFUSE_HELP.into(),
                    ..unknown
                })?;
                Choice::These(vec![position])
            }
            Infuse::Instances(names) => {
                let positions = names.iter().map(|name| find_instance(problem, name));
                Choice::These(positions.collect::<Checked<_>>()?)
            }
        })
    }
}

fn evolves_programs(problem: &SearchProblem) -> bool {
    matches!(problem.genomes, Genomes::Programs(_))
}

/// Returns the default budget in control steps, or `None` for no limit.
fn default_budget(method: Method, problem: &SearchProblem) -> Option<u64> {
    if evolves_programs(problem) {
        Some(DEFAULT_PROGRAM_EPISODES * problem.steps_per_trial)
    } else if method == Method::Ga {
        None
    } else {
        Some(DEFAULT_STEPS.max(FEWEST_DEFAULT_EPISODES * problem.steps_per_trial))
    }
}

/// Returns the position of a training instance that `search.infuse` names.
fn find_instance(problem: &SearchProblem, Name(name): &Name) -> Checked<usize> {
    let names = || problem.instances.iter().map(String::as_str);
    names().position(|known| known == name).ok_or_else(|| {
        Invalid::new(
            "search.infuse",
            format!("there is no training instance `{name}`"),
            suggestion(name, names()),
        )
    })
}
