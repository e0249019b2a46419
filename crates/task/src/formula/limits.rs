//! The lowest and the highest value that a formula can take, by interval arithmetic.

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{LocalFrame, Robot, Stimulus};

use super::code::{Binary, Code, Formulas, Input, Operation};

/// What bounds the names in a task's formulas. Each pair of points is a rectangle in the world.
#[derive(Clone, Copy)]
pub(crate) struct Extent<'a> {
    pub robot: &'a Robot,
    pub frame: LocalFrame,
    pub steps: u32,
    /// Where the robot and the box can be.
    pub reach: [Point; 2],
    pub robot_starts: [Point; 2],
    pub box_starts: [Point; 2],
    pub goals: [Point; 2],
}

/// An interval that holds every value of some expression.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    low: f64,
    high: f64,
    /// Whether the value is only ever 0 or 1.
    pub is_flag: bool,
}

impl Limits {
    const FLAG: Self = Self {
        is_flag: true,
        ..Self::between(0.0, 1.0)
    };
    const UNKNOWN: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn between(low: f64, high: f64) -> Self {
        Self {
            low,
            high,
            is_flag: false,
        }
    }

    /// Returns both ends, if they are finite and differ.
    pub fn range(self) -> Option<[f64; 2]> {
        let is_usable = self.low < self.high && (self.high - self.low).is_finite();
        // Adding 0 turns -0 into 0.
        is_usable.then_some([self.low + 0.0, self.high + 0.0])
    }

    /// Returns the limits of a function that has its extremes at the ends of its arguments.
    fn of_corners(a: Self, b: Self, function: fn(f64, f64) -> f64) -> Self {
        let corners = [a.low, a.high].map(|a| [function(a, b.low), function(a, b.high)]);
        let corners = corners.as_flattened().iter().copied();
        if corners.clone().any(f64::is_nan) {
            return Self::UNKNOWN;
        }
        Self::between(
            corners.clone().fold(f64::INFINITY, f64::min),
            corners.fold(f64::NEG_INFINITY, f64::max),
        )
    }

    fn abs(self) -> Self {
        Self::between(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    fn binary(operator: Binary, a: Self, b: Self) -> Self {
        let function: fn(f64, f64) -> f64 = match operator {
            Binary::Add => |a, b| a + b,
            Binary::Subtract => |a, b| a - b,
            Binary::Multiply => |a, b| a * b,
            Binary::Divide if b.low > 0.0 || b.high < 0.0 => |a, b| a / b,
            Binary::Power if a.low >= 0.0 => libm::pow,
            Binary::Divide | Binary::Power => return Self::UNKNOWN,
            Binary::Min => f64::min,
            Binary::Max => f64::max,
            _ => return Self::FLAG,
        };
        Self::of_corners(a, b, function)
    }
}

impl Extent<'_> {
    fn input(&self, input: Input, is_start: bool) -> Limits {
        let along = |axis: usize, corners: [Point; 2]| {
            let [low, high] = corners.map(|corner| self.frame.local(corner)[axis]);
            Limits::between(low, high)
        };
        match input {
            Input::Robot(axis) if is_start => along(axis, self.robot_starts),
            Input::Box(axis) if is_start => along(axis, self.box_starts),
            Input::Robot(axis) | Input::Box(axis) => along(axis, self.reach),
            Input::Goal(axis) => along(axis, self.goals),
            Input::Reading(index) => match self.robot.channel_list()[index] {
                channel if channel.stimulus == Stimulus::Goal => Limits::between(-1.0, 1.0),
                channel => Limits::between(
                    channel.idle.min(channel.full),
                    channel.idle.max(channel.full),
                ),
            },
            Input::Left | Input::Right => {
                Limits::between(-self.robot.max_speed, self.robot.max_speed)
            }
            Input::Bumped | Input::Pushing => Limits::FLAG,
            Input::Step if is_start => Limits::between(0.0, 0.0),
            Input::Step => Limits::between(1.0, self.steps.into()),
        }
    }

    /// Returns the limits of a code's outputs, given those of the starts and of the summed terms.
    fn outputs(&self, code: &Code, starts: Option<&[Limits]>, terms: &[Limits]) -> Vec<Limits> {
        let mut results = Vec::<Limits>::new();
        for &operation in &code.operations {
            results.push(match operation {
                Operation::Constant(bits) => {
                    let value = f32::from_bits(bits).into();
                    Limits::between(value, value)
                }
                Operation::Input(input) => self.input(input, starts.is_none()),
                Operation::Start(slot) => starts.map_or(Limits::UNKNOWN, |starts| starts[slot]),
                Operation::Sum(slot) => Limits::binary(
                    Binary::Multiply,
                    terms[slot],
                    self.input(Input::Step, false),
                ),
                Operation::Abs(a) => results[a].abs(),
                Operation::Sqrt(a) => {
                    Limits::between(results[a].low.max(0.0).sqrt(), results[a].high.sqrt())
                }
                Operation::Binary(operator, a, b) => {
                    match (operator, code.operations[a], code.operations[b]) {
                        // In a mean and in a square, the operands depend on each other.
                        (Binary::Divide, Operation::Sum(slot), Operation::Input(Input::Step)) => {
                            Limits {
                                is_flag: false,
                                ..terms[slot]
                            }
                        }
                        (Binary::Multiply, ..) if a == b => {
                            Limits::binary(operator, results[a].abs(), results[a].abs())
                        }
                        _ => Limits::binary(operator, results[a], results[b]),
                    }
                }
            });
        }
        code.outputs.iter().map(|&output| results[output]).collect()
    }

    /// Returns the limits of each measure.
    pub fn of_measures(&self, formulas: &Formulas) -> Vec<Limits> {
        let starts = self.outputs(&formulas.at_start, None, &[]);
        let terms = self.outputs(&formulas.each_step, Some(&starts), &[]);
        // The first output is the fitness.
        self.outputs(&formulas.at_end, Some(&starts), &terms)
            .split_off(1)
    }
}
