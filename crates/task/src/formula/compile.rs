//! Compiles parsed formulas: checks their types, and gives their functions a meaning.

use std::collections::BTreeMap;

use dungbeetle_sim::{LocalFrame, Robot, Sense, World};

use super::code::{Binary, Code, Formulas, Input, Operation};
use super::error::FormulaError;
use super::names::{FUNCTIONS, Kind, Names, is_simulated};
use super::parse::{Expression, Form, parse};
use crate::controller::faces_front;
use crate::error::suggestion;

type Compiled<T> = Result<T, FormulaError>;

/// When a part of a formula is computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Start,
    Step,
    Until,
    End,
}

/// The operations that compute a value: one, two or many.
struct Value(Kind, Vec<usize>);

/// Compiles the formulas of one task, one after another.
pub struct Compiler<'a> {
    names: Names<'a>,
    formulas: Formulas,
    /// The index of each operation so far, so that what is written twice is computed once.
    emitted: BTreeMap<(Phase, Operation), usize>,
}

impl<'a> Compiler<'a> {
    /// Starts with no formulas, for a task with this world and robot.
    pub fn new(world: &'a World, robot: &'a Robot, frame: LocalFrame) -> Self {
        Self {
            names: Names {
                world,
                robot,
                frame,
            },
            formulas: Formulas::default(),
            emitted: BTreeMap::new(),
        }
    }

    /// Compiles the fitness. Call it before any measure, as the fitness must be the first output.
    pub fn fitness(&mut self, text: &str) -> Compiled<()> {
        self.output(Phase::End, text)
    }

    /// Compiles the end condition.
    pub fn until(&mut self, text: &str) -> Compiled<()> {
        self.output(Phase::Until, text)
    }

    /// Compiles one more measure.
    pub fn measure(&mut self, text: &str) -> Compiled<()> {
        let result = self.description(text)?;
        self.formulas.at_end.outputs.push(result);
        Ok(())
    }

    /// Compiles the condition for success.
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

    /// Returns all that it has compiled.
    pub fn finish(self) -> Formulas {
        self.formulas
    }

    fn output(&mut self, phase: Phase, text: &str) -> Compiled<()> {
        let result = self.number(phase, &parse(text)?)?;
        self.code(phase).outputs.push(result);
        Ok(())
    }

    fn code(&mut self, phase: Phase) -> &mut Code {
        match phase {
            Phase::Start => &mut self.formulas.at_start,
            Phase::Step => &mut self.formulas.each_step,
            Phase::Until => &mut self.formulas.until,
            Phase::End => &mut self.formulas.at_end,
        }
    }

