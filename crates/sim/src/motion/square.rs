//! The square box, which turns when it is pushed off-centre.
//!
//! A push of depth `d` with lever arm `l` turns it by `d · l / (c² + l²)`, where `c` is the mean
//! distance of its base from its centre (the ellipsoidal limit surface of quasi-static pushing).
//! The overlap that is left after the turn moves it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::contact::{Escape, MAX_OVERLAP_MM, Obstacles, Shape, Touch};
use super::disc::Disc;
use crate::lanes::{Floats, Mask, Vector, bound, splat};
use crate::nearby::Slot;
use crate::state::State;

/// (√2 + asinh 1) / 3, for a square of half side 1.
const MEAN_RADIUS: f32 = 0.765_195_7;

#[derive(Clone, Copy)]
pub(super) struct Square<S: Simd> {
    pub centre: Vector<S>,
    /// A unit vector along one side.
    pub axis: Vector<S>,
    pub half: f32,
}

/// A touch, with the moment arm of a push along its normal and the largest turn that it can cause.
#[derive(Clone, Copy)]
struct Press<S: Simd> {
    touch: Touch<S>,
    lever: Floats<S>,
    max_turn: Floats<S>,
}

impl<S: Simd> Press<S> {
    #[inline(always)]
    fn when(self, mask: Mask<S>, other: Self) -> Self {
        Self {
            touch: Touch {
                normal: self.touch.normal.when(mask, other.touch.normal),
                depth: mask.select(self.touch.depth, other.touch.depth),
            },
            lever: mask.select(self.lever, other.lever),
            max_turn: mask.select(self.max_turn, other.max_turn),
        }
    }
}

impl<S: Simd> Square<S> {
    /// The normal is in the square's own frame.
    #[inline(always)]
    fn pressed_by_disc(&self, simd: S, disc: Disc<S>) -> Press<S> {
        let centre = (disc.centre - self.centre).seen_from(self.axis);
        let half = splat(simd, self.half);
        let point = Vector { x: bound(centre.x, half), y: bound(centre.y, half) };
        let touch = Touch::round(simd, point - centre, disc.radius);
        Press { touch, lever: point.cross(touch.normal), max_turn: splat(simd, 0.3) }
    }

    /// By the shallowest of three separating axes: the wall's normal and the square's own two.
    #[inline(always)]
    fn pressed_by_wall(&self, simd: S, wall: &Slot) -> Press<S> {
        let half = splat(simd, self.half);
        let from = (wall.from.load(simd) - self.centre).seen_from(self.axis);
        let along = wall.along.load(simd).seen_from(self.axis);
        let to = from + along * wall.length.load(simd);

        let height = from.cross(along);
        let normal = along.left() * sign(simd, height);
        let corner = Vector { x: -half * sign(simd, normal.x), y: -half * sign(simd, normal.y) };
        let depth = (normal.x.abs() + normal.y.abs()) * half - height.abs();
        // A wall turns the square no farther than to lie flat against it.
        let max_turn = normal.x.abs().min(normal.y.abs()).min(0.3);
        let mut press = Press { touch: Touch { normal, depth }, lever: corner.cross(normal), max_turn };

        for side in [[1.0, 0.0], [0.0, 1.0]] {
            let side = Vector::splat(simd, side);
            let normal = side * sign(simd, -(from + to).dot(side));
            let end = from.when(from.dot(normal).simd_gt(to.dot(normal)), to);
            let touch = Touch { normal, depth: half + end.dot(normal) };
            let by_end =
                Press { touch, lever: bound(end.cross(normal), half), max_turn: along.dot(normal).abs().min(0.3) };
            press = by_end.when(touch.depth.simd_lt(press.touch.depth), press);
        }
        press
    }

    #[simd]
    fn pressed_by(&self, simd: S, thing: &Slot) -> Press<S> {
        let radius = thing.radius.load(simd);
        let (press, round) = (self.pressed_by_wall(simd, thing), radius.simd_gt(0.0));
        if !round.any_true() {
            return press;
        }
        self.pressed_by_disc(simd, Disc { centre: thing.from.load(simd), radius }).when(round, press)
    }

