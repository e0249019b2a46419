//! The robot's programming language, and the controller that runs a different program in each lane.

use dungbeetle_evolve::program::{Language, Machine, Node, Primitive, Role};
use dungbeetle_sim::lanes::{Bits, lanes_in};
use dungbeetle_sim::{
    Channel, InstructionSet, LANES, Lanes, Robot, Sense, Span, State, Stimulus, Wheels, each_span,
    geometry,
};

use super::genome::Genome;
use super::lanes::LaneControllers;
use super::sensors::chosen_channels;

/// There is a condition for each [`Stimulus`] and side, such as `if-light-left`.
const STIMULI: [&str; 4] = ["", "light-", "goal-", "dark-"];
/// The conditions that come before the actions among the primitives, as stored programs number
/// them.
const LEADING_CONDITIONS: usize = 12;
/// The conditions on variables take the rest of a situation's 32 bits.
const FIRST_VARIABLE_BIT: usize = STIMULI.len() * SIDES.len();
/// The most variables that a program can test.
pub const MAX_PROGRAM_VARIABLES: usize = u32::BITS as usize - FIRST_VARIABLE_BIT;
/// The condition of a variable holds when its value is above this.
const VARIABLE_THRESHOLD: f32 = 0.5;
const SIDES: [&str; 4] = ["front", "right", "left", "back"];

/// An index into `SIDES`.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Right,
    Left,
    Back,
}

/// A sensor faces the front if it is turned by less than this from straight ahead.
const FRONT_DEGREES: f64 = 30.0;
/// A sensor faces the back if it is turned by more than this.
const BACK_DEGREES: f64 = 135.0;
/// The goal lies to a side when the compass's component that way exceeds this.
const GOAL_SHARE: f64 = 0.5;

/// Wheel commands as shares of the top speed. Each lasts one step.
const ACTIONS: [(&str, [f64; 2]); 5] = [
    ("forward", [1.0, 1.0]),
    ("right", [1.0, -0.4]),
    ("left", [-0.4, 1.0]),
    ("right-round", [0.5, -0.5]),
    ("left-round", [-0.5, 0.5]),
];

/// Sets the bits `mask` of the situation when `reading * sign > threshold`.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// The index of the reading.
    pub channel: usize,
    /// It is -1 for a reading that falls as the signal grows, and otherwise 1.
    pub sign: f32,
    /// The value that `reading * sign` must exceed.
    pub threshold: f32,
    /// The bit of the condition that the test makes true.
    pub mask: u32,
}

/// The programming language on one robot.
#[derive(Clone, Debug)]
pub struct ProgramDesign {
    /// The primitives, which but for the variables' have the same names and order for every robot.
    /// A condition without sensors is never true, nor evolved.
    pub language: Language,
    /// The tests that turn readings into conditions.
    pub tests: Vec<Test>,
    /// For each primitive, what it tells the wheels if it is an action.
    actions: Vec<Option<[f32; 2]>>,
    robot: Robot,
}

/// Returns the side that a sensor with this direction faces.
fn side(degrees: f64) -> Side {
    match libm::remainder(degrees, 360.0) {
        angle if angle.abs() < FRONT_DEGREES => Side::Front,
        angle if angle.abs() > BACK_DEGREES => Side::Back,
        angle if angle > 0.0 => Side::Left,
        _ => Side::Right,
    }
}

/// Returns whether a sensor with this direction counts as being in front.
pub fn faces_front(degrees: f64) -> bool {
    side(degrees) == Side::Front
}

/// When a sensor makes its side's condition true.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// A share of a proximity sensor's strongest signal.
    pub near: f64,
    /// For lasers, a gap in mm from the body, which takes the place of `near`.
    pub near_mm: Option<f64>,
    /// A share of a light sensor's strongest signal.
    pub bright: f64,
    /// The shade below which the floor is dark.
    pub dark: f64,
}

/// Returns the tests of the inputs with these names.
fn sensor_tests(robot: &Robot, names: &[String], thresholds: Thresholds) -> Vec<Test> {
    let mut tests = Vec::new();
    let mut variable_bit = FIRST_VARIABLE_BIT;
    for (channel, sensor) in chosen_channels(robot, names) {
        // The test passes once the reading has gone `share` of the way from `idle` to `full`.
        let mut add = |direction: f64, [idle, full]: [f64; 2], share: f64| {
            let sign = (full - idle).signum();
            let bit = SIDES.len() * sensor.stimulus as usize + side(direction) as usize;
            tests.push(Test {
                channel,
                sign: sign as f32,
                threshold: (sign * (idle + share * (full - idle))) as f32,
                mask: 1 << bit,
            });
        };
        let direction = sensor.direction;
        let range = [sensor.idle, sensor.full];
        match sensor.stimulus {
            Stimulus::Obstacle => {
                let share = match thresholds.near_mm {
                    Some(gap) if sensor.sense == Sense::Laser => laser_share(robot, &sensor, gap),
                    _ => thresholds.near,
                };
                add(direction, range, share);
            }
            Stimulus::Light => add(direction, range, thresholds.bright),
            Stimulus::Ground => add(direction, range, 1.0 - thresholds.dark),
            Stimulus::Variable => {
                tests.push(Test {
                    channel,
                    sign: 1.0,
                    threshold: VARIABLE_THRESHOLD,
                    mask: 1 << variable_bit,
                });
                variable_bit += 1;
            }
            Stimulus::Goal => {
                add(direction, [0.0, 1.0], GOAL_SHARE);
                add(direction + 180.0, [0.0, -1.0], GOAL_SHARE);
            }
        }
    }
    tests
}

