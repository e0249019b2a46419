//! The keys of one `[[instances]]` entry.

use dungbeetle_sim::Interval;
use dungbeetle_sim::geometry::Point;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::file::invalid::Invalid;
use crate::file::values::{Name, OrFalse, list_or_table};
use crate::file::world::{
    GroundSpec, Inside, LightSpec, MapSpec, OutlineSpec, PatchSpec, PostSpec, WorldSpec,
};
use dungbeetle_task::instance::Split;

/// One start, or `count` random ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstanceSpec {
    /// By default its position in the list. With a `count`, a prefix, by default the split's name.
    pub name: Option<Name>,
    /// `train` by default, or `test`.
    pub split: Split,
    /// Draws this many at random, clear of obstacles, and the same in every run. Each one's robot,
    /// box and goal lie in one region that the robot can travel.
    pub count: Option<usize>,
    /// [x, y, heading], or ranges to draw from.
    pub robot: Option<Place>,
    /// [x, y], with a third number to turn a square box, or ranges to draw from.
    #[serde(rename = "box")]
    pub box_start: Option<Place>,
    /// [x, y], or ranges to draw from.
    pub goal: Option<Place>,
    /// Its own lights. This and each of the keys below replaces the one in `[world]`, for this
    /// instance alone.
    pub lights: Option<Vec<LightSpec>>,
    /// Its own posts.
    pub posts: Option<Vec<PostSpec>>,
    /// Its own patches.
    pub patches: Option<Vec<PatchSpec>>,
    /// Its own picture of the floor, or `false` for none.
    pub ground: Option<OrFalse<GroundSpec>>,
    /// Its own map, which also gives it the map's start and goal.
    pub map: Option<MapSpec>,
    /// Its own walls.
    pub walls: Option<Vec<OutlineSpec>>,
    /// Its own blocks.
    pub blocks: Option<Vec<OutlineSpec>>,
    /// Its own outlines of the free space.
    pub floor: Option<Vec<Vec<Point>>>,
    /// The size of its world.
    pub size: Option<Point>,
    /// The bottom left corner of its world.
    pub origin: Option<Point>,
    /// The region where its starts are drawn.
    pub inside: Option<Inside>,
}

impl InstanceSpec {
    /// Returns the keys of `[world]` that it replaces.
    pub fn world_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let keys = [
            ("lights", self.lights.is_some()),
            ("posts", self.posts.is_some()),
            ("patches", self.patches.is_some()),
            ("ground", self.ground.is_some()),
            ("map", self.map.is_some()),
            ("walls", self.walls.is_some()),
            ("blocks", self.blocks.is_some()),
            ("floor", self.floor.is_some()),
            ("size", self.size.is_some()),
            ("origin", self.origin.is_some()),
            ("inside", self.inside.is_some()),
        ];
        keys.into_iter()
            .filter_map(|(key, is_given)| is_given.then_some(key))
    }

    /// Returns the world with those keys replaced, but without any picture.
    pub fn world(&self, shared: &WorldSpec) -> WorldSpec {
        fn own_or<T: Clone>(own: &Option<T>, shared: &T) -> T {
            own.as_ref().unwrap_or(shared).clone()
        }
        WorldSpec {
            lights: own_or(&self.lights, &shared.lights),
            posts: own_or(&self.posts, &shared.posts),
            patches: own_or(&self.patches, &shared.patches),
            walls: own_or(&self.walls, &shared.walls),
            blocks: own_or(&self.blocks, &shared.blocks),
            floor: own_or(&self.floor, &shared.floor),
            size: self.size.or(shared.size),
            origin: self.origin.or(shared.origin),
            inside: self.inside.or(shared.inside),
            friction: shared.friction,
            box_spec: shared.box_spec.clone(),
            ground: None,
            map: None,
        }
    }

    /// Points a fault in a key of the world at the entry at `index`, if the key is that entry's
    /// own.
    pub(super) fn blame(&self, index: usize) -> impl Fn(Invalid) -> Invalid + use<> {
        let own_keys: Vec<_> = self.world_keys().collect();
        move |mut invalid| {
            if matches!(&invalid.path[..], [section, key, ..] if section == "world" && own_keys.contains(&key.as_str()))
            {
                invalid
                    .path
                    .splice(..1, ["instances".into(), index.to_string()]);
                invalid.message = invalid
                    .message
                    .replace("`world.", &format!("`instances.{index}."));
            }
            invalid
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Place {
    At(Vec<f64>),
    Within(Ranges),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ranges {
    /// A number or [lowest, highest], in mm; by default anywhere.
    pub x: Option<Interval>,
    /// Like `x`.
    pub y: Option<Interval>,
    /// Like `x`, in degrees counter-clockwise from +x.
    pub heading: Option<Interval>,
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        list_or_table(deserializer, Self::At, Self::Within)
    }
}
