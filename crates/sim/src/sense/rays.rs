//! Ray casting. Obstacles are brought into the robot's frame once, and from there into each fan's.
//!
//! A ray's result is its nearness, 1 / distance. The rays of a fan then share one division per obstacle, a hit behind
//! the origin is negative, and the nearest hit is a plain maximum.

use fearless_simd_macros::simd;

use super::fan::Fan;
use crate::lanes::{Floats, Lanes, Points, Span, Vector, splat};
use crate::nearby::Surroundings;
use crate::state::State;
use crate::world::BoxShape;

/// Added to a divisor: too small to change any value but 0.
const TINY: f32 = 1e-20;

/// A wall in the robot's frame. See [`crate::nearby::Slot`].
#[derive(Clone, Copy, Debug, Default)]
struct Wall {
    gauge: Points,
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
    fn next(&mut self) -> &mut T {
        if self.length == self.items.len() {
            self.grow();
        }
        self.length += 1;
        &mut self.items[self.length - 1]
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

/// What the rays of one span can hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    /// Walls whose ends no ray can reach, and the others.
    endless: Scratch<Wall>,
    walls: Scratch<Wall>,
    discs: Scratch<Disc>,
    /// The circle around a square box, the box's axis, and half of its side.
    square: Disc,
    square_axis: Points,
    square_half: Option<f32>,
}

impl Disc {
    #[inline(always)]
    fn store<S: Span>(&mut self, span: S, centre: Vector<S>, radius: Floats<S>) {
        self.centre.store(span, centre);
        self.radius.store(span, radius);
    }
}

impl View {
    #[inline(always)]
    pub fn look<S: Span>(
        &mut self,
        span: S,
        state: &State,
        near: &Surroundings,
        pushable: Option<BoxShape>,
        reach: f32,
    ) {
        let (position, heading) = (state.position.load(span), state.heading.load(span));
        (self.endless.length, self.walls.length, self.discs.length) = (0, 0, 0);
        for slot in near.walls.slots(span) {
            if !slot.within(span, reach).any_true() {
                continue;
            }
            let (across, along, size) = (slot.across.load(span), slot.along.load(span), slot.size.load(span));
            let end_matters = (across.abs().max(splat(span, 1.0) - along.abs()) * size).simd_lt(reach).any_true();
            let wall = if end_matters { self.walls.next() } else { self.endless.next() };
            wall.gauge.store(span, slot.gauge.load(span).seen_from(heading));
            wall.across.store(span, across);
            wall.along.store(span, along);
        }
        for post in near.posts.slots(span) {
            if post.within(span, reach).any_true() {
                self.discs.next().store(
                    span,
                    (post.centre.load(span) - position).seen_from(heading),
                    post.size.load(span),
                );
            }
        }
        let disc = match pushable {
            None => return,
            Some(BoxShape::Round { radius }) => (self.discs.next(), radius),
            Some(shape @ BoxShape::Square { side }) => {
                self.square_half = Some(side as f32 / 2.0);
                self.square_axis.store(span, state.box_heading.load(span).seen_from(heading));
                (&mut self.square, shape.outer_radius())
            }
        };
        disc.0.store(span, (state.box_position.load(span) - position).seen_from(heading), splat(span, disc.1 as f32));
    }

    /// Each ray's nearness. Beyond the ray's range, it may stand for any hit out of range, or for none.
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
        for ray in 1..N {
            cast.nearest[ray] = cast.nearest[ray] * fan.cosines[ray];
        }
        cast.nearest
    }

    /// Kept out of line, where it costs other worlds no registers.
    #[simd]
    #[inline(never)]
    fn cast_at_square<S: Span, const N: usize>(&self, span: S, fan: &Fan<N>, half: f32) -> [Floats<S>; N] {
        let mut cast = Cast::new(span, fan);
        if let Some(centre) = cast.in_view(&self.square) {
            cast.at_square(centre, self.square_axis.load(span).seen_from(Vector::splat(span, &fan.axis)), half);
        }
        cast.nearest
    }
}

/// One fan's rays under way. Distances are in lengths of (1, slope).
struct Cast<'a, S: Span, const N: usize> {
    span: S,
    fan: &'a Fan<N>,
    nearest: [Floats<S>; N],
}

