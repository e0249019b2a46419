//! The square box, which turns when it is pushed off-centre.
//!
//! A push of depth `d` with lever arm `l` turns it by `d · l / (c² + l²)`, where `c` is the mean
//! distance of its base from its centre (the ellipsoidal limit surface of quasi-static pushing).
//! The overlap that is left after the turn moves it.

use fearless_simd_macros::simd;

use super::contact::{Escape, MAX_OVERLAP_MM, Shape, Touch};
use super::disc::Disc;
use crate::lanes::{Floats, Mask, Span, Vector, bound, splat};
use crate::nearby::{Slot, Surroundings};
use crate::state::State;

/// (√2 + asinh 1) / 3, for a square of half side 1.
const MEAN_RADIUS: f32 = 0.765_195_7;

#[derive(Clone, Copy)]
pub(super) struct Square<S: Span> {
    pub centre: Vector<S>,
    /// A unit vector along one side.
    pub axis: Vector<S>,
    pub half: f32,
}

#[derive(Clone, Copy)]
struct Fixed<'a> {
    slot: &'a Slot,
    is_post: bool,
}

/// A touch, with the moment arm of a push along its normal and the largest turn that it can cause.
#[derive(Clone, Copy)]
struct Press<S: Span> {
    touch: Touch<S>,
    lever: Floats<S>,
    max_turn: Floats<S>,
}

impl<S: Span> Press<S> {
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

impl<S: Span> Square<S> {
    /// The normal is in the square's own frame.
    #[inline(always)]
    fn pressed_by_disc(&self, span: S, disc: Disc<S>) -> Press<S> {
        let centre = (disc.centre - self.centre).seen_from(self.axis);
        let half = splat(span, self.half);
        let point = Vector { x: bound(centre.x, half), y: bound(centre.y, half) };
        let touch = Touch::round(span, point - centre, disc.radius);
        Press { touch, lever: point.cross(touch.normal), max_turn: splat(span, 0.3) }
    }

    /// By the shallowest of three separating axes: the wall's normal and the square's own two.
    #[inline(always)]
    fn pressed_by_wall(&self, span: S, wall: &Slot) -> Press<S> {
        let half = splat(span, self.half);
        let (centre, arm) =
            ((wall.centre.load(span) - self.centre).seen_from(self.axis), wall.arm.load(span).seen_from(self.axis));
        let (from, to, along) = (centre - arm, centre + arm, arm * (splat(span, 1.0) / wall.size.load(span)));

        let height = centre.cross(along);
        let normal = along.left() * sign(span, height);
        let corner = Vector { x: -half * sign(span, normal.x), y: -half * sign(span, normal.y) };
        let depth = (normal.x.abs() + normal.y.abs()) * half - height.abs();
        // A wall turns the square no farther than to lie flat against it.
        let max_turn = normal.x.abs().min(normal.y.abs()).min(0.3);
        let mut press = Press { touch: Touch { normal, depth }, lever: corner.cross(normal), max_turn };

        for side in &[[1.0, 0.0], [0.0, 1.0]] {
            let side = Vector::splat(span, side);
            let normal = side * sign(span, -centre.dot(side));
            let end = from.when(from.dot(normal).simd_gt(to.dot(normal)), to);
            let touch = Touch { normal, depth: half + end.dot(normal) };
            let by_end =
                Press { touch, lever: bound(end.cross(normal), half), max_turn: along.dot(normal).abs().min(0.3) };
            press = by_end.when(touch.depth.simd_lt(press.touch.depth), press);
        }
        press
    }

    #[simd]
    fn pressed_by(&self, span: S, Fixed { slot, is_post }: Fixed) -> Press<S> {
        if is_post {
            self.pressed_by_disc(span, Disc { centre: slot.centre.load(span), radius: slot.size.load(span) })
        } else {
            self.pressed_by_wall(span, slot)
        }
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

    /// Moves out of one thing, and returns where it touched.
    #[inline(always)]
    fn leave(&mut self, span: S, thing: Fixed, from: Vector<S>) -> Mask<S> {
        let close = self.may_touch(span, thing);
        if !close.any_true() {
            return close;
        }
        let press = self.pressed_by(span, thing);
        let touching = close & press.touch.depth.simd_gt(0.0);
        self.turn(press, touching);
        let touch = self.in_world(self.pressed_by(span, thing));
        let slid = touch.slide(from, self.centre, thing.slot.friction.load(span));
        self.centre = slid.when(touching & touch.depth.simd_gt(0.0), self.centre);
        touching
    }

    #[inline(always)]
    fn overlaps(&self, span: S, thing: Fixed) -> Mask<S> {
        let close = self.may_touch(span, thing);
        if !close.any_true() {
            return close;
        }
        // A post thinner than the limit counts too, once its centre is inside.
        let limit = splat(span, MAX_OVERLAP_MM);
        let limit = if thing.is_post { limit.min(thing.slot.size.load(span) * 0.5) } else { limit };
        close & self.pressed_by(span, thing).touch.depth.simd_gt(limit)
    }

    /// Where the circle around the square meets a thing.
    #[inline(always)]
    fn may_touch(&self, span: S, Fixed { slot, is_post }: Fixed) -> Mask<S> {
        let reach = splat(span, self.half * std::f32::consts::SQRT_2);
        let (offset, reach) = if is_post {
            (self.centre - slot.centre.load(span), reach + slot.size.load(span))
        } else {
            (slot.offset_to(span, self.centre), reach)
        };
        offset.length_squared().simd_lt(reach * reach)
    }
}

impl<S: Span> Shape<S> for Square<S> {
    #[inline(always)]
    fn centre(&self) -> Vector<S> {
        self.centre
    }

    #[simd]
    fn escape(&mut self, span: S, near: &Surroundings, from: Vector<S>) -> Escape<S> {
        let walls = near.walls.slots(span).iter().map(|slot| Fixed { slot, is_post: false });
        let things = walls.chain(near.posts.slots(span).iter().map(|slot| Fixed { slot, is_post: true }));
        let (mut touched, mut stuck) = (Mask::none(span), Mask::none(span));
        for thing in things.clone() {
            touched |= self.leave(span, thing, from);
        }
        if touched.any_true() {
            for thing in things {
                stuck |= self.overlaps(span, thing);
            }
        }
        Escape { touched, stuck }
    }

    #[inline(always)]
    fn touch(&self, span: S, disc: Disc<S>) -> Touch<S> {
        self.in_world(self.pressed_by_disc(span, disc))
    }

    #[inline(always)]
    fn yield_to(&mut self, span: S, disc: Disc<S>, _: Touch<S>, touching: Mask<S>) {
        self.turn(self.pressed_by_disc(span, disc), touching);
        let touch = self.touch(span, disc);
        self.centre = (self.centre + touch.normal * touch.depth.max(0.0)).when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, span: S, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(span, moved, self.centre);
        state.box_heading.store_where(span, moved, self.axis);
    }
}

/// 1 or -1. Unlike `copysign` it treats both zeros alike, which processors produce differently.
#[inline(always)]
fn sign<S: Span>(span: S, value: Floats<S>) -> Floats<S> {
    value.simd_lt(0.0).select(splat(span, -1.0), splat(span, 1.0))
}
