//! The parts of an instance, and the ranges that each is drawn from.

use dungbeetle_evolve::derive_seed;
use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{Interval, Pose};

/// The most places that are tried in one zone.
pub(super) const ATTEMPTS: u64 = 20_000;

/// Something that an instance places.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Robot,
    Box,
    Goal,
}

impl Part {
    pub const ALL: [Part; 3] = [Part::Robot, Part::Box, Part::Goal];

    pub fn name(self) -> &'static str {
        match self {
            Part::Robot => "robot",
            Part::Box => "box",
            Part::Goal => "goal",
        }
    }
}

/// The zone of each part that the instance has, in the order of [`Part::ALL`].
pub(super) type Zones = [Option<Zone>; 3];

/// Returns those of `parts` that the instance has, each with its zone.
pub(super) fn zones_of(zones: &Zones, parts: &[Part]) -> Vec<(Part, Zone)> {
    parts
        .iter()
        .filter_map(|&part| Some((part, zones[part as usize]?)))
        .collect()
}

/// Ranges of x, y and heading.
#[derive(Clone, Copy)]
pub(super) struct Zone(pub [Interval; 3]);

impl Zone {
    /// Returns its bottom left and top right corners.
    pub fn corners(&self) -> [Point; 2] {
        let [x, y] = [0, 1].map(|axis| self.0[axis].ends());
        [
            [x[0].min(x[1]), y[0].min(y[1])],
            [x[0].max(x[1]), y[0].max(y[1])],
        ]
    }

    /// Returns its place, if at most the heading is drawn.
    pub fn fixed_place(&self) -> Option<Point> {
        let [low, high] = self.corners();
        (low == high).then_some(low)
    }

    /// Whether nothing is drawn, not even the heading.
    pub fn is_point(&self) -> bool {
        self.0
            .iter()
            .all(|range| range.ends()[0] == range.ends()[1])
    }

    /// Returns the part of it that lies in a rectangle, or else its nearest edge.
    pub fn clipped(mut self, rectangle: [Point; 2]) -> Self {
        let [low, high] = self.corners();
        for axis in 0..2 {
            self.0[axis] = Interval::Between(
                rectangle.map(|corner| corner[axis].clamp(low[axis], high[axis])),
            );
        }
        self
    }

    /// Returns the chance that a draw falls in a rectangle.
    pub fn share_in(&self, rectangle: [Point; 2]) -> f64 {
        let whole = self.corners();
        let part = self.clipped(rectangle).corners();
        let length = |[low, high]: [Point; 2], axis: usize| high[axis] - low[axis];
        (0..2)
            .filter(|&axis| length(whole, axis) > 0.0)
            .map(|axis| length(part, axis) / length(whole, axis))
            .product()
    }

    /// Draws a pose, which depends on nothing but the arguments. Each thing that an instance draws
    /// has a `stream` of its own.
    pub fn draw(&self, seed: u64, stream: u64, attempt: u64) -> Pose {
        let share = |axis: usize| unit_interval(derive_seed(seed, &[stream, attempt, axis as u64]));
        let [x, y, heading] = [0, 1, 2].map(|axis| self.0[axis].at(share(axis)));
        Pose::new([x, y], heading)
    }
}

/// Turns the top 53 bits of a hash into a number from 0 up to 1.
fn unit_interval(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}
