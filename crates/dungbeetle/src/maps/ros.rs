//! The maps of ROS's `map_server`: a YAML file that names an image and places it in the map's frame.

use std::path::Path;

use serde::Deserialize;

use super::{Fault, Map, bitmap};

/// Mapping tools write unknown space as grey 205, which some thresholds would count as free.
const UNKNOWN_DARKNESS: u8 = 255 - 205;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected 0, 1, true or false")]
enum Flag {
    Word(bool),
    Number(f64),
}

#[derive(Deserialize)]
struct Description {
    image: String,
    /// Metres a pixel.
    resolution: f64,
    /// Of the bottom left corner: metres, metres and radians.
    origin: [f64; 3],
    negate: Option<Flag>,
    free_thresh: f64,
    mode: Option<String>,
}

pub(super) fn parse(text: &str, folder: &Path) -> Result<Map, Fault> {
    let map: Description = serde_saphyr::from_str(text).map_err(|error| format!("it is not a ROS map: {error}"))?;
    if !(1e-5..=100.0).contains(&map.resolution)
        || !(0.0..=1.0).contains(&map.free_thresh)
        || !map.origin.iter().all(|part| part.is_finite())
    {
        return Err("`resolution` must be positive, `free_thresh` from 0 to 1, and `origin` finite".into());
    }
    let negate = matches!(map.negate, Some(Flag::Word(true)))
        || matches!(map.negate, Some(Flag::Number(number)) if number != 0.0);
    let raw = match map.mode.unwrap_or("trinary".into()).to_lowercase().as_str() {
        "trinary" | "scale" => false,
        "raw" => true,
        other => return Err(format!("`mode` cannot be `{other}`: use trinary, scale or raw")),
    };
    // Whatever is not known to be free is kept out of, so `occupied_thresh` makes no difference.
    let is_free = |grey: u8, alpha: u8| {
        let darkness = if negate { grey } else { 255 - grey };
        let occupancy = if raw { f64::from(grey) / 100.0 } else { f64::from(darkness) / 255.0 };
        alpha == 255 && occupancy < map.free_thresh && (raw || darkness != UNKNOWN_DARKNESS)
    };
    let [x, y, yaw] = map.origin;
    let corner = [x * 1000.0, y * 1000.0, yaw.to_degrees()];
    bitmap::read(&folder.join(map.image.replace('\\', "/")), map.resolution * 1000.0, corner, is_free)
}
