//! A world and a robot, compiled once into the constants that a step reads.

use crate::geometry::Point;
use crate::lanes::InstructionSet;
use crate::motion::Motion;
use crate::nearby::{Layer, Thing};
use crate::robot::Robot;
use crate::sense::Sensors;
use crate::variation::Variation;
use crate::world::{BoxShape, World};

/// Smaller cells list fewer things, but a robot leaves them sooner.
const STEPS_PER_CELL: f64 = 8.0;

#[derive(Debug)]
pub struct Model {
    pub(crate) instruction_set: InstructionSet,
    pub(crate) walls: Layer,
    pub(crate) posts: Layer,
    pub(crate) lamps: Layer,
    pub(crate) pushable: Option<BoxShape>,
    pub(crate) sensors: Sensors,
    pub(crate) motion: Motion,
    pub(crate) centre: Point,
    pub(crate) variation: Option<Variation>,
    pub(crate) ir_sensors: usize,
}

impl Model {
    /// Every size must be positive and finite, and every response must list rising distances.
    pub fn new(world: &World, robot: &Robot, step_ms: f64, instruction_set: InstructionSet) -> Self {
        let sensors = Sensors::new(robot);
        let motion = Motion::new(robot, world.pushable, step_ms);
        let reach = f64::from(sensors.reach.max(motion.contact.reach));
        let layer = |things: &[Thing], reach: f64| {
            let cell = (STEPS_PER_CELL * robot.max_travel_mm(step_ms)).max(reach / 2.0);
            Layer::new(things, [world.origin, world.size], reach, cell)
        };
        let lamps: Vec<_> = world.lamps.iter().map(|&at| Thing::round(at, 0.0, 0.0)).collect();
        Self {
            instruction_set,
            walls: layer(&world.straight_things(), reach),
            posts: layer(&world.round_things(), reach),
            lamps: layer(&lamps, sensors.light.reach.into()),
            pushable: world.pushable,
            sensors,
            variation: None,
            ir_sensors: robot.ir.len(),
            motion,
            centre: [0, 1].map(|axis| world.origin[axis] + world.size[axis] / 2.0),
        }
    }

    pub fn with_variation(self, variation: &Variation) -> Self {
        Self { variation: Some(variation.clone()).filter(|variation| *variation != Variation::default()), ..self }
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }
}
