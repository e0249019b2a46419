//! Infra-red proximity: the sum of each ray's response, with noise, as a whole number.
//!
//! A sum below the background reads a random value below it. A sum at the maximum or more reads the
//! maximum. Any other gets uniform noise.

use fearless_simd_macros::simd;

use super::fan::{Beam, Fan, Fans};
use super::rays::View;
use crate::curve::{Polyline, Stairs};
use crate::geometry::direction;
use crate::lanes::{Floats, Lanes, Span, keep, splat};
use crate::noise::{Noise, channel};
use crate::robot::{Robot, Sense};
use crate::state::State;

#[derive(Debug)]
enum Response {
    Stepped(Stairs),
    Smooth(Polyline),
}

#[derive(Debug)]
struct Sensor {
    fans: Fans,
    /// How far it is from where its response's distances start.
    inset: f32,
}

#[derive(Debug)]
pub(crate) struct Infrared {
    /// One for each ray of a sensor.
    responses: Vec<Response>,
    sensors: Vec<Sensor>,
    max: f32,
    noise: f32,
    jitter: f32,
    background: f32,
}

impl Infrared {
    pub fn new(robot: &Robot) -> Self {
        let range = robot.ir_rays.iter().flat_map(|ray| &ray.response).map(|point| point[0]).fold(0.0, f64::max);
        let sensors = robot.sensors(Sense::Infrared).into_iter().map(|mount| {
            let (at, facing) = (mount.at, direction(mount.direction));
            let inset = if robot.ir_from_rim { robot.radius - at[0] * facing[0] - at[1] * facing[1] } else { 0.0 };
            let origin = super::inside_rim(at, robot.radius);
            let beam =
                |ray: &crate::robot::Ray| Beam { origin, degrees: mount.direction + ray.angle, range: range + inset };
            Sensor { fans: Fans::new(&robot.ir_rays.iter().map(beam).collect::<Vec<_>>()), inset: inset as f32 }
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
            sensors: sensors.collect(),
            max: robot.ir_max as f32,
            noise: (robot.ir_noise * robot.noise) as f32,
            jitter: (robot.ir_jitter * robot.noise) as f32,
            background: (robot.ir_background * robot.noise) as f32,
        }
    }

    /// Nothing farther than this from the robot's centre affects a reading. 0 without sensors.
    pub fn reach(&self) -> f32 {
        self.sensors.iter().map(|sensor| sensor.fans.reach).fold(0.0, f32::max)
    }

    pub fn is_empty(&self) -> bool {
        self.sensors.is_empty()
    }

    /// `gains` is empty when the sensors are as modelled.
    #[simd]
    pub fn read<S: Span>(&self, span: S, view: &View, gains: &[Lanes], noise: &Noise, state: &mut State) {
        let readings = &mut state.readings[..self.sensors.len()];
        for (sensor, reading) in self.sensors.iter().zip(readings.iter_mut()) {
            let mut sum = splat(span, 0.0);
            for fan in &sensor.fans.triples {
                sum = self.add_responses(span, sum, view, fan, sensor.inset);
            }
            for fan in &sensor.fans.singles {
                sum = self.add_responses(span, sum, view, fan, sensor.inset);
            }
            reading.store(span, sum);
        }
        if !state.intact_ir.is_empty() {
            for (intact, reading) in state.intact_ir.iter_mut().zip(&*readings) {
                intact.store(span, reading.load(span));
            }
            self.add_noise(span, noise, &mut state.intact_ir);
        }
        for (reading, gain) in readings.iter_mut().zip(gains) {
            reading.store(span, reading.load(span) * gain.load(span));
        }
        self.add_noise(span, noise, readings);
    }

    #[inline(always)]
    fn add_noise<S: Span>(&self, span: S, noise: &Noise, readings: &mut [Lanes]) {
        for (pair, readings) in readings.chunks_mut(2).enumerate() {
            for (reading, draw) in readings.iter_mut().zip(noise.pair(span, channel::INFRARED + pair as u32)) {
                reading.store(span, self.noisy(span, reading.load(span), draw));
            }
        }
    }

    #[inline(always)]
    fn add_responses<S: Span, const N: usize>(
        &self,
        span: S,
        mut sum: Floats<S>,
        view: &View,
        fan: &Fan<N>,
        inset: f32,
    ) -> Floats<S> {
        for (&nearness, &beam) in view.cast(span, fan).iter().zip(&fan.beams) {
            sum = match &self.responses[beam] {
                Response::Stepped(stairs) => stairs.add_to(sum, nearness),
                Response::Smooth(line) => sum + line.at_distance(span, splat(span, 1.0) / nearness - inset),
            };
        }
        sum
    }

    #[inline(always)]
    fn noisy<S: Span>(&self, span: S, sum: Floats<S>, draw: Floats<S>) -> Floats<S> {
        // Just under half, so that the largest draw still rounds down to below the background.
        let (idle, half) = (sum.simd_lt(self.background), splat(span, self.background * 0.4999));
        let middle = idle.select(half, sum + 0.5);
        let spread = keep(sum.simd_lt(self.max), idle.select(half, sum.mul_add_precise(self.noise, self.jitter)));
        draw.mul_add_precise(spread, middle).min(self.max).max(0.0).floor()
    }
}
