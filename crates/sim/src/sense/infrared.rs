//! Infra-red proximity: the sum of each ray's response, with noise, as a whole number.
//!
//! A sum below the background reads a random value below it. A sum at the maximum or more reads the
//! maximum. Any other gets uniform noise.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rays::Rays;
use crate::curve::Curve;
use crate::geometry::direction;
use crate::lanes::{Lanes, splat};
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};

#[derive(Debug)]
struct Sensor {
    rays: Range<usize>,
    curves: Vec<Curve>,
}

#[derive(Debug)]
pub(crate) struct Infrared {
    sensors: Vec<Sensor>,
    max: f32,
    noise: f32,
    jitter: f32,
    background: f32,
}

impl Infrared {
    pub fn new(robot: &Robot, rays: &mut Rays) -> Self {
        let angles: Vec<_> = robot.ir_rays.iter().map(|ray| ray.angle).collect();
        let range = robot.ir_rays.iter().flat_map(|ray| &ray.response).map(|point| point[0]).fold(0.0, f64::max);
        let sensors = robot.sensors(Sense::Infrared).into_iter().map(|mount| {
            let (at, facing) = (mount.at, direction(mount.direction));
            let inset = if robot.ir_from_rim { robot.radius - at[0] * facing[0] - at[1] * facing[1] } else { 0.0 };
            let curves = robot.ir_rays.iter().map(|ray| {
                let points: Vec<_> =
                    ray.response.iter().map(|&[distance, reading]| [distance + inset, reading]).collect();
                Curve::new(&points, ray.stepped)
            });
            Sensor {
                curves: curves.collect(),
                rays: rays.add_fan(super::inside_rim(at, robot.radius), mount.direction, &angles, range + inset),
            }
        });
        Self {
            sensors: sensors.collect(),
            max: robot.ir_max as f32,
            noise: (robot.ir_noise * robot.noise) as f32,
            jitter: (robot.ir_jitter * robot.noise) as f32,
            background: (robot.ir_background * robot.noise) as f32,
        }
    }

    /// `gains` is empty when the sensors are as modelled.
    #[simd]
    pub fn read<S: Simd>(&self, simd: S, nearness: &[Lanes], gains: &[Lanes], noise: &Noise, readings: &mut [Lanes]) {
        for (pair, (sensors, readings)) in self.sensors.chunks(2).zip(readings.chunks_mut(2)).enumerate() {
            let draws = noise.pair(simd, channel::INFRARED + pair as u32);
            for (index, ((sensor, reading), draw)) in sensors.iter().zip(readings).zip(draws).enumerate() {
                let mut sum = splat(simd, 0.0);
                for (curve, nearness) in sensor.curves.iter().zip(&nearness[sensor.rays.clone()]) {
                    sum += curve.at_nearness(simd, nearness.load(simd));
                }
                if let Some(gain) = gains.get(2 * pair + index) {
                    sum *= gain.load(simd);
                }
                // Just under half, so that the largest draw still rounds down to below the background.
                let idle = (draw + 1.0) * (self.background * 0.4999);
                let noisy = sum + 0.5 + draw * (sum * self.noise + self.jitter);
                let value = sum.simd_lt(self.background).select(idle, noisy);
                let value = sum.simd_ge(self.max).select(splat(simd, self.max), value.min(self.max));
                reading.store(value.max(0.0).floor());
            }
        }
    }
}
