//! Drawing the robot, the box and the goal of one instance.

use dungbeetle_evolve::seed_from_name;
use dungbeetle_sim::geometry::Segment;
use dungbeetle_sim::{BoxShape, Clearance, Placement, Pose, World};

use super::home::Home;
use super::zone::{ATTEMPTS, Part, Zone, Zones, zones_of};
use crate::file::invalid::{Checked, Invalid};

/// A picture shows a start that does not fit, so it need not try for long.
const ATTEMPTS_FOR_A_PICTURE: u64 = 100;
/// Where a draw is less likely than this to fall in the home's bounds, only those bounds are drawn
/// from.
const MIN_HIT_CHANCE: f64 = 1e-4;
const ON_THE_ROBOT: &str = "overlaps the robot";
const OUT_OF_REACH: &str = "is walled off from the region where this instance lies";

/// A part that does not fit.
#[derive(Clone, Copy, PartialEq)]
struct Fault {
    part: Part,
    /// The end of the sentence "The robot ...".
    why: &'static str,
}

/// The pose of each part, in the order of [`Part::ALL`].
type Poses = [Pose; 3];

/// Draws placements by rejection sampling.
pub(super) struct Drawer<'a> {
    start_check: StartCheck,
    world: &'a World,
    robot: BoxShape,
    clearance: Clearance<'a>,
}

impl<'a> Drawer<'a> {
    pub fn new(world: &'a World, robot_radius: f64, start_check: StartCheck) -> Self {
        let reach = robot_radius.max(world.box_shape.map_or(0.0, BoxShape::outer_radius));
        Self {
            start_check,
            world,
            robot: BoxShape::Round {
                radius: robot_radius,
            },
            clearance: Clearance::new(world, reach),
        }
    }

    /// Places one instance. The draws depend on its name alone, so adding other instances does not
    /// move it.
    pub fn place(
        &self,
        key: &str,
        name: &str,
        zones: &Zones,
        home: Option<&Home>,
    ) -> Checked<Placement> {
        let seed = seed_from_name(name);
        let mut poses = [Pose::new([0.0; 2], 0.0); 3];
        for group in [&[Part::Robot, Part::Box][..], &[Part::Goal]] {
            let parts = zones_of(zones, group);
            let is_drawn = parts.iter().any(|(_, zone)| zone.fixed_place().is_none());
            let fault = match home {
                Some(home) if is_drawn => self.draw_into(home, seed, &parts, &mut poses),
                _ => self.draw_clear(seed, &parts, &mut poses),
            };
            if let Some(fault) = fault
                && self.start_check == StartCheck::Checked
            {
                let is_fixed = parts.iter().all(|(_, zone)| zone.is_point());
                return Err(refusal(key, name, fault, is_fixed));
            }
        }
        let [robot, box_pose, goal] = poses;
        let mut placement = Placement::of_robot(robot);
        if zones[Part::Box as usize].is_some() {
            placement.box_pose = box_pose;
        }
        if zones[Part::Goal as usize].is_some() {
            placement.goal = goal.at;
        }
        Ok(placement)
    }

    /// Draws the parts together until they are clear of obstacles and of each other. Returns the
    /// last fault if they never are.
    fn draw_clear(&self, seed: u64, parts: &[(Part, Zone)], poses: &mut Poses) -> Option<Fault> {
        let attempts = if parts.iter().all(|(_, zone)| zone.is_point()) {
            1
        } else {
            self.attempts()
        };
        let mut fault = None;
        for attempt in 0..attempts {
            for &(part, zone) in parts {
                poses[part as usize] = zone.draw(seed, part as u64, attempt);
            }
            fault = self.obstruction(parts, poses);
            if fault.is_none() {
                break;
            }
        }
        fault
    }

