//! Neighbour lists: for each lane, the few walls, posts, lights or gates near its robot.
//!
//! The lists are stored side by side, so that lane code can loop over them: slot `k` holds the
//! `k`th capsule of every lane's list. A lane's list is copied from the index only when its robot
//! enters another region.

use std::sync::Arc;

use crate::geometry::{Capsule, Point, narrow};
use crate::grid::{Grid, Regions};
use crate::lanes::{
    LANES, Lanes, Mask, Points, Span, VECTOR, VECTORS, Vec2, bound, lanes_in, splat,
};
use crate::state::State;

/// Walls are longer at each end by this share of their coordinates, so that rounding opens no crack
/// where two meet.
const OVERHANG: f64 = 4.0 * f32::EPSILON as f64;
/// The overhang takes smaller coordinates to be this large, since near the origin most rounding
/// comes from the robot's own frame.
const LEAST_COORDINATE_MM: f64 = 2000.0;
/// A world with no more capsules than this is always indexed by a grid.
const FEW_CAPSULES: usize = 8;
/// The last bit of [`NeighbourList::close`], which stands for this slot and all later ones.
const LAST_BIT: usize = 63;

/// A capsule in single precision, as one lane of a [`Slot`] holds it.
#[derive(Clone, Copy, Debug)]
struct Packed {
    centre: [f32; 2],
    half_segment: [f32; 2],
    inverse_half: [f32; 2],
    size: f32,
    friction: f32,
}

/// Pads the shorter lists. It is too far away to be seen or touched.
const PADDING: Packed = Packed {
    centre: [1e9, 1e9],
    half_segment: [1.0, 0.0],
    inverse_half: [1.0, 0.0],
    size: 1.0,
    friction: 0.0,
};

impl Packed {
    fn new(
        &Capsule {
            segment,
            radius,
            friction,
        }: &Capsule,
    ) -> Self {
        let length = segment.length();
        let centre = narrow(segment.point_at(0.5));
        let friction = friction as f32;
        if length == 0.0 {
            return Self {
                centre,
                size: radius as f32,
                friction,
                ..PADDING
            };
        }
        let largest = segment
            .from
            .iter()
            .chain(&segment.to)
            .fold(LEAST_COORDINATE_MM, |most, part| part.abs().max(most));
        let half = length / 2.0 + OVERHANG * largest;
        let along = |scale: f64| {
            narrow([0, 1].map(|axis| (segment.to[axis] - segment.from[axis]) / length * scale))
        };
        Self {
            centre,
            half_segment: along(half),
            inverse_half: along(1.0 / half),
            size: half as f32,
            friction,
        }
    }
}

/// A spatial index of all capsules of one kind, such as the walls.
#[derive(Debug)]
pub(crate) struct CapsuleIndex {
    capsules: Vec<Packed>,
    regions: Regions,
}

impl CapsuleIndex {
    /// Each lane will hold at least the capsules within `reach_mm` of its robot's centre.
    pub fn new(
        capsules: &[Capsule],
        [origin, size]: [Point; 2],
        reach_mm: f64,
        cell_mm: f64,
    ) -> Self {
        let reaches: Vec<_> = capsules
            .iter()
            .map(|capsule| (capsule.segment, reach_mm + capsule.radius))
            .collect();
        let mut grid = Grid::new(origin, size, cell_mm, &reaches);
        // Some lane nearly always holds a long list. If that is most of the world, copying lists
        // gains nothing.
        if 2 * capsules.len() < 3 * grid.longest_list() && capsules.len() > FEW_CAPSULES {
            grid = Grid::new(origin, size, size[0].max(size[1]), &reaches);
        }
        Self {
            capsules: capsules.iter().map(Packed::new).collect(),
            regions: Regions::new(grid),
        }
    }
}

/// The index of one kind of capsule in each scene.
#[derive(Debug)]
pub(crate) struct SceneIndexes {
    by_scene: Vec<Arc<CapsuleIndex>>,
    /// Whether no scene has any capsule.
    is_empty: bool,
}

