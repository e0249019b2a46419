//! What the bodies that move have in common: how an overlap is described, and how it is resolved.

use crate::lanes::{Floats, Mask, Span, Vec2, bound, splat};
use crate::neighbours::Neighbours;
use crate::state::State;

/// No two bodies ever overlap by more than this.
pub(crate) const MAX_OVERLAP_MM: f32 = 0.25;
/// Gaps and moves smaller than this are taken to be rounding errors.
pub(super) const TOLERANCE_MM: f32 = 0.02;
/// Keeps the normal finite when two centres coincide. It is in mm².
const MIN_OFFSET_SQUARED: f32 = 1e-12;

/// A round body or a post.
#[derive(Clone, Copy)]
pub(super) struct Disc<S: Span> {
    pub centre: Vec2<S>,
    pub radius: Floats<S>,
}

/// An overlap, and the unit vector along which the moving body leaves it.
#[derive(Clone, Copy)]
pub(super) struct Overlap<S: Span> {
    pub normal: Vec2<S>,
    pub depth: Floats<S>,
}

impl<S: Span> Overlap<S> {
    /// Returns the overlap of two discs whose centres are `offset` apart and touch at `distance`.
    #[inline(always)]
    pub fn round(span: S, offset: Vec2<S>, distance: Floats<S>) -> Self {
        let square = offset.length_squared().max(MIN_OFFSET_SQUARED);
        // Dividing by the square lets the division run while the root is still being taken.
        let length = square.sqrt();
        let scaled = offset * (splat(span, 1.0) / square);
        Self {
            normal: scaled * length,
            depth: distance - length,
        }
    }

    /// Returns where a body ends up that moved from `from` to `to`, into a fixed surface. It is put
    /// back on the surface, and loses up to `friction · depth` of its slip along it.
    #[inline(always)]
    pub fn slide(self, from: Vec2<S>, to: Vec2<S>, friction: Floats<S>) -> Vec2<S> {
        let tangent = self.normal.left();
        to.plus(self.normal, self.depth).plus(
            tangent,
            -bound((to - from).dot(tangent), friction * self.depth),
        )
    }
}

/// The outcome of moving a body out of the fixed obstacles.
pub(super) struct Escape<S: Span> {
    /// The lanes where the body touched an obstacle.
    pub touched: Mask<S>,
    /// The lanes where it still overlaps one by more than [`MAX_OVERLAP_MM`].
    pub stuck: Mask<S>,
}

/// A body that can be pushed and that slides along fixed obstacles.
pub(super) trait MovingBody<S: Span>: Copy {
    fn centre(&self) -> Vec2<S>;
    /// Moves the body out of all fixed obstacles. Its move began at `from`.
    fn escape(&mut self, span: S, near: &Neighbours, from: Vec2<S>) -> Escape<S>;
    /// Returns the body's overlap with a disc, with the normal along which the body leaves it.
    fn overlap(&self, span: S, disc: Disc<S>) -> Overlap<S>;
    /// Gives way to a disc that overlaps it, where `touching` holds.
    fn yield_to(&mut self, span: S, disc: Disc<S>, overlap: Overlap<S>, touching: Mask<S>);
    /// Stores the body's pose as the box's, where `moved` holds.
    fn store(&self, span: S, moved: Mask<S>, state: &mut State);
}
