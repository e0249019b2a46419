//! Ray casting against walls, discs and the square box.
//!
//! Obstacles are brought into the robot's frame once a step, and from there into each fan's.
//!
//! A ray's result is its inverse distance, 1 / t. The rays of a fan then share one division per
//! obstacle, a hit behind the origin is negative, and the nearest hit is a plain maximum.

use fearless_simd_macros::simd;

use super::fan::Fan;
use crate::lanes::{Floats, Lanes, Points, Span, Vec2, splat};
use crate::neighbours::Neighbours;
use crate::state::State;
use crate::world::BoxShape;

/// Keeps a divisor from being 0. It is too small to change any other value.
const TINY: f32 = 1e-20;
/// Keeps a hit finite when a ray starts on or inside the square box.
const MIN_DISTANCE_MM: f32 = 1e-3;
/// Keeps a hit finite when a ray starts on or inside a disc. It is the least `|c|² - r²`, in mm².
const MIN_TANGENT_SQUARED: f32 = 1e-3;

/// A wall in the robot's frame. The fields are those of [`crate::neighbours::Slot`].
#[derive(Clone, Copy, Debug, Default)]
struct Wall {
    inverse_half: Points,
    across: Lanes,
    along: Lanes,
}

#[derive(Clone, Copy, Debug, Default)]
struct Disc {
    centre: Points,
    radius: Lanes,
}

/// A list that keeps its memory from step to step.
#[derive(Clone, Debug, Default)]
struct Scratch<T> {
    items: Vec<T>,
    length: usize,
}

impl<T: Default> Scratch<T> {
    #[inline(always)]
    fn push_mut(&mut self) -> &mut T {
        if self.length == self.items.len() {
            self.grow();
        }
        self.length += 1;
        &mut self.items[self.length - 1]
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.length = 0;
    }

    #[cold]
    fn grow(&mut self) {
        self.items.push(T::default());
    }

    #[inline(always)]
    fn items(&self) -> &[T] {
        &self.items[..self.length]
    }
}

/// The obstacles that the rays of one span can hit, in the robot's frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    /// The walls whose ends no ray can reach, which are cheaper to cast at.
    endless: Scratch<Wall>,
    /// The other walls.
    walls: Scratch<Wall>,
    /// The posts and a round box.
    discs: Scratch<Disc>,
    /// The circle around a square box.
    square: Disc,
    square_axis: Points,
    /// Half the side of the box, if it is square.
    square_half: Option<f32>,
}

impl Disc {
    #[inline(always)]
    fn store<S: Span>(&mut self, span: S, centre: Vec2<S>, radius: Floats<S>) {
        self.centre.store(span, centre);
        self.radius.store(span, radius);
    }
}

impl View {
    /// Collects the obstacles within `reach` of any robot of the span.
    #[inline(always)]
    pub fn update<S: Span>(
        &mut self,
        span: S,
        state: &State,
        near: &Neighbours,
        box_shape: Option<BoxShape>,
        reach: f32,
    ) {
        let position = state.position.load(span);
        let heading = state.heading.load(span);
        self.endless.clear();
        self.walls.clear();
        self.discs.clear();
        for slot in near.walls.slots(span) {
            if !slot.within(span, reach).any_true() {
                continue;
            }
            let across = slot.across.load(span);
            let along = slot.along.load(span);
            let size = slot.size.load(span);
            let to_nearer_end = across.abs().max(splat(span, 1.0) - along.abs()) * size;
            let end_matters = to_nearer_end.simd_lt(reach).any_true();
            let wall = if end_matters {
                self.walls.push_mut()
            } else {
                self.endless.push_mut()
            };
            wall.inverse_half
                .store(span, slot.inverse_half.load(span).seen_from(heading));
            wall.across.store(span, across);
            wall.along.store(span, along);
        }
        for post in near.posts.slots(span) {
            if post.within(span, reach).any_true() {
                let centre = (post.centre.load(span) - position).seen_from(heading);
                self.discs
                    .push_mut()
                    .store(span, centre, post.size.load(span));
            }
        }
        let (disc, radius) = match box_shape {
            None => return,
            Some(BoxShape::Round { radius }) => (self.discs.push_mut(), radius),
            Some(shape @ BoxShape::Square { side }) => {
                self.square_half = Some(side as f32 / 2.0);
                self.square_axis
                    .store(span, state.box_heading.load(span).seen_from(heading));
                (&mut self.square, shape.outer_radius())
            }
        };
        let centre = (state.box_position.load(span) - position).seen_from(heading);
        disc.store(span, centre, splat(span, radius as f32));
    }

    /// Returns the inverse distance of each ray's nearest hit. A value beyond the ray's range may
    /// stand for any hit out of range, or for none.
    #[inline(always)]
    pub(super) fn cast<S: Span, const N: usize>(&self, span: S, fan: &Fan<N>) -> [Floats<S>; N] {
        let mut cast = Cast::new(span, fan);
        if let Some(half) = self.square_half {
            cast.nearest = self.cast_at_square(span, fan, half);
        }
        // Discs come first, so that their slow square roots overlap with the walls.
        for disc in self.discs.items() {
            if let Some(centre) = cast.in_view(disc) {
                cast.at_disc(centre, disc.radius.load(span));
            }
        }
        for wall in self.endless.items() {
            cast.at_wall::<false>(wall);
        }
        for wall in self.walls.items() {
            cast.at_wall::<true>(wall);
        }
        // Convert from lengths of (1, slope) to millimetres.
        for ray in 1..N {
            cast.nearest[ray] = cast.nearest[ray] * fan.cosines[ray];
        }
        cast.nearest
    }

