//! Runs compiled formulas on sixteen episodes at once.

use dungbeetle_sim::lanes::{Floats, flag, lanes_in};
use dungbeetle_sim::{InstructionSet, Lanes, State};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::code::{Binary, Code, Formulas, Input, Operation};

/// A running total, with what rounding has lost from it so far (Kahan's summation).
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    sum: Lanes,
    excess: Lanes,
}

/// What the formulas remember of each lane's episode. It must always be given the formulas that it was made for.
#[derive(Clone, Debug)]
pub struct Evaluator {
    instruction_set: InstructionSet,
    starts: Vec<Lanes>,
    totals: Vec<Total>,
    results: Vec<Lanes>,
}

impl Evaluator {
    pub fn new(formulas: &Formulas, instruction_set: InstructionSet) -> Self {
        let codes = [&formulas.at_start, &formulas.each_step, &formulas.until, &formulas.at_end];
        Self {
            instruction_set,
            starts: vec![Lanes::default(); formulas.at_start.outputs.len()],
            totals: vec![Total::default(); formulas.each_step.outputs.len()],
            results: vec![Lanes::default(); codes.map(|code| code.operations.len()).into_iter().max().unwrap_or(0)],
        }
    }

    /// Takes `state` as the start of a new episode in the lanes whose bits are set.
    pub fn begin(&mut self, formulas: &Formulas, state: &State, lanes: u64) {
        self.run(&formulas.at_start, state);
        for lane in lanes_in(lanes) {
            self.starts
                .iter_mut()
                .zip(&formulas.at_start.outputs)
                .for_each(|(start, &output)| start[lane] = self.results[output][lane]);
            self.totals.iter_mut().for_each(|total| (total.sum[lane], total.excess[lane]) = (0.0, 0.0));
        }
    }

    /// Adds the state after a step to every sum. Returns a bit for each lane whose end condition now holds.
    pub fn advance(&mut self, formulas: &Formulas, state: &State) -> u64 {
        if self.totals.is_empty() && !formulas.can_end_early() {
            return 0;
        }
        dispatch!(self.instruction_set.level(), simd => self.advance_with(simd, formulas, state))
    }

    /// The fitness and then each measure, as if the episodes ended now.
    pub fn finish<'a>(
        &'a mut self,
        formulas: &'a Formulas,
        state: &State,
    ) -> impl Iterator<Item = &'a Lanes> + Clone + use<'a> {
        self.run(&formulas.at_end, state);
        let results = &self.results;
        formulas.at_end.outputs.iter().map(move |&output| &results[output])
    }

    fn run(&mut self, code: &Code, state: &State) {
        dispatch!(self.instruction_set.level(), simd => self.run_with(simd, code, state));
    }

    #[inline(always)]
    fn advance_with<S: Simd>(&mut self, simd: S, formulas: &Formulas, state: &State) -> u64 {
        self.run_with(simd, &formulas.each_step, state);
        for (total, &output) in self.totals.iter_mut().zip(&formulas.each_step.outputs) {
            let (before, term) = (total.sum.load(simd), self.results[output].load(simd) - total.excess.load(simd));
            total.sum.store(before + term);
            total.excess.store(((before + term) - before) - term);
        }
        let Some(&until) = formulas.until.outputs.first() else { return 0 };
        self.run_with(simd, &formulas.until, state);
        self.results[until].load(simd).abs().simd_gt(0.0).to_bitmask()
    }

    #[simd]
    fn run_with<S: Simd>(&mut self, simd: S, code: &Code, state: &State) {
        for (index, operation) in code.operations.iter().enumerate() {
            let result = match *operation {
                Operation::Constant(bits) => Floats::splat(simd, f32::from_bits(bits)),
                Operation::Input(input) => read(input, state).load(simd),
                Operation::Start(slot) => self.starts[slot].load(simd),
                Operation::Sum(slot) => self.totals[slot].sum.load(simd),
                Operation::Abs(a) => self.results[a].load(simd).abs(),
                Operation::Sqrt(a) => self.results[a].load(simd).sqrt(),
                Operation::Binary(Binary::Power, a, b) => power(&self.results[a], &self.results[b]).load(simd),
                Operation::Binary(operator, a, b) => {
                    apply(simd, operator, self.results[a].load(simd), self.results[b].load(simd))
                }
            };
            self.results[index].store(result);
        }
    }
}

#[inline(always)]
fn read(input: Input, state: &State) -> &Lanes {
    match input {
        Input::Robot(axis) => [&state.position.x, &state.position.y][axis],
        Input::Box(axis) => [&state.box_position.x, &state.box_position.y][axis],
        Input::Goal(axis) => [&state.goal.x, &state.goal.y][axis],
        Input::Reading(channel) => &state.readings[channel],
        Input::Left => &state.wheels.left,
        Input::Right => &state.wheels.right,
        Input::Bumped => &state.bumped,
        Input::Pushing => &state.pushing,
        Input::Step => &state.steps,
    }
}

#[inline(never)]
fn power(base: &Lanes, exponent: &Lanes) -> Lanes {
    Lanes(std::array::from_fn(|lane| libm::powf(base[lane], exponent[lane])))
}

#[inline(always)]
fn apply<S: Simd>(simd: S, operator: Binary, a: Floats<S>, b: Floats<S>) -> Floats<S> {
    match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Power => unreachable!("powers are computed lane by lane"),
        // Unlike the processor's own minimum, these pass on a NaN from either side.
        Binary::Min => (a.simd_lt(b) | a.is_nan()).select(a, b),
        Binary::Max => (a.simd_gt(b) | a.is_nan()).select(a, b),
        Binary::Less => flag(simd, a.simd_lt(b)),
        Binary::Greater => flag(simd, a.simd_gt(b)),
        Binary::AtMost => flag(simd, a.simd_le(b)),
        Binary::AtLeast => flag(simd, a.simd_ge(b)),
        Binary::Equal => flag(simd, a.simd_eq(b)),
        Binary::Unequal => flag(simd, !a.simd_eq(b)),
        Binary::And => flag(simd, a.abs().simd_gt(0.0) & b.abs().simd_gt(0.0)),
        Binary::Or => flag(simd, a.abs().simd_gt(0.0) | b.abs().simd_gt(0.0)),
    }
}
