//! A world and a robot, compiled once into the constants that a step reads.

use crate::frame::LocalFrame;
use crate::geometry::Point;
use crate::lanes::{InstructionSet, Lanes, Points, Span};
use crate::motion::{Contact, DifferentialDrive};
use crate::robot::Robot;
use crate::scenes::{Reach, Scenes};
use crate::sense::Sensors;
use crate::state::State;
use crate::variation::RobotVariation;
use crate::world::{BoxShape, World};

/// A world and a robot in the form that a step reads. It never changes, so simulators can share it.
#[derive(Debug)]
pub struct Model {
    pub(crate) instruction_set: InstructionSet,
    pub(crate) frame: LocalFrame,
    /// The middle of the world, where lanes wait until they are first placed.
    pub(crate) centre: Point,
    pub(crate) scenes: Scenes,
    pub(crate) box_shape: Option<BoxShape>,
    pub(crate) sensors: Sensors,
    pub(crate) channel_count: usize,
    /// No ray hits anything farther than this from the robot's centre.
    pub(crate) ray_reach: f32,
    pub(crate) drive: DifferentialDrive,
    pub(crate) contact: Contact,
    pub(crate) variation: Option<RobotVariation>,
}

impl Model {
    /// Compiles a world and a robot for control steps of `step_ms` milliseconds.
    ///
    /// The robot should pass [`Robot::check`], and the world's sizes must be positive and finite.
    pub fn new(
        world: &World,
        robot: &Robot,
        step_ms: f64,
        instruction_set: InstructionSet,
    ) -> Self {
        let worlds = std::slice::from_ref(world);
        Self::of_scenes(
            worlds,
            robot,
            LocalFrame::new(worlds, robot, step_ms),
            step_ms,
            instruction_set,
        )
    }

    /// Does the same for several worlds, of which each episode has the one that its
    /// [placement](crate::Placement::scene) names. They must all have the same box.
    pub fn of_scenes(
        worlds: &[World],
        robot: &Robot,
        frame: LocalFrame,
        step_ms: f64,
        instruction_set: InstructionSet,
    ) -> Self {
        let first = &worlds[0];
        let max_travel = robot.max_travel_mm(step_ms);
        let sensors = Sensors::new(robot);
        let contact = Contact::new(robot, first.box_shape, max_travel, frame);
        let ray_reach = sensors.ray_reach();
        let reach = Reach {
            contact: &contact,
            robot_radius: robot.radius,
            max_travel,
            of_rays: ray_reach,
            of_light_sensors: sensors.light.reach,
        };
        Self {
            instruction_set,
            frame,
            centre: [0, 1].map(|axis| first.origin[axis] + first.size[axis] / 2.0),
            scenes: Scenes::new(worlds, frame, reach),
            box_shape: first.box_shape,
            sensors,
            channel_count: robot.channel_list().len(),
            ray_reach,
            drive: DifferentialDrive::new(robot, step_ms),
            contact,
            variation: None,
        }
    }

    /// Makes the robot of each episode differ from its description, as drawn from the seed.
    pub fn with_variation(self, variation: &RobotVariation) -> Self {
        Self {
            variation: Some(variation.clone())
                .filter(|variation| *variation != RobotVariation::default()),
            ..self
        }
    }

    /// Returns the frame of the positions in its simulators' states.
    pub fn frame(&self) -> LocalFrame {
        self.frame
    }

    /// Returns the floor's shade at a point of that frame, for each of the lanes in its own
    /// scene.
    #[inline(always)]
    pub fn shades<S: Span>(&self, span: S, state: &State, points: &Points) -> Lanes {
        self.scenes.grounds.shades(span, &state.scenes, points)
    }

    /// Returns the instruction set that this model's simulators run on.
    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }
}
