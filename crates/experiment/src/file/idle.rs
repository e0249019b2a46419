//! The rules for idle keys, which are taken but which another value keeps from mattering.

use dungbeetle_evolve::network::Operator;
use dungbeetle_evolve::{Ingredient, Objective, SuccessiveHalvingSettings};
use dungbeetle_sim::{Robot, Sense};
use toml::{Table, Value};

use super::controller::{ControllerSpec, Hidden, Kind};
use super::instances::{InstanceSpec, Place};
use super::search::{Method, SearchSpec};
use super::spec::Spec;
use dungbeetle_task::controller::Design;
use dungbeetle_task::search::SearchProblem;
use dungbeetle_task::task::Task;

const NOISE_TERMS: &[&str] = &[
    "robot.wheel_noise",
    "robot.travel_noise",
    "robot.turn_noise",
    "robot.ir_noise",
    "robot.ir_jitter",
    "robot.ir_background",
    "robot.lux_noise",
    "robot.laser_noise",
    "robot.ground_noise",
];

/// The keys of the world that an instance can replace.
const KEYS_OF_INSTANCES: &[&str] = &[
    "world.lights",
    "world.posts",
    "world.patches",
    "world.ground",
    "world.map",
    "world.walls",
    "world.blocks",
    "world.floor",
    "world.size",
    "world.origin",
    "world.inside",
];

/// Keys of the GA, and the operators that use them.
const OPERATOR_KEYS: [(&[&str], &[Operator]); 5] = [
    (&["search.weight_chance"], &[Operator::BiasedWeightMutation]),
    (
        &["search.weight_change"],
        &[Operator::BiasedWeightMutation, Operator::BiasedNodeMutation],
    ),
    (
        &["search.removal_chance"],
        &[Operator::NodeExistenceMutation],
    ),
    (&["search.switch_chance"], &[Operator::ConnectivityMutation]),
    (
        &["search.conventions"],
        &[Operator::UniformCrossover, Operator::NodeCrossover],
    ),
];

/// Some keys, and what would use them.
pub(super) struct Usage {
    pub keys: &'static [&'static str],
    /// The end of the sentence "It is used ...".
    pub users: &'static str,
}

/// What an experiment is resolved for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A search, in simulation or on a real robot.
    Search { on_robot: bool },
    /// Scoring, replaying or exporting a controller, which shows every sensor and searches nothing.
    Controller,
}

/// Returns the idle keys of a resolved `[search]` section.
pub(super) fn idle_in_search(search: &SearchSpec, problem: &SearchProblem) -> Vec<Usage> {
    let only_mutates = search.mutation == Some(1.0) && search.method == Method::Auto;
    let starters_fit = || {
        let settings = SuccessiveHalvingSettings {
            starters: search.starters?,
            population: search.population?,
            ..SuccessiveHalvingSettings::default()
        };
        let episodes = search.budget?.value()?.0 / problem.steps_per_trial;
        Some(settings.starters_fit(episodes, problem.instances.len()))
    };
    let mut idle = Vec::new();
    let mut add = |keys: &'static [&'static str], users| idle.push(Usage { keys, users });
    if starters_fit() == Some(false) {
        add(
            &["search.starters"],
            "if `search.budget` pays for that many, and this one does not",
        );
    }
    if !problem.noisy {
        add(
            &["search.trials", "search.retest_above"],
            "on a task with noise, and this one has none",
        );
    }
    if search.trials.is_some_and(|trials| trials[0] == trials[1]) {
        add(
            &["search.retest_above"],
            "if the second of `search.trials` is above the first",
        );
    }
    if search.crowding == Some(1) {
        add(&["search.replacement"], "if `search.crowding` is above 1");
    }
    if search.mutation == Some(0.0) && search.without == [Ingredient::UsedMutation] {
        add(
            &["search.without"],
            "to leave out `used-mutation` if `search.mutation` is above 0",
        );
    }
    let is_left_out = |operator: Operator| search.operators.get(&operator) == Some(&0.0);
    for (keys, operators) in OPERATOR_KEYS {
        if operators.iter().copied().all(is_left_out) {
            add(
                keys,
                "by an operator that `search.operators` leaves out here",
            );
        }
    }
    if problem.instances.len() == 1 && search.without == [Ingredient::HardInstances] {
        add(
            &["search.without"],
            "to leave out `hard-instances` if there are several training instances",
        );
    }
    if only_mutates {
        add(&["search.crossover"], "if `search.mutation` is below 1");
    }
    if problem.instances.len() == 1 && search.objective != Some(Objective::Mean) {
        add(
            &["search.objective"],
            "with several training instances, and there is only one",
        );
    }
    idle
}

