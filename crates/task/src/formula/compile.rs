//! The meaning of a formula's names and functions.

use std::collections::BTreeMap;

use dungbeetle_sim::{Frame, Robot, Sense, World};

use super::code::{Binary, Code, Formulas, Input, Operation};
use super::error::FormulaError;
use super::parse::{Expression, Form, parse};
use crate::controller::faces_front;
use crate::error::suggestion;

type Compiled<T> = Result<T, FormulaError>;

const PLACES: [&str; 4] = ["robot", "box", "goal", "light"];
const NUMBERS: [(&str, Input); 5] = [
    ("left", Input::Left),
    ("right", Input::Right),
    ("step", Input::Step),
    ("bumped", Input::Bumped),
    ("pushing", Input::Pushing),
];
const ROBOT_VALUES: [&str; 3] = ["max_speed", "ir_max", "lux_dark"];
const FUNCTIONS: [&str; 11] = [
    "abs", "sqrt", "min", "max", "front", "distance", "x", "y", "start", "sum", "mean",
];

/// When a part of a formula is computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Start,
    Step,
    Until,
    End,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Point,
    List,
}

/// The operations that compute a value: one, two or many.
struct Value(Kind, Vec<usize>);

pub(crate) struct Compiler<'a> {
    world: &'a World,
    robot: &'a Robot,
    /// Places are computed in the simulator's frame, and only `x` and `y` leave it.
    frame: Frame,
    formulas: Formulas,
    /// The index of each operation so far, so that what is written twice is computed once.
    emitted: BTreeMap<(Phase, Operation), usize>,
}

impl<'a> Compiler<'a> {
    pub fn new(world: &'a World, robot: &'a Robot, frame: Frame) -> Self {
        Self {
            world,
            robot,
            frame,
            formulas: Formulas::default(),
            emitted: BTreeMap::new(),
        }
    }

    /// Compiles the fitness. Call it before any measure, as the fitness must be the first output.
    pub fn fitness(&mut self, text: &str) -> Compiled<()> {
        self.output(Phase::End, text)
    }

    pub fn until(&mut self, text: &str) -> Compiled<()> {
        self.output(Phase::Until, text)
    }

    pub fn measure(&mut self, text: &str) -> Compiled<()> {
        let result = self.description(text)?;
        self.formulas.at_end.outputs.push(result);
        Ok(())
    }

    pub fn success(&mut self, text: &str) -> Compiled<()> {
        self.formulas.success = Some(self.description(text)?);
        Ok(())
    }

    /// Compiles a formula that only describes an episode. Learning does not need it, so it does not
    /// keep the task off a real robot.
    fn description(&mut self, text: &str) -> Compiled<usize> {
        let term = self.formulas.simulated_term.clone();
        let result = self.number(Phase::End, &parse(text)?)?;
        self.formulas.simulated_term = term;
        Ok(result)
    }

    pub fn finish(self) -> Formulas {
        self.formulas
    }

    fn output(&mut self, phase: Phase, text: &str) -> Compiled<()> {
        let result = self.number(phase, &parse(text)?)?;
        self.code(phase).outputs.push(result);
        Ok(())
    }

    fn code(&mut self, phase: Phase) -> &mut Code {
        let Formulas {
            at_start,
            each_step,
            until,
            at_end,
            ..
        } = &mut self.formulas;
        [at_start, each_step, until, at_end]
            .into_iter()
            .nth(phase as usize)
            .expect("there are four phases")
    }

    fn emit(&mut self, phase: Phase, operation: Operation) -> usize {
        let next = self.code(phase).operations.len();
        let index = *self.emitted.entry((phase, operation)).or_insert(next);
        if index == next {
            self.code(phase).operations.push(operation);
        }
        index
    }

    fn constant(&mut self, phase: Phase, value: f32) -> usize {
        self.emit(phase, Operation::Constant(value.to_bits()))
    }

    fn binary(&mut self, phase: Phase, operator: Binary, a: usize, b: usize) -> usize {
        self.emit(phase, Operation::Binary(operator, a, b))
    }

