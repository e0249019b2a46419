//! Places, and the numbers that are taken from them.

use super::{Compiled, Compiler, Value};
use crate::formula::builder::Phase;
use crate::formula::code::{Binary, Function, Input, Operation};
use crate::formula::error::FormulaError;
use crate::formula::names::Kind;
use crate::formula::parse::{Expression, Form};

impl Compiler<'_> {
    /// Compiles `[x, y]`, which is written in the world's frame.
    pub(super) fn place(&mut self, phase: Phase, coordinates: &[Expression; 2]) -> Compiled<Value> {
        let mut parts = Vec::new();
        for (coordinate, origin) in coordinates.iter().zip(self.names.frame.origin) {
            let mut part = self.number(phase, coordinate)?;
            if origin != 0.0 {
                let origin = self.builder.constant(phase, origin as f32);
                part = self.builder.binary(phase, Binary::Subtract, part, origin);
            }
            parts.push(part);
        }
        Ok(Value(Kind::Point, parts))
    }

    pub(super) fn heading(&mut self, phase: Phase, body: &Expression) -> Compiled<usize> {
        let component = match &body.form {
            Form::Name(name, None) if name == "robot" => Input::RobotHeading,
            Form::Name(name, None) if name == "box" => Input::BoxHeading,
            _ => {
                let help =
                    "for an earlier one, write start(heading(robot)) or previous(heading(robot))";
                return Err(FormulaError::new(
                    &body.span,
                    "`heading` takes `robot` or `box`",
                    help,
                ));
            }
        };
        // This checks that the body exists.
        self.value(phase, body)?;
        let [cosine, sine] =
            [0, 1].map(|axis| self.builder.emit(phase, Operation::Input(component(axis))));
        Ok(self
            .builder
            .emit(phase, Operation::Function(Function::Heading, sine, cosine)))
    }

    /// Compiles `x(...)` or `y(...)`, in the world's frame.
    pub(super) fn coordinate(
        &mut self,
        phase: Phase,
        place: &Expression,
        axis: usize,
    ) -> Compiled<usize> {
        let local = self.expect(Kind::Point, phase, place)?[axis];
        let origin = self.names.frame.origin[axis];
        if origin == 0.0 {
            return Ok(local);
        }
        let origin = self.builder.constant(phase, origin as f32);
        Ok(self.builder.binary(phase, Binary::Add, local, origin))
    }

    pub(super) fn distance(
        &mut self,
        phase: Phase,
        a: &Expression,
        b: &Expression,
    ) -> Compiled<usize> {
        let a = self.expect(Kind::Point, phase, a)?;
        let b = self.expect(Kind::Point, phase, b)?;
        let [x, y] = [0, 1].map(|axis| {
            let difference = self
                .builder
                .binary(phase, Binary::Subtract, a[axis], b[axis]);
            self.builder
                .binary(phase, Binary::Multiply, difference, difference)
        });
        let square = self.builder.binary(phase, Binary::Add, x, y);
        Ok(self.builder.emit(phase, Operation::Sqrt(square)))
    }
}
