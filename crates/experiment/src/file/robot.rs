//! The `[robot]` and `[variation]` sections. The first is a built-in model with any of its values
//! overridden.

use dungbeetle_sim::{InvalidValue, ROBOT_MODELS, Robot, RobotVariation};
use toml::{Table, Value};

use super::invalid::{Checked, Invalid, typed};
use crate::robot_model::{COPIED, Copied, copy_model};
use dungbeetle_task::error::suggestion;

/// Builds the robot, and writes all of its values into the section.
pub(super) fn resolve(section: &mut Table) -> Checked<Robot> {
    let has_radius = section.contains_key("radius");
    let copied: Option<Copied> = section
        .get(COPIED)
        .map(|copied| typed("robot.copied", copied.clone()))
        .transpose()?;
    match (section.get_mut("model"), copied) {
        (Some(Value::String(name)), Some(copied)) if !name.eq_ignore_ascii_case(&copied.model) => {
            let message = format!(
                "the model is `{name}`, but the values here are copies of those of `{}`",
                copied.model
            );
            let help =
                "delete `robot.copied` and the keys that it lists, or change the model with --set";
            return Err(Invalid::new("robot.model", message, help));
        }
        (Some(Value::String(name)), None) => {
            name.make_ascii_lowercase();
            let unknown = || {
                Invalid::new(
                    "robot.model",
                    format!("unknown robot model `{name}`"),
                    suggestion(name, model_names()),
                )
            };
            let model = Robot::model(name).ok_or_else(unknown)?;
            copy_model(section, Table::try_from(model).expect("a robot is a table"));
        }
        (None, _) if !has_radius => {
            // A misspelt `model` is the likelier fault, so let that be found first.
            let mut probe =
                Table::try_from(Robot::model(ROBOT_MODELS[0].0)).expect("a robot is a table");
            probe.extend(section.clone());
            typed::<Robot>("robot", probe.into())?;
            let help = format!(
                "set `model` to one of {}; or give radius, wheel_base and max_speed",
                model_names().collect::<Vec<_>>().join(", ")
            );
            return Err(Invalid::new("robot", "the robot has no model", help));
        }
        _ => {}
    }
    let copied = section.remove(COPIED);
    let robot: Robot = typed("robot", section.clone().into())?;
    robot.check().map_err(invalid)?;
    // Stored as typed values, so that `noise = 1` and `noise = 1.0` are the same experiment.
    *section = Table::try_from(&robot).expect("a robot is a table");
    section.extend(copied.map(|copied| (COPIED.into(), copied)));
    Ok(robot)
}

fn model_names() -> impl Iterator<Item = &'static str> {
    ROBOT_MODELS.iter().map(|(name, _)| *name)
}

pub(super) fn check_variation(variation: &RobotVariation, robot: &Robot) -> Checked {
    variation.check(robot).map_err(invalid)
}

fn invalid(fault: InvalidValue) -> Invalid {
    Invalid::new(&fault.key, fault.message, fault.help)
}
