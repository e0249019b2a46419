//! The robot's sensors, compiled.

mod fan;
mod infrared;
mod light;
mod ranging;
mod rays;
mod touch;

pub(crate) use rays::View;

use crate::geometry::{Point, distance};
use crate::lanes::{Span, splat};
use crate::motion::MAX_OVERLAP_MM;
use crate::robot::{Robot, Sense};
use crate::state::State;

#[derive(Debug)]
pub(crate) struct Sensors {
    /// Nothing farther than this from the robot's centre can be seen.
    pub reach: f32,
    pub infrared: infrared::Infrared,
    pub light: light::Light,
    pub lasers: ranging::Lasers,
    pub bumpers: touch::Bumpers,
    goal_channel: Option<usize>,
    pub channels: usize,
}

impl Sensors {
    pub fn new(robot: &Robot) -> Self {
        let (infrared, lasers) = (infrared::Infrared::new(robot), ranging::Lasers::new(robot));
        Self {
            reach: infrared.reach().max(lasers.reach()),
            infrared,
            lasers,
            light: light::Light::new(robot),
            bumpers: touch::Bumpers::new(robot),
            goal_channel: robot.channels(Sense::Compass).next(),
            channels: robot.channel_list().len(),
        }
    }

    /// The cosine and the sine of the goal's bearing, whatever is in the way.
    #[inline(always)]
    pub fn read_compass<S: Span>(&self, span: S, state: &mut State) {
        if let Some(channel) = self.goal_channel {
            let toward = (state.goal.load(span) - state.position.load(span)).seen_from(state.heading.load(span));
            let unit = toward * (splat(span, 1.0) / toward.length_squared().sqrt().max(1e-3));
            state.readings[channel].store(span, unit.x);
            state.readings[channel + 1].store(span, unit.y);
        }
    }
}

/// Keeps a sensor on the rim from poking through a wall that the body is allowed to dent.
fn inside_rim(at: Point, radius: f64) -> Point {
    let limit = radius - 1.2 * f64::from(MAX_OVERLAP_MM);
    let scale = (limit / distance(at, [0.0; 2])).min(1.0);
    at.map(|part| part * scale)
}