    #[inline(always)]
    fn turn(&mut self, press: Press<S>, touching: Mask<S>) {
        let resistance = press.lever * press.lever + (MEAN_RADIUS * self.half) * (MEAN_RADIUS * self.half);
        let angle = bound(press.touch.depth * press.lever / resistance, press.max_turn);
        self.axis = self.axis.turned(Vector::at_small_angle(angle)).renormalised().when(touching, self.axis);
    }

    #[inline(always)]
    fn in_world(&self, press: Press<S>) -> Touch<S> {
        Touch { normal: press.touch.normal.turned(self.axis), depth: press.touch.depth }
    }

    /// Moves out of one thing where `close` holds, and returns where it touched.
    #[inline(always)]
    fn leave(&mut self, simd: S, thing: &Slot, from: Vector<S>, close: Mask<S>) -> Mask<S> {
        let close = close & self.may_touch(simd, thing);
        if !close.any_true() {
            return close;
        }
        let press = self.pressed_by(simd, thing);
        let touching = close & press.touch.depth.simd_gt(0.0);
        self.turn(press, touching);
        let touch = self.in_world(self.pressed_by(simd, thing));
        let slid = touch.slide(from, self.centre, thing.friction.load(simd));
        self.centre = slid.when(touching & touch.depth.simd_gt(0.0), self.centre);
        touching
    }

    #[inline(always)]
    fn overlaps(&self, simd: S, thing: &Slot) -> Mask<S> {
        // A post thinner than the limit counts too, once its centre is inside.
        let radius = thing.radius.load(simd);
        let limit = radius.simd_gt(0.0).select((radius * 0.5).min(MAX_OVERLAP_MM), splat(simd, MAX_OVERLAP_MM));
        self.may_touch(simd, thing) & self.pressed_by(simd, thing).touch.depth.simd_gt(limit)
    }

    /// Where the circle around the square meets a thing.
    #[inline(always)]
    fn may_touch(&self, simd: S, thing: &Slot) -> Mask<S> {
        let reach = thing.radius.load(simd) + self.half * std::f32::consts::SQRT_2;
        thing.offset_to(simd, self.centre).length_squared().simd_lt(reach * reach)
    }
}

impl<S: Simd> Shape<S> for Square<S> {
    #[inline(always)]
    fn centre(&self) -> Vector<S> {
        self.centre
    }

    #[simd]
    fn escape(&mut self, simd: S, Obstacles { near, reach }: Obstacles, from: Vector<S>) -> Escape<S> {
        let things = near.walls.slots().iter().chain(near.posts.slots());
        let (mut touched, mut stuck) = (Mask::splat(simd, false), Mask::splat(simd, false));
        for thing in things.clone() {
            touched |= self.leave(simd, thing, from, thing.within(simd, reach));
        }
        if touched.any_true() {
            for thing in things {
                stuck |= self.overlaps(simd, thing);
            }
        }
        Escape { touched, stuck }
    }

    #[inline(always)]
    fn touch(&self, simd: S, disc: Disc<S>) -> Touch<S> {
        self.in_world(self.pressed_by_disc(simd, disc))
    }

    #[inline(always)]
    fn yield_to(&mut self, simd: S, disc: Disc<S>, _: Touch<S>, touching: Mask<S>) {
        self.turn(self.pressed_by_disc(simd, disc), touching);
        let touch = self.touch(simd, disc);
        self.centre = (self.centre + touch.normal * touch.depth.max(0.0)).when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(moved, self.centre);
        state.box_heading.store_where(moved, self.axis);
    }
}

/// 1 or -1. Unlike `copysign` it treats both zeros alike, which processors produce differently.
#[inline(always)]
fn sign<S: Simd>(simd: S, value: Floats<S>) -> Floats<S> {
    value.simd_lt(0.0).select(splat(simd, -1.0), splat(simd, 1.0))
}
