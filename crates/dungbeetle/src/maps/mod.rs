//! Map files, turned into the geometry of a `[world]`: millimetres, with y up.

mod bitmap;
mod ink;
mod khepera;
mod maze;
mod micromouse;
mod moving_ai;
mod outline;
mod ros;
mod svg;
mod tones;
mod window;

use std::path::{Path, PathBuf};

use dungbeetle_sim::geometry::Point;

use crate::files;

/// A maze's numbers have no unit. At this scale the well-known ones are about a metre wide.
const MAZE_MM_PER_UNIT: f64 = 5.0;
const BITMAPS: [&str; 9] = ["png", "jpg", "jpeg", "bmp", "gif", "pgm", "pbm", "ppm", "pnm"];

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
    /// What the user should know of how it was read, in whole sentences.
    pub notes: Vec<String>,
}

/// How to read a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub mm_per_unit: Option<f64>,
    /// Whether a picture has light walls on a dark floor.
    pub negate: Option<bool>,
    /// The level that each colour of a floor pixel reaches.
    pub threshold: Option<u8>,
    /// Light lines that are too narrow for the robot are no corridors.
    pub robot_radius: f64,
}

/// The file's extension says what it is.
pub fn load(path: &Path, options: &Options) -> Result<Map, Fault> {
    let text = || files::read_text(path).map_err(|error| error.to_string());
    let extension = files::extension(path);
    let scale = options.mm_per_unit;
    let mut map = match extension.as_str() {
        bitmap if BITMAPS.contains(&bitmap) => bitmap::load(path, options),
        "svg" => svg::parse(&text()?, options).map(|map| Map { picture: Some(path.into()), ..map }),
        _ if options.negate.is_some() || options.threshold.is_some() => {
            Err("`negate` and `threshold` are only for bitmaps and SVG, so leave them out".into())
        }
        "yaml" | "yml" if scale.is_some() => Err("a ROS map gives its own scale, so leave out `mm_per_unit`".into()),
        "yaml" | "yml" => ros::parse(&text()?, files::folder_of(path)),
        "world" => khepera::parse(&text()?, scale.unwrap_or(1.0)),
        "map" => moving_ai::parse(&text()?, scale),
        "txt" | "maze" | "" => match text()? {
            text if moving_ai::recognises(&text) => moving_ai::parse(&text, scale),
            text if micromouse::recognises(&text) => micromouse::parse(&text, scale),
            text => maze::parse(&text, scale.unwrap_or(MAZE_MM_PER_UNIT)),
        },
        other => Err(format!(
            "`.{other}` is no map format. Use .{}, .svg, .yaml (ROS), .txt (a maze), .map (MovingAI) or .world",
            BITMAPS.join(", .")
        )),
    }?;
    map.origin = map.origin.map(to_micrometres);
    map.size = map.size.map(to_micrometres);
    Ok(map)
}

/// Rounds off the noise of arithmetic, and the sign of a zero.
fn to_micrometres(mm: f64) -> f64 {
    (mm * 1000.0).round() / 1000.0 + 0.0
}

/// Numbered from 1, whichever way they end.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
