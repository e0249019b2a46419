//! The description of what is on the floor: patches of paint, over a picture or over white.

use crate::geometry::Point;

/// An area of the floor with one shade.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// Where it lies.
    pub shape: PatchShape,
    /// From 0 for black to 1 for white.
    pub shade: f64,
}

/// The outline of a patch.
#[derive(Clone, Debug, PartialEq)]
pub enum PatchShape {
    /// A filled circle.
    Disc {
        /// The centre.
        at: Point,
        /// The radius in mm.
        radius: f64,
    },
    /// The inside of a closed outline, by the even-odd rule.
    Polygon(Vec<Point>),
    /// A stripe with round ends and corners.
    Line {
        /// The corners of its middle.
        points: Vec<Point>,
        /// Its whole width in mm.
        width: f64,
    },
}

impl PatchShape {
    /// Returns its centre if it is a disc, and otherwise its corners.
    pub fn points(&self) -> &[Point] {
        match self {
            Self::Disc { at, .. } => std::slice::from_ref(at),
            Self::Polygon(points) | Self::Line { points, .. } => points,
        }
    }
}

/// A grey picture that lies on the floor, with its bottom left corner at the world's.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundPicture {
    /// The number of pixels in a row.
    pub columns: usize,
    /// The side of a pixel.
    pub mm_per_pixel: f64,
    /// The pixels row by row from the top, from 0 for black to 255 for white.
    pub greys: Vec<u8>,
}

impl GroundPicture {
    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.greys.len() / self.columns
    }

    /// Returns its width and its height in mm.
    pub fn size(&self) -> Point {
        [self.columns, self.rows()].map(|pixels| pixels as f64 * self.mm_per_pixel)
    }
}
