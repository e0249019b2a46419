//! Ray casting. Obstacles are brought into the robot's frame, where every ray is a constant.
//!
//! A ray's result is its nearness, 1 / distance. Rays from one origin then share one division per
//! obstacle, a hit behind the origin is negative, and the nearest hit is a plain maximum.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::geometry::{Point, direction, distance, narrow};
use crate::lanes::{Floats, Lanes, Vector, flag, keep, splat};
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
    rays: Range<usize>,
    range: f32,
    /// Zero unless every ray lies within 90 degrees of it.
    facing: [f32; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Rays {
    fans: Vec<Fan>,
    directions: Vec<[f32; 2]>,
    /// Nothing farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

impl Rays {
    /// Adds rays at `angles` from `facing`, and says where their results will lie.
    pub fn add_fan(&mut self, origin: Point, facing: f64, angles: &[f64], range: f64) -> Range<usize> {
        let rays = self.count()..self.count() + angles.len();
        self.directions.extend(angles.iter().map(|angle| narrow(direction(facing + angle))));
        let forward = angles.iter().all(|angle| angle.abs() <= 90.0);
        let facing = if forward { narrow(direction(facing)) } else { [0.0; 2] };
        // The margin keeps rounding from hiding a hit at the very end of the range.
        let range = range + 0.5;
        self.fans.push(Fan { origin: narrow(origin), rays: rays.clone(), range: range as f32, facing });
        self.reach = self.reach.max((distance(origin, [0.0; 2]) + range) as f32);
        rays
    }

    pub fn count(&self) -> usize {
        self.directions.len()
    }

    /// Beyond a ray's range, its nearness may stand for any hit out of range, or for none.
    #[simd]
    pub fn cast<S: Simd>(
        &self,
        simd: S,
        state: &State,
        near: &Surroundings,
        pushable: Option<BoxShape>,
        nearness: &mut [Lanes],
    ) {
        let (position, heading) = (state.position.load(simd), state.heading.load(simd));
        nearness.fill(Lanes::default());
        for wall in near.walls.slots() {
            self.cast_at_wall(simd, wall, position, heading, nearness);
        }
        for post in near.posts.slots() {
            if post.within(simd, self.reach).any_true() {
                let centre = (post.from.load(simd) - position).seen_from(heading);
                self.cast_at_disc(simd, centre, post.radius.load(simd), nearness);
            }
        }
        let Some(shape) = pushable else { return };
        let centre = (state.box_position.load(simd) - position).seen_from(heading);
        match shape {
            BoxShape::Round { radius } => self.cast_at_disc(simd, centre, splat(simd, radius as f32), nearness),
            BoxShape::Square { .. } => {
                let axis = state.box_heading.load(simd).seen_from(heading);
                self.cast_at_square(simd, centre, axis, shape, nearness);
            }
        }
    }

    /// A ray from `o` along `d` meets the line through `a` along `u` at 1/t = (d × u) / ((a - o) × u).
    #[simd]
    fn cast_at_wall<S: Simd>(
        &self,
        simd: S,
        wall: &Slot,
        position: Vector<S>,
        heading: Vector<S>,
        nearness: &mut [Lanes],
    ) {
        let in_reach = wall.within(simd, self.reach);
        if !in_reach.any_true() {
            return;
        }
        let (from, along) = (wall.from.load(simd) - position, wall.along.load(simd));
        let (centre_across, centre_along) = (from.cross(along), splat(simd, OVERHANG_MM) - from.dot(along));
        let length = wall.length.load(simd) + 2.0 * OVERHANG_MM;
        // Without a direction, a wall out of reach has no nearness to any ray.
        let along = along.seen_from(heading) * flag(simd, in_reach);
        let end_in_reach =
            (in_reach & (centre_along.simd_lt(self.reach) | (length - centre_along).simd_lt(self.reach))).any_true();
        for fan in &self.fans {
            let origin = Vector::splat(simd, fan.origin);
            let scaled = along * (splat(simd, 1.0) / (centre_across - origin.cross(along) + TINY));
            let rays = self.directions[fan.rays.clone()].iter().zip(&mut nearness[fan.rays.clone()]);
            if end_in_reach {
                let origin_along = centre_along + origin.dot(along);
                for (&ray, nearest) in rays {
                    let ray = Vector::splat(simd, ray);
                    let hit = ray.cross(scaled);
                    // How far along the wall the hit lies, times its nearness.
                    let place = origin_along * hit + ray.dot(along);
                    nearest.store(keep(place.simd_ge(0.0) & place.simd_le(length * hit), hit).max(nearest.load(simd)));
                }
            } else {
                for (&ray, nearest) in rays {
                    nearest.store(Vector::splat(simd, ray).cross(scaled).max(nearest.load(simd)));
                }
            }
        }
    }

    /// With `c` the centre seen from the origin, b = d · c and k = |c|² - r²: 1/t = (b + √(b² - k)) / k.
    #[simd]
    fn cast_at_disc<S: Simd>(&self, simd: S, centre: Vector<S>, radius: Floats<S>, nearness: &mut [Lanes]) {
        for fan in &self.fans {
            let centre = centre - Vector::splat(simd, fan.origin);
            if !fan.may_see(simd, centre, radius) {
                continue;
            }
            // A sensor on the rim can dip into what the robot touches. It then sees it at no distance.
            let excess = (centre.length_squared() - radius * radius).max(1e-3);
            let scale = splat(simd, 1.0) / excess;
            for (&ray, nearest) in self.directions[fan.rays.clone()].iter().zip(&mut nearness[fan.rays.clone()]) {
                let ahead = Vector::splat(simd, ray).dot(centre);
                // A miss is NaN, which fails the comparison.
                let hit = (ahead + (ahead * ahead - excess).sqrt()) * scale;
                let before = nearest.load(simd);
                nearest.store(hit.simd_gt(before).select(hit, before));
            }
        }
    }

    /// In the square's frame, a ray is inside it where it is between both pairs of sides.
    #[simd]
    fn cast_at_square<S: Simd>(
        &self,
        simd: S,
        centre: Vector<S>,
        axis: Vector<S>,
        shape: BoxShape,
        nearness: &mut [Lanes],
    ) {
        let half = shape.inner_radius() as f32;
        for fan in &self.fans {
            let centre = centre - Vector::splat(simd, fan.origin);
            if !fan.may_see(simd, centre, splat(simd, shape.outer_radius() as f32)) {
                continue;
            }
            let centre = centre.seen_from(axis);
            for (&ray, nearest) in self.directions[fan.rays.clone()].iter().zip(&mut nearness[fan.rays.clone()]) {
                let ray = Vector::splat(simd, ray).seen_from(axis);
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

impl Fan {
    /// Whether a disc, seen from the fan's origin, is in range and not wholly behind it in any lane.
    #[inline(always)]
    fn may_see<S: Simd>(&self, simd: S, centre: Vector<S>, radius: Floats<S>) -> bool {
        let range = radius + self.range;
        let in_front = (centre.dot(Vector::splat(simd, self.facing)) + radius).simd_gt(-0.5);
        (in_front & centre.length_squared().simd_lt(range * range)).any_true()
    }
}
