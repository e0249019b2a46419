//! The description of a round robot on two wheels, as a file gives it.
//!
//! In the robot's own frame x points forward and y to the left. What the sensors' keys mean is in
//! [`crate::sense`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{Checked, InvalidValue, within};
use crate::geometry::Point;

/// The built-in robots, each as its name and its [`Robot`] in TOML.
pub const ROBOT_MODELS: [(&str, &str); 4] = [
    ("khepera", include_str!("../robots/khepera.toml")),
    ("khepera-sim2", include_str!("../robots/khepera-sim2.toml")),
    ("e-puck", include_str!("../robots/e-puck.toml")),
    ("khepera-2", include_str!("../robots/khepera-2.toml")),
];

/// The description of a robot: its body, its wheels and its sensors.
///
/// The fields are the keys of the `[robot]` table. Stored files keep their order, and their
/// comments are the descriptions in the JSON Schema, where a line break would show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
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
    #[doc = "The motors' time constant in ms, in which a wheel gets 63% of the way to a new command. \
             By default they follow at once."]
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lag_ms: f64,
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
    #[doc = "Whether a response's distances are gaps from the body, and not from the sensor. \
             Not for stepped responses."]
    #[serde(default)]
    pub ir_from_rim: bool,
    /// The reading at which an infra-red sensor saturates.
    #[serde(default = "default_ir_max")]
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

    #[doc = "The ambient-light sensors. By default each infra-red sensor is one too, given a \
             `lux_response`."]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lux: Option<Vec<Mount>>,
    #[doc = "Pairs of the distance to a lamp straight ahead and the reading. The last reading \
             is darkness."]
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
    /// Sensors that read the floor's shade, from 0 for black to 1 for white.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ground: Vec<GroundSensor>,
    /// Uniform noise on a ground reading, in shades.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub ground_noise: f64,

    /// The names of further readings, which no sensor makes. Whoever runs the simulator sets them.
    #[serde(skip)]
    pub variables: Vec<String>,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

fn one() -> f64 {
    1.0
}

/// The default of `ir_max`, which is the largest value of a ten-bit converter.
fn default_ir_max() -> f64 {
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
    #[doc = "Pairs of a distance in mm and the reading there, nearest first. \
             Beyond the last the reading is 0."]
    pub response: Vec<[f64; 2]>,
    #[doc = "Whether each reading holds up to its distance, \
             in place of straight lines between the pairs."]
    #[serde(default)]
    pub stepped: bool,
}

/// A range finder with one ray.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
pub struct Laser {
    /// In mm from the robot's centre, where it is by default.
    #[serde(default)]
    pub at: Point,
    /// In degrees, counter-clockwise from straight ahead.
    pub direction: f64,
    /// In mm. It is also the reading when nothing is hit.
    pub range: f64,
}

/// A touch sensor that covers an arc of the rim.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
pub struct Bumper {
    /// The middle of its arc, in degrees counter-clockwise from straight ahead.
    pub direction: f64,
    /// Of its arc, in degrees.
    pub width: f64,
}

/// A sensor that looks down at one point of the floor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroundSensor {
    /// In mm from the robot's centre. It may stick out, to three times the robot's radius.
    pub at: Point,
}

impl Robot {
    /// Returns the robot of this name in [`ROBOT_MODELS`].
    pub fn model(name: &str) -> Option<Self> {
        let (_, text) = ROBOT_MODELS.iter().find(|(known, _)| *known == name)?;
        Some(toml::from_str(text).expect("the built-in robots are valid"))
    }

    /// Checks the keys of the body and the wheels.
    pub(crate) fn check_body(&self) -> Checked {
        let least_max_speed = if self.whole_speeds { 1.0 } else { 1e-3 };
        within("robot.radius", self.radius, 2.0..=5000.0)?;
        within("robot.wheel_base", self.wheel_base, 1.0..=10_000.0)?;
        within("robot.speed_unit", self.speed_unit, 1e-4..=1e5)?;
        within("robot.max_speed", self.max_speed, least_max_speed..=1e6)?;
        within("robot.lag_ms", self.lag_ms, 0.0..=1e6)?;
        within("robot.noise", self.noise, 0.0..=100.0)?;
        within("robot.wheel_noise", self.wheel_noise, 0.0..=1.0)?;
        within("robot.travel_noise", self.travel_noise, 0.0..=1.0)?;
        within("robot.turn_noise", self.turn_noise, 0.0..=1.0)?;
        if self.whole_speeds && self.max_speed.fract() != 0.0 {
            let help = "use a whole number, or set `whole_speeds = false`";
            return Err(InvalidValue::new(
                "robot.max_speed",
                "this robot takes whole speeds only",
                help,
            ));
        }
        Ok(())
    }

    /// Returns a wheel command as the motors take it: limited, and rounded if the robot rounds.
    pub fn accepted(&self, command: f64) -> f32 {
        let command = command.clamp(-self.max_speed, self.max_speed);
        let command = if self.whole_speeds {
            command.round_ties_even()
        } else {
            command
        };
        // Adding 0 turns -0 into 0.
        command as f32 + 0.0
    }

    /// The farthest that the centre can move in one step, noise included.
    pub fn max_travel_mm(&self, step_ms: f64) -> f64 {
        let noisy = (1.0 + self.noise * self.wheel_noise) * (1.0 + self.noise * self.travel_noise);
        self.max_speed * self.speed_unit * step_ms / 1000.0 * noisy
    }
}
