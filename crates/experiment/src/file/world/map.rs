//! The `map` key, which takes a world from a file.

use std::path::Path;

use dungbeetle_task::host::Host;
use dungbeetle_task::map::{Map, MapOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limits::{MAX_COORDINATE_MM, MAX_SEGMENTS};
use crate::file::invalid::{Checked, Invalid, at_most, within};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapSpec {
    /// A picture, an .svg, a ROS map's .yaml, a maze's .txt, a MovingAI .map or a .world; relative
    /// to this file.
    pub file: String,
    /// The side of a pixel or of a MovingAI cell, which must be given. Other formats have a scale
    /// of their own.
    pub mm_per_unit: Option<f64>,
    /// `true` for a picture with light walls on a dark floor.
    pub negate: Option<bool>,
    /// A pixel is floor if its red, green and blue all reach this, from 1 to 255. By default it
    /// suits the picture.
    pub threshold: Option<u32>,
}

impl MapSpec {
    /// Reads the map, and checks that a world can hold it.
    pub(crate) fn load(&self, host: &dyn Host, folder: &Path, robot_radius: f64) -> Checked<Map> {
        if let Some(scale) = self.mm_per_unit {
            within("world.map.mm_per_unit", scale, 0.01..=10_000.0)?;
        }
        if let Some(level) = self.threshold {
            within("world.map.threshold", level, 1..=255)?;
        }
        let options = MapOptions {
            mm_per_unit: self.mm_per_unit,
            negate: self.negate,
            threshold: self.threshold.map(|level| level as u8),
            robot_radius,
        };
        let file = &self.file;
        let unusable =
            |why: String| Invalid::new("world.map", format!("cannot use the map `{file}`"), why);
        let path = folder.join(file.replace('\\', "/"));
        let map = host.load_map(&path, &options).map_err(unusable)?;
        let segments = map.walls.len() + map.floor.iter().map(Vec::len).sum::<usize>();
        at_most("world.map", segments, MAX_SEGMENTS, "wall segments")?;
        let fits = |axis: usize| {
            let origin = map.origin[axis];
            let size = map.size[axis];
            let farthest = origin.abs().max(origin + size);
            (1.0..=MAX_COORDINATE_MM).contains(&size) && farthest <= MAX_COORDINATE_MM
        };
        if !fits(0) || !fits(1) {
            return Err(unusable(format!(
                "it is {:?} mm from {:?}, and must lie within {MAX_COORDINATE_MM} mm of the \
                 origin. Check its scale",
                map.size, map.origin
            )));
        }
        Ok(map)
    }
}