    /// Casts at the square box. It is out of line, so that it costs other worlds no registers.
    #[simd]
    #[inline(never)]
    fn cast_at_square<S: Span, const N: usize>(
        &self,
        span: S,
        fan: &Fan<N>,
        half: f32,
    ) -> [Floats<S>; N] {
        let mut cast = Cast::new(span, fan);
        if let Some(centre) = cast.in_view(&self.square) {
            cast.at_square(
                centre,
                self.square_axis
                    .load(span)
                    .seen_from(Vec2::splat(span, &fan.axis)),
                half,
            );
        }
        cast.nearest
    }
}

/// The nearest hits of one fan's rays so far. Distances are in lengths of (1, slope).
struct Cast<'a, S: Span, const N: usize> {
    span: S,
    fan: &'a Fan<N>,
    nearest: [Floats<S>; N],
}

impl<'a, S: Span, const N: usize> Cast<'a, S, N> {
    #[inline(always)]
    fn new(span: S, fan: &'a Fan<N>) -> Self {
        Self {
            span,
            fan,
            nearest: [splat(span, TINY); N],
        }
    }

    /// The dot product of a ray and a vector.
    #[inline(always)]
    fn along(&self, ray: usize, vector: Vec2<S>) -> Floats<S> {
        if ray == 0 {
            vector.x
        } else {
            vector.y.mul_add_precise(self.fan.slopes[ray], vector.x)
        }
    }

    /// A ray from `o` along `d` meets the line through `a` along `u` at
    /// `1/t = (d × u) / ((a - o) × u)`.
    #[inline(always)]
    fn at_wall<const HAS_ENDS: bool>(&mut self, wall: &Wall) {
        let Self { span, fan, .. } = *self;
        let mut inverse_half = wall.inverse_half.load(span);
        let mut across = wall.across.load(span);
        let mut along = wall.along.load(span);
        if !fan.is_central {
            // Measure the wall from the fan's origin, and turn it into the fan's frame.
            let Vec2 { x, y } = inverse_half;
            across = x.mul_add_precise(fan.origin[1], (-y).mul_add_precise(fan.origin[0], across));
            along = (-x).mul_add_precise(fan.origin[0], (-y).mul_add_precise(fan.origin[1], along));
            inverse_half = inverse_half.seen_from(Vec2::splat(span, &fan.axis));
        }
        let normal = -inverse_half.left() * (splat(span, 1.0) / across);
        // A ray's product with this is how far from the wall's centre it hits, in half-lengths,
        // times its inverse distance.
        let spot = inverse_half.plus(normal, -along);
        for ray in 0..N {
            let hit = self.along(ray, normal);
            let nearer = self.nearest[ray].max(hit);
            // The comparison also fails for an origin on the wall's line, whose hits are not
            // finite.
            self.nearest[ray] = if HAS_ENDS {
                self.along(ray, spot)
                    .abs()
                    .simd_lt(hit)
                    .select(nearer, self.nearest[ray])
            } else {
                nearer
            };
        }
    }

    /// Returns a disc's centre in the fan's frame, unless no lane's rays can hit the disc.
    #[inline(always)]
    fn in_view(&self, disc: &Disc) -> Option<Vec2<S>> {
        let Self { span, fan, .. } = *self;
        let centre = (disc.centre.load(span) - Vec2::splat(span, &fan.origin))
            .seen_from(Vec2::splat(span, &fan.axis));
        let outside = Vec2 {
            y: centre.y.abs(),
            ..centre
        }
        .dot(Vec2::splat(span, &fan.side));
        outside
            .max(centre.x - fan.range)
            .simd_lt(disc.radius.load(span))
            .any_true()
            .then_some(centre)
    }

    /// A ray along `d` meets the disc with centre `c` and radius `r` first at
    /// `1/t = (d · c + √(r² |d|² - (d × c)²)) / (|c|² - r²)`.
    #[inline(always)]
    fn at_disc(&mut self, centre: Vec2<S>, radius: Floats<S>) {
        let square = radius * radius;
        let scale =
            splat(self.span, 1.0) / (centre.length_squared() - square).max(MIN_TANGENT_SQUARED);
        for ray in 0..N {
            let ahead = self.along(ray, centre);
            let aside = self.along(ray, -centre.left());
            let limit = if ray == 0 {
                square
            } else {
                square * self.fan.squared_lengths[ray]
            };
            let discriminant = (-aside).mul_add_precise(aside, limit);
            // A miss is NaN, for which the comparison is false.
            let hit = (ahead + discriminant.sqrt()) * scale;
            self.nearest[ray] = hit
                .simd_gt(self.nearest[ray])
                .select(hit, self.nearest[ray]);
        }
    }

    /// Uses the slab method: a ray is inside the square where it is between both pairs of sides.
    #[inline(always)]
    fn at_square(&mut self, centre: Vec2<S>, axis: Vec2<S>, half: f32) {
        let centre = centre.seen_from(axis);
        let one = splat(self.span, 1.0);
        for ray in 0..N {
            let per_x = one / (self.along(ray, axis) + TINY);
            let per_y = one / (self.along(ray, axis.left()) + TINY);
            let middle_x = centre.x * per_x;
            let middle_y = centre.y * per_y;
            let spread_x = per_x.abs() * half;
            let spread_y = per_y.abs() * half;
            let enters = (middle_x - spread_x)
                .max(middle_y - spread_y)
                .max(MIN_DISTANCE_MM);
            let leaves = (middle_x + spread_x).min(middle_y + spread_y);
            self.nearest[ray] = enters
                .simd_le(leaves)
                .select(self.nearest[ray].max(one / enters), self.nearest[ray]);
        }
    }
}
