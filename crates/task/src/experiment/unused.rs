//! Which keys have no effect, and what would use them.
//!
//! A key is *foreign* if the method or the kind of controller never takes it. It is *idle* if it is taken, but
//! another value keeps it from mattering.

use dungbeetle_evolve::{Ingredient, Objective, SuccessiveHalvingSettings};
use dungbeetle_sim::Sense;
use toml::{Table, Value};

use super::controller::Kind;
use super::instances::{InstanceSpec, Place};
use super::invalid::{Checked, Invalid};
use super::search::SearchSpec;
use super::spec::Spec;
use crate::controller::Design;
use crate::search::SearchProblem;
use crate::task::Task;

/// Some keys, separated by spaces, and the end of the sentence "It is used ...".
type Users = (&'static str, &'static str);

const FOREIGN: [Users; 15] = [
    (
        "controller.hidden controller.activation controller.mirror controller.recurrent controller.edges controller.slope",
        "by networks, and this controller is none",
    ),
    (
        "controller.primitives controller.near controller.bright",
        "by programs, and this controller is none",
    ),
    ("controller.near_mm", "by programs that read lasers"),
    (
        "search.infuse",
        "by every built-in method but `islands`, which evolves specialists for all instances",
    ),
    (
        "search.specialist_generations",
        "by `islands`, and by any other method if `search.infuse` names an instance",
    ),
    (
        "search.infuse_files search.infuse_controllers",
        "in an experiment. In Python, pass `genomes`",
    ),
    ("search.starters", "by `auto` for networks"),
    (
        "search.sigma",
        "by `auto` for networks, `cma-es`, `open-es` and `hill-climb`",
    ),
    ("search.learning_rate", "by `open-es`"),
    (
        "search.tournament",
        "by `ga`, `saw` and `islands`, and by the specialists of `hill-climb`",
    ),
    (
        "search.crowding search.replacement search.trials search.retest_above",
        "by `ga`, `lexicase`, `saw` and `islands`, and by the specialists of `hill-climb`",
    ),
    (
        "search.crossover search.mutation search.initial_depth search.max_nodes search.max_depth",
        "by the methods for programs, `gp` and `auto`",
    ),
    ("search.without", "by `auto` for programs"),
    ("controller.plugin", "in place of a network"),
    (
        "search.plugin",
        "in place of `auto`, for a network or a plugged-in controller",
    ),
];

const IR_KEYS: &str = "robot.ir_rays robot.ir_from_rim robot.ir_noise robot.ir_jitter robot.ir_background robot.ir_max \
    variation.ir_gain variation.ir_gains variation.dead_ir variation.dead_ir_chance";
const NOISE_TERMS: &str = "robot.wheel_noise robot.travel_noise robot.turn_noise robot.ir_noise robot.ir_jitter \
    robot.ir_background robot.lux_noise robot.laser_noise";

/// What an experiment is resolved for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A search, in simulation or on a real robot.
    Search { on_robot: bool },
    /// Scoring, replaying or exporting a controller, which shows every sensor and searches nothing.
    Controller,
}

/// The keys that have no effect in one arm.
pub(super) struct Unused {
    /// The `[controller]` and `[search]` sections, with just the keys that were taken.
    taken: Table,
    idle: Vec<Users>,
}

/// Such a value asks for nothing, so it cannot be ignored.
fn is_off(value: &Value) -> bool {
    is_empty(value) || [false.into(), 0.into(), 0.0.into(), "mean".into()].contains(value)
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
}

fn users_in(lists: &[Users], key: &str) -> Option<&'static str> {
    lists
        .iter()
        .find(|(keys, _)| keys.split_whitespace().any(|listed| listed == key))
        .map(|(_, users)| *users)
}

fn holding(rules: impl IntoIterator<Item = (bool, Users)>) -> Vec<Users> {
    rules
        .into_iter()
        .filter_map(|(holds, users)| holds.then_some(users))
        .collect()
}