/// Returns the key that is idle where nothing says where an episode ended.
pub(super) fn idle_without_reset(
    search: &SearchSpec,
    controller: &ControllerSpec,
) -> Option<Usage> {
    (controller.kind == Kind::Program && search.without == [Ingredient::Exploration]).then_some(Usage {
        keys: &["search.without"],
        users: "to leave out `exploration` in a simulation that puts the robot back for each episode",
    })
}

/// Returns the idle keys of the other sections. `given` is the arm as it was written.
pub(super) fn idle_in_task(
    given: &Table,
    spec: &Spec,
    task: &Task,
    purpose: Purpose,
) -> Vec<Usage> {
    let robot = &task.robot;
    let controller = &spec.controller;
    let is_input = |sense: Sense| task.design.reads_any(robot.channels(sense));
    let is_read = |sense: Sense| {
        if purpose == Purpose::Controller {
            !robot.channels(sense).is_empty()
        } else {
            task.reads(sense)
        }
    };
    let has_noise_terms = Robot {
        noise: 1.0,
        ..robot.clone()
    }
    .is_noisy();
    let has_map = given
        .get("world")
        .and_then(|world| world.get("map"))
        .is_some_and(Value::is_table);
    let is_drawn = |instance: &InstanceSpec| {
        let places = [&instance.robot, &instance.box_start, &instance.goal];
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
    let mut idle = Vec::new();
    let mut add = |keys: &'static [&'static str], users| idle.push(Usage { keys, users });
    if has_map {
        add(
            &["world.size", "world.origin", "world.floor"],
            "without `world.map`, which brings its own",
        );
    }
    for keys in KEYS_OF_INSTANCES
        .chunks(1)
        .filter(|keys| all_instances_replace(given, keys[0]))
    {
        add(
            keys,
            "by the instances that do not replace it, and here all of them do",
        );
    }
    if !draws_starts {
        add(&["world.inside"], "if a start is drawn at random");
    }
    if !has_noise_terms {
        add(
            &["robot.noise"],
            "to scale noise terms such as `robot.wheel_noise`, and this robot has none",
        );
    }
    if robot.noise == 0.0 {
        add(NOISE_TERMS, "if `robot.noise` is above 0");
    }
    for sense in Sense::ALL.into_iter().filter(|&sense| !is_read(sense)) {
        add(
            sense.keys(),
            "if the controller or a formula reads that kind of sensor",
        );
    }
    if !uses_ir_places {
        add(
            &["robot.ir"],
            "if the controller or a formula reads `ir` sensors",
        );
    }
    if controller.hidden == Some(Hidden::Nodes(0)) {
        add(
            &["controller.activation", "controller.recurrent"],
            "if `controller.hidden` is above 0",
        );
    }
    if has_no_neighbours {
        add(
            &["controller.edges"],
            "if the network reads neighbouring `ir` sensors",
        );
    }
    if !is_input(Sense::Infrared) && !lasers_use_near {
        add(
            &["controller.near"],
            "by programs that read `ir` sensors, or lasers without `controller.near_mm`",
        );
    }
    if !is_input(Sense::Light) {
        add(
            &["controller.bright"],
            "by programs that read `lux` sensors",
        );
    }
    if purpose == Purpose::Controller {
        add(&["controller.primitives"], "by a search");
    }
    idle
}

/// Whether every instance, as it was written, replaces a key of the world.
fn all_instances_replace(given: &Table, key: &str) -> bool {
    let name = key.trim_start_matches("world.");
    let comes_with_map = ["size", "origin", "floor"].contains(&name);
    let replaces =
        |entry: &Value| entry.get(name).is_some() || comes_with_map && entry.get("map").is_some();
    let entries = given.get("instances").and_then(Value::as_array);
    entries.is_some_and(|entries| !entries.is_empty() && entries.iter().all(replaces))
}
