//! Ray casting. Obstacles are brought into the robot's frame, where every ray is a constant.
//!
//! A ray's result is its nearness, 1 / distance. Rays from one origin then share one division per
//! obstacle, a hit behind the origin is negative, and the nearest hit is a plain maximum.
//!
//! Each obstacle takes one short loop over the origins and one over the rays. Their rounds do not depend on
//! each other, so the processor overlaps them and never waits for a division.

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

/// Rays that share an origin.
#[derive(Debug)]
struct Fan {
    origin: [f32; 2],
    range: f32,
    /// Every ray lies in the wedge behind these three unit vectors. They are zero for a fan too wide for that.
    wedge: [[f32; 2]; 3],
}

#[derive(Debug)]
struct Ray {
    direction: [f32; 2],
    fan: usize,
}

/// One obstacle as one fan's origin sees it.
#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    vector: Points,
    size: Lanes,
    scale: Lanes,
    in_view: bool,
}

/// The results of a cast, and room for its work.
#[derive(Clone, Debug)]
pub(crate) struct Hits {
    /// Beyond a ray's range, its nearness may stand for any hit out of range, or for none.
    pub nearness: Vec<Lanes>,
    seen: Vec<Seen>,
}

#[derive(Debug, Default)]
pub(crate) struct Rays {
    fans: Vec<Fan>,
    rays: Vec<Ray>,
    /// Nothing farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

impl Rays {
    /// Adds rays at `angles` from `facing`. Results lie in the order in which rays were added.
    pub fn add_fan(&mut self, origin: Point, facing: f64, angles: &[f64], range: f64) {
        let fan = self.fans.len();
        self.rays.extend(angles.iter().map(|angle| Ray { direction: narrow(direction(facing + angle)), fan }));
        let spread = angles.iter().fold(0.1, |spread: f64, angle| spread.max(angle.abs() + 0.1));
        let wedge = [90.0 + spread, -90.0 - spread, 180.0]
            .map(|angle| if spread < 90.0 { narrow(direction(facing + angle)) } else { [0.0; 2] });
        // The margin keeps rounding from hiding a hit at the very end of the range.
        let range = range + 0.5;
        self.fans.push(Fan { origin: narrow(origin), range: range as f32, wedge });
        self.reach = self.reach.max((distance(origin, [0.0; 2]) + range) as f32);
    }

    pub fn count(&self) -> usize {
        self.rays.len()
    }

    pub fn no_hits(&self) -> Hits {
        Hits { nearness: vec![Lanes::default(); self.count()], seen: vec![Seen::default(); self.fans.len()] }
    }

    #[simd]
    pub fn cast<S: Simd>(
        &self,
        simd: S,
        state: &State,
        near: &Surroundings,
        pushable: Option<BoxShape>,
        hits: &mut Hits,
    ) {
        let (position, heading) = (state.position.load(simd), state.heading.load(simd));
        hits.nearness.fill(Lanes::default());
        for wall in near.walls.slots() {
            self.cast_at_wall(simd, wall, position, heading, hits);
        }
        for post in near.posts.slots() {
            if post.within(simd, self.reach).any_true() {
                self.cast_at_disc(
                    simd,
                    (post.from.load(simd) - position).seen_from(heading),
                    post.radius.load(simd),
                    hits,
                );
            }
        }
        let Some(shape) = pushable else { return };
        let (centre, radius) =
            ((state.box_position.load(simd) - position).seen_from(heading), splat(simd, shape.outer_radius() as f32));
        match shape {
            BoxShape::Round { .. } => self.cast_at_disc(simd, centre, radius, hits),
            BoxShape::Square { side } => {
                self.look_at_disc(simd, centre, radius, &mut hits.seen);
                self.cast_at_square(simd, state.box_heading.load(simd).seen_from(heading), side as f32 / 2.0, hits);
            }
        }
    }