    /// Appends an operation unless the phase has it already, and returns its index.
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
        if let Some(slot) = outputs.iter().position(|&output| output == result) {
            return slot;
        }
        outputs.push(result);
        outputs.len() - 1
    }

    /// Compiles an expression that must be of one kind, and returns its parts.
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
            Form::Negated(inner) => self.zero_and(phase, Binary::Subtract, inner)?,
            Form::Not(inner) => self.zero_and(phase, Binary::Equal, inner)?,
            Form::Binary(operator, operands) => {
                self.infix(phase, *operator, operands, expression)?
            }
        };
        Ok(Value(Kind::Number, vec![number]))
    }

    /// Compiles `0 <operator> operand`, which is how a sign and `not` are computed.
    fn zero_and(
        &mut self,
        phase: Phase,
        operator: Binary,
        operand: &Expression,
    ) -> Compiled<usize> {
        let zero = self.constant(phase, 0.0);
        let operand = self.number(phase, operand)?;
        Ok(self.binary(phase, operator, zero, operand))
    }

    fn infix(
        &mut self,
        phase: Phase,
        operator: Binary,
        [left, right]: &[Expression; 2],
        whole: &Expression,
    ) -> Compiled<usize> {
        if operator.is_comparison()
            && matches!(left.form, Form::Binary(first, _) if first.is_comparison())
        {
            return Err(FormulaError::new(
                &whole.span,
                "comparisons cannot be chained",
                "write `a < b and b < c`",
            ));
        }
        let a = self.number(phase, left)?;
        let b = self.number(phase, right)?;
        Ok(match (operator, &right.form) {
            // A general power is computed lane by lane, which is slow.
            (Binary::Power, Form::Number(2.0)) => self.binary(phase, Binary::Multiply, a, a),
            _ => self.binary(phase, operator, a, b),
        })
    }

    fn name(
        &mut self,
        phase: Phase,
        name: &str,
        index: Option<usize>,
        whole: &Expression,
    ) -> Compiled<Value> {
        if is_simulated(name) {
            self.formulas.simulated_term.get_or_insert(name.into());
        }
        let (kind, operations) = self.names.resolve(name, index, &whole.span)?;
        let parts = operations
            .into_iter()
            .map(|operation| self.emit(phase, operation));
        Ok(Value(kind, parts.collect()))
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
        let robot = self.names.robot;
        let sensors = robot.channels(sense).zip(robot.sensors(sense));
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
        let number = match (name, arguments) {
            ("abs", [inner]) => {
                let inner = self.number(phase, inner)?;
                self.emit(phase, Operation::Abs(inner))
            }
            ("sqrt", [inner]) => {
                let inner = self.number(phase, inner)?;
                self.emit(phase, Operation::Sqrt(inner))
            }
            ("x", [place]) => self.coordinate(phase, place, 0)?,
            ("y", [place]) => self.coordinate(phase, place, 1)?,
            ("front", [list]) => return self.front(phase, list),
            ("distance", [a, b]) => self.distance(phase, a, b)?,
            ("min" | "max", _) => self.extreme(phase, name, arguments, whole)?,
            ("start", [inner]) => return self.start(phase, inner),
            ("sum" | "mean", [_]) if matches!(phase, Phase::Start | Phase::Step) => {
                let message = format!("`{name}` cannot stand inside sum, mean or start");
                let help = "it runs over the steps, so use it on the outside";
                return Err(FormulaError::new(&whole.span, message, help));
            }
            ("sum", [term]) => self.sum(phase, term)?,
            ("mean", [term]) => {
                let sum = self.sum(phase, term)?;
                let steps = self.emit(phase, Operation::Input(Input::Step));
                self.binary(phase, Binary::Divide, sum, steps)
            }
            _ => return Err(wrong_call(name, arguments.len(), whole)),
        };
        Ok(Value(Kind::Number, vec![number]))
    }

    /// Compiles `x(...)` or `y(...)`, in the world's frame.
    fn coordinate(&mut self, phase: Phase, place: &Expression, axis: usize) -> Compiled<usize> {
        let local = self.expect(Kind::Point, phase, place)?[axis];
        let origin = self.names.frame.origin[axis];
        if origin == 0.0 {
            return Ok(local);
        }
        let origin = self.constant(phase, origin as f32);
        Ok(self.binary(phase, Binary::Add, local, origin))
    }

    fn distance(&mut self, phase: Phase, a: &Expression, b: &Expression) -> Compiled<usize> {
        let a = self.expect(Kind::Point, phase, a)?;
        let b = self.expect(Kind::Point, phase, b)?;
        let [x, y] = [0, 1].map(|axis| {
            let difference = self.binary(phase, Binary::Subtract, a[axis], b[axis]);
            self.binary(phase, Binary::Multiply, difference, difference)
        });
        let square = self.binary(phase, Binary::Add, x, y);
        Ok(self.emit(phase, Operation::Sqrt(square)))
    }

    /// Compiles `min(...)` or `max(...)` of numbers and lists.
    fn extreme(
        &mut self,
        phase: Phase,
        name: &str,
        arguments: &[Expression],
        whole: &Expression,
    ) -> Compiled<usize> {
        let mut parts = Vec::new();
        for argument in arguments {
            match self.value(phase, argument)? {
                Value(Kind::Number, _) if arguments.len() == 1 => {
                    let message = format!("`{name}` needs a list or several numbers");
                    let help = "it does not run over the steps: only sum and mean do";
                    return Err(FormulaError::new(&whole.span, message, help));
                }
                // This fails, with the usual message for a place where a number belongs.
                Value(Kind::Point, _) => parts.push(self.number(phase, argument)?),
                Value(_, more) => parts.extend(more),
            }
        }
        let operator = if name == "min" {
            Binary::Min
        } else {
            Binary::Max
        };
        let extreme = parts
            .into_iter()
            .reduce(|a, b| self.binary(phase, operator, a, b));
        Ok(extreme.expect("a call has an argument"))
    }

    /// Compiles `start(...)`: a value that is computed at the episode's start, and recalled later.
    fn start(&mut self, phase: Phase, inner: &Expression) -> Compiled<Value> {
        let Value(kind, mut parts) = self.value(Phase::Start, inner)?;
        if phase != Phase::Start {
            for part in &mut parts {
                let slot = self.carry(Phase::Start, *part);
                *part = self.emit(phase, Operation::Start(slot));
            }
        }
        Ok(Value(kind, parts))
    }

    /// Compiles the total of a term that is computed after each step.
    fn sum(&mut self, phase: Phase, term: &Expression) -> Compiled<usize> {
        let term = self.number(Phase::Step, term)?;
        let slot = self.carry(Phase::Step, term);
        Ok(self.emit(phase, Operation::Sum(slot)))
    }
}

/// Explains a call of an unknown function, or one with the wrong number of arguments.
fn wrong_call(name: &str, arguments: usize, call: &Expression) -> FormulaError {
    let span = &call.span;
    if name == "distance" {
        FormulaError::new(
            span,
            "`distance` takes two places",
            "as in distance(robot, box)",
        )
    } else if FUNCTIONS.contains(&name) {
        let message = format!("`{name}` takes one argument");
        FormulaError::new(span, message, format!("it has {arguments} here"))
    } else {
        let message = format!("unknown function `{name}` in the formula");
        FormulaError::new(span, message, suggestion(name, FUNCTIONS))
    }
}
