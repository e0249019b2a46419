//! Round bodies: the robot, and the round box.

use super::contact::{Escape, HAIR_MM, MAX_OVERLAP_MM, Shape, Touch};
use crate::lanes::{Floats, Mask, Span, Vector, splat};
use crate::nearby::{Slot, Surroundings};
use crate::state::State;

/// A disc leaves its deepest overlap, then the deepest that is left, and so on up to this many times.
const PASSES: usize = 3;
/// A disc that was put back on a surface may be this far in it by rounding, which is not worth a pass.
const AT_REST_MM: f32 = 0.001;

#[derive(Clone, Copy)]
pub(super) struct Disc<S: Span> {
    pub centre: Vector<S>,
    pub radius: Floats<S>,
}

/// The fixed thing that a disc is deepest in. If it touches none, any other.
struct Deepest<S: Span> {
    /// From the thing's nearest point to the disc's centre, the square of that, and its length when they touch.
    offset: Vector<S>,
    square: Floats<S>,
    distance: Floats<S>,
    friction: Floats<S>,
}

impl<S: Span> Deepest<S> {
    #[inline(always)]
    fn gap_below(&self, gap: f32) -> Mask<S> {
        self.square.simd_lt((self.distance + gap) * (self.distance + gap))
    }

    /// About twice the gap, times `distance`.
    #[inline(always)]
    fn excess(&self) -> Floats<S> {
        (-self.distance).mul_add_precise(self.distance, self.square)
    }

    #[inline(always)]
    fn replace(&mut self, mask: Mask<S>, other: Self) {
        self.offset = other.offset.when(mask, self.offset);
        self.square = mask.select(other.square, self.square);
        self.distance = mask.select(other.distance, self.distance);
        self.friction = mask.select(other.friction, self.friction);
    }
}

impl<S: Span> Disc<S> {
    #[inline(always)]
    fn against(&self, span: S, thing: &Slot, offset: Vector<S>, distance: Floats<S>) -> Deepest<S> {
        Deepest { offset, square: offset.length_squared(), distance, friction: thing.friction.load(span) }
    }

    #[inline(always)]
    fn against_wall(&self, span: S, wall: &Slot) -> Deepest<S> {
        self.against(span, wall, wall.offset_to(span, self.centre), self.radius)
    }

    #[inline(always)]
    fn against_post(&self, span: S, post: &Slot) -> Deepest<S> {
        self.against(span, post, self.centre - post.centre.load(span), post.size.load(span) + self.radius)
    }

    #[inline(always)]
    fn deepest(&self, span: S, near: &Surroundings) -> Deepest<S> {
        let (offset, square) = (Vector::splat(span, &[1e9, 0.0]), splat(span, 1e18));
        let mut deepest = Deepest { offset, square, distance: self.radius, friction: splat(span, 0.0) };
        for wall in near.walls.close(span) {
            let wall = self.against_wall(span, wall);
            deepest.replace(wall.square.simd_lt(deepest.square), wall);
        }
        for post in near.posts.close(span) {
            let post = self.against_post(span, post);
            // What is not touched has no say, since it may be here only for another lane's sake.
            let deeper = (post.excess() * deepest.distance).simd_lt(deepest.excess() * post.distance);
            deepest.replace(post.gap_below(HAIR_MM) & (deeper | !deepest.gap_below(HAIR_MM)), post);
        }
        deepest
    }

    /// Where it is more than `depth` inside anything fixed.
    #[inline(always)]
    pub fn overlaps(&self, span: S, near: &Surroundings, depth: f32) -> Mask<S> {
        let mut nearest = splat(span, 1e18);
        for wall in near.walls.close(span) {
            nearest = nearest.min(self.against_wall(span, wall).square);
        }
        let mut inside = nearest.simd_lt((self.radius - depth) * (self.radius - depth));
        for post in near.posts.close(span) {
            inside |= self.against_post(span, post).gap_below(-depth);
        }
        inside
    }
}

impl<S: Span> Shape<S> for Disc<S> {
    #[inline(always)]
    fn centre(&self) -> Vector<S> {
        self.centre
    }

    #[inline(always)]
    fn escape(&mut self, span: S, near: &Surroundings, from: Vector<S>) -> Escape<S> {
        let (mut touched, mut pass) = (Mask::none(span), 0);
        loop {
            let deepest = self.deepest(span, near);
            touched |= deepest.gap_below(HAIR_MM);
            let inside = deepest.gap_below(if pass == 0 { -AT_REST_MM } else { -HAIR_MM });
            if pass == PASSES || !inside.any_true() {
                return Escape { touched, stuck: deepest.gap_below(-MAX_OVERLAP_MM) };
            }
            let slid = Touch::round(span, deepest.offset, deepest.distance).slide(from, self.centre, deepest.friction);
            self.centre = slid.when(inside, self.centre);
            if !self.overlaps(span, near, HAIR_MM).any_true() {
                return Escape { touched, stuck: Mask::none(span) };
            }
            pass += 1;
        }
    }

    #[inline(always)]
    fn touch(&self, span: S, disc: Disc<S>) -> Touch<S> {
        Touch::round(span, self.centre - disc.centre, self.radius + disc.radius)
    }

    #[inline(always)]
    fn yield_to(&mut self, _: S, _: Disc<S>, touch: Touch<S>, touching: Mask<S>) {
        self.centre = self.centre.plus(touch.normal, touch.depth).when(touching, self.centre);
    }

    #[inline(always)]
    fn store(&self, span: S, moved: Mask<S>, state: &mut State) {
        state.box_position.store_where(span, moved, self.centre);
    }
}
