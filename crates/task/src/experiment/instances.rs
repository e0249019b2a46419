//! The `[[instances]]`: where episodes start.

mod draw;
mod home;

use std::collections::BTreeSet;

pub use draw::StartCheck;
use draw::{Drawer, Zone, Zones};
use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{Interval, World};
use home::Homes;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::invalid::{Checked, Invalid, at_most, check_name};
use super::values::Name;
use super::world::{Inside, check_point};
use crate::instance::{Instance, Split};

pub const MAX_INSTANCES: usize = 100_000;

/// One start, or `count` random ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstanceSpec {
    /// By default its position in the list. With a `count`, a prefix, by default the split's name.
    pub name: Option<Name>,
    /// `train` by default, or `test`.
    pub split: Split,
    /// Draws this many at random, clear of obstacles, and the same in every run. Each one's robot, box and goal lie in
    /// one region that the robot can travel.
    pub count: Option<usize>,
    /// [x, y, heading], or ranges to draw from.
    pub robot: Option<Place>,
    /// [x, y], with a third number to turn a square box, or ranges to draw from.
    #[serde(rename = "box")]
    pub pushable: Option<Place>,
    /// [x, y], or ranges to draw from.
    pub goal: Option<Place>,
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

// By hand, so that a misspelt key in the ranges is named.
impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let place = match toml::Value::deserialize(deserializer)? {
            table @ toml::Value::Table(_) => table.try_into().map(Self::Within),
            list => list.try_into().map(Self::At),
        };
        place.map_err(|error| D::Error::custom(error.message()))
    }
}

pub(super) struct Placer<'a> {
    fit: StartCheck,
    world: &'a World,
    inside: Option<Inside>,
    robot_radius: f64,
    anywhere: [Point; 2],
    /// What reads the goal, if anything does.
    goal_reader: Option<&'a str>,
}

impl<'a> Placer<'a> {
    pub fn new(
        world: &'a World,
        inside: Option<Inside>,
        robot_radius: f64,
        goal_reader: Option<&'a str>,
        fit: StartCheck,
    ) -> Self {
        Self {
            world,
            inside,
            robot_radius,
            anywhere: world.free_bounds(),
            goal_reader,
            fit,
        }
    }

    /// The instances, and notes for the user on where they lie.
    pub fn resolve(&self, specs: &[InstanceSpec]) -> Checked<(Vec<Instance>, Vec<String>)> {
        let total = specs.iter().fold(0usize, |total, spec| {
            total.saturating_add(spec.count.unwrap_or(1))
        });
        at_most("instances", total, MAX_INSTANCES, "instances")?;
        let (mut instances, mut names) = (Vec::new(), BTreeSet::new());
        let mut numbered = std::collections::BTreeMap::<String, usize>::new();
        let drawer = Drawer::new(self.world, self.robot_radius, self.fit);
        let mut homes = Homes::new(self.world, self.inside, self.robot_radius);
        if self.fit == StartCheck::Checked {
            homes.check_inside()?;
        }
        for (index, spec) in specs.iter().enumerate() {
            let key = format!("instances.{index}");
            let zones = self.zones(&key, spec)?;
            let home = match homes.of(&key, &zones) {
                Err(_) if self.fit == StartCheck::Unchecked => None,
                home => home?,
            };
            for _ in 0..spec.count.unwrap_or(1) {
                let given = spec.name.clone().map(|name| name.0);
                given
                    .iter()
                    .try_for_each(|name| check_name(&format!("{key}.name"), name))?;
                let name = if spec.count.is_some() {
                    let prefix = given.unwrap_or(spec.split.name().into());
                    let number = numbered
                        .entry(prefix.clone())
                        .and_modify(|number| *number += 1)
                        .or_default();
                    format!("{prefix}-{number}")
                } else {
                    given.unwrap_or(index.to_string())
                };
                if !names.insert(name.clone()) {
                    return Err(Invalid::new(
                        &format!("{key}.name"),
                        format!("two instances are named `{name}`"),
                        "rename one of them",
                    ));
                }
                let placement = drawer.place(&key, &name, &zones, home.as_ref())?;
                instances.push(Instance {
                    placement,
                    name,
                    split: spec.split,
                });
            }
        }
        if instances
            .iter()
            .all(|instance| instance.split != Split::Train)
        {
            return Err(Invalid::new(
                "instances",
                "there is no training instance",
                "add `[[instances]]` with `robot = [x, y, heading]`, or with `count = 10`",
            ));
        }
        Ok((instances, homes.notes()))
    }

    fn zones(&self, key: &str, spec: &InstanceSpec) -> Checked<Zones> {
        if spec.pushable.is_some() && self.world.box_shape.is_none() {
            return Err(Invalid::new(
                &format!("{key}.box"),
                "the world has no box",
                "add `box = { radius = 20 }` to [world]",
            ));
        }
        let zone = |part: &str, place: &Option<Place>, needed_by: Option<&str>| {
            let key = format!("{key}.{part}");
            let ranges = match (place, needed_by) {
                (None, None) => return Ok(None),
                (None, Some(reader)) if spec.count.is_none() => {
                    let help = format!(
                        "add `{part} = [x, y{}]`, or a `count` to draw it at random",
                        if part == "robot" { ", heading" } else { "" }
                    );
                    return Err(Invalid::new(
                        &key,
                        format!("this instance has no `{part}`, which {reader} needs"),
                        help,
                    ));
                }
                (None, Some(_)) => Ranges::default(),
                (Some(Place::Within(ranges)), _) => ranges.clone(),
                (Some(Place::At(numbers)), _) if (2..=3).contains(&numbers.len()) => {
                    let fixed = |axis: usize| {
                        Some(Interval::Fixed(numbers.get(axis).copied().unwrap_or(0.0)))
                    };
                    Ranges {
                        x: fixed(0),
                        y: fixed(1),
                        heading: fixed(2),
                    }
                }
                (Some(Place::At(_)), _) => {
                    return Err(Invalid::new(
                        &key,
                        format!("`{part}` needs two or three numbers"),
                        "write [x, y] or [x, y, heading]",
                    ));
                }
            };
            let [low, high] = self.anywhere;
            let defaults = [[low[0], high[0]], [low[1], high[1]], [0.0, 360.0]];
            let given = [ranges.x, ranges.y, ranges.heading];
            for range in given.iter().flatten() {
                check_point(&key, range.ends())?;
            }
            Ok(Some(Zone([0, 1, 2].map(|axis| {
                given[axis].unwrap_or(Interval::Between(defaults[axis]))
            }))))
        };
        Ok([
            zone("robot", &spec.robot, Some("every episode"))?,
            zone(
                "box",
                &spec.pushable,
                self.world.box_shape.map(|_| "a world with a box"),
            )?,
            zone("goal", &spec.goal, self.goal_reader)?,
        ])
    }
}
