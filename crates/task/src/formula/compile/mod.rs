//! Compiles parsed formulas: checks their types, and gives their operators and names a meaning.

mod functions;
mod history;
mod places;

use dungbeetle_sim::{LocalFrame, Robot, World};

use super::builder::{Builder, Phase};
use super::code::{Binary, Formulas, Function, Operation};
use super::error::FormulaError;
use super::names::{Kind, Meaning, Names};
use super::parse::{Expression, Form, parse};

type Compiled<T> = Result<T, FormulaError>;

/// The operations that compute a value: one, two or many.
struct Value(Kind, Vec<usize>);

/// Compiles the formulas of one task, one after another. The variables come first: the `start` of
/// each, and then the `next` of each, in the order of [`Robot::variables`].
pub struct Compiler<'a> {
    names: Names<'a>,
    builder: Builder,
    /// Whether the user asked for a value at the start, where nothing has a history yet.
    is_within_start: bool,
    /// Whether a variable's name means its value before the step.
    is_within_next: bool,
    nested_previous: usize,
}

impl<'a> Compiler<'a> {
    /// Starts with no formulas, for a task with this robot whose scenes are like these worlds.
    pub fn new(worlds: &'a [World], robot: &'a Robot, frame: LocalFrame) -> Self {
        Self {
            names: Names {
                worlds,
                robot,
                frame,
            },
            builder: Builder::default(),
            is_within_start: false,
            is_within_next: false,
            nested_previous: 0,
        }
    }

    /// Compiles the value that the next variable starts with.
    pub fn variable_start(&mut self, text: &str) -> Compiled<()> {
        self.is_within_start = true;
        self.variable_output(Phase::Start, text)?;
        self.is_within_start = false;
        Ok(())
    }

    /// Compiles the value that the next variable has after each step.
    pub fn variable_next(&mut self, text: &str) -> Compiled<()> {
        self.is_within_next = true;
        self.variable_output(Phase::Step, text)?;
        self.is_within_next = false;
        Ok(())
    }

    /// A variable keeps the task off a real robot only if something reads it.
    fn variable_output(&mut self, phase: Phase, text: &str) -> Compiled<()> {
        self.output(phase, text)?;
        let formulas = &mut self.builder.formulas;
        if let Some(term) = formulas.simulated_term.take() {
            formulas.simulated_term_in_variables.get_or_insert(term);
        }
        Ok(())
    }

    /// Compiles the fitness. Call it before any measure, as the fitness must be the first output.
    pub fn fitness(&mut self, text: &str) -> Compiled<()> {
        let mut fitness = self.number(Phase::End, &parse(text)?)?;
        // A comparison would hide that a variable is not a number, so the fitness shows it.
        for slot in 0..self.names.robot.variables.len() {
            let value = self.builder.emit(Phase::End, Operation::Recall(slot));
            let is_number = self.builder.binary(Phase::End, Binary::Equal, value, value);
            fitness = self
                .builder
                .emit(Phase::End, Operation::Select(is_number, fitness, value));
        }
        self.builder.formulas.at_end.outputs.push(fitness);
        Ok(())
    }

    /// Compiles the end condition.
    pub fn until(&mut self, text: &str) -> Compiled<()> {
        self.builder.formulas.until = Some(self.number(Phase::Step, &parse(text)?)?);
        Ok(())
    }

    /// Compiles one more measure.
    pub fn measure(&mut self, text: &str) -> Compiled<()> {
        let result = self.description(text)?;
        self.builder.formulas.at_end.outputs.push(result);
        Ok(())
    }

    /// Compiles the condition for success.
    pub fn success(&mut self, text: &str) -> Compiled<()> {
        self.builder.formulas.success = Some(self.description(text)?);
        Ok(())
    }

    /// Compiles a formula that only describes an episode. Learning does not need it, so it does not
    /// keep the task off a real robot.
    fn description(&mut self, text: &str) -> Compiled<usize> {
        let term = self.builder.formulas.simulated_term.clone();
        let result = self.number(Phase::End, &parse(text)?)?;
        self.builder.formulas.simulated_term = term;
        Ok(result)
    }

    /// Returns all that it has compiled.
    pub fn finish(self) -> Formulas {
        self.builder.finish()
    }

    fn output(&mut self, phase: Phase, text: &str) -> Compiled<()> {
        let result = self.number(phase, &parse(text)?)?;
        self.builder.code(phase).outputs.push(result);
        Ok(())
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
                "use robot, box, goal, light, post or patch, or write one as [x, y]",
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
            Form::Number(value) => self.builder.constant(phase, *value),
            Form::Name(name, index) => return self.name(phase, name, *index, expression),
            Form::Call(name, arguments) => return self.call(phase, name, arguments, expression),
            Form::Bracketed(inner) => return self.value(phase, inner),
            Form::Place(coordinates) => return self.place(phase, coordinates),
            Form::Power(operands) => self.power(phase, operands)?,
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
        let zero = self.builder.constant(phase, 0.0);
        let operand = self.number(phase, operand)?;
        Ok(self.builder.binary(phase, operator, zero, operand))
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
        Ok(self.builder.binary(phase, operator, a, b))
    }

    fn power(&mut self, phase: Phase, [base, exponent]: &[Expression; 2]) -> Compiled<usize> {
        let a = self.number(phase, base)?;
        let b = self.number(phase, exponent)?;
        Ok(match exponent.form {
            // A general power is computed lane by lane, which is slow.
            Form::Number(2.0) => self.builder.binary(phase, Binary::Multiply, a, a),
            _ => self
                .builder
                .emit(phase, Operation::Function(Function::Power, a, b)),
        })
    }

    fn note_simulated(&mut self, name: &str) {
        self.builder
            .formulas
            .simulated_term
            .get_or_insert(name.into());
    }

    fn name(
        &mut self,
        phase: Phase,
        name: &str,
        index: Option<usize>,
        whole: &Expression,
    ) -> Compiled<Value> {
        if self.names.is_simulated(name) {
            self.note_simulated(name);
        }
        Ok(match self.names.resolve(name, index, &whole.span)? {
            Meaning::Operations(kind, operations) => Value(
                kind,
                operations
                    .into_iter()
                    .map(|operation| self.builder.emit(phase, operation))
                    .collect(),
            ),
            Meaning::OfScene(values) => Value(
                Kind::Point,
                values
                    .map(|value| self.builder.scene_value(phase, value))
                    .into(),
            ),
            Meaning::Variable(slot) => {
                Value(Kind::Number, vec![self.variable(phase, slot, whole)?])
            }
        })
    }

    fn variable(&mut self, phase: Phase, slot: usize, whole: &Expression) -> Compiled<usize> {
        if let Some(term) = self.builder.formulas.simulated_term_in_variables.clone() {
            self.note_simulated(&term);
        }
        if self.builder.formulas.at_start.outputs.len() < self.names.robot.variables.len() {
            let message = "the `start` of a variable cannot read a variable";
            return Err(FormulaError::new(
                &whole.span,
                message,
                "write its formula out",
            ));
        }
        Ok(match phase {
            Phase::Start => self.builder.formulas.at_start.outputs[slot],
            Phase::Step if !self.is_within_next => self.builder.formulas.each_step.outputs[slot],
            Phase::Step | Phase::End => self.builder.emit(phase, Operation::Recall(slot)),
        })
    }
}
