//! What changes during an episode.

use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::geometry::{Point, direction, narrow};
use crate::lanes::{Lanes, Points};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub at: [f32; 2],
    /// A unit vector.
    pub heading: [f32; 2],
}

impl Pose {
    pub fn new(at: Point, degrees: f64) -> Self {
        Self { at: narrow(at), heading: narrow(direction(degrees)) }
    }

    /// From 0 up to 360.
    pub fn degrees(&self) -> f32 {
        let degrees = libm::atan2(self.heading[1].into(), self.heading[0].into()).to_degrees();
        (degrees.rem_euclid(360.0) as f32).abs() % 360.0
    }
}

/// Where everything is in one episode. A world without a box ignores `pushable`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub robot: Pose,
    pub pushable: Pose,
    pub goal: [f32; 2],
}

impl Placement {
    pub fn of_robot(robot: Pose) -> Self {
        Self { robot, pushable: Pose::new([0.0, 0.0], 0.0), goal: [0.0, 0.0] }
    }
}

/// Wheel commands, in the robot's speed units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wheels {
    pub left: Lanes,
    pub right: Lanes,
}

impl Wheels {
    pub fn splat(left: f32, right: f32) -> Self {
        Self { left: Lanes::splat(left), right: Lanes::splat(right) }
    }
}

/// The state of every lane.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// What the positions here are measured from. A [`Placement`] is in the world's own coordinates.
    pub frame: Frame,
    pub position: Points,
    /// In a coarse frame, the part of its moves that rounding has kept from the position.
    pub rounding: Points,
    pub heading: Points,
    pub box_position: Points,
    pub box_heading: Points,
    pub goal: Points,
    /// Raw, in the order of [`crate::Robot::channel_list`].
    pub readings: Vec<Lanes>,
    /// What the infra-red sensors would read without their variation. It is empty where that is what they do read,
    /// or where nobody can know.
    pub intact_ir: Vec<Lanes>,
    /// The last commands, as the motors took them: limited, and rounded if the robot rounds.
    pub wheels: Wheels,
    /// 1 where the robot touched a wall, block or post in the last step.
    pub bumped: Lanes,
    /// 1 where the box moved in the last step.
    pub pushing: Lanes,
    /// How many steps each lane has taken.
    pub steps: Lanes,
    /// A bit for each lane that is running an episode. The others may stand still, or not.
    pub live: u64,
}

impl State {
    pub fn placement(&self, lane: usize) -> Placement {
        let global = |points: &Points| narrow(self.frame.global(points.get(lane).map(f64::from)));
        Placement {
            robot: Pose { at: global(&self.position), heading: self.heading.get(lane) },
            pushable: Pose { at: global(&self.box_position), heading: self.box_heading.get(lane) },
            goal: global(&self.goal),
        }
    }

    pub(crate) fn place(&mut self, lane: usize, placement: &Placement) {
        let local = |point: [f32; 2]| narrow(self.frame.local(point.map(f64::from)));
        self.live |= 1 << lane;
        self.position.set(lane, local(placement.robot.at));
        self.rounding.set(lane, [0.0; 2]);
        self.heading.set(lane, placement.robot.heading);
        self.box_position.set(lane, local(placement.pushable.at));
        self.box_heading.set(lane, placement.pushable.heading);
        self.goal.set(lane, local(placement.goal));
        for lanes in
            [&mut self.wheels.left, &mut self.wheels.right, &mut self.bumped, &mut self.pushing, &mut self.steps]
        {
            lanes[lane] = 0.0;
        }
    }
}