fn idle_in_search(search: &SearchSpec, problem: &SearchProblem) -> Vec<Users> {
    let only_mutates = search.mutation == Some(1.0) && search.method == super::search::Method::Auto;
    let starters_fit = || {
        let settings = SuccessiveHalvingSettings {
            starters: search.starters?,
            population: search.population?,
            sigma: search.sigma?,
        };
        Some(settings.starters_fit(
            search.budget?.value()?.0 / problem.steps_per_trial,
            problem.instances.len(),
        ))
    };
    holding([
        (
            starters_fit() == Some(false),
            (
                "search.starters",
                "if `search.budget` pays for that many, and this one does not",
            ),
        ),
        (
            !problem.noisy,
            (
                "search.trials search.retest_above",
                "on a task with noise, and this one has none",
            ),
        ),
        (
            search.trials.is_some_and(|trials| trials[0] == trials[1]),
            (
                "search.retest_above",
                "if the second of `search.trials` is above the first",
            ),
        ),
        (
            search.crowding == Some(1),
            ("search.replacement", "if `search.crowding` is above 1"),
        ),
        (
            search.mutation == Some(0.0) && search.without == [Ingredient::UsedMutation],
            (
                "search.without",
                "to leave out `used-mutation` if `search.mutation` is above 0",
            ),
        ),
        (
            only_mutates,
            ("search.crossover", "if `search.mutation` is below 1"),
        ),
        (
            problem.instances.len() == 1 && search.objective != Some(Objective::Mean),
            (
                "search.objective",
                "with several training instances, and there is only one",
            ),
        ),
    ])
}

fn idle_in_task(given: &Table, spec: &Spec, task: &Task, purpose: Purpose) -> Vec<Users> {
    let (robot, controller) = (&task.robot, &spec.controller);
    let is_input = |sense: Sense| task.design.reads_any(robot.channels(sense));
    let is_read = |sense: Sense| {
        if purpose == Purpose::Controller {
            !robot.channels(sense).is_empty()
        } else {
            task.reads(sense)
        }
    };
    let has_noise_terms = dungbeetle_sim::Robot {
        noise: 1.0,
        ..robot.clone()
    }
    .is_noisy();
    let has_map = given
        .get("world")
        .and_then(|world| world.get("map"))
        .is_some_and(Value::is_table);
    let is_drawn = |instance: &InstanceSpec| {
        let places = [&instance.robot, &instance.pushable, &instance.goal];
        instance.count.is_some()
            || places
                .into_iter()
                .any(|place| matches!(place, Some(Place::Within(_))))
    };
    let draws_starts = spec.instances.iter().any(is_drawn);
    let has_no_neighbours = matches!(&task.design, Design::Network(design)
        if design.edges.is_empty() && (design.shape.edges || !is_input(Sense::Infrared)));
    let lasers_use_near =
        is_input(Sense::Laser) && controller.near_mm.is_none_or(|gap| gap.value().is_none());
    // Light sensors sit where the infra-red ones do, unless they have places of their own.
    let uses_ir_places = is_read(Sense::Infrared) || is_read(Sense::Light) && robot.lux.is_none();
    holding([
        (
            has_map,
            (
                "world.size world.origin world.floor",
                "without `world.map`, which brings its own",
            ),
        ),
        (
            !draws_starts,
            ("world.inside", "if a start is drawn at random"),
        ),
        (
            !has_noise_terms,
            (
                "robot.noise",
                "to scale noise terms such as `robot.wheel_noise`, and this robot has none",
            ),
        ),
        (
            robot.noise == 0.0,
            (NOISE_TERMS, "if `robot.noise` is above 0"),
        ),
        (
            !is_read(Sense::Infrared),
            (IR_KEYS, "if the controller or a formula reads `ir` sensors"),
        ),
        (
            !uses_ir_places,
            (
                "robot.ir",
                "if the controller or a formula reads `ir` sensors",
            ),
        ),
        (
            !is_read(Sense::Light),
            (
                "robot.lux robot.lux_response robot.lux_noise",
                "if the controller or a formula reads `lux` sensors",
            ),
        ),
        (
            !is_read(Sense::Laser),
            (
                "robot.lasers robot.laser_noise",
                "if the controller or a formula reads lasers",
            ),
        ),
        (
            !is_read(Sense::Bumper),
            (
                "robot.bumpers",
                "if the controller or a formula reads `bumper` sensors",
            ),
        ),
        (
            !is_read(Sense::Compass),
            (
                "robot.compass",
                "if the controller or a formula reads the compass",
            ),
        ),
        (
            controller.hidden == Some(0),
            (
                "controller.activation controller.recurrent",
                "if `controller.hidden` is above 0",
            ),
        ),
        (
            has_no_neighbours,
            (
                "controller.edges",
                "if the network reads neighbouring `ir` sensors",
            ),
        ),
        (
            !is_input(Sense::Infrared) && !lasers_use_near,
            (
                "controller.near",
                "by programs that read `ir` sensors, or lasers without `controller.near_mm`",
            ),
        ),
        (
            !is_input(Sense::Light),
            ("controller.bright", "by programs that read `lux` sensors"),
        ),
        (
            purpose == Purpose::Controller,
            ("controller.primitives", "by a search"),
        ),
    ])
}

