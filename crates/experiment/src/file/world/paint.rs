//! What is on the floor: the `patches` and the `ground` picture.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{GroundPicture, Patch, PatchShape, World};
use dungbeetle_task::host::{Host, MAX_GROUND_PIXELS};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limits::{check_length, check_points};
use super::spot::Spot;
use crate::file::invalid::{Checked, Invalid, at_most, within};

const MAX_PATCHES: usize = 10_000;
const MAX_CORNERS: usize = 100_000;
const MAX_PIXELS_ALONG_A_SIDE: usize = 1_000_000;
const COMPRESSION_LEVEL: u8 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatchSpec {
    /// The centre of a disc: [x, y] in mm, or ranges from which each instance draws its own.
    pub at: Option<Spot>,
    /// Of a disc, in mm.
    pub radius: Option<f64>,
    /// The corners of a polygon.
    pub points: Option<Vec<Point>>,
    /// The corners of a line. To close it, repeat the first.
    pub line: Option<Vec<Point>>,
    /// Of a line, in mm.
    pub width: Option<f64>,
    /// From 0 for black, which is the default, to 1 for white.
    #[serde(default)]
    pub shade: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroundSpec {
    /// A PNG, JPEG, BMP, GIF or Netpbm picture, relative to this file. Colours count by their
    /// brightness, and what is transparent is white.
    pub file: Option<String>,
    /// The side of a pixel, in mm.
    pub mm_per_unit: f64,
    /// Stored experiments have it in place of `file`. It is the number of pixels in a row.
    pub columns: Option<usize>,
    /// Stored experiments have it too. It has a byte for each pixel from the top left, compressed
    /// by Deflate and written in Base64.
    pub pixels: Option<String>,
}

pub(super) fn patches(specs: &[PatchSpec]) -> Checked<Vec<Patch>> {
    at_most("world.patches", specs.len(), MAX_PATCHES, "patches")?;
    let mut patches = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let key = format!("world.patches.{index}");
        patches.push(Patch {
            shape: spec.shape(&key)?,
            shade: within(&format!("{key}.shade"), spec.shade, 0.0..=1.0)?,
        });
    }
    let corners = patches.iter().map(|patch| patch.shape.points().len()).sum();
    at_most("world.patches", corners, MAX_CORNERS, "corners of patches")?;
    Ok(patches)
}

/// Refuses a patch that lies wholly to one side of the world.
pub(super) fn check_within(specs: &[PatchSpec], world: &World) -> Checked {
    for (index, (spec, patch)) in specs.iter().zip(&world.patches).enumerate() {
        let [low, high] = bounds(patch.shape.points().iter().copied());
        let margin = spec.radius.unwrap_or(0.0) + spec.width.unwrap_or(0.0) / 2.0;
        let is_beside = |axis: usize| {
            high[axis] + margin < world.origin[axis]
                || low[axis] - margin > world.origin[axis] + world.size[axis]
        };
        let is_drawn = matches!(spec.at, Some(Spot::Within(_)));
        if !is_drawn && (is_beside(0) || is_beside(1)) {
            let help = "move it, or check that its numbers are millimetres";
            return Err(Invalid::new(
                &format!("world.patches.{index}"),
                "this patch lies outside the world",
                help,
            ));
        }
    }
    Ok(())
}

impl PatchSpec {
    fn shape(&self, key: &str) -> Checked<PatchShape> {
        let part = |name: &str| format!("{key}.{name}");
        match (self.at, self.radius, &self.points, &self.line, self.width) {
            (Some(at), Some(radius), None, None, None) => Ok(PatchShape::Disc {
                at: at.check(&part("at"))?,
                radius: check_length(&part("radius"), radius)?,
            }),
            (None, None, Some(points), None, None) => {
                check_points(&part("points"), points, 3).map(PatchShape::Polygon)
            }
            (None, None, None, Some(line), Some(width)) => Ok(PatchShape::Line {
                points: check_points(&part("line"), line, 2)?,
                width: check_length(&part("width"), width)?,
            }),
            _ => Err(Invalid::new(
                key,
                "a patch is a disc, a polygon or a line",
                "give `at` and `radius`; or `points`; or `line` and `width`",
            )),
        }
    }
}

impl GroundSpec {
    const KEY: &str = "world.ground";

    /// Replaces `file` by its pixels, so that what is stored needs no other file. Returns the
    /// picture, and the file if it read one.
    pub(crate) fn import(
        &mut self,
        host: &dyn Host,
        folder: &Path,
    ) -> Checked<(GroundPicture, Option<PathBuf>)> {
        let mm_per_pixel = within(
            "world.ground.mm_per_unit",
            self.mm_per_unit,
            0.01..=10_000.0,
        )?;
        let file = self.file.take();
        let path = file
            .as_ref()
            .map(|file| folder.join(file.replace('\\', "/")));
        let (columns, greys) = match file.zip(path.as_ref()) {
            Some((file, path)) => {
                let unusable =
                    |why| Invalid::new(Self::KEY, format!("cannot use the picture `{file}`"), why);
                let (columns, greys) = host.load_greys(path).map_err(unusable)?;
                self.columns = Some(columns);
                self.pixels = Some(BASE64.encode(compress_to_vec(&greys, COMPRESSION_LEVEL)));
                (columns, greys)
            }
            None => self.stored_pixels().ok_or_else(|| {
                let message = "the ground has no `file`, and no whole picture stored in its place";
                Invalid::new(
                    Self::KEY,
                    message,
                    "write `ground = { file = \"track.png\", mm_per_unit = 2 }`",
                )
            })?,
        };
        let longer_side = columns.max(greys.len() / columns);
        at_most(
            Self::KEY,
            longer_side,
            MAX_PIXELS_ALONG_A_SIDE,
            "pixels along one side",
        )?;
        Ok((
            GroundPicture {
                columns,
                mm_per_pixel,
                greys,
            },
            path,
        ))
    }

    fn stored_pixels(&self) -> Option<(usize, Vec<u8>)> {
        let columns = self.columns?;
        let compressed = BASE64.decode(self.pixels.as_ref()?).ok()?;
        let greys = decompress_to_vec_with_limit(&compressed, MAX_GROUND_PIXELS).ok()?;
        (!greys.is_empty() && greys.len().is_multiple_of(columns)).then_some((columns, greys))
    }
}
