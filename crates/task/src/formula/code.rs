//! Compiled formulas: lists of operations, each of which may use the results of earlier ones.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    Greater,
    AtMost,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        (Self::Less..=Self::Unequal).contains(&self)
    }
}

/// A part of the simulator's state. The `usize` of a position is its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Input {
    Robot(usize),
    Box(usize),
    Goal(usize),
    Reading(usize),
    Left,
    Right,
    Bumped,
    Pushing,
    Step,
}

/// One step of a computation. An operand is the index of an earlier operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operation {
    /// The bits of an `f32`.
    Constant(u32),
    Input(Input),
    /// The value of an output of [`Formulas::at_start`].
    Start(usize),
    /// The total so far of an output of [`Formulas::each_step`].
    Sum(usize),
    Abs(usize),
    Sqrt(usize),
    Binary(Binary, usize, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    pub operations: Vec<Operation>,
    /// Indices of operations.
    pub outputs: Vec<usize>,
}

/// The fitness, the end condition and the measures of an episode.
#[derive(Clone, Debug, Default)]
pub struct Formulas {
    pub(super) at_start: Code,
    pub(super) each_step: Code,
    pub(super) until: Code,
    /// The fitness, then the measures.
    pub(super) at_end: Code,
    /// The operation of `at_end` that says whether the episode was a success.
    pub(super) success: Option<usize>,
    pub(super) simulated_term: Option<String>,
}

impl Formulas {
    fn reads(&self, test: impl Fn(Input) -> bool) -> bool {
        let mut operations = [&self.at_start, &self.each_step, &self.until, &self.at_end]
            .into_iter()
            .flat_map(|code| &code.operations);
        operations.any(|operation| matches!(*operation, Operation::Input(input) if test(input)))
    }

    /// Returns whether any formula reads the goal's position.
    pub fn reads_goal(&self) -> bool {
        self.reads(|input| matches!(input, Input::Goal(_)))
    }

    /// Returns whether any formula reads one of these channels.
    pub fn reads_any(&self, channels: Range<usize>) -> bool {
        self.reads(|input| matches!(input, Input::Reading(channel) if channels.contains(&channel)))
    }

    /// Returns whether the task says what success is.
    pub fn has_success(&self) -> bool {
        self.success.is_some()
    }

    /// Returns whether there is an end condition.
    pub fn can_end_early(&self) -> bool {
        !self.until.outputs.is_empty()
    }

    /// Returns the first name in the fitness or the end condition that only a simulator can know.
    pub fn simulated_term(&self) -> Option<&str> {
        self.simulated_term.as_deref()
    }
}
