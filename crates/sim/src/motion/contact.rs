//! Contact without inertia, between the robot, the box and everything fixed.
//!
//! A body that a move would carry into a surface is put back on it, and loses `friction` times that
//! depth of its slip along it. The robot pushes the box along their common normal, and gives up as
//! much of its own move as the box could not follow. Last, the result is checked: where anything
//! still overlaps, as in a sharp corner, nothing moves. That check is what guarantees the limit.
//! Nor does anything move where a centre would pass one of the [gates](crate::gates).

use fearless_simd_macros::simd;

use super::disc::Disc;
use super::square::Square;
use crate::frame::Frame;
use crate::gates;
use crate::lanes::{Floats, Mask, Span, Vector, bound, flag, splat};
use crate::nearby::Surroundings;
use crate::robot::Robot;
use crate::state::State;
use crate::world::BoxShape;

/// No two bodies ever overlap by more.
pub(crate) const MAX_OVERLAP_MM: f32 = 0.25;
/// Gaps and moves smaller than this are rounding.
pub(super) const HAIR_MM: f32 = 0.02;
/// The share of the smallest radius that one part of a step may cover. Below 1, no centre can cross a wall.
const STRIDE: f64 = 0.85;

/// An overlap, and the unit vector along which the moving body leaves it.
#[derive(Clone, Copy)]
pub(super) struct Touch<S: Span> {
    pub normal: Vector<S>,
    pub depth: Floats<S>,
}

impl<S: Span> Touch<S> {
    /// Between round things whose centres are `offset` apart, and which touch at `distance`.
    #[inline(always)]
    pub fn round(span: S, offset: Vector<S>, distance: Floats<S>) -> Self {
        let square = offset.length_squared().max(1e-12);
        // Dividing by the square lets the division run while the root is still being taken.
        let (length, scaled) = (square.sqrt(), offset * (splat(span, 1.0) / square));
        Self { normal: scaled * length, depth: distance - length }
    }

    /// Where a body ends that moved from `from` to `to`, into a fixed surface.
    #[inline(always)]
    pub fn slide(self, from: Vector<S>, to: Vector<S>, friction: Floats<S>) -> Vector<S> {
        let tangent = self.normal.left();
        to.plus(self.normal, self.depth).plus(tangent, -bound((to - from).dot(tangent), friction * self.depth))
    }
}

/// Where a body touched something fixed, and where it still overlaps by more than the limit.
pub(super) struct Escape<S: Span> {
    pub touched: Mask<S>,
    pub stuck: Mask<S>,
}

/// What contact needs from the box.
pub(super) trait Shape<S: Span>: Copy {
    fn centre(&self) -> Vector<S>;
    /// Moves out of everything fixed, having come from `from`.
    fn escape(&mut self, span: S, near: &Surroundings, from: Vector<S>) -> Escape<S>;
    /// The overlap with a disc, and the way out of it.
    fn touch(&self, span: S, disc: Disc<S>) -> Touch<S>;
    /// Gives way to a disc that overlaps it, where `touching` holds.
    fn yield_to(&mut self, span: S, disc: Disc<S>, touch: Touch<S>, touching: Mask<S>);
    /// Stores itself as the box where `moved` holds.
    fn store(&self, span: S, moved: Mask<S>, state: &mut State);
}

#[derive(Debug)]
pub(crate) struct Contact {
    radius: f32,
    /// Whether a bump lasts for the rest of the episode.
    pub halts: bool,
    pushable: Option<BoxShape>,
    /// A fast robot's move is made in this many equal parts.
    parts: u32,
    part_share: f32,
    /// Whether each move makes up for what rounding took from the last.
    carries_rounding: bool,
    /// The square of the farthest that a body may move in one part, however it was deflected.
    longest_move_squared: f32,
    /// In one step neither body touches anything farther than this from where the robot's centre began.
    pub reach: f32,
}

impl Contact {
    pub fn new(robot: &Robot, pushable: Option<BoxShape>, max_travel: f64, frame: Frame) -> Self {
        let smallest = pushable.map_or(robot.radius, |shape| robot.radius.min(shape.inner_radius()));
        let parts = (max_travel / (STRIDE * smallest)).ceil().max(1.0);
        let longest_move = max_travel / parts * 1.1 + f64::from(MAX_OVERLAP_MM);
        let robot_reach = robot.radius + parts * longest_move + 1.0;
        let box_reach = pushable.map_or(0.0, |shape| 2.0 * shape.outer_radius() + longest_move);
        Self {
            radius: robot.radius as f32,
            halts: robot.halts_on_contact,
            pushable,
            parts: parts as u32,
            part_share: (1.0 / parts) as f32,
            carries_rounding: frame.is_coarse,
            longest_move_squared: (longest_move * longest_move) as f32,
            reach: (robot_reach + box_reach) as f32,
        }
    }

