//! The `[[instances]]`: where episodes start.

use std::collections::BTreeSet;

use dungbeetle_evolve::{derive_seed, seed_from_name};
use dungbeetle_sim::geometry::{Point, Segment};
use dungbeetle_sim::{BoxShape, Clearance, Interval, Placement, Pose, World};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::invalid::{Checked, Invalid, at_most, check_name};
use super::values::Name;
use super::world::check_point;

pub const MAX_INSTANCES: usize = 100_000;
const ATTEMPTS: u64 = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// The search sees it.
    #[default]
    Train,
    /// Only the final scoring sees it.
    Test,
}

impl Split {
    pub const ALL: [Split; 2] = [Split::Train, Split::Test];

    pub fn name(self) -> &'static str {
        ["train", "test"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub name: String,
    pub split: Split,
    pub placement: Placement,
}

/// One start, or `count` random ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstanceSpec {
    /// By default its position in the list. With a `count`, a prefix, by default the split's name.
    pub name: Option<Name>,
    /// `train` by default, or `test`.
    pub split: Split,
    /// Draws this many at random, clear of obstacles, and the same in every run. What has no place goes anywhere.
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

/// The part that does not fit, and why.
type Fault = (&'static str, &'static str);

/// Ranges of x, y and heading.
#[derive(Clone, Copy)]
struct Region([Interval; 3]);

impl Region {
    fn is_point(&self) -> bool {
        self.0.iter().all(|range| range.ends()[0] == range.ends()[1])
    }

    fn draw(&self, seed: u64, labels: [u64; 2]) -> Pose {
        let share =
            |axis: usize| (derive_seed(seed, &[labels[0], labels[1], axis as u64]) >> 11) as f64 / (1u64 << 53) as f64;
        let [x, y, heading] = [0, 1, 2].map(|axis| self.0[axis].at(share(axis)));
        Pose::new([x, y], heading)
    }
}

/// Whether starts must be clear of obstacles. A picture can show those that are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Checked,
    Anyhow,
}

pub(super) struct Placer<'a> {
    fit: Fit,
    world: &'a World,
    robot: BoxShape,
    clearance: Clearance<'a>,
    anywhere: [Point; 2],
    /// What reads the goal, if anything does.
    goal_reader: Option<&'a str>,
}

impl<'a> Placer<'a> {
    pub fn new(world: &'a World, robot_radius: f64, goal_reader: Option<&'a str>, fit: Fit) -> Self {
        let reach = robot_radius.max(world.pushable.map_or(0.0, BoxShape::outer_radius));
        Self {
            world,
            robot: BoxShape::Round { radius: robot_radius },
            clearance: Clearance::new(world, reach),
            anywhere: world.free_bounds(),
            goal_reader,
            fit,
        }
    }

