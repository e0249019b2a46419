//! Lasers, which read the distance in mm to the nearest surface, or their range if there is none.

use fearless_simd::prelude::*;

use super::rays::Beam;
use crate::lanes::{Lanes, splat};
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};

#[derive(Debug)]
pub(crate) struct Lasers {
    ranges: Vec<f32>,
    first_ray: usize,
    first_channel: usize,
    noise: f32,
}

impl Lasers {
    pub fn new(robot: &Robot, beams: &mut Vec<Beam>) -> Self {
        let first_ray = beams.len();
        let beam = |laser: &crate::robot::Laser| Beam {
            origin: super::inside_rim(laser.at, robot.radius),
            degrees: laser.direction,
            range: laser.range,
        };
        beams.extend(robot.lasers.iter().map(beam));
        Self {
            ranges: robot.lasers.iter().map(|laser| laser.range as f32).collect(),
            first_ray,
            first_channel: robot.channels(Sense::Laser).start,
            noise: (robot.laser_noise * robot.noise) as f32,
        }
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, nearness: &[Lanes], noise: &Noise, readings: &mut [Lanes]) {
        let lasers = self.ranges.iter().zip(&nearness[self.first_ray..]).zip(&mut readings[self.first_channel..]);
        for (index, ((&range, nearness), reading)) in lasers.enumerate() {
            let mut distance = splat(simd, 1.0) / (nearness.load(simd) + 1e-20);
            if self.noise > 0.0 {
                let noisy = distance * (noise.pair(simd, channel::LASER + index as u32)[0] * self.noise + 1.0);
                distance = distance.simd_lt(range).select(noisy.max(0.0), distance);
            }
            reading.store(distance.min(range));
        }
    }
}
