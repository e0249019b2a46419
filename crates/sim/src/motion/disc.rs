//! Round bodies: the robot, and the round box.

use super::body::{Disc, Escape, MAX_OVERLAP_MM, MovingBody, Overlap, TOLERANCE_MM};
use crate::lanes::{Floats, Mask, Span, Vec2, splat};
use crate::neighbours::{Neighbours, Slot};
use crate::state::State;

/// A disc leaves its deepest overlap, then the deepest that is left, and so on up to this many
/// times.
const PASSES: usize = 3;
/// A disc that was put back on a surface may be this far in it by rounding, which is not worth a
/// pass.
const AT_REST_MM: f32 = 0.001;
/// Farther than any obstacle can be.
const FAR_MM: f32 = 1e9;

/// The fixed obstacle that a disc overlaps most. If the disc touches none, it is an arbitrary one.
struct Deepest<S: Span> {
    /// The vector to the disc's centre from a wall's nearest point or a post's centre.
    offset: Vec2<S>,
    offset_squared: Floats<S>,
    /// The length of `offset` at which the two just touch.
    contact_distance: Floats<S>,
    friction: Floats<S>,
}

impl<S: Span> Deepest<S> {
    /// Returns the lanes where the gap to the obstacle is below `gap`. An overlap is a negative
    /// gap.
    #[inline(always)]
    fn gap_below(&self, gap: f32) -> Mask<S> {
        self.offset_squared
            .simd_lt((self.contact_distance + gap) * (self.contact_distance + gap))
    }

    /// Returns about `2 · gap · contact_distance`, which compares gaps without a square root.
    #[inline(always)]
    fn excess(&self) -> Floats<S> {
        (-self.contact_distance).mul_add_precise(self.contact_distance, self.offset_squared)
    }

    #[inline(always)]
    fn replace(&mut self, mask: Mask<S>, other: Self) {
        self.offset = other.offset.when(mask, self.offset);
        self.offset_squared = mask.select(other.offset_squared, self.offset_squared);
        self.contact_distance = mask.select(other.contact_distance, self.contact_distance);
        self.friction = mask.select(other.friction, self.friction);
    }
}

impl<S: Span> Disc<S> {
    #[inline(always)]
    fn against(
        &self,
        span: S,
        obstacle: &Slot,
        offset: Vec2<S>,
        contact_distance: Floats<S>,
    ) -> Deepest<S> {
        Deepest {
            offset,
            offset_squared: offset.length_squared(),
            contact_distance,
            friction: obstacle.friction.load(span),
        }
    }

    #[inline(always)]
    fn against_wall(&self, span: S, wall: &Slot) -> Deepest<S> {
        self.against(span, wall, wall.offset_to(span, self.centre), self.radius)
    }

    #[inline(always)]
    fn against_post(&self, span: S, post: &Slot) -> Deepest<S> {
        self.against(
            span,
            post,
            self.centre - post.centre.load(span),
            post.size.load(span) + self.radius,
        )
    }

    #[inline(always)]
    fn deepest(&self, span: S, near: &Neighbours) -> Deepest<S> {
        let offset = Vec2::splat(span, &[FAR_MM, 0.0]);
        let offset_squared = splat(span, FAR_MM * FAR_MM);
        let mut deepest = Deepest {
            offset,
            offset_squared,
            contact_distance: self.radius,
            friction: splat(span, 0.0),
        };
        for wall in near.walls.close(span) {
            let wall = self.against_wall(span, wall);
            deepest.replace(wall.offset_squared.simd_lt(deepest.offset_squared), wall);
        }
        for post in near.posts.close(span) {
            let post = self.against_post(span, post);
            // A post that is not touched must not count, since it may be listed as close only
            // because of another lane.
            let deeper = (post.excess() * deepest.contact_distance)
                .simd_lt(deepest.excess() * post.contact_distance);
            deepest.replace(
                post.gap_below(TOLERANCE_MM) & (deeper | !deepest.gap_below(TOLERANCE_MM)),
                post,
            );
        }
        deepest
    }

    /// Returns the lanes where the disc is more than `depth` inside a fixed obstacle.
    #[inline(always)]
    pub fn overlaps(&self, span: S, near: &Neighbours, depth: f32) -> Mask<S> {
        let mut nearest = splat(span, FAR_MM * FAR_MM);
        for wall in near.walls.close(span) {
            nearest = nearest.min(self.against_wall(span, wall).offset_squared);
        }
        let mut inside = nearest.simd_lt((self.radius - depth) * (self.radius - depth));
        for post in near.posts.close(span) {
            inside |= self.against_post(span, post).gap_below(-depth);
        }
        inside
    }
}

impl<S: Span> MovingBody<S> for Disc<S> {
    #[inline(always)]
    fn centre(&self) -> Vec2<S> {
        self.centre
    }

    #[inline(always)]
    fn escape(&mut self, span: S, near: &Neighbours, from: Vec2<S>) -> Escape<S> {
        let mut touched = Mask::none(span);
        let mut pass = 0;
        loop {
            let deepest = self.deepest(span, near);
            touched |= deepest.gap_below(TOLERANCE_MM);
            let inside = deepest.gap_below(if pass == 0 {
                -AT_REST_MM
            } else {
                -TOLERANCE_MM
            });
            if pass == PASSES || !inside.any_true() {
                return Escape {
                    touched,
                    stuck: deepest.gap_below(-MAX_OVERLAP_MM),
                };
            }
            let slid = Overlap::round(span, deepest.offset, deepest.contact_distance).slide(
                from,
                self.centre,
                deepest.friction,
            );
            self.centre = slid.when(inside, self.centre);
            if !self.overlaps(span, near, TOLERANCE_MM).any_true() {
                return Escape {
                    touched,
                    stuck: Mask::none(span),
                };
            }
            pass += 1;
        }
    }

    #[inline(always)]
    fn overlap(&self, span: S, disc: Disc<S>) -> Overlap<S> {
        Overlap::round(span, self.centre - disc.centre, self.radius + disc.radius)
    }

    #[inline(always)]
    fn yield_to(&mut self, _: S, _: Disc<S>, overlap: Overlap<S>, touching: Mask<S>) {
        self.centre = self
            .centre
            .plus(overlap.normal, overlap.depth)
            .when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, span: S, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(span, moved, self.centre);
    }
}
