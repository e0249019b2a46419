//! A fine grid that knows the paint of every cell which has only one.

use std::ops::Range;

use super::cells::{Cells, counts, cover};
use super::pieces::{Piece, Polygon};
use crate::geometry::{Point, Segment};
use crate::grid::cells_near;
use crate::lanes::{LANES, Lanes, Span, Vec2};

/// The code of a cell that no patch touches.
const UNPAINTED: u8 = 0;
/// The code of a cell that a patch's edge may cross. Other codes name a shade.
const MIXED: u8 = u8::MAX;
/// No point of a cell is farther from its centre than this many sides, even after rounding.
const CELL_RADIUS: f64 = 0.75;

#[derive(Debug)]
pub(super) struct Raster {
    origin: Point,
    cells_per_mm: f64,
    counts: [usize; 2],
    cells: Cells,
    /// A code for each cell, row by row from the bottom.
    codes: Vec<u8>,
    /// The shade of each code, or NaN if it has none.
    shades: [f32; 256],
    codes_in_use: usize,
}

impl Raster {
    pub fn new(pieces: &[Piece], [origin, size]: [Point; 2], cell_mm: f64) -> Self {
        let counts = counts(size, cell_mm);
        let mut raster = Self {
            origin,
            cells_per_mm: 1.0 / cell_mm,
            counts,
            codes: vec![UNPAINTED; counts[0] * counts[1]],
            cells: Cells::new([origin, size], cell_mm),
            shades: [f32::NAN; 256],
            codes_in_use: 1,
        };
        for piece in pieces {
            let code = raster.code_of(piece.shade);
            match &piece.polygon {
                Some(polygon) => raster.paint_polygon(piece, polygon, code),
                None => raster.paint_around(piece.middle, piece.radius, code),
            }
        }
        raster
    }

    /// Writes the shade of each of these lanes whose point is in a painted cell. Returns a bit for
    /// each whose point is in a mixed one.
    ///
    /// No branch depends on a cell, since a robot that follows a line makes them unpredictable.
    #[inline(always)]
    pub fn paint<S: Span>(
        &self,
        span: S,
        lanes: Range<usize>,
        points: Vec2<S>,
        shades: &mut Lanes,
    ) -> u64 {
        let [column, row] = self.cells.of(span, points);
        let mut cells = [0; LANES];
        for lane in 0..LANES {
            cells[lane] = row[lane] * self.counts[0] as u32 + column[lane];
        }
        let mut paint = Lanes([f32::NAN; LANES]);
        let mut mixed = 0;
        for lane in lanes.map(|lane| lane % LANES) {
            let code = self.codes[cells[lane] as usize];
            paint[lane] = self.shades[usize::from(code)];
            mixed |= u64::from(code == MIXED) << lane;
        }
        cover(span, shades, paint.load(span));
        mixed
    }

    fn in_cells(&self, point: Point) -> Point {
        [0, 1].map(|axis| (point[axis] - self.origin[axis]) * self.cells_per_mm)
    }

    /// Once the codes have run out, further shades are always looked up exactly.
    fn code_of(&mut self, shade: f32) -> u8 {
        let known = self.shades[..self.codes_in_use]
            .iter()
            .position(|&known| known == shade);
        let code = known.unwrap_or(self.codes_in_use);
        if known.is_none() && code < usize::from(MIXED) {
            self.shades[code] = shade;
            self.codes_in_use += 1;
        }
        code as u8
    }

    /// Paints the cells that lie wholly within `radius` of a segment, and marks those on the edge.
    fn paint_around(&mut self, segment: Segment, radius: f64, code: u8) {
        let segment = Segment {
            from: self.in_cells(segment.from),
            to: self.in_cells(segment.to),
        };
        let radius = radius * self.cells_per_mm;
        let columns = self.counts[0];
        for cell in cells_near(segment, radius + CELL_RADIUS, self.counts) {
            if self.codes[cell] != code {
                let centre = [(cell % columns) as f64 + 0.5, (cell / columns) as f64 + 0.5];
                let distance = segment.distance_to(centre);
                if distance + CELL_RADIUS < radius {
                    self.codes[cell] = code;
                } else if distance - CELL_RADIUS <= radius {
                    self.codes[cell] = MIXED;
                }
            }
        }
    }

    /// Paints the cells whose centre is inside, and then marks those that an edge comes near.
    fn paint_polygon(&mut self, piece: &Piece, polygon: &Polygon, code: u8) {
        let [columns, rows] = self.counts;
        let middle = self.in_cells(piece.middle.from)[1];
        let radius = piece.radius * self.cells_per_mm;
        for row in (middle - radius) as usize..rows.min((middle + radius + 1.0) as usize) {
            let y = self.origin[1] + (row as f64 + 0.5) / self.cells_per_mm;
            let column = |x: f64| (self.in_cells([x, y])[0].round() as usize).min(columns);
            let mut crossings: Vec<_> = polygon.crossings(y).map(column).collect();
            crossings.sort_unstable();
            for &[start, end] in crossings.as_chunks().0 {
                self.codes[row * columns..][start..end].fill(code);
            }
        }
        for &edge in &polygon.edges {
            self.paint_around(edge, 0.0, MIXED);
        }
    }
}
