//! Compiled formulas: lists of operations, each of which may use the results of earlier ones.

use std::ops::Range;

use super::coverage::CellGrid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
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

/// A function that processors have no instruction for. `libm` computes it lane by lane, so it is
/// the same everywhere. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Function {
    Power,
    /// The direction of the vector (second, first), from -180 to 180.
    Atan2,
    /// The same from 0 up to 360, as a robot's heading is given.
    Heading,
    // These ignore their second operand.
    Sin,
    Cos,
    Tanh,
    Exp,
    Log,
}

/// A part of the simulator's state. The `usize` of a position is its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Input {
    Robot(usize),
    Box(usize),
    Goal(usize),
    /// A component of the unit vector that the robot faces along.
    RobotHeading(usize),
    BoxHeading(usize),
    Reading(usize),
    /// A wheel's command. The left wheel is 0.
    Command(usize),
    /// A lagging wheel's mean speed over the last step.
    MeanSpeed(usize),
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
    /// One of the [`Formulas::scene_values`], for the lane's scene.
    OfScene(usize),
    /// The value in a slot of the memory.
    Recall(usize),
    /// The latest result of an operation of [`Formulas::each_step`].
    FromStep(usize),
    Abs(usize),
    Sqrt(usize),
    Floor(usize),
    Binary(Binary, usize, usize),
    Function(Function, usize, usize),
    /// The second operand where the first is true, and otherwise the third.
    Select(usize, usize, usize),
    /// The floor's shade at an x and a y.
    Shade(usize, usize),
    /// Passes a term through a slot of the memory. It must run exactly once in each step.
    Remember(History, usize, usize),
    /// Marks the robot's cell in one of [`Formulas::cell_grids`], and gives the number that are
    /// marked.
    Visit(usize),
}

impl Operation {
    /// Returns the earlier operations of the same code that it reads.
    pub fn operands(self) -> Vec<usize> {
        match self {
            Self::Constant(_)
            | Self::Input(_)
            | Self::OfScene(_)
            | Self::Recall(_)
            | Self::FromStep(_)
            | Self::Visit(_) => Vec::new(),
            Self::Abs(a) | Self::Sqrt(a) | Self::Floor(a) | Self::Remember(_, _, a) => vec![a],
            Self::Binary(_, a, b) | Self::Function(_, a, b) | Self::Shade(a, b) => vec![a, b],
            Self::Select(a, b, c) => vec![a, b, c],
        }
    }
}

/// What is remembered of a term over the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum History {
    /// Its total. The next slot has what rounding has lost from that (Kahan's summation).
    Sum,
    Highest,
    Lowest,
    /// Its value one step earlier.
    Previous,
}

/// Something that a scene has several of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fixture {
    Light,
    Post,
    Patch,
}

/// A number that depends only on the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SceneValue {
    /// A coordinate of the fixture with this index.
    Place {
        fixture: Fixture,
        index: usize,
        axis: usize,
    },
    /// How many cells of one of [`Formulas::cell_grids`] the robot can reach.
    ReachableCells(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    pub operations: Vec<Operation>,
    /// Indices of operations.
    pub outputs: Vec<usize>,
}

/// The variables, the fitness, the end condition and the measures of an episode.
#[derive(Clone, Debug, Default)]
pub struct Formulas {
    /// Its outputs are the first values of the memory's slots. The variables have the first slots.
    pub(super) at_start: Code,
    /// Its outputs are the variables' next values.
    pub(super) each_step: Code,
    /// The operation of `each_step` that ends an episode.
    pub(super) until: Option<usize>,
    /// Its outputs are the fitness, and then the measures.
    pub(super) at_end: Code,
    /// The operation of `at_end` that says whether the episode was a success.
    pub(super) success: Option<usize>,
    pub(super) scene_values: Vec<SceneValue>,
    /// For each of those, its value in each scene.
    pub(super) scene_table: Vec<Vec<f32>>,
    pub(super) cell_grids: Vec<CellGrid>,
    pub(super) simulated_term: Option<String>,
    pub(super) simulated_term_in_variables: Option<String>,
}

impl Formulas {
    fn reads(&self, test: impl Fn(Input) -> bool) -> bool {
        let mut operations = [&self.at_start, &self.each_step, &self.at_end]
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
        self.until.is_some()
    }

    /// Returns the first name in the fitness or the end condition that only a simulator can know.
    pub fn simulated_term(&self) -> Option<&str> {
        self.simulated_term.as_deref()
    }

    /// Returns the first such name in any variable.
    pub fn simulated_term_in_variables(&self) -> Option<&str> {
        self.simulated_term_in_variables.as_deref()
    }
}