    pub fn resolve(&self, specs: &[InstanceSpec]) -> Checked<Vec<Instance>> {
        let total = specs.iter().fold(0usize, |total, spec| total.saturating_add(spec.count.unwrap_or(1)));
        at_most("instances", total, MAX_INSTANCES, "instances")?;
        let (mut instances, mut names) = (Vec::new(), BTreeSet::new());
        let mut numbered = std::collections::BTreeMap::<String, usize>::new();
        for (index, spec) in specs.iter().enumerate() {
            let key = format!("instances.{index}");
            let regions = self.regions(&key, spec)?;
            for _ in 0..spec.count.unwrap_or(1) {
                let given = spec.name.clone().map(|name| name.0);
                given.iter().try_for_each(|name| check_name(&format!("{key}.name"), name))?;
                let name = if spec.count.is_some() {
                    let prefix = given.unwrap_or(spec.split.name().into());
                    let number = numbered.entry(prefix.clone()).and_modify(|number| *number += 1).or_default();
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
                instances.push(Instance { placement: self.place(&key, &name, &regions)?, name, split: spec.split });
            }
        }
        if instances.iter().all(|instance| instance.split != Split::Train) {
            return Err(Invalid::new(
                "instances",
                "there is no training instance",
                "add `[[instances]]` with `robot = [x, y, heading]`, or with `count = 10`",
            ));
        }
        Ok(instances)
    }

    /// Of the robot, the box and the goal.
    fn regions(&self, key: &str, spec: &InstanceSpec) -> Checked<[Option<Region>; 3]> {
        if spec.pushable.is_some() && self.world.pushable.is_none() {
            return Err(Invalid::new(
                &format!("{key}.box"),
                "the world has no box",
                "add `box = { radius = 20 }` to [world]",
            ));
        }
        let region = |part: &str, place: &Option<Place>, needed_by: Option<&str>| {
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
                    let fixed = |axis: usize| Some(Interval::Fixed(numbers.get(axis).copied().unwrap_or(0.0)));
                    Ranges { x: fixed(0), y: fixed(1), heading: fixed(2) }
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
            Ok(Some(Region([0, 1, 2].map(|axis| given[axis].unwrap_or(Interval::Between(defaults[axis]))))))
        };
        Ok([
            region("robot", &spec.robot, Some("every episode"))?,
            region("box", &spec.pushable, self.world.pushable.map(|_| "a world with a box"))?,
            region("goal", &spec.goal, self.goal_reader)?,
        ])
    }

    /// The draws depend on the instance's name alone, so adding other instances does not move it.
    fn place(&self, key: &str, name: &str, regions: &[Option<Region>; 3]) -> Checked<Placement> {
        let seed = seed_from_name(name);
        let mut placement = Placement::of_robot(Pose::new([0.0; 2], 0.0));
        let find = |parts: &[usize], fault: &dyn Fn(&[Pose]) -> Option<Fault>| {
            let regions: Vec<_> = parts.iter().filter_map(|&part| Some((part as u64, regions[part]?))).collect();
            let fixed = regions.iter().all(|(_, region)| region.is_point());
            let mut last = ("robot", "");
            let attempts = if fixed { 1 } else { ATTEMPTS };
            for attempt in 0..attempts {
                let poses: Vec<_> = regions.iter().map(|(part, region)| region.draw(seed, [*part, attempt])).collect();
                match fault(&poses) {
                    None => return Ok(poses),
                    Some(_) if self.fit == Fit::Anyhow && attempt + 1 == attempts.min(100) => return Ok(poses),
                    Some(found) => last = found,
                }
            }
            let (part, why) = last;
            let (message, help) = if fixed {
                (
                    format!("in instance `{name}` the {part} {why}"),
                    "move it clear. `dungbeetle check --preview` draws the world",
                )
            } else {
                (
                    format!("found no free place for instance `{name}`: the {part} {why}"),
                    "widen its ranges, or check the world's scale",
                )
            };
            Err(Invalid::new(&format!("{key}.{part}"), message, help))
        };
        let bodies = find(&[0, 1], &|poses| self.fault(poses))?;
        placement.robot = bodies[0];
        placement.pushable = bodies.get(1).copied().unwrap_or(placement.pushable);
        if let Some(region) = regions[2] {
            // A goal that the user chose may be anywhere in the world, but a drawn one must have room for the robot.
            let goal = find(&[2], &|poses| {
                let outside = (!self.world.contains(poses[0].at.map(f64::from))).then_some("is outside the world");
                if region.is_point() { outside } else { self.clearance.obstruction(self.robot, &poses[0]) }
                    .map(|why| ("goal", why))
            })?;
            placement.goal = goal[0].at;
        }
        Ok(placement)
    }

    fn fault(&self, bodies: &[Pose]) -> Option<Fault> {
        if let Some(why) = self.clearance.obstruction(self.robot, &bodies[0]) {
            return Some(("robot", why));
        }
        let (shape, centre) = (self.world.pushable?, bodies[0].at.map(f64::from));
        let gap = shape.gap_to(&bodies[1], &Segment { from: centre, to: centre }) - self.robot.outer_radius();
        let why = self
            .clearance
            .obstruction(shape, &bodies[1])
            .or((gap < -Clearance::SLACK_MM).then_some("overlaps the robot"))?;
        Some(("box", why))
    }
}
