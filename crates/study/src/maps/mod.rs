//! Map files, turned into the geometry of a `[world]`: millimetres, with y up.

mod bitmap;
mod common;
mod khepera;
mod maze;
mod micromouse;
mod moving_ai;
mod ros;
mod svg;

use std::path::Path;

use dungbeetle_task::host;
use dungbeetle_task::map::{Map, MapOptions};

use self::bitmap::{Bitmap, MAX_PIXELS};
use self::common::{Fault, to_micrometres};
use crate::files;

/// A maze's numbers have no unit. At this scale the well-known ones are about a metre wide.
const MAZE_MM_PER_UNIT: f64 = 5.0;
const BITMAPS: [&str; 9] = [
    "png", "jpg", "jpeg", "bmp", "gif", "pgm", "pbm", "ppm", "pnm",
];

/// Reads a map in the format that the file's extension names.
pub fn load(path: &Path, options: &MapOptions) -> Result<Map, Fault> {
    let text = || files::read_text(path).map_err(|error| error.to_string());
    let extension = host::extension(path);
    let scale = options.mm_per_unit;
    let mut map = match extension.as_str() {
        bitmap if BITMAPS.contains(&bitmap) => load_bitmap(path, options),
        "svg" => svg::parse(&text()?, options).map(|map| Map {
            picture: Some(path.into()),
            ..map
        }),
        _ if options.negate.is_some() || options.threshold.is_some() => {
            Err("`negate` and `threshold` are only for bitmaps and SVG, so leave them out".into())
        }
        "yaml" | "yml" if scale.is_some() => {
            Err("a ROS map gives its own scale, so leave out `mm_per_unit`".into())
        }
        "yaml" | "yml" => ros::parse(&text()?, host::folder_of(path)),
        "world" => khepera::parse(&text()?, scale.unwrap_or(1.0)),
        "map" => moving_ai::parse(&text()?, scale),
        "txt" | "maze" | "" => match text()? {
            text if moving_ai::recognises(&text) => moving_ai::parse(&text, scale),
            text if micromouse::recognises(&text) => micromouse::parse(&text, scale),
            text => maze::parse(&text, scale.unwrap_or(MAZE_MM_PER_UNIT)),
        },
        other => Err(format!(
            "`.{other}` is no map format. Use .{}, .svg, .yaml (ROS), .txt (a maze), .map \
             (MovingAI) or .world",
            BITMAPS.join(", .")
        )),
    }?;
    map.origin = map.origin.map(to_micrometres);
    map.size = map.size.map(to_micrometres);
    Ok(map)
}

/// Reads a picture of the floor. Returns the number of pixels in a row, and their shades.
pub fn load_greys(path: &Path) -> Result<(usize, Vec<u8>), Fault> {
    if !BITMAPS.contains(&host::extension(path).as_str()) {
        return Err(format!("save it as one of .{}", BITMAPS.join(", .")));
    }
    let mut bitmap = Bitmap::open(path, host::MAX_GROUND_PIXELS as u64)?;
    bitmap.pixels.apply_orientation(bitmap.orientation);
    let columns = bitmap.pixels.width() as usize;
    Ok((columns, dungbeetle_trace::greys(bitmap.pixels)))
}

fn load_bitmap(path: &Path, options: &MapOptions) -> Result<Map, Fault> {
    let scale = options
        .mm_per_unit
        .ok_or("a bitmap has no scale: add `mm_per_unit`, the side of a pixel in mm")?;
    let bitmap = Bitmap::open(path, MAX_PIXELS)?;
    Ok(Map {
        picture: Some(path.into()),
        ..dungbeetle_trace::trace(bitmap.pixels, bitmap.orientation, scale, options)?
    })
}
