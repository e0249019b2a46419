//! Runs compiled formulas on many episodes at once.

use std::ops::Range;
use std::sync::Arc;

use dungbeetle_sim::lanes::{Floats, Points, flag, lanes_in};
use dungbeetle_sim::{Lanes, Model, Pose, Span, State, each_span};
use fearless_simd_macros::simd;

use super::code::{Binary, Code, Formulas, Function, History, Input, Operation};
use super::coverage::Visits;

/// A controller reads a variable only up to this size, so that no sum of its own can overflow.
pub const LARGEST_VARIABLE_READING: f32 = 1e6;

/// What the formulas remember of each lane's episode. It must always be given the formulas that it
/// was made for.
#[derive(Clone, Debug)]
pub(crate) struct Evaluator {
    model: Arc<Model>,
    memory: Vec<Lanes>,
    visits: Vec<Visits>,
    /// The results of the code that is running, or that ran last at a start or an end.
    results: Vec<Lanes>,
    /// The results of the last step. They change places with `results` while a step runs.
    step_results: Vec<Lanes>,
}

impl Evaluator {
    /// Makes room for the values of these formulas.
    pub fn new(formulas: &Formulas, model: Arc<Model>) -> Self {
        let longest = formulas
            .at_start
            .operations
            .len()
            .max(formulas.at_end.operations.len());
        Self {
            model,
            memory: vec![Lanes::default(); formulas.at_start.outputs.len()],
            visits: formulas
                .cell_grids
                .iter()
                .copied()
                .map(Visits::new)
                .collect(),
            results: vec![Lanes::default(); longest],
            step_results: vec![Lanes::default(); formulas.each_step.operations.len()],
        }
    }

    /// Takes `state` as the start of a new episode in the lanes whose bits are set.
    pub fn begin(&mut self, formulas: &Formulas, state: &State, lanes: u64) {
        self.run(formulas, &formulas.at_start, state, lanes);
        for lane in lanes_in(lanes) {
            for (slot, &output) in self.memory.iter_mut().zip(&formulas.at_start.outputs) {
                slot[lane] = self.results[output][lane];
            }
            for visits in &mut self.visits {
                visits.begin(lane, state.position.get(lane));
            }
        }
    }

    /// Takes the state after a step. Returns a bit for each lane whose end condition now holds.
    pub fn advance(&mut self, formulas: &Formulas, state: &State) -> u64 {
        if formulas.each_step.operations.is_empty() {
            return 0;
        }
        let mut ended = 0;
        std::mem::swap(&mut self.results, &mut self.step_results);
        each_span!(
            self.model.instruction_set(),
            state.live,
            span => ended |= self.advance_with(span, formulas, state),
            long = true
        );
        std::mem::swap(&mut self.results, &mut self.step_results);
        ended
    }

    /// Copies the variables into the last of the readings, where controllers find them. A value
    /// that is not a number reads as 0.
    #[inline(always)]
    pub fn show_variables(&self, formulas: &Formulas, readings: &mut [Lanes]) {
        let first = readings.len() - formulas.each_step.outputs.len();
        let limit = LARGEST_VARIABLE_READING;
        for (reading, variable) in readings[first..].iter_mut().zip(&self.memory) {
            for (reading, value) in reading.iter_mut().zip(variable.iter()) {
                *reading = if value.is_nan() {
                    0.0
                } else {
                    value.clamp(-limit, limit)
                };
            }
        }
    }

    /// Computes the fitness and the measures of the lanes whose bits are set, as if their episodes
    /// ended now.
    pub fn finish(&mut self, formulas: &Formulas, state: &State, lanes: u64) {
        self.run(formulas, &formulas.at_end, state, lanes);
    }

    /// Returns each lane's fitness. Call it straight after [`Self::finish`].
    pub fn fitness(&self, formulas: &Formulas) -> &Lanes {
        &self.results[formulas.at_end.outputs[0]]
    }

    /// Returns each measure of each lane. Call it straight after [`Self::finish`].
    pub fn measures(&self, formulas: &Formulas) -> impl Iterator<Item = &Lanes> {
        formulas.at_end.outputs[1..]
            .iter()
            .map(|&output| &self.results[output])
    }

    /// Returns whether a lane's episode is a success, which is false if the task does not say what
    /// success is. Call it straight after [`Self::finish`].
    pub fn is_success(&self, formulas: &Formulas, lane: usize) -> bool {
        formulas
            .success
            .is_some_and(|success| self.results[success][lane].abs() > 0.0)
    }

    fn run(&mut self, formulas: &Formulas, code: &Code, state: &State, lanes: u64) {
        each_span!(
            self.model.instruction_set(),
            lanes,
            span => self.run_with(span, formulas, code, state),
            long = true
        );
    }

    #[inline(always)]
    fn advance_with<S: Span>(&mut self, span: S, formulas: &Formulas, state: &State) -> u64 {
        self.run_with(span, formulas, &formulas.each_step, state);
        for (variable, &next) in self.memory.iter_mut().zip(&formulas.each_step.outputs) {
            variable.store(span, self.results[next].load(span));
        }
        let Some(until) = formulas.until else {
            return 0;
        };
        self.results[until]
            .load(span)
            .abs()
            .simd_gt(0.0)
            .to_bitmask(span)
    }

