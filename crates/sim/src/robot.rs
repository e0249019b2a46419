//! A round robot on two wheels, as data. In its own frame x points forward and y to the left.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Point, direction};

/// The built-in robots: a name, and a [`Robot`] in TOML.
pub const ROBOT_MODELS: [(&str, &str); 4] = [
    ("khepera", include_str!("../robots/khepera.toml")),
    ("khepera-sim2", include_str!("../robots/khepera-sim2.toml")),
    ("e-puck", include_str!("../robots/e-puck.toml")),
    ("khepera-2", include_str!("../robots/khepera-2.toml")),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    /// The built-in robot that supplies the values which are not given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Scales every noise term; 0 is exact.
    #[serde(default = "one")]
    pub noise: f64,
    /// Of the round body, in mm.
    pub radius: f64,
    /// The distance between the wheels, in mm.
    pub wheel_base: f64,
    /// A wheel's speed in mm/s at a command of 1.
    #[serde(default = "one")]
    pub speed_unit: f64,
    /// The largest wheel command.
    pub max_speed: f64,
    /// Whether wheel commands are rounded to whole numbers.
    #[serde(default)]
    pub whole_speeds: bool,
    /// Whether a robot that touches a wall never moves again in that episode.
    #[serde(default)]
    pub halts_on_contact: bool,
    /// Uniform noise on each wheel's speed, as a share of it.
    #[serde(default)]
    pub wheel_noise: f64,
    /// Uniform noise on the x and on the y of each step's move, as a share of it.
    #[serde(default)]
    pub travel_noise: f64,
    /// Uniform noise on each step's turn, as a share of it.
    #[serde(default)]
    pub turn_noise: f64,

    /// The infra-red proximity sensors.
    #[serde(default)]
    pub ir: Vec<Mount>,
    /// The rays of each infra-red sensor. Its reading is the sum of their responses.
    #[serde(default)]
    pub ir_rays: Vec<Ray>,
    /// Whether a response's distances are gaps from the body, and not from the sensor. Not for stepped responses.
    #[serde(default)]
    pub ir_from_rim: bool,
    /// The reading at which an infra-red sensor saturates.
    #[serde(default = "ten_bits")]
    pub ir_max: f64,
    /// Uniform noise on an unsaturated infra-red reading, as a share of it.
    #[serde(default)]
    pub ir_noise: f64,
    /// Uniform noise on an unsaturated infra-red reading, in counts.
    #[serde(default)]
    pub ir_jitter: f64,
    /// An infra-red reading below this is replaced by a random one below it.
    #[serde(default)]
    pub ir_background: f64,

    /// The ambient-light sensors. By default each infra-red sensor is one too, given a `lux_response`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lux: Option<Vec<Mount>>,
    /// Pairs of the distance to a lamp straight ahead and the reading. The last reading is darkness.
    #[serde(default)]
    pub lux_response: Vec<[f64; 2]>,
    /// Uniform noise on a light reading, as a share of it.
    #[serde(default)]
    pub lux_noise: f64,

    /// Range finders, which read millimetres.
    #[serde(default)]
    pub lasers: Vec<Laser>,
    /// Uniform noise on a laser's hit, as a share of its distance.
    #[serde(default)]
    pub laser_noise: f64,
    /// Touch sensors, which read 0 or 1.
    #[serde(default)]
    pub bumpers: Vec<Bumper>,
    /// Whether the robot senses the goal's direction, as the cosine and the sine of its bearing.
    #[serde(default)]
    pub compass: bool,
}

fn one() -> f64 {
    1.0
}

fn ten_bits() -> f64 {
    1023.0
}

/// Where a sensor sits on the robot, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    /// In mm from the robot's centre. By default on the rim, looking straight out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    /// In degrees, counter-clockwise from straight ahead.
    pub direction: f64,
}

/// One ray of an infra-red sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ray {
    /// In degrees from the sensor's direction.
    #[serde(default)]
    pub angle: f64,
    /// Pairs of a distance in mm and the reading there, nearest first. Beyond the last the reading is 0.
    pub response: Vec<[f64; 2]>,
    /// Whether each reading holds up to its distance, in place of straight lines between the pairs.
    #[serde(default)]
    pub stepped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Laser {
    /// In mm from the robot's centre, where it is by default.
    #[serde(default)]
    pub at: Point,
    /// In degrees, counter-clockwise from straight ahead.
    pub direction: f64,
    /// In mm. It is also the reading when nothing is hit.
    pub range: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bumper {
    /// The middle of its arc, in degrees counter-clockwise from straight ahead.
    pub direction: f64,
    /// Of its arc, in degrees.
    pub width: f64,
}

/// A kind of sensor. Readings are laid out in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sense {
    #[serde(rename = "ir")]
    Infrared,
    #[serde(rename = "lux")]
    Light,
    Laser,
    Bumper,
    Compass,
}

