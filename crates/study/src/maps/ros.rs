//! The maps of ROS's `map_server`: a YAML file that names an image and places it in the map's
//! frame.

use std::path::{Path, PathBuf};

use dungbeetle_task::map::Map;
use image::Rgba;
use serde::Deserialize;
use serde_saphyr::options::NonFiniteFloatPolicy;

use super::bitmap::{Bitmap, MAX_PIXELS};
use super::common::Fault;
use dungbeetle_trace::Raster;
use dungbeetle_trace::levels;

/// Mapping tools write unknown space as grey 205, which some thresholds would count as free.
const UNKNOWN_DARKNESS: u8 = 255 - 205;
/// JPEG scatters that grey by up to this much.
const JPEG_SCATTER: u8 = 20;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected 0, 1, true or false")]
enum Flag {
    Word(bool),
    Number(f64),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number")]
enum Yaw {
    Radians(f64),
    Word(String),
}

#[derive(Deserialize)]
struct Description {
    image: String,
    /// The side of a pixel in metres.
    resolution: f64,
    /// The pose of the bottom left corner, in metres and radians.
    origin: (f64, f64, Yaw),
    negate: Option<Flag>,
    free_thresh: f64,
    mode: Option<String>,
}

pub(super) fn parse(text: &str, folder: &Path) -> Result<Map, Fault> {
    let options =
        serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::AsString };
    let map: Description = serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| format!("it is not a ROS map: {error}"))?;
    let mut notes = Vec::new();
    let (x, y, yaw) = map.origin;
    let yaw = match yaw {
        Yaw::Radians(yaw) => yaw,
        Yaw::Word(word)
            if !word
                .to_lowercase()
                .trim_start_matches(['-', '+', '.'])
                .starts_with("nan") =>
        {
            return Err(format!(
                "the yaw in `origin` must be a number, and is `{word:.40}`"
            ));
        }
        // map_saver writes this for a map that was published without an orientation.
        Yaw::Word(_) => {
            notes.push("The yaw in the map's `origin` is not a number, so it is read as 0.".into());
            0.0
        }
    };
    if !(1e-5..=100.0).contains(&map.resolution)
        || !(0.0..=1.0).contains(&map.free_thresh)
        || ![x, y, yaw].iter().all(|part| part.is_finite())
    {
        return Err(
            "`resolution` must be positive, `free_thresh` from 0 to 1, and `origin` finite".into(),
        );
    }
    let negate = matches!(map.negate, Some(Flag::Word(true)))
        || matches!(map.negate, Some(Flag::Number(number)) if number != 0.0);
    let raw = match map.mode.unwrap_or("trinary".into()).to_lowercase().as_str() {
        "trinary" | "scale" => false,
        "raw" => true,
        other => {
            return Err(format!(
                "`mode` cannot be `{other}`: use trinary, scale or raw"
            ));
        }
    };
    let picture = find_image(&map.image, folder, &mut notes);
    let bitmap = Bitmap::open(&picture, MAX_PIXELS)?;
    let scatter = if bitmap.is_lossy { JPEG_SCATTER } else { 0 };
    // Whatever is not known to be free is kept out of, so `occupied_thresh` makes no difference.
    let is_free = |Rgba([red, green, blue, alpha]): Rgba<u8>| {
        let grey = ((u16::from(red) + u16::from(green) + u16::from(blue) + 1) / 3) as u8;
        let darkness = if negate { grey } else { 255 - grey };
        let occupancy = if raw {
            f64::from(grey) / 100.0
        } else {
            f64::from(darkness) / 255.0
        };
        alpha == 255
            && occupancy <= map.free_thresh
            && (raw || darkness.abs_diff(UNKNOWN_DARKNESS) > scatter)
    };
    let raster = Raster::of(
        levels(bitmap.pixels, |pixel| is_free(pixel).into()),
        |free| free != 0,
    );
    if !raster.free.contains(&true) {
        return Err(format!(
            "it has no free space, since no pixel's occupancy is {} or less. Check its \
             `free_thresh` and `negate`",
            map.free_thresh
        ));
    }
    let corner = [x * 1000.0, y * 1000.0, yaw.to_degrees()];
    Ok(Map {
        picture: Some(picture),
        notes,
        ..raster.into_map(map.resolution * 1000.0, corner)?
    })
}

/// map_saver writes the path that it was given, which means nothing once the two files have moved.
fn find_image(image: &str, folder: &Path, notes: &mut Vec<String>) -> PathBuf {
    let named = folder.join(image.replace('\\', "/"));
    let beside = folder.join(named.file_name().unwrap_or_default());
    if named.exists() || !beside.is_file() {
        return named;
    }
    notes.push(format!(
        "The map's image {image} does not exist, so the one beside the YAML file is used."
    ));
    beside
}
