//! Lasers, which read the distance in mm to the nearest surface, or their range if there is none.

use fearless_simd_macros::simd;

use super::fan::{Beam, Fan, Fans};
use super::rays::View;
use crate::lanes::{Lanes, Span, splat};
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};

#[derive(Debug)]
pub(crate) struct Lasers {
    fans: Fans,
    ranges: Vec<f32>,
    first_channel: usize,
    noise: f32,
}

impl Lasers {
    pub fn new(robot: &Robot) -> Self {
        let beam = |laser: &crate::robot::Laser| Beam {
            origin: super::inside_rim(laser.at, robot.radius),
            degrees: laser.direction,
            range: laser.range,
        };
        Self {
            fans: Fans::new(&robot.lasers.iter().map(beam).collect::<Vec<_>>()),
            ranges: robot.lasers.iter().map(|laser| laser.range as f32).collect(),
            first_channel: robot.channels(Sense::Laser).start,
            noise: (robot.laser_noise * robot.noise) as f32,
        }
    }

    pub fn reach(&self) -> f32 {
        self.fans.reach
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    #[simd]
    pub fn read<S: Span>(&self, span: S, view: &View, noise: &Noise, readings: &mut [Lanes]) {
        for fan in &self.fans.triples {
            self.read_fan(span, view, fan, noise, readings);
        }
        for fan in &self.fans.singles {
            self.read_fan(span, view, fan, noise, readings);
        }
    }

    #[inline(always)]
    fn read_fan<S: Span, const N: usize>(
        &self,
        span: S,
        view: &View,
        fan: &Fan<N>,
        noise: &Noise,
        readings: &mut [Lanes],
    ) {
        for (&nearness, &laser) in view.cast(span, fan).iter().zip(&fan.beams) {
            let mut distance = splat(span, 1.0) / nearness;
            if self.noise > 0.0 {
                let noisy = distance * (noise.pair(span, channel::LASER + laser as u32)[0] * self.noise + 1.0);
                distance = distance.simd_lt(self.ranges[laser]).select(noisy.max(0.0), distance);
            }
            readings[self.first_channel + laser].store(span, distance.min(self.ranges[laser]));
        }
    }
}
