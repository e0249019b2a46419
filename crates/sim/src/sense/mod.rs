//! The robot's sensors.
//!
//! Each kind of sensor is one file that implements [`SensorKind`], a variant of [`Sense`], and
//! one line in the list below. Its keys are fields of [`Robot`], which mirrors the flat `[robot]`
//! table of a file.

mod bumper;
mod channel;
mod compass;
mod curve;
mod fan;
mod ground;
mod infrared;
mod kind;
mod laser;
mod light;
mod rays;
mod variable;

use std::ops::Range;

pub use channel::{Channel, Sense, Stimulus};
pub(crate) use kind::Inputs;
use kind::SensorKind;
pub(crate) use rays::View;

use crate::check::{Checked, InvalidValue};
use crate::lanes::Span;
use crate::robot::Robot;
use crate::state::State;

/// Defines [`Sensors`], and forwards its methods and those of [`Sense`] to each [`SensorKind`].
macro_rules! sensor_kinds {
    ($($kind:ident($module:ident::$compiled:ident),)*) => {
        impl Sense {
            /// The keys of an experiment that matter only if something reads this kind.
            pub fn keys(self) -> &'static [&'static str] {
                match self {
                    $(Self::$kind => $module::$compiled::KEYS,)*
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
    Infrared(infrared::InfraredSensors),
    Light(light::LightSensors),
    Laser(laser::Lasers),
    Bumper(bumper::Bumpers),
    Compass(compass::Compass),
    Ground(ground::GroundSensors),
    Variable(variable::Variables),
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