    /// Makes a result of an earlier phase available to later ones.
    fn carry(&mut self, from: Phase, result: usize) -> usize {
        let outputs = &mut self.code(from).outputs;
        outputs
            .iter()
            .position(|&output| output == result)
            .unwrap_or_else(|| {
                outputs.push(result);
                outputs.len() - 1
            })
    }

    fn expect(
        &mut self,
        kind: Kind,
        phase: Phase,
        expression: &Expression,
    ) -> Compiled<Vec<usize>> {
        let Value(found, parts) = self.value(phase, expression)?;
        let (message, help) = match (kind, found) {
            _ if kind == found => return Ok(parts),
            (Kind::Point, _) => (
                "this is not a place",
                "use robot, box, goal or light, or start(...) of one",
            ),
            (_, Kind::Point) => (
                "this is a place, not a number",
                "use x(...), y(...) or distance(..., ...)",
            ),
            _ => (
                "this is a whole list of readings, not a number",
                "pick one, as in ir[2], or use max(...) or min(...)",
            ),
        };
        Err(FormulaError::new(&expression.span, message, help))
    }

    fn number(&mut self, phase: Phase, expression: &Expression) -> Compiled<usize> {
        Ok(self.expect(Kind::Number, phase, expression)?[0])
    }

    fn value(&mut self, phase: Phase, expression: &Expression) -> Compiled<Value> {
        let number = match &expression.form {
            Form::Number(value) => self.constant(phase, *value),
            Form::Name(name, index) => return self.name(phase, name, *index, expression),
            Form::Call(name, arguments) => return self.call(phase, name, arguments, expression),
            Form::Bracketed(inner) => return self.value(phase, inner),
            Form::Negated(inner) | Form::Not(inner) => {
                let (zero, inner) = (self.constant(phase, 0.0), self.number(phase, inner)?);
                self.binary(
                    phase,
                    if matches!(expression.form, Form::Not(_)) {
                        Binary::Equal
                    } else {
                        Binary::Subtract
                    },
                    zero,
                    inner,
                )
            }
            Form::Binary(operator, operands) => {
                let compares =
                    |operator: &Binary| (Binary::Less..=Binary::Unequal).contains(operator);
                if compares(operator)
                    && matches!(&operands[0].form, Form::Binary(first, _) if compares(first))
                {
                    return Err(FormulaError::new(
                        &expression.span,
                        "comparisons cannot be chained",
                        "write `a < b and b < c`",
                    ));
                }
                let (a, b) = (
                    self.number(phase, &operands[0])?,
                    self.number(phase, &operands[1])?,
                );
                match (operator, &operands[1].form) {
                    (Binary::Power, Form::Number(2.0)) => {
                        self.binary(phase, Binary::Multiply, a, a)
                    }
                    _ => self.binary(phase, *operator, a, b),
                }
            }
        };
        Ok(Value(Kind::Number, vec![number]))
    }

