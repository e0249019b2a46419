//! A round robot on two wheels, as data. In its own frame x points forward and y to the left.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, direction};

/// The built-in robots: a name, and a [`Robot`] in TOML.
pub const ROBOT_MODELS: [(&str, &str); 2] = [
    ("khepera", include_str!("../robots/khepera.toml")),
    ("khepera-sim2", include_str!("../robots/khepera-sim2.toml")),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// Whether a response's distances are gaps from the body, and not from the sensor.
    #[serde(default)]
    pub ir_from_rim: bool,
    /// The reading at which an infra-red sensor saturates.
    #[serde(default = "ten_bits")]
    pub ir_max: f64,
    /// Uniform noise on an unsaturated infra-red reading, as a share of it.
    #[serde(default)]
    pub ir_noise: f64,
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
}

fn one() -> f64 {
    1.0
}

fn ten_bits() -> f64 {
    1023.0
}

/// Where a sensor sits on the robot, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    /// In mm from the robot's centre. By default on the rim, looking straight out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Point>,
    /// In degrees, counter-clockwise from straight ahead.
    pub direction: f64,
}

/// One ray of an infra-red sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

/// A kind of sensor. Readings are laid out in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Infrared,
    Light,
}

impl Sense {
    pub const ALL: [Sense; 2] = [Sense::Infrared, Sense::Light];

    /// As formulas and column headings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Infrared => "ir",
            Self::Light => "lux",
        }
    }
}

impl Robot {
    /// One of [`ROBOT_MODELS`].
    pub fn model(name: &str) -> Option<Self> {
        let (_, text) = ROBOT_MODELS.iter().find(|(known, _)| *known == name)?;
        Some(toml::from_str(text).expect("the built-in robots are valid"))
    }

    pub fn mounts(&self, sense: Sense) -> &[Mount] {
        match sense {
            Sense::Infrared => &self.ir,
            Sense::Light if self.lux_response.is_empty() => &[],
            Sense::Light => self.lux.as_deref().unwrap_or(&self.ir),
        }
    }

    /// Where the readings of one kind of sensor lie among all readings.
    pub fn channels(&self, sense: Sense) -> Range<usize> {
        let start = Sense::ALL[..sense as usize].iter().map(|&earlier| self.mounts(earlier).len()).sum();
        start..start + self.mounts(sense).len()
    }

    /// `ir0`, `ir1` and so on, in the order of the readings.
    pub fn channel_names(&self) -> Vec<String> {
        let named = |sense: Sense| (0..self.channels(sense).len()).map(move |index| format!("{}{index}", sense.name()));
        Sense::ALL.into_iter().flat_map(named).collect()
    }

    pub fn position(&self, mount: &Mount) -> Point {
        mount.at.unwrap_or_else(|| direction(mount.direction).map(|part| part * self.radius))
    }

    /// The readings with nothing to sense and at the strongest signal. Light reads lower when brighter.
    pub fn reading_range(&self, sense: Sense) -> [f64; 2] {
        match sense {
            Sense::Infrared => [0.0, self.ir_max],
            Sense::Light => {
                [self.lux_response.last(), self.lux_response.first()].map(|pair| pair.map_or(0.0, |pair| pair[1]))
            }
        }
    }

    /// The farthest that the centre can move in one step, noise included.
    pub fn max_travel_mm(&self, step_ms: f64) -> f64 {
        let noisy = (1.0 + self.noise * self.wheel_noise) * (1.0 + self.noise * self.travel_noise);
        self.max_speed * self.speed_unit * step_ms / 1000.0 * noisy
    }
}
