//! Writes into an experiment of format 1 what that format left unsaid.

use toml::{Table, Value};

use crate::robot_model::copy_model;

/// What a robot without a model had unless it said otherwise. Everything else was 0, false or
/// empty.
const ROBOT_DEFAULTS: [(&str, f64); 3] = [("noise", 1.0), ("speed_unit", 1.0), ("ir_max", 1023.0)];

/// Migrates a whole experiment file, or the experiment in a champion.
pub(crate) fn migrate(file: &mut Table) {
    if let Value::Table(world) = file.entry("world").or_insert(Table::new().into()) {
        // Starts were drawn in all free space, and they must stay where they are.
        world.entry("inside").or_insert("anywhere".into());
    }
    let shared_robot = file
        .get("robot")
        .and_then(Value::as_table)
        .cloned()
        .unwrap_or_default();
    let arms = file
        .get_mut("study")
        .and_then(|study| study.get_mut("arms"))
        .and_then(Value::as_array_mut);
    let mut arms: Vec<_> = arms
        .into_iter()
        .flatten()
        .filter_map(Value::as_table_mut)
        .collect();
    name_tasks(&mut arms);

    let own_robot = |arm: &Table| arm.get("set")?.get("robot")?.as_table().cloned();
    if arms.iter().all(|arm| own_robot(arm).is_none()) {
        if !shared_robot.is_empty() {
            file.insert("robot".into(), whole_robot(shared_robot).into());
        }
        return;
    }
    for arm in arms {
        let mut robot = shared_robot.clone();
        robot.extend(own_robot(arm).unwrap_or_default());
        if let Value::Table(set) = arm.entry("set").or_insert(Table::new().into()) {
            set.insert("robot".into(), whole_robot(robot).into());
        }
    }
    file.remove("robot");
}

/// A task that some arms share.
struct SharedTask {
    /// The keys by which those arms change the experiment's task.
    keys: Table,
    /// The name of its first arm. The very first task has no name.
    name: Option<Value>,
}

/// Names each arm's task. Each arm was scored on its own task, so only the arms that share one can
/// be compared.
fn name_tasks(arms: &mut [&mut Table]) {
    let mut tasks = Vec::<SharedTask>::new();
    for arm in arms {
        let keys = task_keys(arm);
        let name = match tasks.iter().find(|task| task.keys == keys) {
            Some(task) => task.name.clone(),
            None => {
                let name = if tasks.is_empty() {
                    None
                } else {
                    arm.get("name").cloned()
                };
                tasks.push(SharedTask {
                    keys,
                    name: name.clone(),
                });
                name
            }
        };
        if let Some(name) = name {
            arm.insert("task".into(), name);
        }
    }
}

/// Returns those of an arm's own keys that change its task.
fn task_keys(arm: &Table) -> Table {
    let Some(Value::Table(mut task)) = arm.get("set").cloned() else {
        return Table::new();
    };
    if let Some(Value::Table(episode)) = task.get_mut("episode") {
        // No score depends on it.
        episode.remove("reset");
    }
    let is_empty = |keys: &Value| keys.as_table().is_some_and(Table::is_empty);
    task.retain(|section, keys| !["controller", "search"].contains(&section) && !is_empty(keys));
    task
}

/// Returns a `[robot]` section with the values that format 1 took from its model or its defaults.
fn whole_robot(mut robot: Table) -> Table {
    let models: Table = include_str!("robots.toml")
        .parse()
        .expect("the models are valid TOML");
    let name = robot
        .get("model")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let mut values =
        Table::from_iter(ROBOT_DEFAULTS.map(|(key, value)| (key.into(), value.into())));
    if let Some(Value::Table(model)) = models.get(name) {
        values.extend(model.clone());
        copy_model(&mut robot, values);
    } else if !robot.contains_key("model") {
        values.extend(robot);
        return values;
    }
    robot
}
