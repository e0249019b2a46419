//! What all kinds of sensor have in common: a place on the robot, and a range of readings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{Checked, InvalidValue, at_most, within};
use crate::geometry::{Point, direction, distance};
use crate::robot::{Mount, Robot};

/// A kind of sensor. Readings are laid out in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub enum Sense {
    #[serde(rename = "ir")]
    Infrared,
    #[serde(rename = "lux")]
    Light,
    Laser,
    Bumper,
    Compass,
    Ground,
    Variable,
}

impl Sense {
    /// Returns the kinds that are real sensors, which is all but the variables.
    pub fn physical() -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(|&sense| sense != Self::Variable)
    }

    /// Every kind, in the order of the readings.
    pub const ALL: [Sense; 7] = [
        Self::Infrared,
        Self::Light,
        Self::Laser,
        Self::Bumper,
        Self::Compass,
        Self::Ground,
        Self::Variable,
    ];

    /// The kind's name in formulas, column headings and exported C.
    pub fn name(self) -> &'static str {
        match self {
            Self::Infrared => "ir",
            Self::Light => "lux",
            Self::Laser => "laser",
            Self::Bumper => "bumper",
            Self::Compass => "compass",
            Self::Ground => "ground",
            Self::Variable => "variable",
        }
    }
}

/// What a reading responds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stimulus {
    /// A solid thing in the sensor's direction.
    Obstacle,
    /// A light in that direction.
    Light,
    /// The goal. The reading is its component along the direction, and so may be negative.
    Goal,
    /// Darkness of the floor.
    Ground,
    /// Nothing in the world. The reading may be any number.
    Variable,
}

pub(super) const MAX_SENSORS_OF_A_KIND: usize = 360;
/// Rounded coordinates may put a sensor that is meant for the rim this many radii from the centre.
const MAX_MOUNT_RADII: f64 = 1.02;

/// One reading, described in the same way for every kind of sensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    /// The kind of sensor that gives the reading.
    pub sense: Sense,
    /// What the reading responds to.
    pub stimulus: Stimulus,
    /// The reading's position among those of its kind, counted from 0.
    pub index: usize,
    /// The sensor's position in the robot's frame, in mm.
    pub at: Point,
    /// The sensor's direction in degrees, counter-clockwise from straight ahead.
    pub direction: f64,
    /// The width of a bumper's arc in degrees. It is 0 for other kinds.
    pub width: f64,
    /// How far the sensor's rays reach, in mm. It is `None` for a kind that casts none.
    pub range: Option<f64>,
    /// The reading when there is nothing to sense.
    pub idle: f64,
    /// The reading at the strongest signal. For light sensors and lasers it is below `idle`.
    pub full: f64,
}

impl Channel {
    /// The reading's name in column headings, such as `ir2`.
    pub fn name(&self, robot: &Robot) -> String {
        match self.sense {
            Sense::Variable => robot.variables[self.index].clone(),
            sense => format!("{}{}", sense.name(), self.index),
        }
    }

    /// The factor that makes `(reading - idle) * scale` run from 0 at `idle` to 1 at `full`.
    pub fn scale(&self) -> f32 {
        (1.0 / (self.full - self.idle)) as f32
    }

    /// A reading from 0 to 1, taken at the robot's centre and facing ahead.
    pub(super) fn new(sense: Sense, stimulus: Stimulus, index: usize) -> Self {
        Self {
            sense,
            stimulus,
            index,
            at: [0.0; 2],
            direction: 0.0,
            width: 0.0,
            range: None,
            idle: 0.0,
            full: 1.0,
        }
    }

    /// The same reading, taken at `mount` on a robot of this radius.
    pub(super) fn mounted(self, mount: Mount, radius: f64) -> Self {
        let on_rim = direction(mount.direction).map(|part| part * radius);
        Self {
            at: mount.at.unwrap_or(on_rim),
            direction: mount.direction,
            ..self
        }
    }
}

/// Checks the number, directions and positions of the sensors that the list `key` describes.
pub(super) fn check_mounts(key: &str, channels: &[Channel], robot: &Robot) -> Checked {
    at_most(
        key,
        channels.len(),
        MAX_SENSORS_OF_A_KIND,
        "sensors of one kind",
    )?;
    for channel in channels {
        let key = format!("{key}.{}", channel.index);
        within(
            &format!("{key}.direction"),
            channel.direction,
            -360.0..=360.0,
        )?;
        if !(0.0..=robot.radius * MAX_MOUNT_RADII).contains(&distance(channel.at, [0.0; 2])) {
            let message = format!("sensor {} is outside the robot's body", channel.name(robot));
            let help = format!(
                "put it within {} mm of the centre, or leave out `at`",
                robot.radius
            );
            return Err(InvalidValue::new(&format!("{key}.at"), message, help));
        }
    }
    Ok(())
}
