//! Ray casting. Obstacles are brought into the robot's frame, where every ray is a constant.
//!
//! A ray's result is its nearness, 1 / distance. Rays from one origin then share one division per
//! obstacle, a hit behind the origin is negative, and the nearest hit is a plain maximum.
//!
//! Each obstacle takes two short loops over the fans, the first for the divisions. Their rounds do not depend on
//! each other, so the processor overlaps them, and they are small enough to stay in registers.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::geometry::{Point, direction, distance, narrow};
use crate::lanes::{Floats, Lanes, Points, Vector, flag, keep, splat};
use crate::nearby::{Slot, Surroundings};
use crate::state::State;
use crate::world::BoxShape;

/// Added to a divisor: too small to change any value but 0.
const TINY: f32 = 1e-20;
/// Walls are this much longer at each end, so that rounding opens no crack where two meet.
const OVERHANG_MM: f32 = 0.01;

/// A ray as the robot's description gives it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub origin: Point,
    pub degrees: f64,
    pub range: f64,
}

/// `N` rays that share an origin.
#[derive(Debug)]
struct Fan<const N: usize> {
    origin: [f32; 2],
    directions: [[f32; 2]; N],
    range: f32,
    /// The outward normals of two half-planes that hold all the rays; zero for a fan too wide for that.
    sides: [[f32; 2]; 2],
}

/// One obstacle as one fan's origin sees it.
#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    vector: Points,
    size: Lanes,
    scale: Lanes,
}

/// The results of a cast, and room for its work.
#[derive(Clone, Debug)]
pub(crate) struct Hits {
    /// In the order of the beams. Beyond a ray's range, it may stand for any hit out of range, or for none.
    pub nearness: Vec<Lanes>,
    seen: Vec<Seen>,
    in_view: Vec<bool>,
}

#[derive(Debug)]
pub(crate) struct Rays {
    /// As many of the first beams as come in threes, and then the rest.
    triples: Vec<Fan<3>>,
    singles: Vec<Fan<1>>,
    /// Nothing farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

impl<const N: usize> Fan<N> {
    fn new(beams: &[Beam; N]) -> Self {
        let turns = beams.map(|beam| libm::remainder(beam.degrees - beams[0].degrees, 360.0));
        // The margins keep rounding from hiding a hit at the very edge, and a lone ray from seeing behind itself.
        let margin = if N == 1 { 20.0 } else { 1.0 };
        let [right, left] =
            [turns.into_iter().fold(0.0, f64::min) - margin, turns.into_iter().fold(0.0, f64::max) + margin];
        Self {
            origin: narrow(beams[0].origin),
            directions: beams.map(|beam| narrow(direction(beam.degrees))),
            range: beams.iter().map(|beam| beam.range).fold(0.0, f64::max) as f32 + 0.5,
            sides: [left + 90.0, right - 90.0]
                .map(|turn| if left - right < 180.0 { narrow(direction(beams[0].degrees + turn)) } else { [0.0; 2] }),
        }
    }
}

impl Rays {
    pub fn new(beams: &[Beam]) -> Self {
        let share_origin = |three: &&[Beam; 3]| three.iter().all(|beam| beam.origin == three[0].origin);
        let triples: Vec<_> = beams.as_chunks().0.iter().take_while(share_origin).map(Fan::new).collect();
        Self {
            singles: beams[3 * triples.len()..].as_chunks().0.iter().map(Fan::new).collect(),
            triples,
            reach: beams.iter().map(|beam| distance(beam.origin, [0.0; 2]) + beam.range + 0.5).fold(0.0, f64::max)
                as f32,
        }
    }

    pub fn no_hits(&self) -> Hits {
        let (rays, fans) = (3 * self.triples.len() + self.singles.len(), self.triples.len().max(self.singles.len()));
        Hits { nearness: vec![Lanes::default(); rays], seen: vec![Seen::default(); fans], in_view: vec![false; fans] }
    }