/// Returns the share of a laser's strongest signal that an obstacle `gap` mm from the body gives.
fn laser_share(robot: &Robot, laser: &Channel, gap: f64) -> f64 {
    let facing = geometry::direction(laser.direction);
    let to_rim = robot.radius - laser.at[0] * facing[0] - laser.at[1] * facing[1];
    (1.0 - (to_rim + gap) / laser.idle).max(0.0)
}

impl ProgramDesign {
    /// Builds the language for the inputs with these names.
    pub fn new(robot: &Robot, names: &[String], thresholds: Thresholds) -> Self {
        let tests = sensor_tests(robot, names, thresholds);
        let mut conditions: Vec<_> = STIMULI
            .iter()
            .flat_map(|stimulus| SIDES.map(|side| format!("if-{stimulus}{side}")))
            .collect();
        let variables = robot
            .variables
            .iter()
            .filter(|variable| names.contains(variable));
        conditions.extend(variables.map(|variable| format!("if-{variable}")));
        let mut language = Language::reactive(
            &conditions[..LEADING_CONDITIONS],
            &ACTIONS.map(|(name, _)| name),
        );
        language
            .primitives
            .push(Primitive::new("wheels", Role::Terminal { constants: 2 }));
        for (name, bit) in conditions.iter().zip(0..).skip(LEADING_CONDITIONS) {
            language
                .primitives
                .push(Primitive::new(name, Role::Condition { bit }));
        }
        for primitive in &mut language.primitives {
            if let Role::Condition { bit } = primitive.role {
                primitive.evolved = tests.iter().any(|test| test.mask == 1 << bit);
            }
        }
        let action = |primitive: &Primitive| {
            let (_, shares) = ACTIONS.iter().find(|(name, _)| *name == primitive.name)?;
            Some(shares.map(|share| robot.accepted(share * robot.max_speed)))
        };
        Self {
            actions: language.primitives.iter().map(action).collect(),
            language,
            tests,
            robot: robot.clone(),
        }
    }

    /// Returns the wheel commands of a terminal.
    pub fn command(&self, node: &Node) -> [f32; 2] {
        let as_written = || {
            node.constants
                .map(|speed| self.robot.accepted(speed.into()))
        };
        self.actions[usize::from(node.symbol)].unwrap_or_else(as_written)
    }
}

/// A terminal's wheel commands, and how often it has run.
#[derive(Clone, Copy, Default)]
struct Leaf {
    command: [f32; 2],
    runs: u32,
}

/// The program in one lane, and where it has got to.
#[derive(Clone, Default)]
struct Lane {
    machine: Machine,
    position: u16,
    /// One per node.
    leaves: Vec<Leaf>,
}

pub(super) struct ProgramController<'a> {
    design: &'a ProgramDesign,
    instruction_set: InstructionSet,
    lanes: [Lane; LANES],
}

impl<'a> ProgramController<'a> {
    pub fn new(design: &'a ProgramDesign, instruction_set: InstructionSet) -> Self {
        Self {
            design,
            instruction_set,
            lanes: Default::default(),
        }
    }

    /// Computes each lane's situation: a bit for each condition that holds.
    #[inline(always)]
    fn situations<S: Span>(&self, span: S, readings: &[Lanes], situations: &mut [u32; LANES]) {
        let mut bits = Bits::splat(span, 0);
        for test in &self.design.tests {
            let signal = readings[test.channel].load(span) * test.sign;
            bits = signal
                .simd_gt(test.threshold)
                .select(bits | test.mask, bits);
        }
        bits.store(span, situations);
    }
}

impl LaneControllers for ProgramController<'_> {
    fn load(&mut self, lanes: u64, genome: &Genome) {
        let Genome::Program(program) = genome else {
            panic!("a program controller runs programs")
        };
        let leaf = |node: &Node| {
            if node.arity == 0 {
                Leaf {
                    command: self.design.command(node),
                    runs: 0,
                }
            } else {
                Leaf::default()
            }
        };
        let machine = Machine::new(&self.design.language, program);
        let loaded = Lane {
            position: machine.start(),
            machine,
            leaves: program.nodes().iter().map(leaf).collect(),
        };
        for (lane, loaded) in
            lanes_in(lanes).zip(std::iter::repeat_n(loaded, lanes.count_ones() as usize))
        {
            self.lanes[lane] = loaded;
        }
    }

    fn act(&mut self, state: &State, wheels: &mut Wheels) {
        let mut situations = [0; LANES];
        each_span!(
            self.instruction_set,
            state.live,
            span => self.situations(span, &state.readings, &mut situations)
        );
        for index in lanes_in(state.live).map(|index| index % LANES) {
            let lane = &mut self.lanes[index];
            let node = lane.machine.step(&mut lane.position, situations[index]);
            let leaf = &mut lane.leaves[node];
            leaf.runs += 1;
            [wheels.left[index], wheels.right[index]] = leaf.command;
        }
    }

    fn usage(&self, lane: usize, genome: &Genome) -> Vec<u32> {
        let Genome::Program(program) = genome else {
            return Vec::new();
        };
        let lane = &self.lanes[lane];
        let mut usage: Vec<_> = lane.leaves.iter().map(|leaf| leaf.runs).collect();
        lane.machine.complete_usage(program, &mut usage);
        usage
    }
}
