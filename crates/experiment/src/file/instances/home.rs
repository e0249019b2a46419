//! The choice of the region in which an instance is drawn.
//!
//! The first of these that applies decides: the region of a part with a fixed place, the region
//! that the user's ranges lie in, the one that `world.inside` names, and the world's main region.

use std::collections::BTreeMap;
use std::rc::Rc;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{BoxShape, World};

use super::zone::{ATTEMPTS, Part, Zone, Zones, zones_of};
use crate::file::invalid::{Checked, Invalid};
use crate::file::world::Inside;
use dungbeetle_task::regions::{Found, MainRegion, Region, Regions, Tangled, Unclear, scattered};

const KEY: &str = "world.inside";
/// Ranges are judged by this many places in them.
const SAMPLES_PER_ZONE: usize = 100;
/// Ranges that have this share in the world's main region are taken to mean it.
const MEANT_SHARE: f64 = 0.1;

/// The region in which an instance's parts must lie.
pub(super) struct Home<'a> {
    regions: Rc<Regions<'a>>,
    region: Region,
    box_shape: Option<BoxShape>,
    pub bounds: [Point; 2],
}

impl Home<'_> {
    /// Whether a part, which must be clear of obstacles, lies in the region.
    pub fn holds(&self, part: Part, place: Point) -> bool {
        match (part, self.box_shape) {
            (Part::Box, Some(shape)) => self
                .regions
                .of_box(shape, place)
                .is_some_and(|(region, _)| region == self.region),
            _ => self.regions.at(place) == Some(self.region),
        }
    }
}

/// The part of a zone that lies in one region.
struct Overlap {
    /// Its share of the zone's free space.
    share: f64,
    /// A place in it.
    place: Point,
}

/// Finds the world's regions, and its main one, only once an instance needs them.
pub(super) struct Homes<'a> {
    world: &'a World,
    free_bounds: [Point; 2],
    inside: Option<Inside>,
    robot_radius: f64,
    regions: Option<Result<Rc<Regions<'a>>, Tangled>>,
    main: Option<Result<Option<MainRegion>, Unclear>>,
    bounds: BTreeMap<Region, [Point; 2]>,
    rival_note: Option<String>,
    goal_note: Option<String>,
}

impl<'a> Homes<'a> {
    pub fn new(world: &'a World, inside: Option<Inside>, robot_radius: f64) -> Self {
        Self {
            world,
            free_bounds: world.free_bounds(),
            inside,
            robot_radius,
            regions: None,
            main: None,
            bounds: BTreeMap::new(),
            rival_note: None,
            goal_note: None,
        }
    }

    /// Returns what the user should know about the choices made.
    pub fn notes(self) -> Vec<String> {
        self.rival_note.into_iter().chain(self.goal_note).collect()
    }

    /// Refuses a `world.inside` where the robot cannot stand.
    pub fn check_inside(&mut self) -> Checked {
        self.given().map(drop)
    }

