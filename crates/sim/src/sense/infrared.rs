//! Infra-red proximity: the sum of each ray's response, with noise, as a whole number.
//!
//! A sum below the background reads a random value below it. A sum at the maximum or more reads the
//! maximum. Any other gets uniform noise.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rays::Rays;
use crate::curve::{Polyline, Stairs};
use crate::geometry::direction;
use crate::lanes::{Floats, Lanes, splat};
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
    from_rim: bool,
    max: f32,
    noise: f32,
    jitter: f32,
    background: f32,
}

impl Infrared {
    /// Its rays must be the first.
    pub fn new(robot: &Robot, rays: &mut Rays) -> Self {
        let angles: Vec<_> = robot.ir_rays.iter().map(|ray| ray.angle).collect();
        let range = robot.ir_rays.iter().flat_map(|ray| &ray.response).map(|point| point[0]).fold(0.0, f64::max);
        let insets = robot.sensors(Sense::Infrared).into_iter().map(|mount| {
            let (at, facing) = (mount.at, direction(mount.direction));
            let inset = if robot.ir_from_rim { robot.radius - at[0] * facing[0] - at[1] * facing[1] } else { 0.0 };
            rays.add_fan(super::inside_rim(at, robot.radius), mount.direction, &angles, range + inset);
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
            from_rim: robot.ir_from_rim,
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
        readings.fill(Lanes::default());
        for (ray, response) in self.responses.iter().enumerate() {
            let nearness = |sensor: usize| &nearness[sensor * self.responses.len() + ray];
            match response {
                Response::Smooth(line) => {
                    for (sensor, (sum, &inset)) in readings.iter_mut().zip(&self.insets).enumerate() {
                        sum.store(
                            sum.load(simd)
                                + line.at_distance(simd, one / (nearness(sensor).load(simd) + 1e-20) - inset),
                        );
                    }
                }
                Response::Stepped(stairs) => {
                    for &piece in &stairs.pieces {
                        for (sensor, (sum, &inset)) in readings.iter_mut().zip(&self.insets).enumerate() {
                            let mut nearness = nearness(sensor).load(simd);
                            if self.from_rim {
                                nearness /= (one - nearness * inset).max(1e-6);
                            }
                            sum.store(sum.load(simd) + Stairs::piece_at(simd, piece, nearness));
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
        let spread = crate::lanes::keep(sum.simd_lt(self.max), idle.select(half, sum * self.noise + self.jitter));
        (middle + draw * spread).min(self.max).max(0.0).floor()
    }
}
