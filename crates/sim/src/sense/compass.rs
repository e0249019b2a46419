//! The compass, which senses the goal's direction through any obstacle.
//!
//! With `g` the vector from the robot to the goal in the robot's frame, its two readings are
//!
//! ```text
//! (cos bearing, sin bearing) = g / |g|
//! ```

use std::ops::Range;

use super::channel::{Channel, Sense, Stimulus};
use super::kind::{Inputs, SensorKind};
use crate::check::Checked;
use crate::lanes::{Span, splat};
use crate::robot::Robot;
use crate::state::State;

/// Keeps the readings finite when the robot stands on the goal.
const MIN_DISTANCE_MM: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Compass {
    /// The position of the cosine among the readings, if the robot has a compass.
    first_channel: Option<usize>,
}

impl SensorKind for Compass {
    const KEYS: &[&str] = &["robot.compass"];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let cosine = Channel::new(Sense::Compass, Stimulus::Goal, 0);
        let sine = Channel {
            direction: 90.0,
            ..Channel::new(Sense::Compass, Stimulus::Goal, 1)
        };
        if robot.compass {
            vec![cosine, sine]
        } else {
            Vec::new()
        }
    }

    fn check(_: &Robot) -> Checked {
        Ok(())
    }

    fn has_noise(_: &Robot) -> bool {
        false
    }

    fn new(_: &Robot, mut channels: Range<usize>) -> Self {
        Self {
            first_channel: channels.next(),
        }
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, _: Inputs, state: &mut State) {
        if let Some(channel) = self.first_channel {
            let offset = state.goal.load(span) - state.position.load(span);
            let toward = offset.seen_from(state.heading.load(span));
            let distance = toward.length_squared().sqrt().max(MIN_DISTANCE_MM);
            let unit = toward * (splat(span, 1.0) / distance);
            state.readings[channel].store(span, unit.x);
            state.readings[channel + 1].store(span, unit.y);
        }
    }
}