    #[inline(always)]
    pub fn cast<S: Simd>(
        &self,
        simd: S,
        state: &State,
        near: &Surroundings,
        pushable: Option<BoxShape>,
        hits: &mut Hits,
    ) {
        let Hits { nearness, seen, in_view } = hits;
        let (threes, ones) = nearness.split_at_mut(3 * self.triples.len());
        if !threes.is_empty() {
            Caster { fans: &self.triples, nearness: threes.as_chunks_mut().0, seen, in_view, reach: self.reach }
                .cast(simd, state, near, pushable);
        }
        if !ones.is_empty() {
            Caster { fans: &self.singles, nearness: ones.as_chunks_mut().0, seen, in_view, reach: self.reach }
                .cast(simd, state, near, pushable);
        }
    }
}

struct Caster<'a, const N: usize> {
    fans: &'a [Fan<N>],
    nearness: &'a mut [[Lanes; N]],
    seen: &'a mut [Seen],
    in_view: &'a mut [bool],
    reach: f32,
}

impl<const N: usize> Caster<'_, N> {
    #[simd]
    fn cast<S: Simd>(mut self, simd: S, state: &State, near: &Surroundings, pushable: Option<BoxShape>) {
        let (position, heading) = (state.position.load(simd), state.heading.load(simd));
        self.nearness.fill([Lanes::default(); N]);
        for wall in near.walls.slots() {
            self.at_wall(simd, wall, position, heading);
        }
        for post in near.posts.slots() {
            if post.within(simd, self.reach).any_true() {
                self.at_disc(simd, (post.from.load(simd) - position).seen_from(heading), post.radius.load(simd));
            }
        }
        let Some(shape) = pushable else { return };
        let (centre, radius) =
            ((state.box_position.load(simd) - position).seen_from(heading), splat(simd, shape.outer_radius() as f32));
        match shape {
            BoxShape::Round { .. } => self.at_disc(simd, centre, radius),
            BoxShape::Square { side } => {
                self.look_at_disc(simd, centre, radius);
                self.at_square(simd, state.box_heading.load(simd).seen_from(heading), side as f32 / 2.0);
            }
        }
    }

    /// A ray from `o` along `d` meets the line through `a` along `u` at 1/t = (d × u) / ((a - o) × u).
    #[inline(always)]
    fn at_wall<S: Simd>(&mut self, simd: S, wall: &Slot, position: Vector<S>, heading: Vector<S>) {
        let in_reach = wall.within(simd, self.reach);
        if !in_reach.any_true() {
            return;
        }
        let (from, along) = (wall.from.load(simd) - position, wall.along.load(simd));
        let (across, offset) = (from.cross(along), splat(simd, OVERHANG_MM) - from.dot(along));
        let length = wall.length.load(simd) + 2.0 * OVERHANG_MM;
        let end_in_reach = (in_reach & offset.min(length - offset).simd_lt(self.reach)).any_true();
        // Without a direction, a wall out of reach has no nearness to any ray.
        let along = along.seen_from(heading) * flag(simd, in_reach);
        for (fan, seen) in self.fans.iter().zip(self.seen.iter_mut()) {
            let [x, y] = fan.origin;
            seen.scale
                .store(splat(simd, 1.0) / (along.x.mul_add_precise(y, along.y.mul_add_precise(-x, across)) + TINY));
        }
        let fans = self.fans.iter().zip(self.seen.iter()).zip(self.nearness.iter_mut());
        if end_in_reach {
            for ((fan, seen), nearness) in fans {
                let (scaled, offset) =
                    (along * seen.scale.load(simd), offset + Vector::splat(simd, fan.origin).dot(along));
                for (&direction, nearest) in fan.directions.iter().zip(nearness) {
                    let direction = Vector::splat(simd, direction);
                    let hit = direction.cross(scaled);
                    // How far along the wall the hit lies, times its nearness.
                    let place = offset.mul_add_precise(hit, direction.dot(along));
                    nearest.store(keep(place.simd_ge(0.0) & place.simd_le(length * hit), hit).max(nearest.load(simd)));
                }
            }
        } else {
            // With both ends out of reach, the wall is as good as endless.
            for ((fan, seen), nearness) in fans {
                let scaled = along * seen.scale.load(simd);
                for (&direction, nearest) in fan.directions.iter().zip(nearness) {
                    nearest.store(Vector::splat(simd, direction).cross(scaled).max(nearest.load(simd)));
                }
            }
        }
    }

    /// Finds a disc's centre `c` from each origin, and k = |c|² - r². It is in view unless, in every
    /// lane, it is out of range or outside the fan.
    #[inline(always)]
    fn look_at_disc<S: Simd>(&mut self, simd: S, centre: Vector<S>, radius: Floats<S>) {
        for ((fan, seen), in_view) in self.fans.iter().zip(self.seen.iter_mut()).zip(self.in_view.iter_mut()) {
            let centre = centre - Vector::splat(simd, fan.origin);
            let outside =
                centre.dot(Vector::splat(simd, fan.sides[0])).max(centre.dot(Vector::splat(simd, fan.sides[1])));
            let (square, range) = (centre.length_squared(), radius + fan.range);
            *in_view = (outside.simd_lt(radius) & square.simd_lt(range * range)).any_true();
            if *in_view {
                let excess = (square - radius * radius).max(1e-3);
                *seen = Seen { vector: centre.into(), size: excess.into(), scale: (splat(simd, 1.0) / excess).into() };
            }
        }
    }

    /// With b = d · c, the nearer hit is at 1/t = (b + √(b² - k)) / k.
    #[inline(always)]
    fn at_disc<S: Simd>(&mut self, simd: S, centre: Vector<S>, radius: Floats<S>) {
        self.look_at_disc(simd, centre, radius);
        for (((fan, seen), nearness), in_view) in
            self.fans.iter().zip(self.seen.iter()).zip(self.nearness.iter_mut()).zip(self.in_view.iter())
        {
            if !in_view {
                continue;
            }
            for (&direction, nearest) in fan.directions.iter().zip(nearness) {
                let ahead = Vector::splat(simd, direction).dot(seen.vector.load(simd));
                let inside = ahead.mul_sub_precise(ahead, seen.size.load(simd));
                let hit = (ahead + inside.sqrt()) * seen.scale.load(simd);
                nearest.store(keep(inside.simd_ge(0.0), hit).max(nearest.load(simd)));
            }
        }
    }

    /// In the square's frame, a ray is inside it where it is between both pairs of sides.
    #[inline(always)]
    fn at_square<S: Simd>(&mut self, simd: S, axis: Vector<S>, half: f32) {
        for (((fan, seen), nearness), in_view) in
            self.fans.iter().zip(self.seen.iter()).zip(self.nearness.iter_mut()).zip(self.in_view.iter())
        {
            if !in_view {
                continue;
            }
            let centre = seen.vector.load(simd).seen_from(axis);
            for (&direction, nearest) in fan.directions.iter().zip(nearness) {
                let ray = Vector::splat(simd, direction).seen_from(axis);
                let (per_x, per_y) = (splat(simd, 1.0) / (ray.x + TINY), splat(simd, 1.0) / (ray.y + TINY));
                let (middle_x, middle_y) = (centre.x * per_x, centre.y * per_y);
                let (spread_x, spread_y) = (per_x.abs() * half, per_y.abs() * half);
                let enters = (middle_x - spread_x).max(middle_y - spread_y).max(1e-3);
                let leaves = (middle_x + spread_x).min(middle_y + spread_y);
                nearest.store(keep(enters.simd_le(leaves), splat(simd, 1.0) / enters).max(nearest.load(simd)));
            }
        }
    }
}
