//! Bumpers, which read 1 while anything touches their arc of the rim.

use fearless_simd_macros::simd;

use crate::geometry::{direction, narrow};
use crate::lanes::{Floats, Lanes, Span, Vector, bound, fill, flag, splat};
use crate::nearby::Surroundings;
use crate::robot::{Robot, Sense};
use crate::state::State;
use crate::world::BoxShape;

/// How far a bumper stands out from the body.
const TRAVEL_MM: f32 = 0.5;
/// More than the survey and a press can disagree by, so that what is skipped could have pressed nothing.
const ROUNDING_MM: f32 = 0.5;

#[derive(Debug)]
pub(crate) struct Bumpers {
    /// The middle of each arc, and the cosine of half its width.
    arcs: Vec<([f32; 2], f32)>,
    channels: std::ops::Range<usize>,
    reach: f32,
}

impl Bumpers {
    pub fn new(robot: &Robot) -> Self {
        // The margin makes a touch at the seam of two arcs press both, and not neither.
        let arcs = robot
            .bumpers
            .iter()
            .map(|arc| (narrow(direction(arc.direction)), direction(arc.width / 2.0)[0] as f32 - 1e-5));
        Self { arcs: arcs.collect(), channels: robot.channels(Sense::Bumper), reach: robot.radius as f32 + TRAVEL_MM }
    }

    pub fn is_empty(&self) -> bool {
        self.arcs.is_empty()
    }

    #[simd]
    pub fn read<S: Span>(&self, span: S, near: &Surroundings, pushable: Option<BoxShape>, state: &mut State) {
        let (position, heading) = (state.position.load(span), state.heading.load(span));
        let readings = &mut state.readings[self.channels.clone()];
        fill(span, readings, splat(span, 0.0));
        for wall in near.walls.close(span) {
            if wall.within(span, self.reach + ROUNDING_MM).any_true() {
                self.press(
                    span,
                    (-wall.offset_to(span, position)).seen_from(heading),
                    splat(span, self.reach),
                    readings,
                );
            }
        }
        for post in near.posts.close(span) {
            if post.within(span, self.reach + ROUNDING_MM).any_true() {
                self.press(
                    span,
                    (post.centre.load(span) - position).seen_from(heading),
                    post.size.load(span) + self.reach,
                    readings,
                );
            }
        }
        let mut toward = state.box_position.load(span) - position;
        let reach = match pushable {
            None => return,
            Some(BoxShape::Round { radius }) => self.reach + radius as f32,
            Some(BoxShape::Square { side }) => {
                let (axis, half) = (state.box_heading.load(span), splat(span, side as f32 / 2.0));
                let centre = toward.seen_from(axis);
                toward = toward - Vector { x: bound(centre.x, half), y: bound(centre.y, half) }.turned(axis);
                self.reach
            }
        };
        self.press(span, toward.seen_from(heading), splat(span, reach), readings);
    }

    /// By a thing whose nearest point or centre lies `toward`, and which touches within `reach`.
    #[inline(always)]
    fn press<S: Span>(&self, span: S, toward: Vector<S>, reach: Floats<S>, readings: &mut [Lanes]) {
        let square = toward.length_squared();
        let touches = square.simd_lt(reach * reach);
        for ((middle, cosine), reading) in self.arcs.iter().zip(readings) {
            // Both sides are squared with their signs, which saves a root.
            let along = toward.dot(Vector::splat(span, middle));
            let pressed = touches & (along * along.abs()).simd_ge(square * (cosine * cosine.abs()));
            reading.store(span, flag(span, pressed).max(reading.load(span)));
        }
    }
}