impl Unused {
    /// `given` is the arm as it was written, and `spec` the same arm resolved.
    pub fn new(given: &Table, spec: &Spec, task: &Task, purpose: Purpose) -> Self {
        let mut taken = Table::new();
        taken.insert(
            "controller".into(),
            Value::try_from(&spec.controller).expect("a controller is a table"),
        );
        let mut idle = idle_in_task(given, spec, task, purpose);
        if let Purpose::Search { on_robot } = purpose {
            let mut search = Table::try_from(&spec.search).expect("a search is a table");
            // They have become `infuse_controllers`.
            search.insert("infuse_files".into(), true.into());
            taken.insert("search".into(), search.into());
            idle.extend(idle_in_search(&spec.search, &task.search_problem()));
            if !on_robot && spec.controller.kind == Kind::Network {
                idle.push((
                    "episode.reset",
                    "by programs and on a real robot. Networks are simulated side by side",
                ));
            }
        } else {
            idle.push(("episode.reset", "by a search"));
        }
        Self { taken, idle }
    }

    /// What would use a key that this arm never takes.
    pub fn foreign(&self, key: &str, value: &Value) -> Option<&'static str> {
        let (section, name) = key.split_once('.')?;
        let is_foreign = self.taken.get(section)?.get(name).is_none() && !is_empty(value);
        is_foreign.then(|| users_in(&FOREIGN, key).unwrap_or("by other methods"))
    }

    /// What would use a key that has no effect here.
    pub fn users(&self, key: &str, value: &Value) -> Option<&'static str> {
        let asks_for_nothing = if key == "episode.reset" {
            value.as_bool() == Some(true)
        } else {
            is_off(value)
        };
        self.foreign(key, value)
            .or_else(|| users_in(&self.idle, key).filter(|_| !asks_for_nothing))
    }

    /// Takes the idle keys out of a resolved experiment.
    pub fn strip(&self, table: &mut Table) {
        let keys = self
            .idle
            .iter()
            .flat_map(|(keys, _)| keys.split_whitespace());
        for (section, name) in keys.filter_map(|key| key.split_once('.')) {
            // The world's size and floor are the map's own by now.
            if let Some(Value::Table(keys)) = table
                .get_mut(section)
                .filter(|_| section != "world" || name == "inside")
            {
                keys.remove(name);
            }
        }
    }
}

pub(super) fn refusal(key: &str, users: &str) -> Invalid {
    Invalid::new(
        key,
        format!("`{key}` would have no effect"),
        format!("it is used {users}"),
    )
}

/// Refuses the first of the keys of a search without an experiment that has no effect.
pub(super) fn check_search(given: &Table, search: &SearchSpec, problem: &SearchProblem) -> Checked {
    let taken = Table::from_iter([(
        "search".into(),
        Value::try_from(search).expect("a search is a table"),
    )]);
    let unused = Unused {
        taken,
        idle: idle_in_search(search, problem),
    };
    for (name, value) in given {
        let key = format!("search.{name}");
        if let Some(users) = unused.users(&key, value) {
            return Err(refusal(&key, users));
        }
    }
    Ok(())
}
