//! The square box, which turns when it is pushed off-centre.
//!
//! A push of depth `d` with lever arm `l` turns it by `d · l / (c² + l²)`, where `c` is the mean
//! distance of its base from its centre (the ellipsoidal limit surface of quasi-static pushing).
//! The overlap that is left after the turn moves it.

use fearless_simd_macros::simd;

use super::body::{Disc, Escape, MAX_OVERLAP_MM, MovingBody, Overlap};
use crate::lanes::{Floats, Mask, Span, Vec2, bound, splat};
use crate::neighbours::{Neighbours, Slot};
use crate::state::State;

/// The mean distance from the centre over a square of half side 1, which is (√2 + asinh 1) / 3.
const MEAN_RADIUS: f32 = 0.765_195_7;
/// One push turns the square by no more than this, for which [`Vec2::at_small_angle`] is exact.
const MAX_TURN_RADIANS: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) struct Square<S: Span> {
    pub centre: Vec2<S>,
    /// A unit vector along one side.
    pub axis: Vec2<S>,
    /// Half the length of a side.
    pub half: f32,
}

/// A wall or a post.
#[derive(Clone, Copy)]
struct Obstacle<'a> {
    slot: &'a Slot,
    is_post: bool,
}

/// An overlap, with the lever arm of a push along its normal and the largest turn that it can
/// cause. The normal is in the square's own frame.
#[derive(Clone, Copy)]
struct Push<S: Span> {
    overlap: Overlap<S>,
    lever: Floats<S>,
    max_turn: Floats<S>,
}

impl<S: Span> Push<S> {
    #[inline(always)]
    fn when(self, mask: Mask<S>, other: Self) -> Self {
        Self {
            overlap: Overlap {
                normal: self.overlap.normal.when(mask, other.overlap.normal),
                depth: mask.select(self.overlap.depth, other.overlap.depth),
            },
            lever: mask.select(self.lever, other.lever),
            max_turn: mask.select(self.max_turn, other.max_turn),
        }
    }
}

impl<S: Span> Square<S> {
    /// Returns the push of a disc on the nearest point of the square.
    #[inline(always)]
    fn pushed_by_disc(&self, span: S, disc: Disc<S>) -> Push<S> {
        let centre = (disc.centre - self.centre).seen_from(self.axis);
        let half = splat(span, self.half);
        let point = Vec2 {
            x: bound(centre.x, half),
            y: bound(centre.y, half),
        };
        let overlap = Overlap::round(span, point - centre, disc.radius);
        Push {
            overlap,
            lever: point.cross(overlap.normal),
            max_turn: splat(span, MAX_TURN_RADIANS),
        }
    }

    /// Returns the push of a wall along the shallowest of three separating axes: the wall's normal
    /// and the square's own two.
    #[inline(always)]
    fn pushed_by_wall(&self, span: S, wall: &Slot) -> Push<S> {
        let half = splat(span, self.half);
        let centre = (wall.centre.load(span) - self.centre).seen_from(self.axis);
        let half_segment = wall.half_segment.load(span).seen_from(self.axis);
        let from = centre - half_segment;
        let to = centre + half_segment;
        let along = half_segment * (splat(span, 1.0) / wall.size.load(span));

        // The wall's normal: a corner of the square is in the wall.
        let height = centre.cross(along);
        let normal = along.left() * sign(span, height);
        let corner = Vec2 {
            x: -half * sign(span, normal.x),
            y: -half * sign(span, normal.y),
        };
        let depth = (normal.x.abs() + normal.y.abs()) * half - height.abs();
        // A wall turns the square no farther than to lie flat against it.
        let max_turn = normal.x.abs().min(normal.y.abs()).min(MAX_TURN_RADIANS);
        let mut push = Push {
            overlap: Overlap { normal, depth },
            lever: corner.cross(normal),
            max_turn,
        };

        // The square's axes: an end of the wall is in a side of the square.
        for side in &[[1.0, 0.0], [0.0, 1.0]] {
            let side = Vec2::splat(span, side);
            let normal = side * sign(span, -centre.dot(side));
            let end = from.when(from.dot(normal).simd_gt(to.dot(normal)), to);
            let overlap = Overlap {
                normal,
                depth: half + end.dot(normal),
            };
            let by_end = Push {
                overlap,
                lever: bound(end.cross(normal), half),
                max_turn: along.dot(normal).abs().min(MAX_TURN_RADIANS),
            };
            push = by_end.when(overlap.depth.simd_lt(push.overlap.depth), push);
        }
        push
    }

    #[simd]
    fn pushed_by(&self, span: S, Obstacle { slot, is_post }: Obstacle) -> Push<S> {
        if is_post {
            self.pushed_by_disc(
                span,
                Disc {
                    centre: slot.centre.load(span),
                    radius: slot.size.load(span),
                },
            )
        } else {
            self.pushed_by_wall(span, slot)
        }
    }

