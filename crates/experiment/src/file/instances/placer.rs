//! From the `[[instances]]` entries to named instances, each with its placement.

use std::collections::{BTreeMap, BTreeSet};

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{Interval, World};

use super::draw::{Drawer, StartCheck};
use super::home::Homes;
use super::spec::{InstanceSpec, Place, Ranges};
use super::zone::{Part, Zone, Zones};
use crate::file::invalid::{Checked, Invalid, at_most, check_name};
use crate::file::world::{Inside, check_point};
use dungbeetle_task::instance::{Instance, Split};

const MAX_INSTANCES: usize = 100_000;

/// Places the instances of one task.
pub(crate) struct Placer<'a> {
    start_check: StartCheck,
    world: &'a World,
    inside: Option<Inside>,
    robot_radius: f64,
    free_bounds: [Point; 2],
    /// What reads the goal, if anything does.
    goal_reader: Option<&'a str>,
}

impl<'a> Placer<'a> {
    pub fn new(
        world: &'a World,
        inside: Option<Inside>,
        robot_radius: f64,
        goal_reader: Option<&'a str>,
        start_check: StartCheck,
    ) -> Self {
        Self {
            world,
            inside,
            robot_radius,
            free_bounds: world.free_bounds(),
            goal_reader,
            start_check,
        }
    }

    /// Returns the instances, and notes for the user on where they lie.
    pub fn resolve(&self, specs: &[InstanceSpec]) -> Checked<(Vec<Instance>, Vec<String>)> {
        let total = specs.iter().fold(0usize, |total, spec| {
            total.saturating_add(spec.count.unwrap_or(1))
        });
        at_most("instances", total, MAX_INSTANCES, "instances")?;
        let mut instances = Vec::new();
        let mut names = Names::default();
        let drawer = Drawer::new(self.world, self.robot_radius, self.start_check);
        let mut homes = Homes::new(self.world, self.inside, self.robot_radius);
        if self.start_check == StartCheck::Checked {
            homes.check_inside()?;
        }
        for (index, spec) in specs.iter().enumerate() {
            let key = format!("instances.{index}");
            let zones = self.zones(&key, spec)?;
            let home = match homes.of(&key, &zones) {
                Err(_) if self.start_check == StartCheck::Unchecked => None,
                home => home?,
            };
            for _ in 0..spec.count.unwrap_or(1) {
                let name = names.assign(&format!("{key}.name"), index, spec)?;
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
        if spec.box_start.is_some() && self.world.box_shape.is_none() {
            return Err(Invalid::new(
                &format!("{key}.box"),
                "the world has no box",
                "add `box = { radius = 20 }` to [world]",
            ));
        }
        let box_user = self.world.box_shape.map(|_| "a world with a box");
        let zone = |part: Part, place: &Option<Place>, needed_by: Option<&str>| {
            let key = format!("{key}.{}", part.name());
            let ranges = match (place, needed_by) {
                (Some(place), _) => ranges_of(&key, part, place)?,
                (None, None) => return Ok(None),
                (None, Some(_)) if spec.count.is_some() => Ranges::default(),
                (None, Some(user)) => return Err(missing_part(&key, part, user)),
            };
            self.zone(&key, &ranges).map(Some)
        };
        Ok([
            zone(Part::Robot, &spec.robot, Some("every episode"))?,
            zone(Part::Box, &spec.box_start, box_user)?,
            zone(Part::Goal, &spec.goal, self.goal_reader)?,
        ])
    }

    /// Checks the ranges that were given, and lets the others span all that is possible.
    fn zone(&self, key: &str, ranges: &Ranges) -> Checked<Zone> {
        for range in [ranges.x, ranges.y, ranges.heading].iter().flatten() {
            check_point(key, range.ends())?;
        }
        let [low, high] = self.free_bounds;
        Ok(Zone([
            ranges.x.unwrap_or(Interval::Between([low[0], high[0]])),
            ranges.y.unwrap_or(Interval::Between([low[1], high[1]])),
            ranges.heading.unwrap_or(Interval::Between([0.0, 360.0])),
        ]))
    }
}

/// The names given out so far.
#[derive(Default)]
struct Names {
    taken: BTreeSet<String>,
    /// How many drawn instances have each prefix.
    counts: BTreeMap<String, usize>,
}

impl Names {
    /// Names the next instance of the entry at `index`.
    fn assign(&mut self, key: &str, index: usize, spec: &InstanceSpec) -> Checked<String> {
        let given = spec.name.clone().map(|name| name.0);
        if let Some(name) = &given {
            check_name(key, name)?;
        }
        let name = if spec.count.is_some() {
            let prefix = given.unwrap_or(spec.split.name().into());
            let count = self.counts.entry(prefix.clone()).or_default();
            let name = format!("{prefix}-{count}");
            *count += 1;
            name
        } else {
            given.unwrap_or(index.to_string())
        };
        if !self.taken.insert(name.clone()) {
            return Err(Invalid::new(
                key,
                format!("two instances are named `{name}`"),
                "rename one of them",
            ));
        }
        Ok(name)
    }
}

fn ranges_of(key: &str, part: Part, place: &Place) -> Checked<Ranges> {
    let fixed = |x, y, heading| Ranges {
        x: Some(Interval::Fixed(x)),
        y: Some(Interval::Fixed(y)),
        heading: Some(Interval::Fixed(heading)),
    };
    match place {
        Place::Within(ranges) => Ok(ranges.clone()),
        Place::At(numbers) => match numbers[..] {
            [x, y] => Ok(fixed(x, y, 0.0)),
            [x, y, heading] => Ok(fixed(x, y, heading)),
            _ => Err(Invalid::new(
                key,
                format!("`{}` needs two or three numbers", part.name()),
                "write [x, y] or [x, y, heading]",
            )),
        },
    }
}

fn missing_part(key: &str, part: Part, user: &str) -> Invalid {
    let heading = if part == Part::Robot { ", heading" } else { "" };
    let part = part.name();
    Invalid::new(
        key,
        format!("this instance has no `{part}`, which {user} needs"),
        format!("add `{part} = [x, y{heading}]`, or a `count` to draw it at random"),
    )
}