    fn name(
        &mut self,
        phase: Phase,
        name: &str,
        index: Option<usize>,
        whole: &Expression,
    ) -> Compiled<Value> {
        let fault =
            |message: String, help: &str| Err(FormulaError::new(&whole.span, message, help));
        if PLACES.contains(&name) || ["bumped", "pushing"].contains(&name) {
            self.formulas.simulated_term.get_or_insert(name.into());
        }
        let sense = Sense::ALL.into_iter().find(|sense| sense.name() == name);
        let lamps = &self.world.lights;
        let (kind, operations): (Kind, Vec<_>) = match (name, sense) {
            ("box" | "pushing", _) if self.world.box_shape.is_none() => {
                return fault(
                    "the world has no box".into(),
                    "add `box = { radius = 20 }` to [world]",
                );
            }
            ("light", _) if lamps.is_empty() => {
                return fault(
                    "the world has no light".into(),
                    "add `lights = [{ at = [x, y] }]` to [world]",
                );
            }
            ("light", _) => match index
                .or((lamps.len() == 1).then_some(0))
                .and_then(|index| lamps.get(index))
            {
                Some(lamp) => (
                    Kind::Point,
                    self.frame
                        .local(*lamp)
                        .map(|part| Operation::Constant((part as f32).to_bits()))
                        .into(),
                ),
                None => {
                    return fault(
                        format!("the world has {} lights", lamps.len()),
                        "pick one, counting from light[0]",
                    );
                }
            },
            _ if ROBOT_VALUES.contains(&name) && index.is_none() => {
                let full = |sense: Sense| {
                    self.robot
                        .sensors(sense)
                        .first()
                        .map(|sensor| [sensor.idle, sensor.full])
                };
                let value = match name {
                    "max_speed" => Some(self.robot.max_speed),
                    "ir_max" => full(Sense::Infrared).map(|[_, full]| full),
                    _ => full(Sense::Light).map(|[dark, _]| dark),
                };
                let Some(value) = value else {
                    return fault(
                        format!("the robot has no sensors that `{name}` could describe"),
                        "add them to [robot]",
                    );
                };
                (
                    Kind::Number,
                    vec![Operation::Constant((value as f32).to_bits())],
                )
            }
            (_, Some(sense)) => {
                let channels = self.robot.channels(sense);
                let reading = |channel| Operation::Input(Input::Reading(channel));
                match index {
                    _ if channels.is_empty() => {
                        return fault(
                            format!("the robot has no `{name}` sensors"),
                            "add them to [robot]",
                        );
                    }
                    None => (Kind::List, channels.map(reading).collect()),
                    Some(index) if index < channels.len() => {
                        (Kind::Number, vec![reading(channels.start + index)])
                    }
                    Some(index) => {
                        return fault(
                            format!("there is no {name}[{index}]"),
                            &format!("the last is {name}[{}]", channels.len() - 1),
                        );
                    }
                }
            }
            _ => {
                let place = |axis: fn(usize) -> Input| (Kind::Point, vec![axis(0), axis(1)]);
                let (kind, inputs) = match (name, NUMBERS.iter().find(|(known, _)| *known == name))
                {
                    ("robot", _) => place(Input::Robot),
                    ("box", _) => place(Input::Box),
                    ("goal", _) => place(Input::Goal),
                    (_, Some(&(_, input))) => (Kind::Number, vec![input]),
                    _ if FUNCTIONS.contains(&name) => {
                        return fault(
                            format!("`{name}` is a function"),
                            &format!("write {name}(...)"),
                        );
                    }
                    _ => {
                        let known = PLACES
                            .into_iter()
                            .chain(NUMBERS.map(|(name, _)| name))
                            .chain(Sense::ALL.map(Sense::name))
                            .chain(ROBOT_VALUES);
                        return fault(
                            format!("unknown name `{name}` in the formula"),
                            &suggestion(name, known),
                        );
                    }
                };
                if index.is_some() {
                    return fault(
                        format!("`{name}` is not a list"),
                        "remove the [index]. For a coordinate use x(...) or y(...)",
                    );
                }
                (kind, inputs.into_iter().map(Operation::Input).collect())
            }
        };
        Ok(Value(
            kind,
            operations
                .into_iter()
                .map(|operation| self.emit(phase, operation))
                .collect(),
        ))
    }

    /// Compiles `front(...)`: the readings of one kind of sensor that look ahead.
    fn front(&mut self, phase: Phase, list: &Expression) -> Compiled<Value> {
        let names =
            |sense: &Sense| matches!(&list.form, Form::Name(name, None) if name == sense.name());
        let Some(sense) = Sense::ALL.into_iter().find(names) else {
            return Err(FormulaError::new(
                &list.span,
                "`front` takes a kind of sensor",
                "as in max(front(ir))",
            ));
        };
        let sensors = self.robot.channels(sense).zip(self.robot.sensors(sense));
        let readings: Vec<_> = sensors
            .filter(|(_, sensor)| faces_front(sensor.direction))
            .map(|(channel, _)| self.emit(phase, Operation::Input(Input::Reading(channel))))
            .collect();
        if readings.is_empty() {
            let message = format!(
                "the robot has no `{}` sensor that looks ahead",
                sense.name()
            );
            return Err(FormulaError::new(&list.span, message, "add one to [robot]"));
        }
        Ok(Value(Kind::List, readings))
    }

