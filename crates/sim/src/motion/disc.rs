//! Round bodies: the robot, and the round box.

use fearless_simd::prelude::*;

use super::contact::{Escape, HAIR_MM, MAX_OVERLAP_MM, Obstacles, Shape, Touch};
use crate::lanes::{Floats, Mask, Vector, splat};
use crate::state::State;

/// A disc leaves its deepest overlap, then the deepest that is left, and so on up to this many times.
const PASSES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Disc<S: Simd> {
    pub centre: Vector<S>,
    pub radius: Floats<S>,
}

/// The fixed thing that a disc is deepest in, or nearest to.
struct Deepest<S: Simd> {
    /// From the thing's nearest point to the disc's centre, and the length of that when they touch.
    offset: Vector<S>,
    distance: Floats<S>,
    friction: Floats<S>,
    /// Negative when the overlap is past the limit.
    slack: Floats<S>,
}

impl<S: Simd> Deepest<S> {
    #[inline(always)]
    fn gap_below(&self, gap: f32) -> Mask<S> {
        self.offset.length_squared().simd_lt((self.distance + gap) * (self.distance + gap))
    }
}

impl<S: Simd> Disc<S> {
    #[inline(always)]
    fn deepest(&self, simd: S, Obstacles { near, reach }: Obstacles) -> Deepest<S> {
        let zero = splat(simd, 0.0);
        let mut deepest = Deepest {
            offset: Vector::splat(simd, [1e9, 0.0]),
            distance: zero,
            friction: zero,
            slack: splat(simd, 1e18),
        };
        for things in [near.walls.slots(), near.posts.slots()] {
            for thing in things {
                let close = thing.within(simd, reach);
                if close.any_true() {
                    let (offset, distance) =
                        (thing.offset_to(simd, self.centre), thing.radius.load(simd) + self.radius);
                    let slack = offset.length_squared() - (distance - MAX_OVERLAP_MM) * (distance - MAX_OVERLAP_MM);
                    let deeper = close & slack.simd_lt(deepest.slack);
                    deepest = Deepest {
                        offset: offset.when(deeper, deepest.offset),
                        distance: deeper.select(distance, deepest.distance),
                        friction: deeper.select(thing.friction.load(simd), deepest.friction),
                        slack: deeper.select(slack, deepest.slack),
                    };
                }
            }
        }
        deepest
    }

    #[inline(always)]
    pub fn is_stuck(&self, simd: S, obstacles: Obstacles) -> Mask<S> {
        self.deepest(simd, obstacles).slack.simd_lt(0.0)
    }
}

impl<S: Simd> Shape<S> for Disc<S> {
    #[inline(always)]
    fn centre(&self) -> Vector<S> {
        self.centre
    }

    #[inline(always)]
    fn escape(&mut self, simd: S, obstacles: Obstacles, from: Vector<S>) -> Escape<S> {
        let mut touched = Mask::splat(simd, false);
        let mut pass = 0;
        loop {
            let deepest = self.deepest(simd, obstacles);
            touched |= deepest.gap_below(HAIR_MM);
            let inside = deepest.gap_below(if pass == 0 { 0.0 } else { -HAIR_MM });
            if pass == PASSES || !inside.any_true() {
                return Escape { touched, stuck: deepest.slack.simd_lt(0.0) };
            }
            let slid = Touch::round(simd, deepest.offset, deepest.distance).slide(from, self.centre, deepest.friction);
            self.centre = slid.when(inside, self.centre);
            pass += 1;
        }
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
    fn store(&self, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(moved, self.centre);
    }
}
