//! The lowest and the highest value that a formula can take, by interval arithmetic.

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{LocalFrame, Robot, Stimulus};

use super::code::{Binary, Code, Formulas, Function, History, Input, Operation};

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

    fn function(function: Function, a: Self, b: Self) -> Self {
        match function {
            Function::Power if a.low >= 0.0 => Self::of_corners(a, b, libm::pow),
            Function::Power => Self::UNKNOWN,
            Function::Atan2 => Self::between(-180.0, 180.0),
            Function::Heading => Self::between(0.0, 360.0),
            Function::Sin | Function::Cos => Self::between(-1.0, 1.0),
            Function::Tanh | Function::Exp | Function::Log => {
                let of = |value: f64| function.of(value as f32, 0.0).into();
                Self::between(of(a.low), of(a.high))
            }
        }
    }

    /// Returns limits that hold the values of both.
    fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_flag: self.is_flag && other.is_flag,
        }
    }

    fn exactly(value: f32) -> Self {
        Self {
            is_flag: value == 0.0 || value == 1.0,
            ..Self::between(value.into(), value.into())
        }
    }

    fn binary(operator: Binary, a: Self, b: Self) -> Self {
        let function: fn(f64, f64) -> f64 = match operator {
            Binary::Add => |a, b| a + b,
            Binary::Subtract => |a, b| a - b,
            Binary::Multiply => |a, b| a * b,
            Binary::Divide if b.low > 0.0 || b.high < 0.0 => |a, b| a / b,
            Binary::Divide => return Self::UNKNOWN,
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
            Input::RobotHeading(_) | Input::BoxHeading(_) => Limits::between(-1.0, 1.0),
            Input::Reading(index) => match self.robot.channel_list()[index] {
                channel if channel.stimulus == Stimulus::Goal => Limits::between(-1.0, 1.0),
                channel => Limits::between(
                    channel.idle.min(channel.full),
                    channel.idle.max(channel.full),
                ),
            },
            Input::Command(_) | Input::MeanSpeed(_) => {
                Limits::between(-self.robot.max_speed, self.robot.max_speed)
            }
            Input::Bumped | Input::Pushing => Limits::FLAG,
            Input::Step if is_start => Limits::between(0.0, 0.0),
            Input::Step => Limits::between(1.0, self.steps.into()),
        }
    }

    /// Returns the limits of each operation of a code, given those of the start's and the step's.
    fn results(
        &self,
        formulas: &Formulas,
        code: &Code,
        start: Option<&[Limits]>,
        step: &[Limits],
    ) -> Vec<Limits> {
        let first_value = |slot: usize| {
            start.map_or(Limits::UNKNOWN, |start| {
                start[formulas.at_start.outputs[slot]]
            })
        };
        let mut results = Vec::<Limits>::new();
        for &operation in &code.operations {
            results.push(match operation {
                Operation::Constant(bits) => Limits::exactly(f32::from_bits(bits)),
                Operation::Input(input) => self.input(input, start.is_none()),
                Operation::OfScene(column) => {
                    let values = formulas.scene_table[column].iter().copied();
                    values
                        .map(Limits::exactly)
                        .reduce(Limits::or)
                        .unwrap_or(Limits::UNKNOWN)
                }
                // A variable can become anything.
                Operation::Recall(slot) if slot < formulas.each_step.outputs.len() => {
                    Limits::UNKNOWN
                }
                Operation::Recall(slot) => first_value(slot),
                Operation::FromStep(index) => step[index],
                Operation::Abs(a) => results[a].abs(),
                Operation::Sqrt(a) => {
                    Limits::between(results[a].low.max(0.0).sqrt(), results[a].high.sqrt())
                }
                Operation::Floor(a) => {
                    Limits::between(results[a].low.floor(), results[a].high.floor())
                }
                Operation::Binary(Binary::Multiply, a, b) if a == b => {
                    Limits::binary(Binary::Multiply, results[a].abs(), results[a].abs())
                }
                Operation::Binary(operator, a, b) => {
                    match term_of_mean(formulas, code, operation) {
                        Some(term) => Limits {
                            is_flag: false,
                            ..step[term]
                        },
                        None => Limits::binary(operator, results[a], results[b]),
                    }
                }
                Operation::Function(function, a, b) => {
                    Limits::function(function, results[a], results[b])
                }
                Operation::Select(_, a, b) => results[a].or(results[b]),
                Operation::Shade(..) => Limits::between(0.0, 1.0),
                Operation::Remember(History::Sum, _, term) => Limits::binary(
                    Binary::Multiply,
                    results[term],
                    self.input(Input::Step, false),
                ),
                Operation::Remember(History::Previous, slot, term) => {
                    results[term].or(first_value(slot))
                }
                Operation::Remember(History::Highest | History::Lowest, _, term) => results[term],
                Operation::Visit(grid) => {
                    Limits::between(0.0, formulas.cell_grids[grid].cells() as f64)
                }
            });
        }
        results
    }

    /// Returns the limits of each measure.
    pub fn of_measures(&self, formulas: &Formulas) -> Vec<Limits> {
        let start = self.results(formulas, &formulas.at_start, None, &[]);
        let step = self.results(formulas, &formulas.each_step, Some(&start), &[]);
        let end = self.results(formulas, &formulas.at_end, Some(&start), &step);
        // The first output is the fitness.
        formulas.at_end.outputs[1..]
            .iter()
            .map(|&output| end[output])
            .collect()
    }
}

/// Returns the step's term if an operation of the end is its mean. That lies within the term's
/// limits, which a division of the sum's by the steps' would not show.
fn term_of_mean(formulas: &Formulas, code: &Code, operation: Operation) -> Option<usize> {
    if let Operation::Binary(Binary::Divide, sum, steps) = operation
        && code.operations[steps] == Operation::Input(Input::Step)
        && let Operation::FromStep(sum) = code.operations[sum]
        && let Operation::Remember(History::Sum, _, term) = formulas.each_step.operations[sum]
    {
        return Some(term);
    }
    None
}