impl From<Vec<Arc<CapsuleIndex>>> for SceneIndexes {
    fn from(by_scene: Vec<Arc<CapsuleIndex>>) -> Self {
        Self {
            is_empty: by_scene.iter().all(|index| index.capsules.is_empty()),
            by_scene,
        }
    }
}

/// One capsule for each lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    pub centre: Points,
    /// The vector from a wall's centre to its end.
    pub half_segment: Points,
    /// `half_segment` over its squared length. A dot product with it measures along the wall in
    /// half-lengths, and a cross product measures across it.
    pub inverse_half: Points,
    /// Half of a wall's length, or a post's radius.
    pub size: Lanes,
    pub friction: Lanes,
    /// The offset from the robot to a wall's centre at the last broad phase, across the wall and in
    /// half-lengths.
    pub across: Lanes,
    /// The same offset, along the wall.
    pub along: Lanes,
    /// A lower bound, up to rounding, on the distance from the robot's centre to the capsule at the
    /// last broad phase.
    pub distance: Lanes,
}

impl Slot {
    #[inline(always)]
    fn set(&mut self, lane: usize, capsule: &Packed) {
        self.centre.set(lane, capsule.centre);
        self.half_segment.set(lane, capsule.half_segment);
        self.inverse_half.set(lane, capsule.inverse_half);
        self.size[lane] = capsule.size;
        self.friction[lane] = capsule.friction;
    }

    /// Returns the vector from the nearest point of a wall to `point`.
    #[inline(always)]
    pub fn offset_to<S: Span>(&self, span: S, point: Vec2<S>) -> Vec2<S> {
        let offset = point - self.centre.load(span);
        offset.plus(
            self.half_segment.load(span),
            -bound(offset.dot(self.inverse_half.load(span)), splat(span, 1.0)),
        )
    }

    /// Returns the lanes where the capsule may be within `reach` of the robot's centre.
    #[inline(always)]
    pub fn within<S: Span>(&self, span: S, reach: f32) -> Mask<S> {
        self.distance.load(span).simd_lt(reach)
    }
}

/// The capsules of one kind that are near each lane's robot.
#[derive(Clone, Debug)]
pub(crate) struct NeighbourList {
    slots: Vec<Slot>,
    /// The corners of the region that each lane's list serves.
    low: Points,
    high: Points,
    /// The length of each lane's list.
    counts: [u32; LANES],
    /// The length of the longest list in each SIMD vector.
    longest: [u32; VECTORS],
    /// For each SIMD vector, a bit for each slot that a body may touch in the next step.
    /// [`LAST_BIT`] is always set.
    close: [u64; VECTORS],
}

impl Default for NeighbourList {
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

impl NeighbourList {
    /// Returns the slots that any lane of the span uses.
    #[inline(always)]
    pub fn slots<S: Span>(&self, span: S) -> &[Slot] {
        &self.slots[..self.length(span)]
    }

    /// Returns the slots that a body may touch in the next step.
    #[inline(always)]
    pub fn close<S: Span>(&self, span: S) -> impl Iterator<Item = &Slot> {
        let slots = self.slots(span);
        let bits = self.close[span.first()];
        let mut next = 0;
        std::iter::from_fn(move || {
            next += (bits >> next.min(LAST_BIT)).trailing_zeros() as usize + 1;
            slots.get(next - 1)
        })
    }

    #[inline(always)]
    fn mark_close<S: Span>(&mut self, span: S, reach: f32) {
        let mut bits = 1 << LAST_BIT;
        for (index, slot) in self.slots(span).iter().take(LAST_BIT).enumerate() {
            bits |= u64::from(slot.within(span, reach).any_true()) << index;
        }
        self.close[span.first()..][..S::VECTORS].fill(bits);
    }

