//! Contact without inertia, between the robot, the box and everything fixed.
//!
//! A body that a move would carry into a surface is put back on it, and loses `friction` times that
//! depth of its slip along it. The robot pushes the box along their common normal, and gives up as
//! much of its own move as the box could not follow. Last, the result is checked: where anything
//! still overlaps, as in a sharp corner, nothing moves. That check is what guarantees the limit.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::square::Square;
use crate::lanes::{Floats, Mask, Vector, bound, flag, splat};
use crate::nearby::{Slot, Surroundings};
use crate::robot::Robot;
use crate::state::State;
use crate::world::BoxShape;

/// No two bodies ever overlap by more.
pub(crate) const MAX_OVERLAP_MM: f32 = 0.25;
/// Gaps and moves smaller than this are rounding.
const HAIR_MM: f32 = 0.02;
/// The share of the smallest radius that one part of a step may cover. Below 1, no centre can cross a wall.
const STRIDE: f64 = 0.85;

/// An overlap, and the unit vector along which the moving body leaves it.
#[derive(Clone, Copy)]
pub(super) struct Touch<S: Simd> {
    pub normal: Vector<S>,
    pub depth: Floats<S>,
}

impl<S: Simd> Touch<S> {
    /// Between round things whose centres are `offset` apart, and which touch at `distance`.
    #[inline(always)]
    pub fn round(simd: S, offset: Vector<S>, distance: Floats<S>) -> Self {
        let length = offset.length_squared().sqrt().max(1e-6);
        Self { normal: offset * (splat(simd, 1.0) / length), depth: distance - length }
    }

    /// Where a body ends that moved from `from` to `to`, into a fixed surface.
    #[inline(always)]
    pub fn slide(self, from: Vector<S>, to: Vector<S>, friction: Floats<S>) -> Vector<S> {
        let tangent = self.normal.left();
        let held = bound((to - from).dot(tangent), friction * self.depth);
        (to + self.normal * self.depth - tangent * held).when(self.depth.simd_gt(0.0), to)
    }
}

/// What contact needs from a shape. `Disc` serves for the robot and for the round box.
pub(super) trait Shape<S: Simd>: Copy {
    fn centre(&self) -> Vector<S>;
    /// Moves out of a fixed thing where `close` holds, having come from `from`. Returns where it touched.
    fn leave(&mut self, simd: S, thing: &Slot, from: Vector<S>, close: Mask<S>) -> Mask<S>;
    fn overlaps(&self, simd: S, thing: &Slot) -> Mask<S>;
    /// The overlap with a disc, and the way out of it.
    fn touch(&self, simd: S, disc: Disc<S>) -> Touch<S>;
    /// Gives way to a disc that overlaps it, where `touching` holds.
    fn yield_to(&mut self, simd: S, disc: Disc<S>, touch: Touch<S>, touching: Mask<S>);
    /// Stores itself as the box where `moved` holds.
    fn store(&self, simd: S, moved: Mask<S>, state: &mut State);
}

#[derive(Clone, Copy)]
pub(super) struct Disc<S: Simd> {
    pub centre: Vector<S>,
    pub radius: Floats<S>,
}

impl<S: Simd> Shape<S> for Disc<S> {
    #[inline(always)]
    fn centre(&self) -> Vector<S> {
        self.centre
    }

    #[inline(always)]
    fn leave(&mut self, simd: S, thing: &Slot, from: Vector<S>, close: Mask<S>) -> Mask<S> {
        let offset = thing.offset_to(simd, self.centre);
        let distance = thing.radius.load(simd) + self.radius;
        let touching = close & offset.length_squared().simd_lt((distance + HAIR_MM) * (distance + HAIR_MM));
        if touching.any_true() {
            let slid = Touch::round(simd, offset, distance).slide(from, self.centre, thing.friction.load(simd));
            self.centre = slid.when(touching, self.centre);
        }
        touching
    }

    #[inline(always)]
    fn overlaps(&self, simd: S, thing: &Slot) -> Mask<S> {
        let closest = thing.radius.load(simd) + self.radius - MAX_OVERLAP_MM;
        thing.offset_to(simd, self.centre).length_squared().simd_lt(closest * closest)
    }

    #[inline(always)]
    fn touch(&self, simd: S, disc: Disc<S>) -> Touch<S> {
        Touch::round(simd, self.centre - disc.centre, self.radius + disc.radius)
    }

    #[inline(always)]
    fn yield_to(&mut self, _: S, _: Disc<S>, touch: Touch<S>, touching: Mask<S>) {
        self.centre = (self.centre + touch.normal * touch.depth).when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, simd: S, moved: Mask<S>, state: &mut State) {
        state.box_position.store(self.centre.when(moved, state.box_position.load(simd)));
    }
}

#[derive(Debug)]
pub(crate) struct Contact {
    radius: f32,
    /// Whether a bump lasts for the rest of the episode.
    pub halts: bool,
    pushable: Option<BoxShape>,
    /// A fast robot's move is made in this many equal parts.
    parts: u32,
    /// No body may move farther in one part, however it was deflected.
    longest_move: f32,
    /// In one step the robot touches nothing farther than this from where its centre began.
    robot_reach: f32,
    /// The same for the robot and the box together.
    pub reach: f32,
}