    /// Chooses an instance's region. Returns `None` if nothing is drawn, if the user allows any
    /// place, or if the robot fits nowhere.
    pub fn of(&mut self, key: &str, zones: &Zones) -> Checked<Option<Home<'a>>> {
        if let Some(Inside::Word(_)) = self.inside {
            return Ok(None);
        }
        if zones
            .iter()
            .flatten()
            .all(|zone| zone.fixed_place().is_some())
        {
            self.note_unreachable_goal(key, zones);
            return Ok(None);
        }
        let regions = self.regions()?;
        let parts = zones_of(zones, &Part::ALL);
        let mut found = parts
            .iter()
            .find_map(|&(part, zone)| self.locate(&regions, part, zone.fixed_place()?));
        if found.is_none() {
            found = self.confined(&regions, &parts)?;
        }
        if found.is_none() {
            found = self.by_default(&regions)?;
        }
        Ok(found.map(|found| self.home_in(regions, found)))
    }

    fn home_in(&mut self, regions: Rc<Regions<'a>>, (region, place): Found) -> Home<'a> {
        let [low, high] = *self
            .bounds
            .entry(region)
            .or_insert_with(|| regions.bounds((region, place)));
        let box_shape = self.world.box_shape;
        // A box can be touched from the region without its centre being in it.
        let margin = box_shape.map_or(0.0, |shape| shape.inner_radius() + self.robot_radius);
        let bounds = [
            low.map(|coordinate| coordinate - margin),
            high.map(|coordinate| coordinate + margin),
        ];
        Home {
            regions,
            region,
            box_shape,
            bounds,
        }
    }

    fn regions(&mut self) -> Checked<Rc<Regions<'a>>> {
        let regions = self
            .regions
            .get_or_insert_with(|| Regions::new(self.world, self.robot_radius).map(Rc::new));
        regions.clone().map_err(|Tangled| {
            Invalid::new(
                "world",
                "too many walls lie on top of each other to find where the robot can travel",
                "simplify the world, or set `world.inside = \"anywhere\"`",
            )
        })
    }

    fn locate(&self, regions: &Regions, part: Part, place: Point) -> Option<Found> {
        match (part, self.world.box_shape) {
            (Part::Box, Some(shape)) => regions.of_box(shape, place),
            (Part::Goal, _) => regions.beside(place),
            _ => regions.find(place),
        }
    }

    /// Returns the region that the user's ranges point to, if there are any.
    fn confined(&mut self, regions: &Regions, parts: &[(Part, Zone)]) -> Checked<Option<Found>> {
        let is_confined = |(_, zone): &&(Part, Zone)| {
            zone.fixed_place().is_none() && zone.corners() != self.free_bounds
        };
        let shares: Vec<_> = parts
            .iter()
            .filter(is_confined)
            .map(|&(part, zone)| Self::shares(regions, part, zone))
            .collect();
        let Some(first) = shares.first() else {
            return Ok(None);
        };
        let least_share = |region: Region| {
            shares
                .iter()
                .map(|shares| shares.get(&region).map_or(0.0, |overlap| overlap.share))
                .fold(1.0, f64::min)
        };
        let candidates = first
            .iter()
            .map(|(&region, overlap)| (region, overlap.place));
        let best = candidates.max_by(|a, b| least_share(a.0).total_cmp(&least_share(b.0)));
        if first.len() <= 1 {
            return Ok(best);
        }
        let preferred = match self.given()? {
            Some(given) => Some(given).filter(|&(region, _)| least_share(region) > 0.0),
            None => {
                let main = self
                    .main(regions)
                    .ok()
                    .flatten()
                    .map(|choice| (choice.region, choice.place));
                main.filter(|&(region, _)| least_share(region) >= MEANT_SHARE)
            }
        };
        Ok(preferred.or(best))
    }

    /// Estimates how a zone's free space is divided among the regions that it reaches into.
    fn shares(regions: &Regions, part: Part, zone: Zone) -> BTreeMap<Region, Overlap> {
        // The ranges of a small box may lie wholly along a wall, where the robot's centre cannot
        // be.
        let locate = |place: Point| {
            if part == Part::Box {
                regions.beside(place)
            } else {
                regions.find(place)
            }
        };
        let found: Vec<_> = scattered(zone.corners())
            .take(ATTEMPTS as usize)
            .filter_map(locate)
            .take(SAMPLES_PER_ZONE)
            .collect();
        let mut shares = BTreeMap::new();
        for &(region, place) in &found {
            let overlap = shares
                .entry(region)
                .or_insert(Overlap { share: 0.0, place });
            overlap.share += 1.0 / found.len() as f64;
        }
        shares
    }

    /// Returns the region that `world.inside` names.
    fn given(&mut self) -> Checked<Option<Found>> {
        let Some(Inside::At(point)) = self.inside else {
            return Ok(None);
        };
        let regions = self.regions()?;
        if let Some(found) = regions.beside(point) {
            return Ok(Some(found));
        }
        let why = regions
            .obstruction(point)
            .unwrap_or("is in a space that has no room for the robot");
        let help = "give a point where the robot can stand. `dungbeetle check --preview` draws \
                    the world with its coordinates";
        Err(Invalid::new(KEY, format!("`{KEY}` {why}"), help))
    }

    fn main(&mut self, regions: &Regions) -> Result<Option<MainRegion>, Unclear> {
        *self.main.get_or_insert_with(|| regions.main())
    }

    /// Returns the region that `world.inside` names, or else the world's main region.
    fn by_default(&mut self, regions: &Regions) -> Checked<Option<Found>> {
        if let Some(given) = self.given()? {
            return Ok(Some(given));
        }
        let choice = self.main(regions).map_err(|Unclear { inner, outer }| {
            Invalid::new(
                "world",
                "cannot tell whether starts belong inside this world's closed walls or around them",
                format!(
                    "set `{KEY} = {}` for the inside, or `{KEY} = {}` for what is around it",
                    shown(inner),
                    shown(outer)
                ),
            )
        })?;
        if let Some(MainRegion {
            place,
            rival: Some(rival),
            ..
        }) = choice
        {
            self.rival_note = Some(format!(
                "Starts are drawn in the region around {}. The robot cannot get from there to \
                 {}, in another large region. Set `{KEY}` to choose.",
                shown(place),
                shown(rival)
            ));
        }
        Ok(choice.map(|choice| (choice.region, choice.place)))
    }

    /// A fixed instance is the user's choice, but a robot that is too wide for its maze is seldom
    /// meant.
    fn note_unreachable_goal(&mut self, key: &str, zones: &Zones) {
        let [Some(robot), _, Some(goal)] = zones.map(|zone| zone?.fixed_place()) else {
            return;
        };
        let Ok(regions) = self.regions() else { return };
        if let Some(robot_region) = regions.at(robot)
            && let Some((goal_region, _)) = regions.beside(goal)
            && robot_region != goal_region
            && self.goal_note.is_none()
        {
            self.goal_note = Some(format!(
                "In `{key}` the robot cannot reach the goal: the way is closed, or too narrow for \
                 it."
            ));
        }
    }
}

/// Writes a point in whole millimetres. Adding 0 turns -0 into 0.
fn shown([x, y]: Point) -> String {
    format!("[{}, {}]", x.round() + 0.0, y.round() + 0.0)
}
