//! The robot's sensors.
//!
//! Each kind of sensor is one file that implements [`SensorKind`], and one line in the list below.
//! Its keys are fields of [`Robot`], which mirrors the flat `[robot]` table of a file.

mod bumper;
mod channel;
mod compass;
mod curve;
mod fan;
mod infrared;
mod laser;
mod light;
mod rays;

use std::ops::Range;

pub use channel::Channel;
pub(crate) use rays::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{Checked, InvalidValue};
use crate::lanes::Span;
use crate::neighbours::Neighbours;
use crate::noise::Noise;
use crate::robot::Robot;
use crate::state::State;
use crate::variation::DrawnVariation;
use crate::world::BoxShape;

/// One kind of sensor. A value holds all of a robot's sensors of that kind, compiled for lane code.
pub(crate) trait SensorKind {
    /// Describes each reading that `robot` has of this kind.
    fn channels(robot: &Robot) -> Vec<Channel>;

    /// Checks the keys of `robot` that belong to this kind.
    fn check(robot: &Robot) -> Checked;

    /// Whether any of this kind's noise terms is above 0, before `robot.noise` scales them.
    fn has_noise(robot: &Robot) -> bool;

    /// Compiles the sensors. Their readings go to the positions `channels` of [`State::readings`].
    fn new(robot: &Robot, channels: Range<usize>) -> Self;

    /// The distance in mm from the robot's centre beyond which no ray of this kind hits anything.
    fn ray_reach(&self) -> f32 {
        0.0
    }

    /// Writes this kind's readings. It must be `#[inline(always)]`, like all lane code.
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State);
}

/// What a sensor may use besides the [`State`].
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub view: &'a View,
    pub near: &'a Neighbours,
    pub box_shape: Option<BoxShape>,
    pub noise: &'a Noise,
    pub drawn: &'a DrawnVariation,
    /// Whether anything uses the readings of the light sensors.
    pub senses_light: bool,
}

/// Defines [`Sense`] and [`Sensors`], and forwards their methods to each [`SensorKind`].
macro_rules! sensor_kinds {
    ($($name:literal => $kind:ident($module:ident::$compiled:ident),)*) => {
        /// A kind of sensor. Readings are laid out in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[allow(missing_docs, reason = "comments on the variants would change the JSON Schema")]
        pub enum Sense {
            $(#[serde(rename = $name)] $kind,)*
        }

        impl Sense {
            /// Every kind, in the order of the readings.
            pub const ALL: [Sense; [$($name),*].len()] = [$(Self::$kind),*];

            /// The kind's name in formulas, column headings and exported C.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            fn channels(self, robot: &Robot) -> Vec<Channel> {
                match self {
                    $(Self::$kind => $module::$compiled::channels(robot),)*
                }
            }

            fn check(self, robot: &Robot) -> Checked {
                match self {
                    $(Self::$kind => $module::$compiled::check(robot),)*
                }
            }

            fn has_noise(self, robot: &Robot) -> bool {
                match self {
                    $(Self::$kind => $module::$compiled::has_noise(robot),)*
                }
            }
        }

        /// All of a robot's sensors, compiled for lane code.
        #[derive(Debug)]
        pub(crate) struct Sensors {
            $(pub $module: $module::$compiled,)*
        }

        impl Sensors {
            pub fn new(robot: &Robot) -> Self {
                Self { $($module: $module::$compiled::new(robot, robot.channels(Sense::$kind)),)* }
            }

            /// The distance in mm from the robot's centre beyond which no ray hits anything.
            pub fn ray_reach(&self) -> f32 {
                [$(self.$module.ray_reach()),*].into_iter().fold(0.0, f32::max)
            }

            /// Writes every reading.
            #[inline(always)]
            pub fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
                $(self.$module.read(span, inputs, state);)*
            }
        }
    };
}

sensor_kinds! {
    "ir" => Infrared(infrared::InfraredSensors),
    "lux" => Light(light::LightSensors),
    "laser" => Laser(laser::Lasers),
    "bumper" => Bumper(bumper::Bumpers),
    "compass" => Compass(compass::Compass),
}

impl Robot {
    /// Describes every reading, in the order of [`State::readings`](crate::State::readings).
    pub fn channel_list(&self) -> Vec<Channel> {
        Sense::ALL
            .into_iter()
            .flat_map(|sense| self.sensors(sense))
            .collect()
    }

    /// Returns the positions of one kind's readings among all readings.
    pub fn channels(&self, sense: Sense) -> Range<usize> {
        let start = Sense::ALL[..sense as usize]
            .iter()
            .map(|&earlier| self.sensors(earlier).len())
            .sum();
        start..start + self.sensors(sense).len()
    }

    /// Describes the readings of one kind of sensor.
    pub fn sensors(&self, sense: Sense) -> Vec<Channel> {
        sense.channels(self)
    }

    /// Whether the wheels or any sensor have noise.
    pub fn is_noisy(&self) -> bool {
        let in_motion = self.wheel_noise + self.travel_noise + self.turn_noise > 0.0;
        let in_sensors = Sense::ALL.into_iter().any(|sense| sense.has_noise(self));
        self.noise > 0.0 && (in_motion || in_sensors)
    }

    /// Checks that the robot can be simulated, and otherwise returns the first fault.
    ///
    /// ```
    /// use dungbeetle_sim::Robot;
    ///
    /// let mut robot = Robot::model("e-puck").unwrap();
    /// assert!(robot.check().is_ok());
    /// robot.ir_noise = -1.0;
    /// assert_eq!(robot.check().unwrap_err().key, "robot.ir_noise");
    /// ```
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.check_body()?;
        Sense::ALL
            .into_iter()
            .try_for_each(|sense| sense.check(self))
    }
}