impl Contact {
    pub fn new(robot: &Robot, pushable: Option<BoxShape>, max_travel: f64) -> Self {
        let radius = robot.radius;
        let smallest = pushable.map_or(radius, |shape| radius.min(shape.inner_radius()));
        let parts = (max_travel / (STRIDE * smallest)).ceil().max(1.0);
        let longest_move = max_travel / parts * 1.1 + f64::from(MAX_OVERLAP_MM);
        let robot_reach = radius + parts * longest_move + 1.0;
        let box_reach = pushable.map_or(0.0, |shape| 2.0 * shape.outer_radius() + longest_move);
        Self {
            radius: radius as f32,
            halts: robot.halts_on_contact,
            pushable,
            parts: parts as u32,
            longest_move: longest_move as f32,
            robot_reach: robot_reach as f32,
            reach: (robot_reach + box_reach) as f32,
        }
    }

    /// Moves the robot by `travel`, as far as the world lets it.
    #[simd]
    pub fn advance<S: Simd>(&self, simd: S, travel: Vector<S>, near: &Surroundings, state: &mut State) {
        let travel = travel * splat(simd, 1.0 / self.parts as f32);
        let never = Mask::splat(simd, false);
        let mut bumped = if self.halts { state.bumped.load(simd).simd_gt(0.0) } else { never };
        let mut pushing = never;
        for _ in 0..self.parts {
            let from = state.position.load(simd);
            let mut robot = Disc { centre: from + travel, radius: splat(simd, self.radius) };
            let touched = leave_all(simd, &mut robot, from, near, self.robot_reach);
            let step = Part { contact: self, near, from, touched };
            let centre = state.box_position.load(simd);
            pushing |= match self.pushable {
                None => {
                    step.settle(simd, robot, touched, never, state);
                    never
                }
                Some(BoxShape::Round { radius }) => {
                    step.push(simd, robot, Disc { centre, radius: splat(simd, radius as f32) }, state)
                }
                Some(BoxShape::Square { side }) => step.push(
                    simd,
                    robot,
                    Square { centre, axis: state.box_heading.load(simd), half: side as f32 / 2.0 },
                    state,
                ),
            };
            bumped |= touched;
        }
        state.bumped.store(flag(simd, bumped));
        state.pushing.store(flag(simd, pushing));
    }

    #[inline(always)]
    fn too_far<S: Simd>(&self, moved: Vector<S>) -> Mask<S> {
        moved.length_squared().simd_gt(self.longest_move * self.longest_move)
    }
}

/// One part of a step, after the robot has slid along what is fixed.
struct Part<'a, S: Simd> {
    contact: &'a Contact,
    near: &'a Surroundings,
    from: Vector<S>,
    touched: Mask<S>,
}

impl<S: Simd> Part<'_, S> {
    /// Pushes the box and stores both bodies. Returns where the box moved.
    #[simd]
    fn push<B: Shape<S>>(&self, simd: S, mut robot: Disc<S>, mut body: B, state: &mut State) -> Mask<S> {
        let touch = body.touch(simd, robot);
        let touching = touch.depth.simd_gt(0.0);
        let (mut deflected, mut stalled) = (self.touched, Mask::splat(simd, false));
        let box_from = body.centre();
        if touching.any_true() {
            body.yield_to(simd, robot, touch, touching);
            let resisted = touching & leave_all(simd, &mut body, box_from, self.near, self.contact.reach);
            if resisted.any_true() {
                // Wheels do not slip sideways: the robot backs up along its own move until it only touches.
                let touch = body.touch(simd, robot);
                let travel = robot.centre - self.from;
                let share = (touch.depth / travel.dot(touch.normal).max(1e-6)).min(1.0);
                robot.centre = (robot.centre - travel * share).when(resisted & touch.depth.simd_gt(0.0), robot.centre);
                let overlapping = body.touch(simd, robot).depth.simd_gt(MAX_OVERLAP_MM);
                stalled = resisted & (overlapping | overlaps_any(simd, &body, self.near, self.contact.reach));
                deflected |= resisted;
            }
            stalled |= touching & self.contact.too_far(body.centre() - box_from);
        }
        let stalled = self.settle(simd, robot, deflected, stalled, state);
        let moved = touching & !stalled;
        body.store(simd, moved, state);
        moved & (body.centre() - box_from).length_squared().simd_gt(HAIR_MM * HAIR_MM)
    }

    /// Stores the robot, or leaves it where it was if it has stalled. Returns where it has.
    #[inline(always)]
    fn settle(&self, simd: S, robot: Disc<S>, deflected: Mask<S>, mut stalled: Mask<S>, state: &mut State) -> Mask<S> {
        if deflected.any_true() {
            let overlapping = overlaps_any(simd, &robot, self.near, self.contact.robot_reach);
            stalled |= deflected & (overlapping | self.contact.too_far(robot.centre - self.from));
        }
        state.position.store(self.from.when(stalled, robot.centre));
        stalled
    }
}

/// Moves a body out of each thing within `reach` of the robot in turn. Returns where it touched any.
#[simd]
fn leave_all<S: Simd>(simd: S, body: &mut impl Shape<S>, from: Vector<S>, near: &Surroundings, reach: f32) -> Mask<S> {
    let mut touched = Mask::splat(simd, false);
    for things in [near.walls.slots(), near.posts.slots()] {
        for thing in things {
            let close = thing.within(simd, reach);
            if close.any_true() {
                touched |= body.leave(simd, thing, from, close);
            }
        }
    }
    touched
}

#[simd]
fn overlaps_any<S: Simd>(simd: S, body: &impl Shape<S>, near: &Surroundings, reach: f32) -> Mask<S> {
    let mut overlapping = Mask::splat(simd, false);
    for things in [near.walls.slots(), near.posts.slots()] {
        for thing in things {
            if thing.within(simd, reach).any_true() {
                overlapping |= body.overlaps(simd, thing);
            }
        }
    }
    overlapping
}
