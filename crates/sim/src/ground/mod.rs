//! The shade of the floor at any point.
//!
//! The answer is exact, yet nearly always costs one look into a fine grid ([`raster`]). Only in a
//! cell that the edge of a patch crosses are the patches themselves asked ([`pieces`]).

mod cells;
mod paint;
mod pieces;
mod raster;

use std::ops::Range;
use std::sync::Arc;

use self::cells::{Cells, cover};
pub use self::paint::{GroundPicture, Patch, PatchShape};
use self::pieces::{Piece, Pieces};
use self::raster::Raster;
use crate::frame::LocalFrame;
use crate::geometry::Point;
use crate::lanes::{Floats, LANES, Lanes, Points, Span, Vec2, lanes_in};
use crate::world::World;

const WHITE: f32 = 1.0;
const FINEST_CELL_MM: f64 = 0.25;
/// The most cells in one world's grid, and in those of all scenes together.
const MOST_CELLS: f64 = 8e6;
const MOST_CELLS_IN_ALL: f64 = 64e6;
/// Cells grow if patches would paint each of them more often than this.
const MOST_COATS: f64 = 8.0;
/// A cell of the pieces' index is this many of the fine cells wide.
const CELLS_PER_INDEX_CELL: f64 = 10.0;

/// The floor of one world, in the simulator's frame.
#[derive(Debug)]
pub(crate) struct Ground {
    /// The world's bottom left and top right corners.
    corners: [Point; 2],
    /// There is none without patches.
    raster: Option<Raster>,
    pieces: Pieces,
    picture: Option<Picture>,
}

#[derive(Debug)]
struct Picture {
    pixels: Arc<GroundPicture>,
    rows: usize,
    cells: Cells,
}

impl Ground {
    /// Indexes the floor of one among this many scenes.
    pub fn new(world: &World, frame: LocalFrame, scenes: usize) -> Self {
        let origin = frame.local(world.origin);
        let [width, height] = world.size;
        let pieces = Piece::all_of(&world.patches, |point| frame.local(point));
        let painted: f64 = pieces
            .iter()
            .map(|piece| piece.area().min(width * height))
            .sum();
        let cells = MOST_CELLS.min(MOST_CELLS_IN_ALL / scenes as f64);
        let cell_mm = if pieces.is_empty() {
            width.max(height)
        } else {
            ((width * height).max(painted / MOST_COATS) / cells)
                .sqrt()
                .max(FINEST_CELL_MM)
        };
        let area = [origin, world.size];
        Self {
            corners: [origin, [origin[0] + width, origin[1] + height]],
            raster: (!pieces.is_empty()).then(|| Raster::new(&pieces, area, cell_mm)),
            pieces: Pieces::new(pieces, area, CELLS_PER_INDEX_CELL * cell_mm),
            picture: world.ground.clone().map(|pixels| Picture {
                rows: pixels.rows(),
                cells: Cells::new(area, pixels.mm_per_pixel),
                pixels,
            }),
        }
    }

    /// Writes the shade at the point of each of these lanes, which must be among the span's. Beyond
    /// the world's border it is that of the nearest point within.
    #[inline(always)]
    pub fn shades<S: Span>(
        &self,
        span: S,
        lanes: Range<usize>,
        points: &Points,
        shades: &mut Lanes,
    ) {
        match &self.picture {
            Some(picture) => picture.shades(span, lanes.clone(), points.load(span), shades),
            None => shades[lanes.clone()].fill(WHITE),
        }
        if let Some(raster) = &self.raster {
            let mixed = raster.paint(span, lanes, points.load(span), shades);
            if mixed != 0 {
                self.paint_exactly(mixed, points, shades);
            }
        }
    }

    #[inline(never)]
    fn paint_exactly(&self, lanes: u64, points: &Points, shades: &mut Lanes) {
        let [low, high] = self.corners;
        for lane in lanes_in(lanes) {
            let point =
                [0, 1].map(|axis| f64::from(points.get(lane)[axis]).clamp(low[axis], high[axis]));
            shades[lane] = self.pieces.shade(point).unwrap_or(shades[lane]);
        }
    }
}

impl Picture {
    #[inline(always)]
    fn shades<S: Span>(&self, span: S, lanes: Range<usize>, points: Vec2<S>, shades: &mut Lanes) {
        let [columns, rows] = [self.pixels.columns as u32, self.rows as u32];
        let [column, row] = self.cells.of(span, points);
        let mut pixels = [u32::MAX; LANES];
        for lane in 0..LANES {
            if column[lane] < columns && row[lane] < rows {
                pixels[lane] = (rows - 1 - row[lane]) * columns + column[lane];
            }
        }
        let mut greys = Lanes([f32::NAN; LANES]);
        for lane in lanes.map(|lane| lane % LANES) {
            greys[lane] = self
                .pixels
                .greys
                .get(pixels[lane] as usize)
                .copied()
                .unwrap_or(u8::MAX)
                .into();
        }
        cover(
            span,
            shades,
            greys.load(span) / Floats::splat(span, f32::from(u8::MAX)),
        );
    }
}
