//! The `[world]` section.

mod limits;
mod map;
mod paint;
mod spot;

use std::sync::Arc;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{BoxShape, GroundPicture, Outline, Post, World};
use dungbeetle_task::map::Map;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use self::limits::{MAX_COORDINATE_MM, check_point};
use self::limits::{MAX_SEGMENTS, check_length, check_points};
pub(super) use self::map::MapSpec;
pub(super) use self::paint::{GroundSpec, PatchSpec};
pub(super) use self::spot::{Area, Spot};
use super::invalid::{Checked, Invalid, at_most, within};
use super::values::OrFalse;

const MAX_POSTS: usize = 100_000;
const MAX_LIGHTS: usize = 100_000;
const DEFAULT_FRICTION: f64 = 0.3;

/// The arena. The origin is at the bottom left, and y is up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorldSpec {
    /// Width and height in mm, enclosed by walls. A map brings its own, and by default a `ground`
    /// picture does too.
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
    /// Paint on the floor, which is white. A later patch covers an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<PatchSpec>,
    /// A picture that lies under the patches, from the world's bottom left corner. `false` removes
    /// an inherited one.
    pub ground: Option<OrFalse<GroundSpec>>,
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
    /// [x, y] in mm, or ranges from which each instance draws its own.
    pub at: Spot,
    /// In mm.
    pub radius: f64,
    /// By default the world's.
    pub friction: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LightSpec {
    /// [x, y] in mm, or ranges from which each instance draws its own.
    pub at: Spot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoxSpec {
    /// Of a round box, in mm.
    pub radius: Option<f64>,
    /// Of a square box, in mm.
    pub side: Option<f64>,
}

impl WorldSpec {
    /// Fills in the defaults, and drops what `false` has removed.
    pub(super) fn fill_in(&mut self) {
        self.friction.get_or_insert(DEFAULT_FRICTION);
        self.ground.take_if(|ground| ground.value().is_none());
    }

    /// Takes over a map's geometry, so that what is stored needs no other file.
    pub(super) fn adopt(&mut self, map: &Map) {
        self.origin = Some(map.origin);
        self.size = Some(map.size);
        self.floor = map.floor.clone();
        self.walls.extend(walls_of(map));
        self.lights.extend(lights_of(map));
    }

    /// Checks the section, and builds the world with this picture on its floor.
    pub(super) fn resolve(&self, ground: Option<Arc<GroundPicture>>) -> Checked<World> {
        let size = self
            .size
            .or(ground.as_deref().map(GroundPicture::size))
            .ok_or_else(|| {
                Invalid::new(
                    "world",
                    "the world has no size",
                    "add `size = [1000, 1000]`, or a `map`",
                )
            })?;
        for side in size {
            within("world.size", side, 1.0..=MAX_COORDINATE_MM)?;
        }
        let default_friction = self.friction.unwrap_or(DEFAULT_FRICTION);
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
                .enumerate()
                .map(|(index, light)| light.at.check(&format!("world.lights.{index}.at")))
                .collect::<Checked<_>>()?,
            patches: paint::patches(&self.patches)?,
            ground,
            box_shape: self
                .box_spec
                .as_ref()
                .and_then(OrFalse::value)
                .map(BoxSpec::shape)
                .transpose()?,
        };
        paint::check_within(&self.patches, &world)?;
        at_most(
            "world",
            world.segments().count(),
            MAX_SEGMENTS,
            "wall segments",
        )?;
        Ok(world)
    }
}

pub(super) fn walls_of(map: &Map) -> impl Iterator<Item = OutlineSpec> {
    map.walls.iter().map(|wall| OutlineSpec {
        points: wall.into(),
        friction: None,
    })
}

pub(super) fn lights_of(map: &Map) -> impl Iterator<Item = LightSpec> {
    map.lights.iter().map(|&at| LightSpec { at: Spot::At(at) })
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
        posts.push(Post {
            at: spec.at.check(&format!("{key}.at"))?,
            radius: check_length(&format!("{key}.radius"), spec.radius)?,
            friction: check_friction(&key, spec.friction.unwrap_or(default_friction))?,
        });
    }
    Ok(posts)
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
