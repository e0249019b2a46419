//! The point that lane code measures positions from.
//!
//! Far from 0 an `f32` is so coarse that a small move is rounded away. A world that lies far out is
//! therefore simulated around its own centre. If it is too large even then, each step also makes up
//! for the last one's rounding.

use crate::geometry::{Point, bounds};
use crate::robot::Robot;
use crate::world::World;

/// Rounding may be this share of a step at full speed, and this much at most.
const ROUNDING_SHARE: f64 = 1e-3;
const ROUNDING_MM: f64 = 0.002;

/// The coordinate frame of the positions in a [`State`](crate::State).
#[derive(Clone, Copy, Debug, Default)]
pub struct LocalFrame {
    /// The frame's origin in the world. It is in whole millimetres, so an `f32` holds it exactly.
    pub origin: Point,
    /// Whether rounding matters even around `origin`.
    pub(crate) is_coarse: bool,
}

impl LocalFrame {
    /// Chooses one frame for all the worlds: their own if that is precise enough, or else one at
    /// their centre.
    pub fn new(worlds: &[World], robot: &Robot, step_ms: f64) -> Self {
        let tolerance = (ROUNDING_SHARE * robot.max_travel_mm(step_ms)).min(ROUNDING_MM);
        let [low, high] = bounds(worlds.iter().flat_map(World::free_bounds));
        let is_coarse_around = |origin: Point| {
            let farthest = |axis: usize| (origin[axis] - low[axis]).max(high[axis] - origin[axis]);
            farthest(0).max(farthest(1)) * f64::from(f32::EPSILON) > tolerance
        };
        let centre = [0, 1].map(|axis| ((low[axis] + high[axis]) / 2.0).round());
        let origin = if is_coarse_around([0.0; 2]) {
            centre
        } else {
            [0.0; 2]
        };
        Self {
            origin,
            is_coarse: is_coarse_around(origin),
        }
    }

    /// Converts a point from the world's coordinates to this frame.
    pub fn local(&self, point: Point) -> Point {
        [point[0] - self.origin[0], point[1] - self.origin[1]]
    }

    /// Converts a point from this frame to the world's coordinates.
    pub(crate) fn global(&self, point: Point) -> Point {
        [point[0] + self.origin[0], point[1] + self.origin[1]]
    }
}