    #[inline(always)]
    fn length<S: Span>(&self, span: S) -> usize {
        self.longest[span.first()..][..S::VECTORS]
            .iter()
            .fold(0, |longest, &length| length.max(longest)) as usize
    }

    /// Replaces the list of each lane whose robot has left its region, and returns the slots.
    #[inline(always)]
    pub fn update<S: Span>(
        &mut self,
        span: S,
        indexes: &SceneIndexes,
        state: &State,
    ) -> &mut [Slot] {
        if indexes.is_empty {
            return &mut [];
        }
        let at = state.position.load(span);
        let low = self.low.load(span);
        let high = self.high.load(span);
        let outside = (at.x.simd_lt(low.x)
            | at.y.simd_lt(low.y)
            | at.x.simd_ge(high.x)
            | at.y.simd_ge(high.y))
        .to_bitmask(span);
        if outside != 0 {
            self.enter(indexes, outside, state);
        }
        let length = self.length(span);
        &mut self.slots[..length]
    }

    /// Copies the lists for the lanes whose bits are set.
    #[inline(never)]
    fn enter(&mut self, indexes: &SceneIndexes, lanes: u64, state: &State) {
        for lane in lanes_in(lanes).map(|lane| lane % LANES) {
            let index = &indexes.by_scene[state.scenes[lane] as usize];
            let ([low, high], members) = index.regions.around(state.position.get(lane));
            self.low.set(lane, low);
            self.high.set(lane, high);
            while self.slots.len() < members.len() {
                let mut slot = Slot::default();
                (0..LANES).for_each(|lane| slot.set(lane, &PADDING));
                self.slots.push(slot);
            }
            let before = std::mem::replace(&mut self.counts[lane], members.len() as u32) as usize;
            for (place, slot) in self.slots[..members.len().max(before)]
                .iter_mut()
                .enumerate()
            {
                slot.set(
                    lane,
                    members
                        .get(place)
                        .map_or(&PADDING, |&member| &index.capsules[member as usize]),
                );
            }
        }
        for (longest, counts) in self
            .longest
            .iter_mut()
            .zip(self.counts.as_chunks::<VECTOR>().0)
        {
            *longest = counts.iter().fold(0, |longest, &count| count.max(longest));
        }
    }
}

/// All neighbour lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct Neighbours {
    pub walls: NeighbourList,
    pub posts: NeighbourList,
    pub lights: NeighbourList,
    pub robot_gates: NeighbourList,
    pub box_gates: NeighbourList,
}

impl Neighbours {
    /// Makes a lane fetch all its lists anew, since it has moved to another scene.
    pub fn forget(&mut self, lane: usize) {
        let Self {
            walls,
            posts,
            lights,
            robot_gates,
            box_gates,
        } = self;
        for list in [walls, posts, lights, robot_gates, box_gates] {
            list.high.set(lane, [f32::MIN; 2]);
        }
    }

    /// Updates the lists of walls and posts, bounds the distance to each, and marks as close those
    /// within `reach` of a robot.
    #[inline(always)]
    pub fn broad_phase<S: Span>(
        &mut self,
        span: S,
        walls: &SceneIndexes,
        posts: &SceneIndexes,
        state: &State,
        reach: f32,
    ) {
        let position = state.position.load(span);
        for wall in self.walls.update(span, walls, state) {
            let toward = wall.centre.load(span) - position;
            let inverse_half = wall.inverse_half.load(span);
            let across = toward.cross(inverse_half);
            let along = toward.dot(inverse_half);
            wall.across.store(span, across);
            wall.along.store(span, along);
            wall.distance.store(
                span,
                across.abs().max(along.abs() - 1.0) * wall.size.load(span),
            );
        }
        for post in self.posts.update(span, posts, state) {
            let toward = post.centre.load(span) - position;
            post.distance.store(
                span,
                toward.x.abs().max(toward.y.abs()) - post.size.load(span),
            );
        }
        self.walls.mark_close(span, reach);
        self.posts.mark_close(span, reach);
    }
}
