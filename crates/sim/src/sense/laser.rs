//! Lasers, which read the distance in mm to the nearest surface.
//!
//! With `d` the distance along the ray and `u` uniform from -1 to 1,
//!
//! ```text
//! reading = min(d · (1 + laser_noise · u), range)    if d < range
//!           range                                    otherwise
//! ```

use std::ops::Range;

use fearless_simd_macros::simd;

use super::channel::check_mounts;
use super::channel::{Channel, Sense, Stimulus};
use super::fan::{Beam, Fan, Fans, inside_rim};
use super::kind::{Inputs, SensorKind};
use super::rays::View;
use crate::check::{Checked, within};
use crate::lanes::{Lanes, Span, splat};
use crate::noise::{Noise, stream};
use crate::robot::{Laser, Robot};
use crate::state::State;

#[derive(Debug)]
pub(crate) struct Lasers {
    fans: Fans,
    ranges: Vec<f32>,
    first_channel: usize,
    noise: f32,
}

impl SensorKind for Lasers {
    const KEYS: &[&str] = &["robot.lasers", "robot.laser_noise"];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let channel = |(index, laser): (usize, &Laser)| Channel {
            at: laser.at,
            direction: laser.direction,
            range: Some(laser.range),
            idle: laser.range,
            full: 0.0,
            ..Channel::new(Sense::Laser, Stimulus::Obstacle, index)
        };
        robot.lasers.iter().enumerate().map(channel).collect()
    }

    fn check(robot: &Robot) -> Checked {
        within("robot.laser_noise", robot.laser_noise, 0.0..=1.0)?;
        check_mounts("robot.lasers", &Self::channels(robot), robot)?;
        for (index, laser) in robot.lasers.iter().enumerate() {
            within(
                &format!("robot.lasers.{index}.range"),
                laser.range,
                1.0..=100_000.0,
            )?;
        }
        Ok(())
    }

    fn has_noise(robot: &Robot) -> bool {
        robot.laser_noise > 0.0
    }

    fn new(robot: &Robot, channels: Range<usize>) -> Self {
        let beam = |laser: &Laser| Beam {
            origin: inside_rim(laser.at, robot.radius),
            degrees: laser.direction,
            range: laser.range,
        };
        Self {
            fans: Fans::new(&robot.lasers.iter().map(beam).collect::<Vec<_>>()),
            ranges: robot
                .lasers
                .iter()
                .map(|laser| laser.range as f32)
                .collect(),
            first_channel: channels.start,
            noise: (robot.laser_noise * robot.noise) as f32,
        }
    }

    fn ray_reach(&self) -> f32 {
        self.fans.reach
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
        if !self.ranges.is_empty() {
            self.measure(span, inputs.view, inputs.noise, &mut state.readings);
        }
    }
}

impl Lasers {
    #[simd]
    fn measure<S: Span>(&self, span: S, view: &View, noise: &Noise, readings: &mut [Lanes]) {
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
        for (&inverse_distance, &laser) in view.cast(span, fan).iter().zip(&fan.beams) {
            let mut distance = splat(span, 1.0) / inverse_distance;
            if self.noise > 0.0 {
                let [draw, _] = noise.pair(span, stream::LASER + laser as u32);
                let noisy = distance * (draw * self.noise + 1.0);
                distance = distance
                    .simd_lt(self.ranges[laser])
                    .select(noisy.max(0.0), distance);
            }
            readings[self.first_channel + laser].store(span, distance.min(self.ranges[laser]));
        }
    }
}
