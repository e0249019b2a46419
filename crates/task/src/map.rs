//! The geometry that a map file gives to a world.

use std::path::PathBuf;

use dungbeetle_sim::geometry::Point;

/// What a map file holds. Lengths are in millimetres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// The bottom left corner.
    pub origin: Point,
    /// The width and the height.
    pub size: Point,
    /// Closed outlines of the free space. One inside another is a hole.
    pub floor: Vec<Vec<Point>>,
    /// The two ends of each wall.
    pub walls: Vec<[Point; 2]>,
    /// The positions of the lights.
    pub lights: Vec<Point>,
    /// The robot's x, y and heading, if the file gives a start.
    pub start: Option<[f64; 3]>,
    /// The goal, if the file gives one.
    pub goal: Option<Point>,
    /// The image file that it was read from.
    pub picture: Option<PathBuf>,
    /// What the user should know of how it was read, in whole sentences.
    pub notes: Vec<String>,
}

/// How to read a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapOptions {
    /// The length of a pixel, a cell or another unit of the file, if the user gave one.
    pub mm_per_unit: Option<f64>,
    /// Whether a picture has light walls on a dark floor.
    pub negate: Option<bool>,
    /// The level that each colour of a floor pixel reaches.
    pub threshold: Option<u8>,
    /// The robot's radius. Light lines that are too narrow for it are not taken for corridors.
    pub robot_radius: f64,
}
