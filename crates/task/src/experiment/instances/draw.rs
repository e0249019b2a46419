//! Drawing the robot, the box and the goal of one instance.

use dungbeetle_evolve::{derive_seed, seed_from_name};
use dungbeetle_sim::geometry::{Point, Segment};
use dungbeetle_sim::{BoxShape, Clearance, Interval, Placement, Pose, World};

use super::home::Home;
use crate::experiment::invalid::{Checked, Invalid};

pub(super) const ATTEMPTS: u64 = 20_000;
/// A picture shows a start that does not fit, so it need not try for long.
const ATTEMPTS_FOR_A_PICTURE: u64 = 100;
/// Where a draw is less likely than this to fall in the home's bounds, only those bounds are drawn from.
const HOPELESS: f64 = 1e-4;
const ON_THE_ROBOT: &str = "overlaps the robot";
const OUT_OF_REACH: &str = "is walled off from the region where this instance lies";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Robot,
    Box,
    Goal,
}

impl Part {
    pub const ALL: [Part; 3] = [Part::Robot, Part::Box, Part::Goal];

    pub fn name(self) -> &'static str {
        ["robot", "box", "goal"][self as usize]
    }
}

/// The part that does not fit, and why.
type Fault = (Part, &'static str);
/// One for each part that the instance has.
pub(super) type Zones = [Option<Zone>; 3];
type Poses = [Pose; 3];

/// Ranges of x, y and heading.
#[derive(Clone, Copy)]
pub(super) struct Zone(pub [Interval; 3]);

impl Zone {
    pub fn corners(&self) -> [Point; 2] {
        let [x, y] = [0, 1].map(|axis| self.0[axis].ends());
        [
            [x[0].min(x[1]), y[0].min(y[1])],
            [x[0].max(x[1]), y[0].max(y[1])],
        ]
    }

    /// Its place, if at most the heading is drawn.
    pub fn fixed_place(&self) -> Option<Point> {
        let [low, high] = self.corners();
        (low == high).then_some(low)
    }

    fn is_point(&self) -> bool {
        self.0
            .iter()
            .all(|range| range.ends()[0] == range.ends()[1])
    }

    /// The part of it that lies in a rectangle, or else its nearest edge.
    fn clipped(mut self, rectangle: [Point; 2]) -> Self {
        let [low, high] = self.corners();
        for axis in 0..2 {
            self.0[axis] = Interval::Between(
                rectangle.map(|corner| corner[axis].clamp(low[axis], high[axis])),
            );
        }
        self
    }

    /// The chance that a draw falls in a rectangle.
    fn share_in(&self, rectangle: [Point; 2]) -> f64 {
        let [whole, part] = [*self, self.clipped(rectangle)].map(|zone| zone.corners());
        let length = |[low, high]: [Point; 2], axis: usize| high[axis] - low[axis];
        (0..2)
            .filter(|&axis| length(whole, axis) > 0.0)
            .map(|axis| length(part, axis) / length(whole, axis))
            .product()
    }

    fn draw(&self, seed: u64, part: Part, attempt: u64) -> Pose {
        let share = |axis: usize| {
            (derive_seed(seed, &[part as u64, attempt, axis as u64]) >> 11) as f64
                / (1u64 << 53) as f64
        };
        let [x, y, heading] = [0, 1, 2].map(|axis| self.0[axis].at(share(axis)));
        Pose::new([x, y], heading)
    }
}

pub(super) struct Drawer<'a> {
    fit: StartCheck,
    world: &'a World,
    robot: BoxShape,
    clearance: Clearance<'a>,
}

impl<'a> Drawer<'a> {
    pub fn new(world: &'a World, robot_radius: f64, fit: StartCheck) -> Self {
        let reach = robot_radius.max(world.box_shape.map_or(0.0, BoxShape::outer_radius));
        Self {
            fit,
            world,
            robot: BoxShape::Round {
                radius: robot_radius,
            },
            clearance: Clearance::new(world, reach),
        }
    }

