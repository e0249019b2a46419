//! The robot's sensors, compiled.

mod infrared;
mod light;
mod ranging;
mod rays;
mod touch;

use fearless_simd::prelude::*;

pub(crate) use rays::Hits;

use crate::geometry::{Point, distance};
use crate::lanes::splat;
use crate::motion::MAX_OVERLAP_MM;
use crate::robot::{Robot, Sense};
use crate::state::State;

#[derive(Debug)]
pub(crate) struct Sensors {
    pub rays: rays::Rays,
    pub infrared: infrared::Infrared,
    pub light: light::Light,
    pub lasers: ranging::Lasers,
    pub bumpers: touch::Bumpers,
    goal_channel: Option<usize>,
    pub channels: usize,
}

impl Sensors {
    pub fn new(robot: &Robot) -> Self {
        let mut beams = Vec::new();
        Self {
            infrared: infrared::Infrared::new(robot, &mut beams),
            lasers: ranging::Lasers::new(robot, &mut beams),
            rays: rays::Rays::new(&beams),
            light: light::Light::new(robot),
            bumpers: touch::Bumpers::new(robot),
            goal_channel: robot.channels(Sense::Compass).next(),
            channels: robot.channel_list().len(),
        }
    }

    /// The cosine and the sine of the goal's bearing, whatever is in the way.
    #[inline(always)]
    pub fn read_compass<S: Simd>(&self, simd: S, state: &mut State) {
        if let Some(channel) = self.goal_channel {
            let toward = (state.goal.load(simd) - state.position.load(simd)).seen_from(state.heading.load(simd));
            let unit = toward * (splat(simd, 1.0) / toward.length_squared().sqrt().max(1e-3));
            state.readings[channel].store(unit.x);
            state.readings[channel + 1].store(unit.y);
        }
    }
}

/// Keeps a sensor on the rim from poking through a wall that the body is allowed to dent.
fn inside_rim(at: Point, radius: f64) -> Point {
    let limit = radius - 1.2 * f64::from(MAX_OVERLAP_MM);
    let scale = (limit / distance(at, [0.0; 2])).min(1.0);
    at.map(|part| part * scale)
}
