//! Infra-red proximity: the sum of each ray's response, with noise, as a whole number.
//!
//! A sum below the background reads a random value below it. A sum at the maximum or more reads the
//! maximum. Any other gets uniform noise.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rays::Beam;
use crate::curve::{Polyline, Stairs};
use crate::geometry::direction;
use crate::lanes::{Floats, Lanes, keep, splat};
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};

#[derive(Debug)]
enum Response {
    Stepped(Stairs),
    Smooth(Polyline),
}

#[derive(Debug)]
pub(crate) struct Infrared {
    /// One for each ray of a sensor.
    responses: Vec<Response>,
    /// For each sensor, how far it is from where its response's distances start.
    insets: Vec<f32>,
    max: f32,
    noise: f32,
    jitter: f32,
    background: f32,
}

impl Infrared {
    /// Its beams must be the first.
    pub fn new(robot: &Robot, beams: &mut Vec<Beam>) -> Self {
        let range = robot.ir_rays.iter().flat_map(|ray| &ray.response).map(|point| point[0]).fold(0.0, f64::max);
        let insets = robot.sensors(Sense::Infrared).into_iter().map(|mount| {
            let (at, facing) = (mount.at, direction(mount.direction));
            let inset = if robot.ir_from_rim { robot.radius - at[0] * facing[0] - at[1] * facing[1] } else { 0.0 };
            let origin = super::inside_rim(at, robot.radius);
            beams.extend(robot.ir_rays.iter().map(|ray| Beam {
                origin,
                degrees: mount.direction + ray.angle,
                range: range + inset,
            }));
            inset as f32
        });
        let response = |ray: &crate::robot::Ray| {
            if ray.stepped {
                Response::Stepped(Stairs::new(&ray.response))
            } else {
                Response::Smooth(Polyline::new(&ray.response))
            }
        };
        Self {
            responses: robot.ir_rays.iter().map(response).collect(),
            insets: insets.collect(),
            max: robot.ir_max as f32,
            noise: (robot.ir_noise * robot.noise) as f32,
            jitter: (robot.ir_jitter * robot.noise) as f32,
            background: (robot.ir_background * robot.noise) as f32,
        }
    }

    /// `gains` is empty when the sensors are as modelled.
    #[simd]
    pub fn read<S: Simd>(&self, simd: S, nearness: &[Lanes], gains: &[Lanes], noise: &Noise, readings: &mut [Lanes]) {
        let (readings, one) = (&mut readings[..self.insets.len()], splat(simd, 1.0));
        let rays = self.responses.len();
        readings.fill(Lanes::default());
        for (ray, response) in self.responses.iter().enumerate() {
            match response {
                Response::Smooth(line) => {
                    for (sensor, (sum, &inset)) in readings.iter_mut().zip(&self.insets).enumerate() {
                        let distance = one / (nearness[sensor * rays + ray].load(simd) + 1e-20);
                        sum.store(sum.load(simd) + line.at_distance(simd, distance - inset));
                    }
                }
                Response::Stepped(stairs) => {
                    for &piece in &stairs.pieces {
                        for (sensor, sum) in readings.iter_mut().enumerate() {
                            sum.store(
                                sum.load(simd)
                                    + Stairs::piece_at(simd, piece, nearness[sensor * rays + ray].load(simd)),
                            );
                        }
                    }
                }
            }
        }
        for (reading, gain) in readings.iter_mut().zip(gains) {
            reading.store(reading.load(simd) * gain.load(simd));
        }
        for (pair, readings) in readings.chunks_mut(2).enumerate() {
            for (reading, draw) in readings.iter_mut().zip(noise.pair(simd, channel::INFRARED + pair as u32)) {
                reading.store(self.noisy(simd, reading.load(simd), draw));
            }
        }
    }

    #[inline(always)]
    fn noisy<S: Simd>(&self, simd: S, sum: Floats<S>, draw: Floats<S>) -> Floats<S> {
        // Just under half, so that the largest draw still rounds down to below the background.
        let (idle, half) = (sum.simd_lt(self.background), splat(simd, self.background * 0.4999));
        let middle = idle.select(half, sum + 0.5);
        let spread = keep(sum.simd_lt(self.max), idle.select(half, sum.mul_add_precise(self.noise, self.jitter)));
        draw.mul_add_precise(spread, middle).min(self.max).max(0.0).floor()
    }
}