    #[inline(always)]
    fn turn(&mut self, push: Push<S>, touching: Mask<S>) {
        let resistance =
            push.lever * push.lever + (MEAN_RADIUS * self.half) * (MEAN_RADIUS * self.half);
        let angle = bound(push.overlap.depth * push.lever / resistance, push.max_turn);
        self.axis = self
            .axis
            .turned(Vec2::at_small_angle(angle))
            .renormalised()
            .when(touching, self.axis);
    }

    /// Turns a push's normal from the square's frame into the world's.
    #[inline(always)]
    fn in_world(&self, push: Push<S>) -> Overlap<S> {
        Overlap {
            normal: push.overlap.normal.turned(self.axis),
            depth: push.overlap.depth,
        }
    }

    /// Moves out of one obstacle, and returns the lanes where the square touched it.
    #[inline(always)]
    fn leave(&mut self, span: S, obstacle: Obstacle, from: Vec2<S>) -> Mask<S> {
        let close = self.may_touch(span, obstacle);
        if !close.any_true() {
            return close;
        }
        let push = self.pushed_by(span, obstacle);
        let touching = close & push.overlap.depth.simd_gt(0.0);
        self.turn(push, touching);
        let overlap = self.in_world(self.pushed_by(span, obstacle));
        let slid = overlap.slide(from, self.centre, obstacle.slot.friction.load(span));
        self.centre = slid.when(touching & overlap.depth.simd_gt(0.0), self.centre);
        touching
    }

    /// Returns the lanes where the square is deeper in an obstacle than is allowed.
    #[inline(always)]
    fn overlaps(&self, span: S, obstacle: Obstacle) -> Mask<S> {
        let close = self.may_touch(span, obstacle);
        if !close.any_true() {
            return close;
        }
        // A post thinner than the limit counts too, once its centre is inside.
        let limit = splat(span, MAX_OVERLAP_MM);
        let limit = if obstacle.is_post {
            limit.min(obstacle.slot.size.load(span) * 0.5)
        } else {
            limit
        };
        close & self.pushed_by(span, obstacle).overlap.depth.simd_gt(limit)
    }

    /// Returns the lanes where the circle around the square meets an obstacle.
    #[inline(always)]
    fn may_touch(&self, span: S, Obstacle { slot, is_post }: Obstacle) -> Mask<S> {
        let reach = splat(span, self.half * std::f32::consts::SQRT_2);
        let (offset, reach) = if is_post {
            (
                self.centre - slot.centre.load(span),
                reach + slot.size.load(span),
            )
        } else {
            (slot.offset_to(span, self.centre), reach)
        };
        offset.length_squared().simd_lt(reach * reach)
    }
}

impl<S: Span> MovingBody<S> for Square<S> {
    #[inline(always)]
    fn centre(&self) -> Vec2<S> {
        self.centre
    }

    #[simd]
    fn escape(&mut self, span: S, near: &Neighbours, from: Vec2<S>) -> Escape<S> {
        let walls = near.walls.slots(span).iter().map(|slot| Obstacle {
            slot,
            is_post: false,
        });
        let obstacles = walls.chain(near.posts.slots(span).iter().map(|slot| Obstacle {
            slot,
            is_post: true,
        }));
        let mut touched = Mask::none(span);
        let mut stuck = Mask::none(span);
        for obstacle in obstacles.clone() {
            touched |= self.leave(span, obstacle, from);
        }
        if touched.any_true() {
            for obstacle in obstacles {
                stuck |= self.overlaps(span, obstacle);
            }
        }
        Escape { touched, stuck }
    }

    #[inline(always)]
    fn overlap(&self, span: S, disc: Disc<S>) -> Overlap<S> {
        self.in_world(self.pushed_by_disc(span, disc))
    }

    #[inline(always)]
    fn yield_to(&mut self, span: S, disc: Disc<S>, _: Overlap<S>, touching: Mask<S>) {
        self.turn(self.pushed_by_disc(span, disc), touching);
        let overlap = self.overlap(span, disc);
        self.centre =
            (self.centre + overlap.normal * overlap.depth.max(0.0)).when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, span: S, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(span, moved, self.centre);
        state.box_heading.store_where(span, moved, self.axis);
    }
}

/// Returns 1 or -1. Unlike `copysign` it treats both zeros alike, since processors differ in which
/// they produce.
#[inline(always)]
fn sign<S: Span>(span: S, value: Floats<S>) -> Floats<S> {
    value
        .simd_lt(0.0)
        .select(splat(span, -1.0), splat(span, 1.0))
}