    fn call(
        &mut self,
        phase: Phase,
        name: &str,
        arguments: &[Expression],
        whole: &Expression,
    ) -> Compiled<Value> {
        let fault =
            |message: String, help: &str| Err(FormulaError::new(&whole.span, message, help));
        let number = match (name, arguments) {
            ("abs" | "sqrt", [inner]) => {
                let inner = self.number(phase, inner)?;
                self.emit(
                    phase,
                    if name == "abs" {
                        Operation::Abs(inner)
                    } else {
                        Operation::Sqrt(inner)
                    },
                )
            }
            ("x" | "y", [place]) => {
                let axis = usize::from(name == "y");
                let local = self.expect(Kind::Point, phase, place)?[axis];
                if self.frame.origin[axis] == 0.0 {
                    local
                } else {
                    let origin = self.constant(phase, self.frame.origin[axis] as f32);
                    self.binary(phase, Binary::Add, local, origin)
                }
            }
            ("front", [list]) => return self.front(phase, list),
            ("distance", [a, b]) => {
                let (a, b) = (
                    self.expect(Kind::Point, phase, a)?,
                    self.expect(Kind::Point, phase, b)?,
                );
                let [x, y] = [0, 1].map(|axis| {
                    let difference = self.binary(phase, Binary::Subtract, a[axis], b[axis]);
                    self.binary(phase, Binary::Multiply, difference, difference)
                });
                let square = self.binary(phase, Binary::Add, x, y);
                self.emit(phase, Operation::Sqrt(square))
            }
            ("min" | "max", _) => {
                let mut parts = Vec::new();
                for argument in arguments {
                    match self.value(phase, argument)? {
                        Value(Kind::Number, _) if arguments.len() == 1 => {
                            return fault(
                                format!("`{name}` needs a list or several numbers"),
                                "it does not run over the steps: only sum and mean do",
                            );
                        }
                        Value(Kind::Point, _) => parts.push(self.number(phase, argument)?),
                        Value(_, more) => parts.extend(more),
                    }
                }
                let operator = if name == "min" {
                    Binary::Min
                } else {
                    Binary::Max
                };
                parts
                    .into_iter()
                    .reduce(|a, b| self.binary(phase, operator, a, b))
                    .expect("a call has an argument")
            }
            ("start", [inner]) if phase == Phase::Start => return self.value(phase, inner),
            ("start", [inner]) => {
                let Value(kind, parts) = self.value(Phase::Start, inner)?;
                let recall = |part| {
                    let slot = self.carry(Phase::Start, part);
                    self.emit(phase, Operation::Start(slot))
                };
                return Ok(Value(kind, parts.into_iter().map(recall).collect()));
            }
            ("sum" | "mean", [_]) if phase < Phase::Until => {
                return fault(
                    format!("`{name}` cannot stand inside sum, mean or start"),
                    "it runs over the steps, so use it on the outside",
                );
            }
            ("sum" | "mean", [inner]) => {
                let term = self.number(Phase::Step, inner)?;
                let slot = self.carry(Phase::Step, term);
                let sum = self.emit(phase, Operation::Sum(slot));
                if name == "sum" {
                    sum
                } else {
                    let steps = self.emit(phase, Operation::Input(Input::Step));
                    self.binary(phase, Binary::Divide, sum, steps)
                }
            }
            ("distance", _) => {
                return fault(
                    "`distance` takes two places".into(),
                    "as in distance(robot, box)",
                );
            }
            _ if FUNCTIONS.contains(&name) => {
                return fault(
                    format!("`{name}` takes one argument"),
                    &format!("it has {} here", arguments.len()),
                );
            }
            _ => {
                return fault(
                    format!("unknown function `{name}` in the formula"),
                    &suggestion(name, FUNCTIONS),
                );
            }
        };
        Ok(Value(Kind::Number, vec![number]))
    }
}
