//! A world and a robot, compiled once into the constants that a step reads.

use crate::frame::LocalFrame;
use crate::gates;
use crate::geometry::{Capsule, Point, Segment};
use crate::lanes::InstructionSet;
use crate::motion::{Contact, DifferentialDrive};
use crate::neighbours::CapsuleIndex;
use crate::robot::Robot;
use crate::sense::Sensors;
use crate::variation::RobotVariation;
use crate::world::{BoxShape, World};

/// A grid cell is at least this many steps wide. Smaller cells have shorter lists, but a robot
/// leaves them sooner.
const STEPS_PER_CELL: f64 = 8.0;

/// A world and a robot in the form that a step reads. It never changes, so simulators can share it.
#[derive(Debug)]
pub struct Model {
    pub(crate) instruction_set: InstructionSet,
    pub(crate) frame: LocalFrame,
    /// The middle of the world, where lanes wait until they are first placed.
    pub(crate) centre: Point,
    pub(crate) walls: CapsuleIndex,
    pub(crate) posts: CapsuleIndex,
    pub(crate) lights: CapsuleIndex,
    pub(crate) robot_gates: CapsuleIndex,
    pub(crate) box_gates: CapsuleIndex,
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
        let max_travel = robot.max_travel_mm(step_ms);
        let frame = LocalFrame::new(world, robot, step_ms);
        let sensors = Sensors::new(robot);
        let contact = Contact::new(robot, world.box_shape, max_travel, frame);

        let in_frame = |mut capsules: Vec<Capsule>| {
            for Capsule { segment, .. } in &mut capsules {
                *segment = Segment {
                    from: frame.local(segment.from),
                    to: frame.local(segment.to),
                };
            }
            capsules
        };
        let walls = in_frame(world.wall_capsules());
        let posts = in_frame(world.post_capsules());
        let lights = in_frame(world.light_capsules());

        let area = [frame.local(world.origin), world.size];
        let obstacles = [&walls[..], &posts].concat();
        let gates_for = |radius: f64| {
            gates::find(
                &obstacles,
                area,
                contact.narrowest_jump(radius),
                2.0 * radius,
            )
        };
        let robot_gates = gates_for(robot.radius);
        let box_gates = world
            .box_shape
            .map(BoxShape::inner_radius)
            .map(gates_for)
            .unwrap_or_default();

        let index = |capsules: &[Capsule], reach: f32| {
            let reach = f64::from(reach);
            let cell = (STEPS_PER_CELL * max_travel).max(reach / 2.0);
            CapsuleIndex::new(capsules, area, reach, cell)
        };
        let ray_reach = sensors.ray_reach();
        let obstacle_reach = ray_reach.max(contact.reach);
        Self {
            instruction_set,
            frame,
            centre: [0, 1].map(|axis| world.origin[axis] + world.size[axis] / 2.0),
            walls: index(&walls, obstacle_reach),
            posts: index(&posts, obstacle_reach),
            lights: index(&lights, sensors.light.reach),
            robot_gates: index(&robot_gates, contact.reach),
            box_gates: index(&box_gates, contact.reach),
            box_shape: world.box_shape,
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

    /// Returns the instruction set that this model's simulators run on.
    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }
}