    #[simd]
    fn run_with<S: Span>(&mut self, span: S, formulas: &Formulas, code: &Code, state: &State) {
        for (index, &operation) in code.operations.iter().enumerate() {
            let results = &self.results;
            let result = match operation {
                Operation::Constant(bits) => Floats::splat(span, f32::from_bits(bits)),
                Operation::Input(input) => read(input, state).load(span),
                Operation::Recall(slot) => self.memory[slot].load(span),
                Operation::FromStep(index) => self.step_results[index].load(span),
                Operation::Abs(a) => results[a].load(span).abs(),
                Operation::Sqrt(a) => results[a].load(span).sqrt(),
                Operation::Floor(a) => results[a].load(span).floor(),
                Operation::Binary(operator, a, b) => {
                    apply(span, operator, results[a].load(span), results[b].load(span))
                }
                Operation::Select(condition, a, b) => {
                    let holds = results[condition].load(span).abs().simd_gt(0.0);
                    holds.select(results[a].load(span), results[b].load(span))
                }
                Operation::Remember(history, slot, term) => remember(
                    span,
                    history,
                    &mut self.memory[slot..],
                    results[term].load(span),
                ),
                Operation::Shade(x, y) => {
                    let points = Points {
                        x: results[x],
                        y: results[y],
                    };
                    self.model.shades(span, state, &points).load(span)
                }
                Operation::OfScene(_) | Operation::Function(..) | Operation::Visit(_) => self
                    .lane_by_lane(operation, span.lanes(), formulas, state)
                    .load(span),
            };
            self.results[index].store(span, result);
        }
    }

    /// Runs an operation that has no vector form.
    #[inline(never)]
    fn lane_by_lane(
        &mut self,
        operation: Operation,
        lanes: Range<usize>,
        formulas: &Formulas,
        state: &State,
    ) -> Lanes {
        let mut result = Lanes::default();
        match operation {
            Operation::OfScene(column) => {
                for lane in lanes {
                    result[lane] = formulas.scene_table[column][state.scenes[lane] as usize];
                }
            }
            Operation::Function(function, a, b) => {
                for lane in lanes {
                    result[lane] = function.of(self.results[a][lane], self.results[b][lane]);
                }
            }
            Operation::Visit(grid) => {
                for lane in lanes {
                    self.visits[grid].visit(lane, state.position.get(lane));
                }
                result = self.visits[grid].counts;
            }
            _ => unreachable!("the other operations run on vectors"),
        }
        result
    }
}

#[inline(always)]
fn read(input: Input, state: &State) -> &Lanes {
    match input {
        Input::Robot(axis) => [&state.position.x, &state.position.y][axis],
        Input::Box(axis) => [&state.box_position.x, &state.box_position.y][axis],
        Input::Goal(axis) => [&state.goal.x, &state.goal.y][axis],
        Input::RobotHeading(axis) => [&state.heading.x, &state.heading.y][axis],
        Input::BoxHeading(axis) => [&state.box_heading.x, &state.box_heading.y][axis],
        // The infra-red readings come first.
        Input::Reading(channel) => state
            .intact_ir
            .get(channel)
            .unwrap_or(&state.readings[channel]),
        Input::Command(side) => [&state.wheels.left, &state.wheels.right][side],
        Input::MeanSpeed(side) => [&state.mean_speeds.left, &state.mean_speeds.right][side],
        Input::Bumped => &state.bumped,
        Input::Pushing => &state.pushing,
        Input::Step => &state.steps,
    }
}

impl Function {
    pub(super) fn of(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Power => libm::powf(a, b),
            Self::Atan2 => libm::atan2(a.into(), b.into()).to_degrees() as f32,
            Self::Heading => Pose {
                at: [0.0; 2],
                heading: [b, a],
            }
            .degrees(),
            Self::Sin => libm::sin(f64::from(a).to_radians()) as f32,
            Self::Cos => libm::cos(f64::from(a).to_radians()) as f32,
            Self::Tanh => libm::tanhf(a),
            Self::Exp => libm::expf(a),
            Self::Log => libm::logf(a),
        }
    }
}

/// Takes a step's term into the first of `slots`, and returns what the formula sees of its history.
#[inline(always)]
fn remember<S: Span>(span: S, history: History, slots: &mut [Lanes], term: Floats<S>) -> Floats<S> {
    let before = slots[0].load(span);
    let after = match history {
        History::Sum => {
            let term = term - slots[1].load(span);
            slots[1].store(span, ((before + term) - before) - term);
            before + term
        }
        History::Highest => apply(span, Binary::Max, before, term),
        History::Lowest => apply(span, Binary::Min, before, term),
        History::Previous => term,
    };
    slots[0].store(span, after);
    if history == History::Previous {
        before
    } else {
        after
    }
}

#[inline(always)]
fn apply<S: Span>(span: S, operator: Binary, a: Floats<S>, b: Floats<S>) -> Floats<S> {
    match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        // Unlike the processor's own minimum, these pass on a NaN from either side.
        Binary::Min => (a.simd_lt(b) | a.is_nan()).select(a, b),
        Binary::Max => (a.simd_gt(b) | a.is_nan()).select(a, b),
        Binary::Less => flag(span, a.simd_lt(b)),
        Binary::Greater => flag(span, a.simd_gt(b)),
        Binary::AtMost => flag(span, a.simd_le(b)),
        Binary::AtLeast => flag(span, a.simd_ge(b)),
        Binary::Equal => flag(span, a.simd_eq(b)),
        Binary::Unequal => flag(span, !a.simd_eq(b)),
        Binary::And => flag(span, a.abs().simd_gt(0.0) & b.abs().simd_gt(0.0)),
        Binary::Or => flag(span, a.abs().simd_gt(0.0) | b.abs().simd_gt(0.0)),
    }
}
