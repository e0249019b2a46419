//! The `[robot]` and `[variation]` sections. The first is a built-in model with any of its values overridden.

use dungbeetle_sim::geometry::distance;
use dungbeetle_sim::{ROBOT_MODELS, Robot, Sense, Variation};
use toml::{Table, Value};

use super::invalid::{Checked, Invalid, at_most, typed, within};
use crate::error::suggestion;
use crate::robot_model::{COPIED, Copied, copy_model};

pub const MAX_SENSORS_OF_A_KIND: usize = 360;

/// Leaves every value of the robot in the section.
pub(super) fn resolve(section: &mut Table) -> Checked<Robot> {
    let names = || ROBOT_MODELS.iter().map(|(name, _)| *name);
    let has_radius = section.contains_key("radius");
    let copied: Option<Copied> = section.get(COPIED).map(|copied| typed("robot.copied", copied.clone())).transpose()?;
    match (section.get_mut("model"), copied) {
        (Some(Value::String(name)), Some(copied)) if !name.eq_ignore_ascii_case(&copied.model) => {
            let message =
                format!("the model is `{name}`, but the values here are copies of those of `{}`", copied.model);
            let help = "delete `robot.copied` and the keys that it lists, or change the model with --set";
            return Err(Invalid::new("robot.model", message, help));
        }
        (Some(Value::String(name)), None) => {
            name.make_ascii_lowercase();
            let unknown =
                || Invalid::new("robot.model", format!("unknown robot model `{name}`"), suggestion(name, names()));
            let model = Robot::model(name).ok_or_else(unknown)?;
            copy_model(section, Table::try_from(model).expect("a robot is a table"));
        }
        (None, _) if !has_radius => {
            // A misspelt `model` is the likelier fault, so let that be found first.
            let mut probe = Table::try_from(Robot::model(ROBOT_MODELS[0].0)).expect("a robot is a table");
            probe.extend(section.clone());
            typed::<Robot>("robot", probe.into())?;
            let help = format!(
                "set `model` to one of {}; or give radius, wheel_base and max_speed",
                names().collect::<Vec<_>>().join(", ")
            );
            return Err(Invalid::new("robot", "the robot has no model", help));
        }
        _ => {}
    }
    let copied = section.remove(COPIED);
    let robot = typed("robot", section.clone().into())?;
    check_body(&robot)?;
    check_sensors(&robot)?;
    // Stored as typed values, so that `noise = 1` and `noise = 1.0` are the same experiment.
    *section = Table::try_from(&robot).expect("a robot is a table");
    section.extend(copied.map(|copied| (COPIED.into(), copied)));
    Ok(robot)
}

fn check_body(robot: &Robot) -> Checked {
    let values = [
        ("radius", robot.radius, 2.0..=5000.0),
        ("wheel_base", robot.wheel_base, 1.0..=10_000.0),
        ("speed_unit", robot.speed_unit, 1e-4..=1e5),
        ("max_speed", robot.max_speed, if robot.whole_speeds { 1.0 } else { 1e-3 }..=1e6),
        ("noise", robot.noise, 0.0..=100.0),
        ("wheel_noise", robot.wheel_noise, 0.0..=1.0),
        ("travel_noise", robot.travel_noise, 0.0..=1.0),
        ("turn_noise", robot.turn_noise, 0.0..=1.0),
        ("ir_max", robot.ir_max, 1.0..=1e6),
        ("ir_noise", robot.ir_noise, 0.0..=1.0),
        ("ir_jitter", robot.ir_jitter, 0.0..=1e6),
        ("ir_background", robot.ir_background, 0.0..=1e6),
        ("lux_noise", robot.lux_noise, 0.0..=1.0),
        ("laser_noise", robot.laser_noise, 0.0..=1.0),
    ];
    for (key, value, range) in values {
        within(&format!("robot.{key}"), value, range)?;
    }
    if robot.whole_speeds && robot.max_speed.fract() != 0.0 {
        return Err(Invalid::new(
            "robot.max_speed",
            "this robot takes whole speeds only",
            "use a whole number, or set `whole_speeds = false`",
        ));
    }
    Ok(())
}

