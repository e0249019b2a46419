//! The `[world]` section.

use std::path::Path;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{BoxShape, Outline, Post, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, at_most, within};
use super::values::OrFalse;
use crate::host::Host;
use crate::map::{Map, MapOptions};

/// Farther out, an `f32` is too coarse for the limit on overlaps.
pub const MAX_COORDINATE_MM: f64 = 500_000.0;
pub const MAX_SEGMENTS: usize = 200_000;
const MAX_ROUND_THINGS: usize = 100_000;
const DEFAULT_FRICTION: f64 = 0.3;

/// The arena. The origin is at the bottom left, and y is up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorldSpec {
    /// Width and height in mm, enclosed by walls. A map brings its own.
    pub size: Option<Point>,
    /// The coordinates of the bottom left corner; [0, 0] by default. A map brings its own.
    pub origin: Option<Point>,
    /// Of the border, and of every surface that gives none; 0.3 by default. A push within
    /// atan(friction) of a surface's normal jams.
    pub friction: Option<f64>,
    /// Polylines without thickness.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<OutlineSpec>,
    /// Solid polygons.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<OutlineSpec>,
    /// Solid discs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub posts: Vec<PostSpec>,
    /// Lamps. They hang above the arena, so nothing hits them or shades them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightSpec>,
    /// Closed outlines of the free space; one inside another is a hole. A bitmap is stored in this
    /// form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub floor: Vec<Vec<Point>>,
    /// A file to take the world from. `false` removes an inherited one.
    pub map: Option<OrFalse<MapSpec>>,
    /// A point [x, y] in the region where starts are drawn, if the default choice is wrong. With
    /// `"anywhere"`, the robot, the box and the goal are drawn wherever they fit, even with a wall
    /// between them.
    pub inside: Option<Inside>,
    /// The pushable box. `false` removes an inherited one.
    #[serde(rename = "box")]
    pub pushable: Option<OrFalse<BoxSpec>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected [x, y] or \"anywhere\"")]
