//! Ambient-light sensors, whose reading falls as the light gets brighter.
//!
//! With the sum over the lights within 60 degrees of the sensor's direction, and `u` uniform from
//! -1 to 1,
//!
//! ```text
//! exact   = dark - Σ (dark - lux_response(distance)) · cos(1.5 · bearing)
//! reading = round(clamp(exact, brightest, dark) · (1 + lux_noise · u))
//! ```
//!
//! `brightest` and `dark` are the first and the last reading of `lux_response`.

use std::ops::Range;

use fearless_simd_macros::simd;

use super::channel::check_mounts;
use super::channel::{Channel, Sense, Stimulus};
use super::curve::{Polyline, check_response};
use super::kind::{Inputs, SensorKind};
use crate::check::{Checked, InvalidValue, within};
use crate::geometry::{direction, narrow};
use crate::lanes::{Span, Vec2, fill, splat};
use crate::neighbours::Slot;
use crate::noise::{Noise, stream};
use crate::robot::{Mount, Robot};
use crate::state::State;

/// Keeps the bearing finite when a sensor is right under a light.
const MIN_DISTANCE_MM: f32 = 1e-3;
/// The cosine of 60 degrees, the bearing at which a sensor stops seeing a light.
const EDGE_COSINE: f32 = 0.5;
/// Lights are listed this far beyond the response's end, so that rounding hides none.
const MARGIN_MM: f64 = 1.0;

#[derive(Debug)]
pub(crate) struct LightSensors {
    /// For each sensor, its position and the unit vector that it faces along.
    sensors: Vec<[[f32; 2]; 2]>,
    channels: Range<usize>,
    /// How much a light straight ahead lowers the reading, by its distance.
    brightness: Polyline,
    dark: f32,
    brightest: f32,
    noise: f32,
    /// No light farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

impl SensorKind for LightSensors {
    const KEYS: &[&str] = &["robot.lux", "robot.lux_response", "robot.lux_noise"];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let [[_, brightest], .., [_, dark]] = robot.lux_response[..] else {
            return Vec::new();
        };
        let channel = |(index, &mount): (usize, &Mount)| Channel {
            idle: dark,
            full: brightest,
            ..Channel::new(Sense::Light, Stimulus::Light, index).mounted(mount, robot.radius)
        };
        let mounts = robot.lux.as_ref().unwrap_or(&robot.ir);
        mounts.iter().enumerate().map(channel).collect()
    }

    fn check(robot: &Robot) -> Checked {
        within("robot.lux_noise", robot.lux_noise, 0.0..=1.0)?;
        check_mounts("robot.lux", &Self::channels(robot), robot)?;
        let has_own_mounts = robot.lux.as_ref().is_some_and(|mounts| !mounts.is_empty());
        match robot.lux_response[..] {
            [] if has_own_mounts => Err(InvalidValue::new(
                "robot.lux",
                "the light sensors have no response",
                "add one, as in `lux_response = [[50, 50], [1000, 500]]`",
            )),
            [] => Ok(()),
            [[_, brightest], .., [_, dark]] if brightest == dark => Err(InvalidValue::new(
                "robot.lux_response",
                "the light sensors read the same near a lamp as in the dark",
                "end with the dark reading",
            )),
            _ => check_response("robot.lux_response", &robot.lux_response),
        }
    }

    fn has_noise(robot: &Robot) -> bool {
        robot.lux_noise > 0.0
    }

    fn new(robot: &Robot, channels: Range<usize>) -> Self {
        let sensors = Self::channels(robot);
        let dark = sensors.first().map_or(0.0, |sensor| sensor.idle);
        let brightest = sensors.first().map_or(0.0, |sensor| sensor.full);
        let brightness: Vec<_> = robot
            .lux_response
            .iter()
            .map(|&[distance, reading]| [distance, dark - reading])
            .collect();
        let range = brightness.last().map_or(0.0, |&[distance, _]| distance);
        Self {
            sensors: sensors
                .iter()
                .map(|sensor| [sensor.at, direction(sensor.direction)].map(narrow))
                .collect(),
            channels,
            brightness: Polyline::new(&brightness),
            dark: dark as f32,
            brightest: brightest as f32,
            noise: (robot.lux_noise * robot.noise) as f32,
            reach: (range + robot.radius + MARGIN_MM) as f32,
        }
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
        if inputs.senses_light {
            self.measure(span, inputs.near.lights.slots(span), inputs.noise, state);
        }
    }
}

impl LightSensors {
    #[simd]
    fn measure<S: Span>(&self, span: S, lights: &[Slot], noise: &Noise, state: &mut State) {
        let position = state.position.load(span);
        let heading = state.heading.load(span);
        let readings = &mut state.readings[self.channels.clone()];
        fill(span, readings, splat(span, self.dark));
        for light in lights {
            let light = (light.centre.load(span) - position).seen_from(heading);
            for ([at, facing], reading) in self.sensors.iter().zip(readings.iter_mut()) {
                let offset = light - Vec2::splat(span, at);
                let distance = offset.length_squared().sqrt().max(MIN_DISTANCE_MM);
                let cos = (offset.dot(Vec2::splat(span, facing)) / distance).max(EDGE_COSINE);
                // cos(1.5 b) = cos(b / 2) · (2 cos b - 1), which is 0 at 60 degrees.
                let falloff = (cos * 0.5 + 0.5).sqrt() * (cos + cos - 1.0);
                let brightness = self.brightness.at_distance(span, distance) * falloff;
                reading.store(span, reading.load(span) - brightness);
            }
        }
        let low = splat(span, self.dark.min(self.brightest));
        let high = splat(span, self.dark.max(self.brightest));
        for (pair, readings) in readings.chunks_mut(2).enumerate() {
            let draws = noise.pair(span, stream::LIGHT + pair as u32);
            for (reading, draw) in readings.iter_mut().zip(draws) {
                let exact = reading.load(span).max(low).min(high);
                let noisy = exact * (draw * self.noise + 1.0);
                reading.store(span, (noisy + 0.5).max(0.0).floor());
            }
        }
    }
}