fn check_sensors(robot: &Robot) -> Checked {
    for (sense, key) in
        [(Sense::Infrared, "ir"), (Sense::Light, "lux"), (Sense::Laser, "lasers"), (Sense::Bumper, "bumpers")]
    {
        let sensors = robot.sensors(sense);
        at_most(&format!("robot.{key}"), sensors.len(), MAX_SENSORS_OF_A_KIND, "sensors of one kind")?;
        for sensor in sensors {
            let key = format!("robot.{key}.{}", sensor.index);
            within(&format!("{key}.direction"), sensor.direction, -360.0..=360.0)?;
            // Rounded coordinates may put a sensor that is meant for the rim just outside it.
            if !(0.0..=robot.radius * 1.02).contains(&distance(sensor.at, [0.0; 2])) {
                let help = format!("put it within {} mm of the centre, or leave out `at`", robot.radius);
                return Err(Invalid::new(
                    &format!("{key}.at"),
                    format!("sensor {} is outside the robot's body", sensor.name()),
                    help,
                ));
            }
            match sense {
                Sense::Laser => within(&format!("{key}.range"), sensor.idle, 1.0..=100_000.0)?,
                Sense::Bumper => within(&format!("{key}.width"), sensor.width, 1.0..=360.0)?,
                _ => 0.0,
            };
        }
    }
    if !robot.ir.is_empty() && robot.ir_rays.is_empty() {
        let help = "add one, as in `ir_rays = [{ response = [[10, 1023], [50, 0]] }]`";
        return Err(Invalid::new("robot.ir", "the infra-red sensors have no response", help));
    }
    if robot.lux.as_ref().is_some_and(|mounts| !mounts.is_empty()) && robot.lux_response.is_empty() {
        return Err(Invalid::new(
            "robot.lux",
            "the light sensors have no response",
            "add one, as in `lux_response = [[50, 50], [1000, 500]]`",
        ));
    }
    at_most("robot.ir_rays", robot.ir_rays.len(), 32, "rays to a sensor")?;
    for (index, ray) in robot.ir_rays.iter().enumerate() {
        within(&format!("robot.ir_rays.{index}.angle"), ray.angle, -90.0..=90.0)?;
        if ray.stepped && robot.ir_from_rim {
            let help = "set `ir_from_rim = false`, and give distances from the sensor";
            return Err(Invalid::new(
                &format!("robot.ir_rays.{index}.stepped"),
                "a stepped response cannot be measured from the rim",
                help,
            ));
        }
        check_response(&format!("robot.ir_rays.{index}.response"), &ray.response)?;
    }
    if let [first, .., last] = robot.lux_response[..]
        && first[1] == last[1]
    {
        return Err(Invalid::new(
            "robot.lux_response",
            "the light sensors read the same near a lamp as in the dark",
            "end with the dark reading",
        ));
    }
    if robot.lux_response.is_empty() { Ok(()) } else { check_response("robot.lux_response", &robot.lux_response) }
}

fn check_response(key: &str, points: &[[f64; 2]]) -> Checked {
    at_most(key, points.len(), 256, "points in a response")?;
    for &[distance, reading] in points {
        within(key, distance, 0.0..=100_000.0)?;
        within(key, reading, 0.0..=1e6)?;
    }
    if points.len() < 2 || points.windows(2).any(|pair| pair[0][0] + 0.01 > pair[1][0]) {
        return Err(Invalid::new(
            key,
            "a response needs two or more points with rising distances",
            "list [distance, reading] pairs, nearest first",
        ));
    }
    Ok(())
}

pub(super) fn check_variation(variation: &Variation, robot: &Robot) -> Checked {
    for (key, interval, range) in [
        ("variation.wheel_bias", variation.wheel_bias, -1.0..=1.0),
        ("variation.ir_gain", variation.ir_gain, 0.0..=100.0),
    ] {
        for end in interval.iter().flat_map(|interval| interval.ends()) {
            within(key, end, range.clone())?;
        }
    }
    within("variation.dead_ir_chance", variation.dead_ir_chance, 0.0..=1.0)?;
    within("variation.delay_chance", variation.delay_chance, 0.0..=1.0)?;
    for &gain in &variation.ir_gains {
        within("variation.ir_gains", gain, 0.0..=100.0)?;
    }
    let count = robot.ir.len();
    if ![0, count].contains(&variation.ir_gains.len()) {
        return Err(Invalid::new(
            "variation.ir_gains",
            format!("the robot has {count} infra-red sensors"),
            "give one gain for each",
        ));
    }
    match variation.dead_ir.iter().find(|&&sensor| sensor >= count) {
        Some(sensor) => Err(Invalid::new(
            "variation.dead_ir",
            format!("there is no infra-red sensor {sensor}"),
            format!("the robot has {count}, counted from 0"),
        )),
        None => Ok(()),
    }
}
