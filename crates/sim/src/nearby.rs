//! Each lane's own short list of the things near it, laid out so that lane code can loop over it.
//!
//! Slot `k` holds the `k`th thing of every lane's list. A list is copied only when its robot leaves the region
//! that it serves.

use crate::geometry::{Point, Segment, narrow};
use crate::grid::{Grid, Regions};
use crate::lanes::{LANES, Lanes, Mask, Points, Span, VECTOR, VECTORS, Vector, bound, lanes_in, splat};

/// Walls are longer at each end by this share of their coordinates, so that rounding opens no crack where two meet.
const OVERHANG: f64 = 4.0 * f32::EPSILON as f64;
/// Near the origin, rounding in the robot's own frame counts for more.
const LEAST_COORDINATE_MM: f64 = 2000.0;

/// A wall, a post or a lamp: all points within `radius` of a segment. Either the radius or the length is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thing {
    pub segment: Segment,
    pub radius: f64,
    pub friction: f64,
}

impl Thing {
    pub fn round(centre: Point, radius: f64, friction: f64) -> Self {
        Self { segment: Segment { from: centre, to: centre }, radius, friction }
    }
}

/// One lane of a [`Slot`].
#[derive(Clone, Copy, Debug)]
struct Packed {
    centre: [f32; 2],
    arm: [f32; 2],
    gauge: [f32; 2],
    size: f32,
    friction: f32,
}

/// Pads the shorter lists. It is too far away to be seen or touched.
const NOTHING: Packed = Packed { centre: [1e9, 1e9], arm: [1.0, 0.0], gauge: [1.0, 0.0], size: 1.0, friction: 0.0 };

impl Packed {
    fn new(&Thing { segment, radius, friction }: &Thing) -> Self {
        let (length, centre, friction) = (segment.length(), narrow(segment.point_at(0.5)), friction as f32);
        if length == 0.0 {
            return Self { centre, size: radius as f32, friction, ..NOTHING };
        }
        let largest =
            segment.from.iter().chain(&segment.to).fold(LEAST_COORDINATE_MM, |most, part| part.abs().max(most));
        let half = length / 2.0 + OVERHANG * largest;
        let along = |scale: f64| narrow([0, 1].map(|axis| (segment.to[axis] - segment.from[axis]) / length * scale));
        Self { centre, arm: along(half), gauge: along(1.0 / half), size: half as f32, friction }
    }
}

/// All things of one kind, indexed.
#[derive(Debug)]
pub(crate) struct Layer {
    things: Vec<Packed>,
    regions: Regions,
}

impl Layer {
    /// Each lane will hold at least the things within `reach_mm` of its robot's centre.
    pub fn new(things: &[Thing], [origin, size]: [Point; 2], reach_mm: f64, cell_mm: f64) -> Self {
        let reaches: Vec<_> = things.iter().map(|thing| (thing.segment, reach_mm + thing.radius)).collect();
        let mut grid = Grid::new(origin, size, cell_mm, &reaches);
        // Some lane nearly always holds a long list. If that is most of the world, copying lists gains nothing.
        if 2 * things.len() < 3 * grid.longest_list() && things.len() > 8 {
            grid = Grid::new(origin, size, size[0].max(size[1]), &reaches);
        }
        Self { things: things.iter().map(Packed::new).collect(), regions: Regions::new(grid) }
    }
}

/// One thing per lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    pub centre: Points,
    /// From a wall's centre to its end.
    pub arm: Points,
    /// The arm over its length squared: a dot product with it measures along the wall, in arms.
    pub gauge: Points,
    /// The length of a wall's arm, or a post's radius.
    pub size: Lanes,
    pub friction: Lanes,
    /// Where a wall's centre was from the robot's at the last survey, in arms: across the wall, and along it.
    pub across: Lanes,
    pub along: Lanes,
    /// No part of the thing was nearer than this to the robot's centre then, but for rounding.
    pub distance: Lanes,
}

impl Slot {
    #[inline(always)]
    fn set(&mut self, lane: usize, thing: &Packed) {
        self.centre.set(lane, thing.centre);
        self.arm.set(lane, thing.arm);
        self.gauge.set(lane, thing.gauge);
        self.size[lane] = thing.size;
        self.friction[lane] = thing.friction;
    }

    /// From the nearest point of a wall to `point`.
    #[inline(always)]
    pub fn offset_to<S: Span>(&self, span: S, point: Vector<S>) -> Vector<S> {
        let offset = point - self.centre.load(span);
        offset.plus(self.arm.load(span), -bound(offset.dot(self.gauge.load(span)), splat(span, 1.0)))
    }