    /// The draws depend on the instance's name alone, so adding other instances does not move it.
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
            let parts: Vec<_> = group
                .iter()
                .filter_map(|&part| Some((part, zones[part as usize]?)))
                .collect();
            let fault =
                match home.filter(|_| parts.iter().any(|(_, zone)| zone.fixed_place().is_none())) {
                    Some(home) => self.draw_into(home, seed, &parts, &mut poses),
                    None => self.draw_clear(seed, &parts, &mut poses),
                };
            if let (Some(fault), StartCheck::Checked) = (fault, self.fit) {
                return Err(refusal(
                    key,
                    name,
                    fault,
                    parts.iter().all(|(_, zone)| zone.is_point()),
                ));
            }
        }
        let [robot, pushable, goal] = poses;
        let mut placement = Placement::of_robot(robot);
        if zones[Part::Box as usize].is_some() {
            placement.box_pose = pushable;
        }
        if zones[Part::Goal as usize].is_some() {
            placement.goal = goal.at;
        }
        Ok(placement)
    }

    /// Draws the parts together until they are clear of obstacles and of each other.
    fn draw_clear(&self, seed: u64, parts: &[(Part, Zone)], poses: &mut Poses) -> Option<Fault> {
        let attempts = if parts.iter().all(|(_, zone)| zone.is_point()) {
            1
        } else {
            self.attempts()
        };
        let mut fault = None;
        for attempt in 0..attempts {
            parts
                .iter()
                .for_each(|&(part, zone)| poses[part as usize] = zone.draw(seed, part, attempt));
            fault = Some(self.obstruction(parts, poses)?);
        }
        fault
    }

    /// Keeps what falls at home, and draws the rest again. That is done one part at a time and within the home's
    /// bounds, or else a small room in a large world would hardly ever be hit.
    fn draw_into(
        &self,
        home: &Home,
        seed: u64,
        parts: &[(Part, Zone)],
        poses: &mut Poses,
    ) -> Option<Fault> {
        if parts
            .iter()
            .map(|(_, zone)| zone.share_in(home.bounds))
            .product::<f64>()
            < HOPELESS
        {
            parts.iter().for_each(|&(part, zone)| {
                poses[part as usize] = zone.clipped(home.bounds).draw(seed, part, 0)
            });
        } else {
            self.draw_clear(seed, parts, poses);
        }
        let mut fault = None;
        for attempt in ATTEMPTS..ATTEMPTS + self.attempts() {
            let is_astray = |&(part, zone): &(Part, Zone)| {
                zone.fixed_place().is_none()
                    && !home.holds(part, poses[part as usize].at.map(f64::from))
            };
            let astray = || {
                parts
                    .iter()
                    .copied()
                    .find(is_astray)
                    .map(|(part, _)| (part, OUT_OF_REACH))
            };
            let (culprit, why) = self.obstruction(parts, poses).or_else(astray)?;
            for &(part, zone) in parts
                .iter()
                .filter(|&&(part, _)| part == culprit || why == ON_THE_ROBOT)
            {
                poses[part as usize] = zone.clipped(home.bounds).draw(seed, part, attempt);
            }
            // Being clear but out of reach tells the user more than the last wall that was hit.
            fault = fault
                .filter(|&(part, why)| part == culprit && why == OUT_OF_REACH)
                .or(Some((culprit, why)));
        }
        fault
    }

    fn attempts(&self) -> u64 {
        if self.fit == StartCheck::Unchecked {
            ATTEMPTS_FOR_A_PICTURE
        } else {
            ATTEMPTS
        }
    }

    fn obstruction(&self, parts: &[(Part, Zone)], poses: &Poses) -> Option<Fault> {
        parts.iter().find_map(|&(part, zone)| {
            let pose = &poses[part as usize];
            let why = match part {
                // A goal that the user chose may be anywhere in the world, but a drawn one needs room for the robot.
                Part::Goal if zone.is_point() => {
                    (!self.world.contains(pose.at.map(f64::from))).then_some("is outside the world")
                }
                Part::Robot | Part::Goal => self.clearance.obstruction(self.robot, pose),
                Part::Box => self.box_obstruction(pose, &poses[Part::Robot as usize]),
            };
            Some((part, why?))
        })
    }

    fn box_obstruction(&self, pose: &Pose, robot: &Pose) -> Option<&'static str> {
        let shape = self.world.box_shape?;
        let centre = robot.at.map(f64::from);
        let gap = shape.gap_to(
            pose,
            &Segment {
                from: centre,
                to: centre,
            },
        ) - self.robot.outer_radius();
        self.clearance
            .obstruction(shape, pose)
            .or((gap < -Clearance::SLACK_MM).then_some(ON_THE_ROBOT))
    }
}

fn refusal(key: &str, name: &str, (part, why): Fault, is_fixed: bool) -> Invalid {
    let part = part.name();
    let key = format!("{key}.{part}");
    if is_fixed {
        let help = "move it clear. `dungbeetle check --preview` draws the world";
        return Invalid::new(&key, format!("in instance `{name}` the {part} {why}"), help);
    }
    let help = if why == OUT_OF_REACH {
        "put its parts where the robot can travel between them, or set `world.inside = \"anywhere\"`"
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
    Checked,
    Unchecked,
}