    /// A ray from `o` along `d` meets the line through `a` along `u` at 1/t = (d × u) / ((a - o) × u).
    #[inline(always)]
    fn cast_at_wall<S: Simd>(&self, simd: S, wall: &Slot, position: Vector<S>, heading: Vector<S>, hits: &mut Hits) {
        let in_reach = wall.within(simd, self.reach);
        if !in_reach.any_true() {
            return;
        }
        let (from, along) = (wall.from.load(simd) - position, wall.along.load(simd));
        let (across, offset) = (from.cross(along), splat(simd, OVERHANG_MM) - from.dot(along));
        let length = wall.length.load(simd) + 2.0 * OVERHANG_MM;
        // Without a direction, a wall out of reach has no nearness to any ray.
        let along = along.seen_from(heading) * flag(simd, in_reach);
        for (fan, seen) in self.fans.iter().zip(&mut hits.seen) {
            seen.scale.store(splat(simd, 1.0) / (across - Vector::splat(simd, fan.origin).cross(along) + TINY));
        }
        let rays = self.rays.iter().zip(&mut hits.nearness);
        if (in_reach & offset.min(length - offset).simd_lt(self.reach)).any_true() {
            for (fan, seen) in self.fans.iter().zip(&mut hits.seen) {
                seen.size.store(offset + Vector::splat(simd, fan.origin).dot(along));
            }
            for (ray, nearest) in rays {
                let (direction, seen) = (Vector::splat(simd, ray.direction), &hits.seen[ray.fan]);
                let hit = direction.cross(along) * seen.scale.load(simd);
                // How far along the wall the hit lies, times its nearness.
                let place = seen.size.load(simd) * hit + direction.dot(along);
                nearest.store(keep(place.simd_ge(0.0) & place.simd_le(length * hit), hit).max(nearest.load(simd)));
            }
        } else {
            // With both ends out of reach, the wall is as good as endless.
            for (ray, nearest) in rays {
                let hit = Vector::splat(simd, ray.direction).cross(along) * hits.seen[ray.fan].scale.load(simd);
                nearest.store(hit.max(nearest.load(simd)));
            }
        }
    }

    /// Finds a disc's centre `c` from each origin, and k = |c|² - r². It is in view unless, in every
    /// lane, it is out of range or outside the fan.
    #[inline(always)]
    fn look_at_disc<S: Simd>(&self, simd: S, centre: Vector<S>, radius: Floats<S>, seen: &mut [Seen]) {
        for (fan, seen) in self.fans.iter().zip(seen) {
            let (centre, range) = (centre - Vector::splat(simd, fan.origin), radius + fan.range);
            let ([left, right, back], square) = (fan.wedge, centre.length_squared());
            let outside = centre
                .dot(Vector::splat(simd, left))
                .max(centre.dot(Vector::splat(simd, right)))
                .max(centre.dot(Vector::splat(simd, back)));
            seen.in_view = (outside.simd_lt(radius + 0.1) & square.simd_lt(range * range)).any_true();
            if seen.in_view {
                let excess = (square - radius * radius).max(1e-3);
                seen.vector.store(centre);
                seen.size.store(excess);
                seen.scale.store(splat(simd, 1.0) / excess);
            }
        }
    }

    /// With b = d · c, the nearer hit is at 1/t = (b + √(b² - k)) / k.
    #[simd]
    fn cast_at_disc<S: Simd>(&self, simd: S, centre: Vector<S>, radius: Floats<S>, hits: &mut Hits) {
        self.look_at_disc(simd, centre, radius, &mut hits.seen);
        for (ray, nearest) in self.rays.iter().zip(&mut hits.nearness) {
            let seen = &hits.seen[ray.fan];
            if seen.in_view {
                let ahead = Vector::splat(simd, ray.direction).dot(seen.vector.load(simd));
                let inside = ahead * ahead - seen.size.load(simd);
                let hit = (ahead + inside.sqrt()) * seen.scale.load(simd);
                nearest.store(keep(inside.simd_ge(0.0), hit).max(nearest.load(simd)));
            }
        }
    }

    /// In the square's frame, a ray is inside it where it is between both pairs of sides.
    #[simd]
    fn cast_at_square<S: Simd>(&self, simd: S, axis: Vector<S>, half: f32, hits: &mut Hits) {
        for (ray, nearest) in self.rays.iter().zip(&mut hits.nearness) {
            let seen = &hits.seen[ray.fan];
            if seen.in_view {
                let (centre, ray) =
                    (seen.vector.load(simd).seen_from(axis), Vector::splat(simd, ray.direction).seen_from(axis));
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