    /// Where it may have been within `reach` of the robot's centre at the last survey.
    #[inline(always)]
    pub fn within<S: Span>(&self, span: S, reach: f32) -> Mask<S> {
        self.distance.load(span).simd_lt(reach)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    slots: Vec<Slot>,
    /// The corners of the region that each lane's list serves.
    low: Points,
    high: Points,
    counts: [u32; LANES],
    /// For each vector, its longest list.
    longest: [u32; VECTORS],
    /// For each vector, a bit for each slot that a body may touch in the next step.
    /// The last bit is always set, and stands for all slots from there on.
    close: [u64; VECTORS],
}

impl Default for Nearby {
    fn default() -> Self {
        let nowhere = Points::default();
        Self {
            slots: Vec::new(),
            low: nowhere,
            high: nowhere,
            counts: [0; LANES],
            longest: [0; VECTORS],
            close: [u64::MAX; VECTORS],
        }
    }
}

impl Nearby {
    #[inline(always)]
    pub fn slots<S: Span>(&self, span: S) -> &[Slot] {
        &self.slots[..self.length(span)]
    }

    #[inline(always)]
    pub fn close<S: Span>(&self, span: S) -> impl Iterator<Item = &Slot> {
        let (slots, bits, mut next) = (self.slots(span), self.close[span.first()], 0);
        std::iter::from_fn(move || {
            next += (bits >> next.min(63)).trailing_zeros() as usize + 1;
            slots.get(next - 1)
        })
    }

    #[inline(always)]
    fn mark_close<S: Span>(&mut self, span: S, reach: f32) {
        let mut bits = 1 << 63;
        for (index, slot) in self.slots(span).iter().take(63).enumerate() {
            bits |= u64::from(slot.within(span, reach).any_true()) << index;
        }
        self.close[span.first()..][..S::VECTORS].fill(bits);
    }

    #[inline(always)]
    fn length<S: Span>(&self, span: S) -> usize {
        self.longest[span.first()..][..S::VECTORS].iter().fold(0, |longest, &length| length.max(longest)) as usize
    }

    #[inline(always)]
    pub fn update<S: Span>(&mut self, span: S, layer: &Layer, robots: &Points) -> &mut [Slot] {
        if layer.things.is_empty() {
            return &mut [];
        }
        let (at, low, high) = (robots.load(span), self.low.load(span), self.high.load(span));
        let left =
            (at.x.simd_lt(low.x) | at.y.simd_lt(low.y) | at.x.simd_ge(high.x) | at.y.simd_ge(high.y)).to_bitmask(span);
        if left != 0 {
            self.enter(layer, left, robots);
        }
        let length = self.length(span);
        &mut self.slots[..length]
    }

    #[inline(never)]
    fn enter(&mut self, layer: &Layer, lanes: u64, robots: &Points) {
        for lane in lanes_in(lanes).map(|lane| lane % LANES) {
            let ([low, high], members) = layer.regions.around(robots.get(lane));
            self.low.set(lane, low);
            self.high.set(lane, high);
            while self.slots.len() < members.len() {
                let mut slot = Slot::default();
                (0..LANES).for_each(|lane| slot.set(lane, &NOTHING));
                self.slots.push(slot);
            }
            let before = std::mem::replace(&mut self.counts[lane], members.len() as u32) as usize;
            for (place, slot) in self.slots[..members.len().max(before)].iter_mut().enumerate() {
                slot.set(lane, members.get(place).map_or(&NOTHING, |&index| &layer.things[index as usize]));
            }
        }
        for (longest, counts) in self.longest.iter_mut().zip(self.counts.as_chunks::<VECTOR>().0) {
            *longest = counts.iter().fold(0, |longest, &count| count.max(longest));
        }
    }
}

/// What is near each lane's robot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surroundings {
    pub walls: Nearby,
    pub posts: Nearby,
    pub lamps: Nearby,
    pub robot_gates: Nearby,
    pub box_gates: Nearby,
}

impl Surroundings {
    /// Brings the walls and the posts up to date with where the robots are.
    #[inline(always)]
    pub fn survey<S: Span>(&mut self, span: S, [walls, posts]: [&Layer; 2], robots: &Points, reach: f32) {
        let position = robots.load(span);
        for wall in self.walls.update(span, walls, robots) {
            let (toward, gauge) = (wall.centre.load(span) - position, wall.gauge.load(span));
            let (across, along) = (toward.cross(gauge), toward.dot(gauge));
            wall.across.store(span, across);
            wall.along.store(span, along);
            wall.distance.store(span, across.abs().max(along.abs() - 1.0) * wall.size.load(span));
        }
        for post in self.posts.update(span, posts, robots) {
            let toward = post.centre.load(span) - position;
            post.distance.store(span, toward.x.abs().max(toward.y.abs()) - post.size.load(span));
        }
        self.walls.mark_close(span, reach);
        self.posts.mark_close(span, reach);
    }
}