    /// Keeps the parts that fall in the home region, and draws the rest again. That is done one
    /// part at a time and within the home's bounds, or else a small room in a large world would
    /// hardly ever be hit.
    fn draw_into(
        &self,
        home: &Home,
        seed: u64,
        parts: &[(Part, Zone)],
        poses: &mut Poses,
    ) -> Option<Fault> {
        let hit_chance: f64 = parts
            .iter()
            .map(|(_, zone)| zone.share_in(home.bounds))
            .product();
        if hit_chance < MIN_HIT_CHANCE {
            for &(part, zone) in parts {
                poses[part as usize] = zone.clipped(home.bounds).draw(seed, part as u64, 0);
            }
        } else {
            self.draw_clear(seed, parts, poses);
        }
        let mut reported = None;
        // These attempts are numbered after those of `draw_clear`, so that no draw is repeated.
        for attempt in ATTEMPTS..ATTEMPTS + self.attempts() {
            // Without a fault the placement is done.
            let fault = self
                .obstruction(parts, poses)
                .or_else(|| outside_home(home, parts, poses))?;
            for &(part, zone) in parts {
                if part == fault.part || fault.why == ON_THE_ROBOT {
                    poses[part as usize] =
                        zone.clipped(home.bounds).draw(seed, part as u64, attempt);
                }
            }
            // Being clear but out of reach tells the user more than the last wall that was hit.
            let out_of_reach = Fault {
                part: fault.part,
                why: OUT_OF_REACH,
            };
            if reported != Some(out_of_reach) {
                reported = Some(fault);
            }
        }
        reported
    }

    fn attempts(&self) -> u64 {
        if self.start_check == StartCheck::Unchecked {
            ATTEMPTS_FOR_A_PICTURE
        } else {
            ATTEMPTS
        }
    }

    fn obstruction(&self, parts: &[(Part, Zone)], poses: &Poses) -> Option<Fault> {
        parts.iter().find_map(|&(part, zone)| {
            let pose = &poses[part as usize];
            let why = match part {
                // A goal that the user chose may be anywhere in the world, but a drawn one needs
                // room for the robot.
                Part::Goal if zone.is_point() => {
                    (!self.world.contains(pose.at.map(f64::from))).then_some("is outside the world")
                }
                Part::Robot | Part::Goal => self.clearance.obstruction(self.robot, pose),
                Part::Box => self.box_obstruction(pose, &poses[Part::Robot as usize]),
            };
            Some(Fault { part, why: why? })
        })
    }

    fn box_obstruction(&self, pose: &Pose, robot: &Pose) -> Option<&'static str> {
        let shape = self.world.box_shape?;
        let centre = robot.at.map(f64::from);
        let point = Segment {
            from: centre,
            to: centre,
        };
        let gap = shape.gap_to(pose, &point) - self.robot.outer_radius();
        self.clearance
            .obstruction(shape, pose)
            .or((gap < -Clearance::SLACK_MM).then_some(ON_THE_ROBOT))
    }
}

/// Finds the first drawn part that lies outside the home region.
fn outside_home(home: &Home, parts: &[(Part, Zone)], poses: &Poses) -> Option<Fault> {
    for &(part, zone) in parts {
        let place = poses[part as usize].at.map(f64::from);
        if zone.fixed_place().is_none() && !home.holds(part, place) {
            return Some(Fault {
                part,
                why: OUT_OF_REACH,
            });
        }
    }
    None
}

fn refusal(key: &str, name: &str, Fault { part, why }: Fault, is_fixed: bool) -> Invalid {
    let part = part.name();
    let key = format!("{key}.{part}");
    if is_fixed {
        let help = "move it clear. `dungbeetle check --preview` draws the world";
        return Invalid::new(&key, format!("in instance `{name}` the {part} {why}"), help);
    }
    let help = if why == OUT_OF_REACH {
        "put its parts where the robot can travel between them, or set \
         `world.inside = \"anywhere\"`"
    } else {
        "widen its ranges, or check the world's scale"
    };
    Invalid::new(
        &key,
        format!("found no free place for instance `{name}`: the {part} {why}"),
        help,
    )
}

/// Whether starts must be clear of obstacles. A picture can show those that are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartCheck {
    /// A start that does not fit is an error.
    Checked,
    /// A start that does not fit is kept where it is.
    Unchecked,
}