pub enum Inside {
    At(Point),
    Word(Anywhere),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Anywhere {
    Anywhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutlineSpec {
    /// The corners, each [x, y] in mm.
    pub points: Vec<Point>,
    /// By default the world's.
    pub friction: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PostSpec {
    /// [x, y] in mm.
    pub at: Point,
    /// In mm.
    pub radius: f64,
    /// By default the world's.
    pub friction: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LightSpec {
    /// [x, y] in mm.
    pub at: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoxSpec {
    /// Of a round box, in mm.
    pub radius: Option<f64>,
    /// Of a square box, in mm.
    pub side: Option<f64>,
}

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

pub(super) fn check_point(key: &str, point: Point) -> Checked<Point> {
    for value in point {
        within(key, value, -MAX_COORDINATE_MM..=MAX_COORDINATE_MM)?;
    }
    Ok(point)
}

fn check_points(key: &str, points: &[Point], fewest: usize) -> Checked<Vec<Point>> {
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

impl WorldSpec {
    /// Replaces `map` by its geometry, so that what is stored needs no other file. Returns the rest
    /// of the map.
    pub(super) fn import_map(
        &mut self,
        host: &dyn Host,
        folder: &Path,
        robot_radius: f64,
    ) -> Checked<Option<Map>> {
        let Some(OrFalse::Value(MapSpec {
            file,
            mm_per_unit,
            negate,
            threshold,
        })) = self.map.take()
        else {
            return Ok(None);
        };
        mm_per_unit
            .map(|scale| within("world.map.mm_per_unit", scale, 0.01..=10_000.0))
            .transpose()?;
        let threshold = threshold
            .map(|level| within("world.map.threshold", level, 1..=255))
            .transpose()?;
        let options = MapOptions {
            mm_per_unit,
            negate,
            threshold: threshold.map(|level| level as u8),
            robot_radius,
        };
        let unusable =
            |why: String| Invalid::new("world.map", format!("cannot use the map `{file}`"), why);
        let mut map = host
            .load_map(&folder.join(file.replace('\\', "/")), &options)
            .map_err(unusable)?;
        at_most(
            "world.map",
            map.walls.len() + map.floor.iter().map(Vec::len).sum::<usize>(),
            MAX_SEGMENTS,
            "wall segments",
        )?;
        let fits = |axis: usize| {
            (1.0..=MAX_COORDINATE_MM).contains(&map.size[axis])
                && map.origin[axis]
                    .abs()
                    .max(map.origin[axis] + map.size[axis])
                    <= MAX_COORDINATE_MM
        };
        if !fits(0) || !fits(1) {
            return Err(unusable(format!(
                "it is {:?} mm from {:?}, and must lie within {MAX_COORDINATE_MM} mm of the origin. Check its scale",
                map.size, map.origin
            )));
        }
        (self.origin, self.size, self.floor) = (
            Some(map.origin),
            Some(map.size),
            std::mem::take(&mut map.floor),
        );
        self.walls.extend(map.walls.iter().map(|wall| OutlineSpec {
            points: wall.into(),
            friction: None,
        }));
        self.lights
            .extend(map.lamps.iter().map(|&at| LightSpec { at }));
        Ok(Some(map))
    }

    /// Fills in the defaults.
    pub(super) fn resolve(&mut self) -> Checked<World> {
        let size = self.size.ok_or_else(|| {
            Invalid::new(
                "world",
                "the world has no size",
                "add `size = [1000, 1000]`, or a `map`",
            )
        })?;
        for side in size {
            within("world.size", side, 1.0..=MAX_COORDINATE_MM)?;
        }
        let default_friction = *self.friction.get_or_insert(DEFAULT_FRICTION);
        let friction = |key: &str, own: Option<f64>| {
            within(
                &format!("{key}.friction"),
                own.unwrap_or(default_friction),
                0.0..=1000.0,
            )
        };
        let outlines = |key: &str, specs: &[OutlineSpec], fewest: usize| -> Checked<Vec<Outline>> {
            let outline = |(index, spec): (usize, &OutlineSpec)| {
                let key = format!("world.{key}.{index}");
                Ok(Outline {
                    points: check_points(&format!("{key}.points"), &spec.points, fewest)?,
                    friction: friction(&key, spec.friction)?,
                })
            };
            specs.iter().enumerate().map(outline).collect()
        };
        let post = |(index, spec): (usize, &PostSpec)| {
            let key = format!("world.posts.{index}");
            Ok(Post {
                at: check_point(&format!("{key}.at"), spec.at)?,
                radius: within(
                    &format!("{key}.radius"),
                    spec.radius,
                    0.1..=MAX_COORDINATE_MM,
                )?,
                friction: friction(&key, spec.friction)?,
            })
        };
        if let Some(Inside::At(point)) = self.inside {
            check_point("world.inside", point)?;
        }
        at_most("world.posts", self.posts.len(), MAX_ROUND_THINGS, "posts")?;
        at_most(
            "world.lights",
            self.lights.len(),
            MAX_ROUND_THINGS,
            "lights",
        )?;
        let world = World {
            origin: check_point("world.origin", self.origin.unwrap_or_default())?,
            size,
            border_friction: friction("world", None)?,
            walls: outlines("walls", &self.walls, 2)?,
            blocks: outlines("blocks", &self.blocks, 3)?,
            free_space: self
                .floor
                .iter()
                .map(|ring| check_points("world.floor", ring, 3))
                .collect::<Checked<_>>()?,
            posts: self
                .posts
                .iter()
                .enumerate()
                .map(post)
                .collect::<Checked<_>>()?,
            lights: self
                .lights
                .iter()
                .map(|light| check_point("world.lights", light.at))
                .collect::<Checked<_>>()?,
            box_shape: self
                .pushable
                .as_ref()
                .and_then(OrFalse::value)
                .map(BoxSpec::shape)
                .transpose()?,
        };
        at_most(
            "world",
            world.segments().count(),
            MAX_SEGMENTS,
            "wall segments",
        )?;
        Ok(world)
    }
}

impl BoxSpec {
    fn shape(&self) -> Checked<BoxShape> {
        match (self.radius, self.side) {
            (Some(radius), None) => Ok(BoxShape::Round {
                radius: within("world.box.radius", radius, 2.0..=10_000.0)?,
            }),
            (None, Some(side)) => Ok(BoxShape::Square {
                side: within("world.box.side", side, 4.0..=20_000.0)?,
            }),
            _ => Err(Invalid::new(
                "world.box",
                "a box is either round or square",
                "write `box = { radius = 20 }` or `box = { side = 60 }`",
            )),
        }
    }
}
