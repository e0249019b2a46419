//! The geometry that a map file gives to a world.

use std::path::PathBuf;

use dungbeetle_sim::geometry::Point;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    pub origin: Point,
    pub size: Point,
    pub floor: Vec<Vec<Point>>,
    pub walls: Vec<[Point; 2]>,
    pub lamps: Vec<Point>,
    /// With a heading.
    pub start: Option<[f64; 3]>,
    pub goal: Option<Point>,
    /// The image file that it was read from.
    pub picture: Option<PathBuf>,
    /// What the user should know of how it was read, in whole sentences.
    pub notes: Vec<String>,
}

/// How to read a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapOptions {
    pub mm_per_unit: Option<f64>,
    /// Whether a picture has light walls on a dark floor.
    pub negate: Option<bool>,
    /// The level that each colour of a floor pixel reaches.
    pub threshold: Option<u8>,
    /// Light lines that are too narrow for the robot are no corridors.
    pub robot_radius: f64,
}
