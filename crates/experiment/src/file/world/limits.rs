//! The limits of one world.

use dungbeetle_sim::geometry::Point;

use crate::file::invalid::{Checked, Invalid, within};

/// Farther out, an `f32` is too coarse for the limit on overlaps.
pub const MAX_COORDINATE_MM: f64 = 500_000.0;
pub(super) const MAX_SEGMENTS: usize = 200_000;

pub fn check_point(key: &str, point: Point) -> Checked<Point> {
    for value in point {
        within(key, value, -MAX_COORDINATE_MM..=MAX_COORDINATE_MM)?;
    }
    Ok(point)
}

pub(super) fn check_points(key: &str, points: &[Point], fewest: usize) -> Checked<Vec<Point>> {
    if points.len() < fewest || points.iter().all(|point| *point == points[0]) {
        return Err(Invalid::new(
            key,
            format!("`{key}` needs at least {fewest} different points"),
            "add points, each as [x, y]",
        ));
    }
    points
        .iter()
        .map(|&point| check_point(key, point))
        .collect()
}

pub(super) fn check_length(key: &str, mm: f64) -> Checked<f64> {
    within(key, mm, 0.1..=MAX_COORDINATE_MM)
}
