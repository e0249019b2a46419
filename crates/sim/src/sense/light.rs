//! Ambient light. A sensor reads `dark - Σ brightness(distance) · cos(1.5 bearing)`, over the lamps
//! within 60 degrees of its direction, and never less than its response's first reading.

use fearless_simd_macros::simd;

use crate::curve::Polyline;
use crate::geometry::{direction, narrow};
use crate::lanes::{Span, Vector, fill, splat};
use crate::nearby::Slot;
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};
use crate::state::State;

#[derive(Debug)]
pub(crate) struct Light {
    /// Each sensor's place and direction.
    sensors: Vec<[[f32; 2]; 2]>,
    channels: std::ops::Range<usize>,
    brightness: Polyline,
    dark: f32,
    brightest: f32,
    noise: f32,
    /// No lamp farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

impl Light {
    pub fn new(robot: &Robot) -> Self {
        let sensors = robot.sensors(Sense::Light);
        let [dark, brightest] = sensors.first().map_or([0.0; 2], |sensor| [sensor.idle, sensor.full]);
        let brightness: Vec<_> =
            robot.lux_response.iter().map(|&[distance, reading]| [distance, dark - reading]).collect();

        Self {
            sensors: sensors.iter().map(|sensor| [sensor.at, direction(sensor.direction)].map(narrow)).collect(),
            channels: robot.channels(Sense::Light),
            brightness: Polyline::new(&brightness),
            dark: dark as f32,
            brightest: brightest as f32,
            noise: (robot.lux_noise * robot.noise) as f32,
            reach: (brightness.last().map_or(0.0, |point| point[0]) + robot.radius + 1.0) as f32,
        }
    }

    #[simd]
    pub fn read<S: Span>(&self, span: S, lamps: &[Slot], noise: &Noise, state: &mut State) {
        let (position, heading) = (state.position.load(span), state.heading.load(span));
        let readings = &mut state.readings[self.channels.clone()];
        fill(span, readings, splat(span, self.dark));
        for lamp in lamps {
            let lamp = (lamp.centre.load(span) - position).seen_from(heading);
            for ([at, facing], reading) in self.sensors.iter().zip(readings.iter_mut()) {
                let offset = lamp - Vector::splat(span, at);
                let distance = offset.length_squared().sqrt().max(1e-3);
                let cos = (offset.dot(Vector::splat(span, facing)) / distance).max(0.5);
                // cos(1.5 b) = cos(b / 2) · (2 cos b - 1), which is 0 from 60 degrees on.
                let falloff = (cos * 0.5 + 0.5).sqrt() * (cos + cos - 1.0);
                reading.store(span, reading.load(span) - self.brightness.at_distance(span, distance) * falloff);
            }
        }
        let [low, high] =
            [self.dark.min(self.brightest), self.dark.max(self.brightest)].map(|limit| splat(span, limit));
        for (pair, readings) in readings.chunks_mut(2).enumerate() {
            for (reading, draw) in readings.iter_mut().zip(noise.pair(span, channel::LIGHT + pair as u32)) {
                let exact = reading.load(span).max(low).min(high);
                reading.store(span, (exact * (draw * self.noise + 1.0) + 0.5).max(0.0).floor());
            }
        }
    }
}
