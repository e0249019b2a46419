//! A grid of square cells over a world, and the cell that each lane's point falls in.

use crate::geometry::{Point, narrow};
use crate::lanes::{Floats, LANES, Lanes, Span, Vec2};

/// From this number on, the lowest bit of an `f32` counts ones.
const MAX_SIDE: u32 = 1 << 23;

#[derive(Debug)]
pub(super) struct Cells {
    origin: [f32; 2],
    per_mm: f32,
    /// The last column and the last row that reach into the world.
    last: [f32; 2],
}

impl Cells {
    pub fn new([origin, size]: [Point; 2], cell_mm: f64) -> Self {
        Self {
            origin: narrow(origin),
            per_mm: (1.0 / cell_mm) as f32,
            last: counts(size, cell_mm).map(|count| (count.min(MAX_SIDE as usize) - 1) as f32),
        }
    }

    /// Returns the column and the row of each of the span's lanes, counted from the bottom left. A
    /// point beyond the world has the nearest cell within it.
    #[inline(always)]
    pub fn of<S: Span>(&self, span: S, points: Vec2<S>) -> [[u32; LANES]; 2] {
        let offset = points - Vec2::splat(span, &self.origin);
        [self.along(span, 0, offset.x), self.along(span, 1, offset.y)]
    }

    #[inline(always)]
    fn along<S: Span>(&self, span: S, axis: usize, mm: Floats<S>) -> [u32; LANES] {
        let cells = (mm * self.per_mm).floor().max(0.0).min(self.last[axis]);
        // This puts a whole number into the lowest bits. A cast would not be vectorised.
        let mut shifted = Lanes::default();
        shifted.store(span, cells + MAX_SIDE as f32);
        let mut indices = [0; LANES];
        for (index, value) in indices.iter_mut().zip(shifted.0) {
            *index = value.to_bits() & (MAX_SIDE - 1);
        }
        indices
    }
}

/// Returns the columns and the rows that cover a world of this size.
pub(super) fn counts(size: Point, cell_mm: f64) -> [usize; 2] {
    // Rounding must not add a cell to a size that is a whole number of them.
    const SLACK: f64 = 1e-6;
    size.map(|side| (side / cell_mm - SLACK).ceil().max(1.0) as usize)
}

/// Lays paint over the shades so far. NaN stands for no paint.
#[inline(always)]
pub(super) fn cover<S: Span>(span: S, shades: &mut Lanes, paint: Floats<S>) {
    shades.store(span, paint.is_nan().select(shades.load(span), paint));
}
