//! Bumpers, which read 1 while anything touches their arc of the rim, and otherwise 0.
//!
//! With `p` the nearest point of an obstacle in the robot's frame, a bumper is pressed if
//!
//! ```text
//! |p| < radius + TRAVEL_MM   and   |bearing of p - direction| ≤ width / 2
//! ```

use std::ops::Range;

use fearless_simd_macros::simd;

use super::channel::check_mounts;
use super::channel::{Channel, Sense, Stimulus};
use super::kind::{Inputs, SensorKind};
use crate::check::{Checked, within};
use crate::geometry::{direction, narrow};
use crate::lanes::{Floats, Lanes, Span, Vec2, bound, fill, flag, splat};
use crate::neighbours::Neighbours;
use crate::robot::{Bumper, Mount, Robot};
use crate::state::State;
use crate::world::BoxShape;

/// How far a bumper stands out from the body.
const TRAVEL_MM: f32 = 0.5;
/// Covers the rounding in the broad phase, so that an obstacle it skips could press nothing.
const ROUNDING_MM: f32 = 0.5;
/// Widens each arc, so that a touch at the seam of two arcs presses both and not neither.
const COSINE_MARGIN: f32 = 1e-5;

#[derive(Debug)]
pub(crate) struct Bumpers {
    /// For each arc, the unit vector to its middle and the cosine of half its width.
    arcs: Vec<([f32; 2], f32)>,
    channels: Range<usize>,
    /// The distance from the robot's centre within which an obstacle presses a bumper.
    reach: f32,
}

impl SensorKind for Bumpers {
    const KEYS: &[&str] = &["robot.bumpers"];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let channel = |(index, bumper): (usize, &Bumper)| {
            let mount = Mount {
                at: None,
                direction: bumper.direction,
            };
            Channel {
                width: bumper.width,
                ..Channel::new(Sense::Bumper, Stimulus::Obstacle, index)
                    .mounted(mount, robot.radius)
            }
        };
        robot.bumpers.iter().enumerate().map(channel).collect()
    }

    fn check(robot: &Robot) -> Checked {
        check_mounts("robot.bumpers", &Self::channels(robot), robot)?;
        for (index, bumper) in robot.bumpers.iter().enumerate() {
            within(
                &format!("robot.bumpers.{index}.width"),
                bumper.width,
                1.0..=360.0,
            )?;
        }
        Ok(())
    }

    fn has_noise(_: &Robot) -> bool {
        false
    }

    fn new(robot: &Robot, channels: Range<usize>) -> Self {
        let arc = |bumper: &Bumper| {
            let middle = narrow(direction(bumper.direction));
            let [cosine, _] = direction(bumper.width / 2.0);
            (middle, cosine as f32 - COSINE_MARGIN)
        };
        Self {
            arcs: robot.bumpers.iter().map(arc).collect(),
            channels,
            reach: robot.radius as f32 + TRAVEL_MM,
        }
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
        if !self.arcs.is_empty() {
            self.measure(span, inputs.near, inputs.box_shape, state);
        }
    }
}

impl Bumpers {
    #[simd]
    fn measure<S: Span>(
        &self,
        span: S,
        near: &Neighbours,
        box_shape: Option<BoxShape>,
        state: &mut State,
    ) {
        let position = state.position.load(span);
        let heading = state.heading.load(span);
        let readings = &mut state.readings[self.channels.clone()];
        fill(span, readings, splat(span, 0.0));
        for wall in near.walls.close(span) {
            if wall.within(span, self.reach + ROUNDING_MM).any_true() {
                let toward = (-wall.offset_to(span, position)).seen_from(heading);
                self.press(span, toward, splat(span, self.reach), readings);
            }
        }
        for post in near.posts.close(span) {
            if post.within(span, self.reach + ROUNDING_MM).any_true() {
                let toward = (post.centre.load(span) - position).seen_from(heading);
                self.press(span, toward, post.size.load(span) + self.reach, readings);
            }
        }
        let mut toward = state.box_position.load(span) - position;
        let reach = match box_shape {
            None => return,
            Some(BoxShape::Round { radius }) => self.reach + radius as f32,
            Some(BoxShape::Square { side }) => {
                let axis = state.box_heading.load(span);
                let half = splat(span, side as f32 / 2.0);
                let centre = toward.seen_from(axis);
                toward = toward
                    - Vec2 {
                        x: bound(centre.x, half),
                        y: bound(centre.y, half),
                    }
                    .turned(axis);
                self.reach
            }
        };
        self.press(
            span,
            toward.seen_from(heading),
            splat(span, reach),
            readings,
        );
    }

    /// Presses the bumpers that face the point `toward`, if it is within `reach` of the robot's
    /// centre. The point is an obstacle's nearest one, or the centre of a round obstacle.
    #[inline(always)]
    fn press<S: Span>(&self, span: S, toward: Vec2<S>, reach: Floats<S>, readings: &mut [Lanes]) {
        let square = toward.length_squared();
        let touches = square.simd_lt(reach * reach);
        for ((middle, cosine), reading) in self.arcs.iter().zip(readings) {
            // Both sides are squared with their signs, which saves a root.
            let along = toward.dot(Vec2::splat(span, middle));
            let pressed = touches & (along * along.abs()).simd_ge(square * (cosine * cosine.abs()));
            reading.store(span, flag(span, pressed).max(reading.load(span)));
        }
    }
}