    /// No body of this radius can get from one side of a narrower gap to the other in one part.
    pub fn narrowest_jump(&self, radius: f64) -> f64 {
        // Twice the overlap leaves room for rounding.
        let clear = radius - 2.0 * f64::from(MAX_OVERLAP_MM);
        (4.0 * clear * clear - f64::from(self.longest_move_squared)).sqrt()
    }

    /// Moves the robot by `travel`, as far as the world lets it.
    #[simd]
    pub fn advance<S: Span>(&self, span: S, travel: Vector<S>, near: &Surroundings, state: &mut State) {
        let travel = travel * splat(span, self.part_share);
        let mut pushing = Mask::none(span);
        let mut bumped = if self.halts { state.bumped.load(span).simd_gt(0.0) } else { pushing };
        for _ in 0..self.parts {
            let from = state.position.load(span);
            let mut robot = Disc { centre: from + travel, radius: splat(span, self.radius) };
            if self.carries_rounding {
                let owed = travel + state.rounding.load(span);
                robot.centre = from + owed;
                state.rounding.store(span, owed - (robot.centre - from));
            }
            let Escape { touched, stuck } = robot.escape(span, near, from);
            let barred = gates::crossed(span, &near.robot_gates, from, robot.centre);
            let stalled = stuck | barred | self.too_far(robot.centre - from);
            let mut part = Part { contact: self, near, from, robot, stalled };
            let centre = state.box_position.load(span);
            match self.pushable {
                None => {}
                Some(BoxShape::Round { radius }) => {
                    pushing |= part.push(span, Disc { centre, radius: splat(span, radius as f32) }, state)
                }
                Some(BoxShape::Square { side }) => {
                    pushing |= part.push(
                        span,
                        Square { centre, axis: state.box_heading.load(span), half: side as f32 / 2.0 },
                        state,
                    );
                }
            }
            state.position.store_where(span, !part.stalled, part.robot.centre);
            bumped |= touched | barred;
        }
        state.bumped.store(span, flag(span, bumped));
        state.pushing.store(span, flag(span, pushing));
    }

    #[inline(always)]
    fn too_far<S: Span>(&self, moved: Vector<S>) -> Mask<S> {
        moved.length_squared().simd_gt(self.longest_move_squared)
    }
}

/// One part of a step, after the robot has slid along what is fixed.
struct Part<'a, S: Span> {
    contact: &'a Contact,
    near: &'a Surroundings,
    from: Vector<S>,
    robot: Disc<S>,
    stalled: Mask<S>,
}

impl<S: Span> Part<'_, S> {
    /// Pushes the box and stores it. Returns where it moved.
    #[inline(always)]
    fn push<B: Shape<S>>(&mut self, span: S, mut body: B, state: &mut State) -> Mask<S> {
        let (touch, box_from) = (body.touch(span, self.robot), body.centre());
        let touching = touch.depth.simd_gt(0.0);
        if !touching.any_true() {
            return touching;
        }
        body.yield_to(span, self.robot, touch, touching);
        let escape = body.escape(span, self.near, box_from);
        let resisted = touching & escape.touched;
        if resisted.any_true() {
            // Wheels do not slip sideways: the robot backs up along its own move until it only touches.
            let (touch, travel) = (body.touch(span, self.robot), self.robot.centre - self.from);
            let share = (touch.depth / travel.dot(touch.normal).max(1e-6)).min(1.0);
            self.robot.centre =
                self.robot.centre.plus(travel, -share).when(resisted & touch.depth.simd_gt(0.0), self.robot.centre);
            let in_wall = self.robot.overlaps(span, self.near, MAX_OVERLAP_MM);
            self.stalled |=
                resisted & (escape.stuck | in_wall | body.touch(span, self.robot).depth.simd_gt(MAX_OVERLAP_MM));
        }
        let travel = body.centre() - box_from;
        let barred = gates::crossed(span, &self.near.box_gates, box_from, body.centre());
        self.stalled |= touching & (barred | self.contact.too_far(travel));
        body.store(span, touching & !self.stalled, state);
        touching & !self.stalled & travel.length_squared().simd_gt(HAIR_MM * HAIR_MM)
    }
}
