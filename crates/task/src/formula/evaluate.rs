//! Runs compiled formulas on many episodes at once.

use dungbeetle_sim::lanes::{Floats, VECTOR, flag, lanes_in};
use dungbeetle_sim::{InstructionSet, Lanes, Span, State, each_span};
use fearless_simd_macros::simd;

use super::code::{Binary, Code, Formulas, Input, Operation};

/// A running total, with what rounding has lost from it so far (Kahan's summation).
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    sum: Lanes,
    excess: Lanes,
}

/// What the formulas remember of each lane's episode. It must always be given the formulas that it
/// was made for.
#[derive(Clone, Debug)]
pub(crate) struct Evaluator {
    instruction_set: InstructionSet,
    starts: Vec<Lanes>,
    totals: Vec<Total>,
    results: Vec<Lanes>,
}

impl Evaluator {
    /// Makes room for the values of these formulas.
    pub fn new(formulas: &Formulas, instruction_set: InstructionSet) -> Self {
        let codes = [
            &formulas.at_start,
            &formulas.each_step,
            &formulas.until,
            &formulas.at_end,
        ];
        let longest = codes.iter().map(|code| code.operations.len()).max();
        Self {
            instruction_set,
            starts: vec![Lanes::default(); formulas.at_start.outputs.len()],
            totals: vec![Total::default(); formulas.each_step.outputs.len()],
            results: vec![Lanes::default(); longest.unwrap_or(0)],
        }
    }

    /// Takes `state` as the start of a new episode in the lanes whose bits are set.
    pub fn begin(&mut self, formulas: &Formulas, state: &State, lanes: u64) {
        self.run(&formulas.at_start, state, lanes);
        for lane in lanes_in(lanes) {
            for (start, &output) in self.starts.iter_mut().zip(&formulas.at_start.outputs) {
                start[lane] = self.results[output][lane];
            }
            for total in &mut self.totals {
                total.sum[lane] = 0.0;
                total.excess[lane] = 0.0;
            }
        }
    }

    /// Adds the state after a step to every sum. Returns a bit for each lane whose end condition
    /// now holds.
    pub fn advance(&mut self, formulas: &Formulas, state: &State) -> u64 {
        if self.totals.is_empty() && !formulas.can_end_early() {
            return 0;
        }
        let mut ended = 0;
        each_span!(
            self.instruction_set,
            state.live,
            span => ended |= self.advance_with(span, formulas, state),
            long = true
        );
        ended
    }

    /// Computes the fitness and the measures of the lanes whose bits are set, as if their episodes
    /// ended now.
    pub fn finish(&mut self, formulas: &Formulas, state: &State, lanes: u64) {
        self.run(&formulas.at_end, state, lanes);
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

    fn run(&mut self, code: &Code, state: &State, lanes: u64) {
        each_span!(
            self.instruction_set,
            lanes,
            span => self.run_with(span, code, state),
            long = true
        );
    }

    #[inline(always)]
    fn advance_with<S: Span>(&mut self, span: S, formulas: &Formulas, state: &State) -> u64 {
        self.run_with(span, &formulas.each_step, state);
        for (total, &output) in self.totals.iter_mut().zip(&formulas.each_step.outputs) {
            let before = total.sum.load(span);
            let term = self.results[output].load(span) - total.excess.load(span);
            total.sum.store(span, before + term);
            total.excess.store(span, ((before + term) - before) - term);
        }
        let Some(&until) = formulas.until.outputs.first() else {
            return 0;
        };
        self.run_with(span, &formulas.until, state);
        self.results[until]
            .load(span)
            .abs()
            .simd_gt(0.0)
            .to_bitmask(span)
    }

    #[simd]
    fn run_with<S: Span>(&mut self, span: S, code: &Code, state: &State) {
        for (index, operation) in code.operations.iter().enumerate() {
            let result = match *operation {
                Operation::Constant(bits) => Floats::splat(span, f32::from_bits(bits)),
                Operation::Input(input) => read(input, state).load(span),
                Operation::Start(slot) => self.starts[slot].load(span),
                Operation::Sum(slot) => self.totals[slot].sum.load(span),
                Operation::Abs(a) => self.results[a].load(span).abs(),
                Operation::Sqrt(a) => self.results[a].load(span).sqrt(),
                Operation::Binary(Binary::Power, a, b) => {
                    power(span, &self.results[a], &self.results[b]).load(span)
                }
                Operation::Binary(operator, a, b) => apply(
                    span,
                    operator,
                    self.results[a].load(span),
                    self.results[b].load(span),
                ),
            };
            self.results[index].store(span, result);
        }
    }
}

#[inline(always)]
fn read(input: Input, state: &State) -> &Lanes {
    match input {
        Input::Robot(axis) => [&state.position.x, &state.position.y][axis],
        Input::Box(axis) => [&state.box_position.x, &state.box_position.y][axis],
        Input::Goal(axis) => [&state.goal.x, &state.goal.y][axis],
        // The infra-red readings come first.
        Input::Reading(channel) => state
            .intact_ir
            .get(channel)
            .unwrap_or(&state.readings[channel]),
        Input::Left => &state.wheels.left,
        Input::Right => &state.wheels.right,
        Input::Bumped => &state.bumped,
        Input::Pushing => &state.pushing,
        Input::Step => &state.steps,
    }
}

#[inline(never)]
fn power<S: Span>(span: S, base: &Lanes, exponent: &Lanes) -> Lanes {
    let mut powers = Lanes::default();
    for lane in span.first() * VECTOR..(span.first() + S::VECTORS) * VECTOR {
        powers[lane] = libm::powf(base[lane], exponent[lane]);
    }
    powers
}

#[inline(always)]
fn apply<S: Span>(span: S, operator: Binary, a: Floats<S>, b: Floats<S>) -> Floats<S> {
    match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Power => unreachable!("powers are computed lane by lane"),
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
