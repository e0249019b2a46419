//! The `[world]` section.

use std::path::Path;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{BoxShape, Outline, Post, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, at_most, within};
use super::values::OrFalse;
use dungbeetle_task::host::Host;
use dungbeetle_task::map::{Map, MapOptions};

/// Farther out, an `f32` is too coarse for the limit on overlaps.
pub const MAX_COORDINATE_MM: f64 = 500_000.0;
const MAX_SEGMENTS: usize = 200_000;
const MAX_POSTS: usize = 100_000;
const MAX_LIGHTS: usize = 100_000;
const DEFAULT_FRICTION: f64 = 0.3;

/// The arena. The origin is at the bottom left, and y is up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorldSpec {
    /// Width and height in mm, enclosed by walls. A map brings its own.
    pub size: Option<Point>,
    /// The coordinates of the bottom left corner. By default both are 0. A map brings its own.
    pub origin: Option<Point>,
    /// Of the border, and of every surface that gives none; {default} by default. A push within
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
    pub box_spec: Option<OrFalse<BoxSpec>>,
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
        let Some(OrFalse::Value(spec)) = self.map.take() else {
            return Ok(None);
        };
        let mut map = spec.load(host, folder, robot_radius)?;
        self.origin = Some(map.origin);
        self.size = Some(map.size);
        self.floor = std::mem::take(&mut map.floor);
        self.walls.extend(map.walls.iter().map(|wall| OutlineSpec {
            points: wall.into(),
            friction: None,
        }));
        self.lights
            .extend(map.lights.iter().map(|&at| LightSpec { at }));
        Ok(Some(map))
    }

    /// Checks the section, fills in its defaults, and builds the world.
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
        if let Some(Inside::At(point)) = self.inside {
            check_point("world.inside", point)?;
        }
        at_most("world.posts", self.posts.len(), MAX_POSTS, "posts")?;
        at_most("world.lights", self.lights.len(), MAX_LIGHTS, "lights")?;
        let world = World {
            origin: check_point("world.origin", self.origin.unwrap_or_default())?,
            size,
            border_friction: check_friction("world", default_friction)?,
            walls: outlines("world.walls", &self.walls, 2, default_friction)?,
            blocks: outlines("world.blocks", &self.blocks, 3, default_friction)?,
            free_space: self
                .floor
                .iter()
                .map(|ring| check_points("world.floor", ring, 3))
                .collect::<Checked<_>>()?,
            posts: posts(&self.posts, default_friction)?,
            lights: self
                .lights
                .iter()
                .map(|light| check_point("world.lights", light.at))
                .collect::<Checked<_>>()?,
            box_shape: self
                .box_spec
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

fn check_friction(key: &str, friction: f64) -> Checked<f64> {
    within(&format!("{key}.friction"), friction, 0.0..=1000.0)
}

fn outlines(
    key: &str,
    specs: &[OutlineSpec],
    fewest_points: usize,
    default_friction: f64,
) -> Checked<Vec<Outline>> {
    let mut outlines = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let key = format!("{key}.{index}");
        outlines.push(Outline {
            points: check_points(&format!("{key}.points"), &spec.points, fewest_points)?,
            friction: check_friction(&key, spec.friction.unwrap_or(default_friction))?,
        });
    }
    Ok(outlines)
}

fn posts(specs: &[PostSpec], default_friction: f64) -> Checked<Vec<Post>> {
    let mut posts = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let key = format!("world.posts.{index}");
        let radii = 0.1..=MAX_COORDINATE_MM;
        posts.push(Post {
            at: check_point(&format!("{key}.at"), spec.at)?,
            radius: within(&format!("{key}.radius"), spec.radius, radii)?,
            friction: check_friction(&key, spec.friction.unwrap_or(default_friction))?,
        });
    }
    Ok(posts)
}

impl MapSpec {
    /// Reads the map, and checks that a world can hold it.
    fn load(&self, host: &dyn Host, folder: &Path, robot_radius: f64) -> Checked<Map> {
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
