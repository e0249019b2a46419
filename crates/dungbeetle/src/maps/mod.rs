//! Map files, turned into the geometry of a `[world]`: millimetres, with y up.

mod bitmap;
mod khepera;
mod maze;
mod outline;
mod ros;

use std::path::{Path, PathBuf};

use dungbeetle_sim::geometry::Point;

use crate::files;

/// A maze's numbers have no unit. At this scale the well-known ones are about a metre wide.
const MAZE_MM_PER_UNIT: f64 = 5.0;

/// Why a file cannot be used.
pub type Fault = String;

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
}

/// The file's extension says what it is.
pub fn load(path: &Path, mm_per_unit: Option<f64>) -> Result<Map, Fault> {
    let text = || files::read_text(path).map_err(|error| error.to_string());
    match (files::extension(path).as_str(), mm_per_unit) {
        ("yaml" | "yml", None) => ros::parse(&text()?, files::folder_of(path)),
        ("yaml" | "yml", Some(_)) => Err("a ROS map gives its own scale, so leave out `mm_per_unit`".into()),
        ("png" | "pgm" | "pbm" | "ppm" | "pnm", Some(scale)) => bitmap::load(path, scale),
        ("png" | "pgm" | "pbm" | "ppm" | "pnm", None) => {
            Err("a bitmap has no scale: add `mm_per_unit`, the side of a pixel in mm".into())
        }
        ("world", scale) => khepera::parse(&text()?, scale.unwrap_or(1.0)),
        ("txt" | "maze" | "", scale) => maze::parse(&text()?, scale.unwrap_or(MAZE_MM_PER_UNIT)),
        (other, _) => {
            Err(format!("`.{other}` is no map format. Use .yaml (ROS), .png, .pgm, .pbm, .txt (a maze) or .world"))
        }
    }
}
