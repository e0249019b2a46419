//! Names and places the instances of the entries that have one layout.

use std::collections::{BTreeMap, BTreeSet};

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{Clearance, Interval, Placement, World};

use super::draw::{Drawer, StartCheck};
use super::home::Homes;
use super::layout::{Layout, bodies};
use super::spec::{InstanceSpec, Place, Ranges};
use super::zone::{Part, Zone, Zones};
use crate::file::invalid::{Checked, Invalid, check_name};
use crate::file::world::check_point;
use dungbeetle_task::instance::Instance;

/// What holds for all the instances of a task.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub start_check: StartCheck,
    pub robot_radius: f64,
    /// What reads the goal, if anything does.
    pub goal_reader: Option<&'static str>,
}

/// The instances so far.
#[derive(Default)]
pub(crate) struct Placed {
    pub instances: Vec<Instance>,
    /// The world of each scene.
    pub worlds: Vec<World>,
    /// What the user should know of where the instances lie.
    pub notes: Vec<String>,
    names: Names,
}

pub(super) struct Placer<'a> {
    rules: Rules,
    layout: &'a Layout,
    free_bounds: [Point; 2],
    drawer: Drawer<'a>,
    homes: Homes<'a>,
    /// The obstacles, if the layout has fixtures to draw.
    clearance: Option<Clearance<'a>>,
    /// The scene that its instances share if it has none, once there is an instance.
    shared_scene: Option<u32>,
}

impl<'a> Placer<'a> {
    pub fn new(layout: &'a Layout, rules: Rules) -> Checked<Self> {
        let mut homes = Homes::new(&layout.bare, layout.inside, rules.robot_radius);
        if rules.start_check == StartCheck::Checked {
            homes.check_inside()?;
        }
        Ok(Self {
            rules,
            layout,
            free_bounds: layout.bare.free_bounds(),
            drawer: Drawer::new(&layout.bare, rules.robot_radius, rules.start_check),
            homes,
            clearance: layout.varies().then(|| layout.clearance()),
            shared_scene: None,
        })
    }

    /// Adds the instances of the entry at `index`.
    pub fn place(&mut self, index: usize, spec: &InstanceSpec, placed: &mut Placed) -> Checked {
        let key = format!("instances.{index}");
        let zones = self.zones(&key, spec)?;
        let home = match self.homes.of(&key, &zones) {
            Err(_) if self.rules.start_check == StartCheck::Unchecked => None,
            home => home?,
        };
        for _ in 0..spec.count.unwrap_or(1) {
            let name = placed.names.assign(&format!("{key}.name"), index, spec)?;
            let mut placement = self.drawer.place(&key, &name, &zones, home.as_ref())?;
            placement.scene = self.scene(&name, &placement, &zones, &mut placed.worlds)?;
            placed.instances.push(Instance {
                placement,
                name,
                split: spec.split,
            });
        }
        Ok(())
    }

    pub fn notes(self) -> Vec<String> {
        self.homes.notes()
    }

    /// Returns an instance's scene, and adds its world if that is a new one.
    fn scene(
        &mut self,
        name: &str,
        placement: &Placement,
        zones: &Zones,
        worlds: &mut Vec<World>,
    ) -> Checked<u32> {
        let mut add = |world: World| {
            worlds.push(world);
            worlds.len() as u32 - 1
        };
        let Some(clearance) = &self.clearance else {
            return Ok(*self
                .shared_scene
                .get_or_insert_with(|| add(self.layout.whole.clone())));
        };
        let has_goal = zones[Part::Goal as usize].is_some();
        let bodies = bodies(
            placement,
            &self.layout.bare,
            self.rules.robot_radius,
            has_goal,
        );
        self.layout.draw(name, clearance, &bodies).map(add)
    }

    fn zones(&self, key: &str, spec: &InstanceSpec) -> Checked<Zones> {
        if spec.box_start.is_some() && self.layout.bare.box_shape.is_none() {
            return Err(Invalid::new(
                &format!("{key}.box"),
                "the world has no box",
                "add `box = { radius = 20 }` to [world]",
            ));
        }
        let box_user = self.layout.bare.box_shape.map(|_| "a world with a box");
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
            zone(Part::Goal, &spec.goal, self.rules.goal_reader)?,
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
