//! Ground sensors, each of which reads the floor's shade at one point. With `u` uniform from -1 to
//! 1,
//!
//! ```text
//! reading = clamp(shade + ground_noise · u, 0, 1)
//! ```

use std::ops::Range;

use fearless_simd_macros::simd;

use super::channel::{Channel, MAX_SENSORS_OF_A_KIND, Sense, Stimulus};
use super::kind::{Inputs, SensorKind};
use crate::check::{Checked, InvalidValue, at_most, within};
use crate::geometry::{Point, distance, narrow};
use crate::lanes::{Points, Span, Vec2};
use crate::noise::{Noise, stream};
use crate::robot::{GroundSensor, Robot};
use crate::scenes::Grounds;
use crate::state::State;

/// Line followers often carry their sensors on a boom, of up to this many radii.
const MAX_MOUNT_RADII: f64 = 3.0;

#[derive(Debug)]
pub(crate) struct GroundSensors {
    places: Vec<[f32; 2]>,
    channels: Range<usize>,
    noise: f32,
}

/// Returns the side of the robot that a place is on, as a direction in degrees.
fn side([x, y]: Point) -> f64 {
    if y != 0.0 {
        90f64.copysign(y)
    } else if x < 0.0 {
        180.0
    } else {
        0.0
    }
}

impl SensorKind for GroundSensors {
    const KEYS: &[&str] = &["robot.ground", "robot.ground_noise"];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let channel = |(index, &GroundSensor { at }): (usize, &GroundSensor)| Channel {
            at,
            direction: side(at),
            idle: 1.0,
            full: 0.0,
            ..Channel::new(Sense::Ground, Stimulus::Ground, index)
        };
        robot.ground.iter().enumerate().map(channel).collect()
    }

    fn check(robot: &Robot) -> Checked {
        within("robot.ground_noise", robot.ground_noise, 0.0..=1.0)?;
        at_most(
            "robot.ground",
            robot.ground.len(),
            MAX_SENSORS_OF_A_KIND,
            "sensors of one kind",
        )?;
        let farthest = MAX_MOUNT_RADII * robot.radius;
        for (index, sensor) in robot.ground.iter().enumerate() {
            if !(0.0..=farthest).contains(&distance(sensor.at, [0.0; 2])) {
                return Err(InvalidValue::new(
                    &format!("robot.ground.{index}.at"),
                    format!("ground sensor {index} is too far from the robot"),
                    format!(
                        "put it within {farthest} mm of the centre, with x forward and y to the left"
                    ),
                ));
            }
        }
        Ok(())
    }

    fn has_noise(robot: &Robot) -> bool {
        robot.ground_noise > 0.0
    }

    fn new(robot: &Robot, channels: Range<usize>) -> Self {
        Self {
            places: robot
                .ground
                .iter()
                .map(|sensor| narrow(sensor.at))
                .collect(),
            channels,
            noise: (robot.noise * robot.ground_noise) as f32,
        }
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
        if !self.places.is_empty() {
            self.read_apart(span, inputs.grounds, inputs.noise, state);
        }
    }
}

impl GroundSensors {
    /// Inlined, this code would slow down the other sensors even of a robot that has none of these.
    #[inline(never)]
    fn read_apart<S: Span>(&self, span: S, grounds: &Grounds, noise: &Noise, state: &mut State) {
        self.read_all(span, grounds, noise, state);
    }

    #[simd]
    fn read_all<S: Span>(&self, span: S, grounds: &Grounds, noise: &Noise, state: &mut State) {
        for (index, (place, channel)) in self.places.iter().zip(self.channels.clone()).enumerate() {
            let offset = Vec2::splat(span, place).turned(state.heading.load(span));
            let mut points = Points::default();
            points.store(span, state.position.load(span) + offset);
            let mut reading = grounds.shades(span, &state.scenes, &points).load(span);
            if self.noise > 0.0 {
                let [draw, _] = noise.pair(span, stream::GROUND + index as u32);
                reading = (reading + draw * self.noise).max(0.0).min(1.0);
            }
            state.readings[channel].store(span, reading);
        }
    }
}
