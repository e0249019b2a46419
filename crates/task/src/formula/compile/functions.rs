//! Calls of functions, and those functions that look only at the present.

use dungbeetle_sim::Sense;

use super::{Compiled, Compiler, Value};
use crate::controller::faces_front;
use crate::error::suggestion;
use crate::formula::builder::Phase;
use crate::formula::code::{Binary, Function, History, Input, Operation};
use crate::formula::error::FormulaError;
use crate::formula::names::{FUNCTIONS, Kind};
use crate::formula::parse::{Expression, Form};

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        phase: Phase,
        name: &str,
        arguments: &[Expression],
        whole: &Expression,
    ) -> Compiled<Value> {
        let has_history =
            ["sum", "mean", "highest", "lowest", "previous", "coverage"].contains(&name);
        if has_history && self.is_within_start {
            let message = format!("`{name}` cannot stand inside start");
            let help = "it looks back over the steps, and at the start there have been none";
            return Err(FormulaError::new(&whole.span, message, help));
        }
        let number = match (name, arguments) {
            ("abs", [inner]) => self.unary(phase, Operation::Abs, inner)?,
            ("sqrt", [inner]) => self.unary(phase, Operation::Sqrt, inner)?,
            ("floor", [inner]) => self.unary(phase, Operation::Floor, inner)?,
            ("exp", [inner]) => self.function(phase, Function::Exp, inner, inner)?,
            ("log", [inner]) => self.function(phase, Function::Log, inner, inner)?,
            ("tanh", [inner]) => self.function(phase, Function::Tanh, inner, inner)?,
            ("sin", [inner]) => self.function(phase, Function::Sin, inner, inner)?,
            ("cos", [inner]) => self.function(phase, Function::Cos, inner, inner)?,
            ("atan2", [y, x]) => self.function(phase, Function::Atan2, y, x)?,
            ("min" | "max", _) => self.extreme(phase, name, arguments, whole)?,
            ("if", [condition, a, b]) => return self.select(phase, condition, [a, b]),
            ("front", [list]) => return self.front(phase, list),
            ("distance", [a, b]) => self.distance(phase, a, b)?,
            ("x", [place]) => self.coordinate(phase, place, 0)?,
            ("y", [place]) => self.coordinate(phase, place, 1)?,
            ("heading", [body]) => self.heading(phase, body)?,
            ("shade", [place]) => {
                self.note_simulated(name);
                let place = self.expect(Kind::Point, phase, place)?;
                self.builder
                    .emit(phase, Operation::Shade(place[0], place[1]))
            }
            ("start", [inner]) => return self.start(phase, inner),
            ("previous", [inner]) => return self.previous(phase, inner),
            ("sum", [_]) if phase == Phase::Start => self.builder.constant(phase, 0.0),
            ("mean" | "highest" | "lowest", [term]) if phase == Phase::Start => {
                self.number(phase, term)?
            }
            ("sum", [term]) => self.history(phase, History::Sum, term, 0.0)?,
            ("mean", [term]) => {
                let sum = self.history(phase, History::Sum, term, 0.0)?;
                let steps = self.builder.emit(phase, Operation::Input(Input::Step));
                self.builder.binary(phase, Binary::Divide, sum, steps)
            }
            ("highest", [term]) => {
                self.history(phase, History::Highest, term, f32::NEG_INFINITY)?
            }
            ("lowest", [term]) => self.history(phase, History::Lowest, term, f32::INFINITY)?,
            ("coverage", [cell]) => self.coverage(phase, cell)?,
            _ => return Err(wrong_call(name, arguments.len(), whole)),
        };
        Ok(Value(Kind::Number, vec![number]))
    }

    fn unary(
        &mut self,
        phase: Phase,
        operation: fn(usize) -> Operation,
        inner: &Expression,
    ) -> Compiled<usize> {
        let inner = self.number(phase, inner)?;
        Ok(self.builder.emit(phase, operation(inner)))
    }

    /// A function of one argument is given it twice.
    fn function(
        &mut self,
        phase: Phase,
        function: Function,
        first: &Expression,
        second: &Expression,
    ) -> Compiled<usize> {
        let a = self.number(phase, first)?;
        let b = if std::ptr::eq(first, second) {
            a
        } else {
            self.number(phase, second)?
        };
        // The simulator keeps a heading as its sine and cosine.
        Ok(match (function, self.builder.code(phase).operations[a]) {
            (Function::Sin, Operation::Function(Function::Heading, sine, _)) => sine,
            (Function::Cos, Operation::Function(Function::Heading, _, cosine)) => cosine,
            _ => self
                .builder
                .emit(phase, Operation::Function(function, a, b)),
        })
    }

    /// Compiles `if(...)`, which chooses between two numbers or two places.
    fn select(
        &mut self,
        phase: Phase,
        condition: &Expression,
        [a, b]: [&Expression; 2],
    ) -> Compiled<Value> {
        let condition = self.number(phase, condition)?;
        let Value(kind, firsts) = self.number_or_place(phase, a)?;
        let seconds = self.expect(kind, phase, b)?;
        let choose = |(a, b)| self.builder.emit(phase, Operation::Select(condition, a, b));
        Ok(Value(
            kind,
            firsts.into_iter().zip(seconds).map(choose).collect(),
        ))
    }

    pub(super) fn number_or_place(
        &mut self,
        phase: Phase,
        expression: &Expression,
    ) -> Compiled<Value> {
        match self.value(phase, expression)? {
            // This fails, with the usual message for a list where a number belongs.
            Value(Kind::List, _) => Ok(Value(Kind::Number, vec![self.number(phase, expression)?])),
            value => Ok(value),
        }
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
            .map(|(channel, _)| {
                self.builder
                    .emit(phase, Operation::Input(Input::Reading(channel)))
            })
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
                    let help = "for the extreme over the steps, use highest or lowest";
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
            .reduce(|a, b| self.builder.binary(phase, operator, a, b));
        Ok(extreme.expect("a call has an argument"))
    }
}

/// Explains a call of an unknown function, or one with the wrong number of arguments.
fn wrong_call(name: &str, arguments: usize, call: &Expression) -> FormulaError {
    let Some((_, example)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
        let message = format!("unknown function `{name}` in the formula");
        return FormulaError::new(
            &call.span,
            message,
            suggestion(name, FUNCTIONS.map(|(known, _)| known)),
        );
    };
    let expected = match name {
        "distance" => "two places",
        "atan2" => "two arguments",
        "if" => "three arguments",
        _ => "one argument",
    };
    FormulaError::new(
        &call.span,
        format!("`{name}` takes {expected}"),
        format!("as in {example}. It has {arguments} here"),
    )
}
