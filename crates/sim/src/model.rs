//! A world and a robot, compiled once into the constants that a step reads.

use crate::frame::Frame;
use crate::gates;
use crate::geometry::{Point, Segment};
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
    /// For the robot, and for the box.
    pub(crate) gates: [Layer; 2],
    pub(crate) frame: Frame,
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
        let frame = Frame::new(world, robot, step_ms);
        let motion = Motion::new(robot, world.pushable, step_ms, frame);
        let reach = f64::from(sensors.reach.max(motion.contact.reach));
        let area = [frame.local(world.origin), world.size];
        let layer = |things: &[Thing], reach: f64| {
            let cell = (STEPS_PER_CELL * robot.max_travel_mm(step_ms)).max(reach / 2.0);
            Layer::new(things, area, reach, cell)
        };
        let local = |mut things: Vec<Thing>| {
            for Thing { segment, .. } in &mut things {
                *segment = Segment { from: frame.local(segment.from), to: frame.local(segment.to) };
            }
            things
        };
        let walls = local(world.straight_things());
        let posts = local(world.round_things());
        let lamps = local(world.lamps.iter().map(|&at| Thing::round(at, 0.0, 0.0)).collect());
        let solids = [&walls[..], &posts].concat();
        let gates = [Some(robot.radius), world.pushable.map(BoxShape::inner_radius)].map(|radius| {
            let find = |radius: f64| gates::find(&solids, area, motion.contact.narrowest_jump(radius), 2.0 * radius);
            layer(&radius.map(find).unwrap_or_default(), motion.contact.reach.into())
        });
        Self {
            instruction_set,
            walls: layer(&walls, reach),
            posts: layer(&posts, reach),
            lamps: layer(&lamps, sensors.light.reach.into()),
            gates,
            frame,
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