impl<'a, S: Span, const N: usize> Cast<'a, S, N> {
    #[inline(always)]
    fn new(span: S, fan: &'a Fan<N>) -> Self {
        Self { span, fan, nearest: [splat(span, TINY); N] }
    }

    /// The dot product of a ray and a vector.
    #[inline(always)]
    fn along(&self, ray: usize, vector: Vector<S>) -> Floats<S> {
        if ray == 0 { vector.x } else { vector.y.mul_add_precise(self.fan.slopes[ray], vector.x) }
    }

    /// A ray from `o` along `d` meets the line through `a` along `u` at 1/t = (d × u) / ((a - o) × u).
    #[inline(always)]
    fn at_wall<const HAS_ENDS: bool>(&mut self, wall: &Wall) {
        let Self { span, fan, .. } = *self;
        let (mut gauge, mut across, mut along) = (wall.gauge.load(span), wall.across.load(span), wall.along.load(span));
        if !fan.is_central {
            across = gauge.x.mul_add_precise(fan.origin[1], (-gauge.y).mul_add_precise(fan.origin[0], across));
            along = (-gauge.x).mul_add_precise(fan.origin[0], (-gauge.y).mul_add_precise(fan.origin[1], along));
            gauge = gauge.seen_from(Vector::splat(span, &fan.axis));
        }
        let normal = -gauge.left() * (splat(span, 1.0) / across);
        // A ray's product with this is how far from the wall's centre it hits, in arms, times its nearness.
        let spot = gauge.plus(normal, -along);
        for ray in 0..N {
            let hit = self.along(ray, normal);
            let nearer = self.nearest[ray].max(hit);
            // The comparison also fails for an origin on the wall's line, whose hits are not finite.
            self.nearest[ray] = if HAS_ENDS {
                self.along(ray, spot).abs().simd_lt(hit).select(nearer, self.nearest[ray])
            } else {
                nearer
            };
        }
    }

    /// A disc's centre, unless in every lane it is out of range or outside the fan.
    #[inline(always)]
    fn in_view(&self, disc: &Disc) -> Option<Vector<S>> {
        let Self { span, fan, .. } = *self;
        let centre =
            (disc.centre.load(span) - Vector::splat(span, &fan.origin)).seen_from(Vector::splat(span, &fan.axis));
        let outside = Vector { y: centre.y.abs(), ..centre }.dot(Vector::splat(span, &fan.side));
        outside.max(centre.x - fan.range).simd_lt(disc.radius.load(span)).any_true().then_some(centre)
    }

    /// The nearer hit is at 1/t = (d · c + √(r² |d|² - (d × c)²)) / (|c|² - r²).
    #[inline(always)]
    fn at_disc(&mut self, centre: Vector<S>, radius: Floats<S>) {
        let square = radius * radius;
        let scale = splat(self.span, 1.0) / (centre.length_squared() - square).max(1e-3);
        for ray in 0..N {
            let (ahead, aside) = (self.along(ray, centre), self.along(ray, -centre.left()));
            let inside =
                (-aside).mul_add_precise(aside, if ray == 0 { square } else { square * self.fan.squared_lengths[ray] });
            // A miss is NaN, which is greater than nothing.
            let hit = (ahead + inside.sqrt()) * scale;
            self.nearest[ray] = hit.simd_gt(self.nearest[ray]).select(hit, self.nearest[ray]);
        }
    }

    /// In the square's frame, a ray is inside it where it is between both pairs of sides.
    #[inline(always)]
    fn at_square(&mut self, centre: Vector<S>, axis: Vector<S>, half: f32) {
        let (centre, one) = (centre.seen_from(axis), splat(self.span, 1.0));
        for ray in 0..N {
            let (per_x, per_y) = (one / (self.along(ray, axis) + TINY), one / (self.along(ray, axis.left()) + TINY));
            let (middle_x, middle_y) = (centre.x * per_x, centre.y * per_y);
            let (spread_x, spread_y) = (per_x.abs() * half, per_y.abs() * half);
            let enters = (middle_x - spread_x).max(middle_y - spread_y).max(1e-3);
            let leaves = (middle_x + spread_x).min(middle_y + spread_y);
            self.nearest[ray] = enters.simd_le(leaves).select(self.nearest[ray].max(one / enters), self.nearest[ray]);
        }
    }
}
