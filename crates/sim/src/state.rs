//! What changes during an episode.

use serde::{Deserialize, Serialize};

use crate::frame::LocalFrame;
use crate::geometry::{Point, direction, narrow};
use crate::lanes::{LANES, Lanes, Points};

/// The position and the heading of a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The position of the centre in mm.
    pub at: [f32; 2],
    /// The unit vector that the body faces along.
    pub heading: [f32; 2],
}

impl Pose {
    /// Creates a pose from a position and a heading in degrees.
    pub fn new(at: Point, degrees: f64) -> Self {
        Self {
            at: narrow(at),
            heading: narrow(direction(degrees)),
        }
    }

    /// Returns the heading in degrees, from 0 up to but not including 360.
    pub fn degrees(&self) -> f32 {
        let degrees = libm::atan2(self.heading[1].into(), self.heading[0].into()).to_degrees();
        (degrees.rem_euclid(360.0) as f32).abs() % 360.0
    }
}

/// Where the robot, the box and the goal are in one episode, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The robot's pose.
    pub robot: Pose,
    /// The box's pose, which a world without a box ignores.
    #[serde(rename = "pushable")]
    pub box_pose: Pose,
    /// The point that the compass senses.
    pub goal: [f32; 2],
    /// The world that the episode takes place in, by its position among the model's.
    #[serde(default)]
    pub scene: u32,
}

impl Placement {
    /// Places the robot in the first scene, and leaves the box and the goal at (0, 0).
    pub fn of_robot(robot: Pose) -> Self {
        Self {
            robot,
            box_pose: Pose::new([0.0, 0.0], 0.0),
            goal: [0.0, 0.0],
            scene: 0,
        }
    }
}

/// Wheel commands, in the robot's speed units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wheels {
    /// The command for each lane's left wheel.
    pub left: Lanes,
    /// The command for each lane's right wheel.
    pub right: Lanes,
}

impl Wheels {
    /// Gives every lane the same commands.
    pub fn splat(left: f32, right: f32) -> Self {
        Self {
            left: Lanes::splat(left),
            right: Lanes::splat(right),
        }
    }
}

/// The state of every lane.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// The frame of the positions here. [`Self::placement`] gives the world's coordinates.
    pub frame: LocalFrame,
    /// The robot's centre.
    pub position: Points,
    /// In a coarse frame, the rounding error of `position`, which the next move makes up for.
    pub rounding: Points,
    /// The unit vector that the robot faces along.
    pub heading: Points,
    /// The box's centre.
    pub box_position: Points,
    /// The unit vector along one side of a square box.
    pub box_heading: Points,
    /// The point that the compass senses.
    pub goal: Points,
    /// Each lane's scene.
    pub scenes: [u32; LANES],
    /// The raw sensor readings, in the order of [`crate::Robot::channel_list`].
    pub readings: Vec<Lanes>,
    /// What the infra-red sensors would read without their variation. It is empty unless
    /// [`with_intact_ir`](crate::Simulator::with_intact_ir) asked for it and it can differ.
    pub intact_ir: Vec<Lanes>,
    /// The last commands, as the motors took them: limited, and rounded if the robot rounds.
    pub wheels: Wheels,
    /// If the motors lag, their speeds at the end of the last step.
    pub motors: Wheels,
    /// If the motors lag, their mean speeds over the last step.
    pub mean_speeds: Wheels,
    /// This is 1 where the robot touched a wall, block or post in the last step, and otherwise 0.
    pub bumped: Lanes,
    /// This is 1 where the box moved in the last step, and otherwise 0.
    pub pushing: Lanes,
    /// How many steps each lane has taken.
    pub steps: Lanes,
    /// A bit for each lane that is running an episode. The values of other lanes mean nothing.
    pub live: u64,
}

impl State {
    /// Returns where everything is in one lane.
    pub fn placement(&self, lane: usize) -> Placement {
        let global = |points: &Points| narrow(self.frame.global(points.get(lane).map(f64::from)));
        Placement {
            robot: Pose {
                at: global(&self.position),
                heading: self.heading.get(lane),
            },
            box_pose: Pose {
                at: global(&self.box_position),
                heading: self.box_heading.get(lane),
            },
            goal: global(&self.goal),
            scene: self.scenes[lane],
        }
    }

    pub(crate) fn place(&mut self, lane: usize, placement: &Placement) {
        let local = |point: [f32; 2]| narrow(self.frame.local(point.map(f64::from)));
        self.live |= 1 << lane;
        self.position.set(lane, local(placement.robot.at));
        self.rounding.set(lane, [0.0; 2]);
        self.heading.set(lane, placement.robot.heading);
        self.box_position.set(lane, local(placement.box_pose.at));
        self.box_heading.set(lane, placement.box_pose.heading);
        self.scenes[lane] = placement.scene;
        self.goal.set(lane, local(placement.goal));
        for lanes in [
            &mut self.wheels.left,
            &mut self.wheels.right,
            &mut self.motors.left,
            &mut self.motors.right,
            &mut self.mean_speeds.left,
            &mut self.mean_speeds.right,
            &mut self.bumped,
            &mut self.pushing,
            &mut self.steps,
        ] {
            lanes[lane] = 0.0;
        }
    }
}
