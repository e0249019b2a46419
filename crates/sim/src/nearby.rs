//! Each lane's own short list of the things near it, laid out so that lane code can loop over it.
//!
//! Slot `k` holds the `k`th thing of every lane's list. A list is copied only when its robot enters
//! a cell with other contents.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::geometry::{Point, Segment, narrow};
use crate::grid::Grid;
use crate::lanes::{Floats, LANES, Lanes, Points, Vector, lanes_in, splat};

/// A wall, a post or a lamp: all points within `radius` of a segment, which may have no length.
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

#[derive(Clone, Copy, Debug)]
struct Packed {
    from: [f32; 2],
    along: [f32; 2],
    length: f32,
    radius: f32,
    friction: f32,
}

/// Pads the shorter lists. It is too far away to be seen or touched.
const NOTHING: Packed = Packed { from: [1e9, 1e9], along: [1.0, 0.0], length: 0.0, radius: 0.0, friction: 0.0 };

/// All things of one kind, indexed.
#[derive(Debug)]
pub(crate) struct Layer {
    things: Vec<Packed>,
    grid: Grid,
}

impl Layer {
    /// Each lane will hold at least the things within `reach_mm` of its robot's centre.
    pub fn new(things: &[Thing], [origin, size]: [Point; 2], reach_mm: f64, cell_mm: f64) -> Self {
        let reaches: Vec<_> = things.iter().map(|thing| (thing.segment, reach_mm + thing.radius)).collect();
        let pack = |&Thing { segment, radius, friction }: &Thing| {
            let length = segment.length();
            let along = [0, 1].map(|axis| (segment.to[axis] - segment.from[axis]) / length);
            Packed {
                from: narrow(segment.from),
                along: if length > 0.0 { narrow(along) } else { NOTHING.along },
                length: length as f32,
                radius: radius as f32,
                friction: friction as f32,
            }
        };
        Self { things: things.iter().map(pack).collect(), grid: Grid::new(origin, size, cell_mm, &reaches) }
    }
}

/// One thing per lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    pub from: Points,
    /// A unit vector.
    pub along: Points,
    pub length: Lanes,
    pub radius: Lanes,
    pub friction: Lanes,
    /// The square of the distance from the robot's centre to the segment, at the last update.
    pub distance_squared: Lanes,
}

impl Slot {
    fn set(&mut self, lane: usize, thing: &Packed) {
        self.from.set(lane, thing.from);
        self.along.set(lane, thing.along);
        self.length[lane] = thing.length;
        self.radius[lane] = thing.radius;
        self.friction[lane] = thing.friction;
    }

    /// From the nearest point of the segment to `point`.
    #[inline(always)]
    pub fn offset_to<S: Simd>(&self, simd: S, point: Vector<S>) -> Vector<S> {
        let (offset, along) = (point - self.from.load(simd), self.along.load(simd));
        offset - along * offset.dot(along).max(0.0).min(self.length.load(simd))
    }

    /// Where the thing's surface was within `reach` of the robot's centre at the last update.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, reach: f32) -> crate::lanes::Mask<S> {
        let reach = self.radius.load(simd) + reach;
        self.distance_squared.load(simd).simd_lt(reach * reach)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    slots: Vec<Slot>,
    cells: Lanes,
    counts: [usize; LANES],
    longest: usize,
}

impl Default for Nearby {
    fn default() -> Self {
        Self { slots: Vec::new(), cells: Lanes::splat(-1.0), counts: [0; LANES], longest: 0 }
    }
}

impl Nearby {
    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        &self.slots[..self.longest]
    }

    #[simd]
    pub fn update<S: Simd>(&mut self, simd: S, layer: &Layer, position: Vector<S>) {
        if layer.things.is_empty() {
            return;
        }
        let grid = &layer.grid;
        let in_cells = (position - Vector::splat(simd, grid.origin)) * splat(simd, grid.cells_per_mm);
        let cells = cell_index(in_cells.y, grid.rows) * grid.columns as f32 + cell_index(in_cells.x, grid.columns);
        let moved = cells.simd_ne(self.cells.load(simd)).to_bitmask();
        if moved != 0 {
            self.enter(layer, moved, cells.into());
        }
        for slot in &mut self.slots[..self.longest] {
            slot.distance_squared.store(slot.offset_to(simd, position).length_squared());
        }
    }

    #[inline(always)]
    fn enter(&mut self, layer: &Layer, moved: u64, cells: Lanes) {
        for lane in lanes_in(moved) {
            let members = layer.grid.members(cells[lane] as usize);
            let left = self.cells[lane];
            if left >= 0.0 && layer.grid.members(left as usize).iter().eq(members) {
                continue;
            }
            while self.slots.len() < members.len() {
                let mut slot = Slot::default();
                (0..LANES).for_each(|lane| slot.set(lane, &NOTHING));
                self.slots.push(slot);
            }
            let things = members.iter().map(|&index| &layer.things[index as usize]).chain(std::iter::repeat(&NOTHING));
            for (slot, thing) in self.slots[..members.len().max(self.counts[lane])].iter_mut().zip(things) {
                slot.set(lane, thing);
            }
            self.counts[lane] = members.len();
        }
        self.cells = cells;
        self.longest = self.counts.into_iter().max().unwrap_or(0);
    }
}

#[inline(always)]
fn cell_index<S: Simd>(coordinate: Floats<S>, count: usize) -> Floats<S> {
    coordinate.max(0.0).min((count - 1) as f32).floor()
}

/// What is near each lane's robot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surroundings {
    pub walls: Nearby,
    pub posts: Nearby,
    pub lamps: Nearby,
}