impl Sense {
    pub const ALL: [Sense; 5] = [Self::Infrared, Self::Light, Self::Laser, Self::Bumper, Self::Compass];

    /// As formulas, column headings and exported C spell it.
    pub fn name(self) -> &'static str {
        ["ir", "lux", "laser", "bumper", "compass"][self as usize]
    }
}

/// One reading, described in the same way for every kind of sensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    pub sense: Sense,
    /// Among its own kind.
    pub index: usize,
    pub at: Point,
    pub direction: f64,
    /// A bumper's arc in degrees, and 0 for the rest.
    pub width: f64,
    /// The reading with nothing to sense.
    pub idle: f64,
    /// The reading at the strongest signal. For light and lasers it is below `idle`.
    pub full: f64,
}

impl Channel {
    /// Such as `ir2`.
    pub fn name(&self) -> String {
        format!("{}{}", self.sense.name(), self.index)
    }

    /// Times this, a reading less `idle` runs from 0 with nothing to sense to 1 at the strongest signal.
    pub fn scale(&self) -> f32 {
        (1.0 / (self.full - self.idle)) as f32
    }
}

impl Robot {
    /// One of [`ROBOT_MODELS`].
    pub fn model(name: &str) -> Option<Self> {
        let (_, text) = ROBOT_MODELS.iter().find(|(known, _)| *known == name)?;
        Some(toml::from_str(text).expect("the built-in robots are valid"))
    }

    /// Every reading, in order.
    pub fn channel_list(&self) -> Vec<Channel> {
        Sense::ALL.into_iter().flat_map(|sense| self.sensors(sense)).collect()
    }

    /// Where the readings of one kind of sensor lie among all readings.
    pub fn channels(&self, sense: Sense) -> Range<usize> {
        let start = Sense::ALL[..sense as usize].iter().map(|&earlier| self.sensors(earlier).len()).sum();
        start..start + self.sensors(sense).len()
    }

    pub fn sensors(&self, sense: Sense) -> Vec<Channel> {
        let blank = Channel { sense, index: 0, at: [0.0; 2], direction: 0.0, width: 0.0, idle: 0.0, full: 1.0 };
        let on_rim = |degrees: f64| direction(degrees).map(|part| part * self.radius);
        let mounted = |mounts: &[Mount], idle: f64, full: f64| {
            let channel = |&Mount { at, direction }: &Mount| Channel {
                at: at.unwrap_or(on_rim(direction)),
                direction,
                idle,
                full,
                ..blank
            };
            mounts.iter().map(channel).collect()
        };
        let mut channels: Vec<Channel> = match sense {
            Sense::Infrared => mounted(&self.ir, 0.0, self.ir_max),
            Sense::Light => match self.lux_response[..] {
                [[_, brightest], .., [_, dark]] => mounted(self.lux.as_ref().unwrap_or(&self.ir), dark, brightest),
                _ => Vec::new(),
            },
            Sense::Laser => self
                .lasers
                .iter()
                .map(|&Laser { at, direction, range }| Channel { at, direction, idle: range, full: 0.0, ..blank })
                .collect(),
            Sense::Bumper => self
                .bumpers
                .iter()
                .map(|&Bumper { direction, width }| Channel { at: on_rim(direction), direction, width, ..blank })
                .collect(),
            Sense::Compass if self.compass => vec![blank, Channel { direction: 90.0, ..blank }],
            Sense::Compass => Vec::new(),
        };
        channels.iter_mut().enumerate().for_each(|(index, channel)| channel.index = index);
        channels
    }

    pub fn is_noisy(&self) -> bool {
        let Self {
            wheel_noise,
            travel_noise,
            turn_noise,
            ir_noise,
            ir_jitter,
            ir_background,
            lux_noise,
            laser_noise,
            ..
        } = *self;
        self.noise
            * (wheel_noise + travel_noise + turn_noise + ir_noise + ir_jitter + ir_background + lux_noise + laser_noise)
            > 0.0
    }

    /// A command as the motors take it: limited, and rounded if the robot rounds.
    pub fn accepted(&self, command: f64) -> f32 {
        let command = command.clamp(-self.max_speed, self.max_speed);
        (if self.whole_speeds { command.round_ties_even() } else { command }) as f32 + 0.0
    }

    /// The farthest that the centre can move in one step, noise included.
    pub fn max_travel_mm(&self, step_ms: f64) -> f64 {
        let noisy = (1.0 + self.noise * self.wheel_noise) * (1.0 + self.noise * self.travel_noise);
        self.max_speed * self.speed_unit * step_ms / 1000.0 * noisy
    }
}
