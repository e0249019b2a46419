//! Collects the operations of a task's formulas, each in the phase in which it is computed.

use std::collections::BTreeMap;

use super::code::{Binary, Code, Formulas, History, Operation, SceneValue};

/// When a part of a formula is computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Start,
    Step,
    End,
}

#[derive(Default)]
pub(super) struct Builder {
    pub formulas: Formulas,
    /// The index of each operation so far, so that what is written twice is computed once.
    emitted: BTreeMap<(Phase, Operation), usize>,
    /// The slot that holds each result of the start for later.
    kept: BTreeMap<usize, usize>,
    /// The slot of each history, by its term and its first value.
    histories: BTreeMap<(History, usize, usize), usize>,
}

impl Builder {
    pub fn code(&mut self, phase: Phase) -> &mut Code {
        match phase {
            Phase::Start => &mut self.formulas.at_start,
            Phase::Step => &mut self.formulas.each_step,
            Phase::End => &mut self.formulas.at_end,
        }
    }

    /// Appends an operation unless the phase has it already, and returns its index.
    pub fn emit(&mut self, phase: Phase, operation: Operation) -> usize {
        let next = self.code(phase).operations.len();
        let index = *self.emitted.entry((phase, operation)).or_insert(next);
        if index == next {
            self.code(phase).operations.push(operation);
        }
        index
    }

    pub fn constant(&mut self, phase: Phase, value: f32) -> usize {
        self.emit(phase, Operation::Constant(value.to_bits()))
    }

    pub fn binary(&mut self, phase: Phase, operator: Binary, a: usize, b: usize) -> usize {
        self.emit(phase, Operation::Binary(operator, a, b))
    }

    /// Makes a result of the start available in a phase.
    pub fn keep(&mut self, phase: Phase, result: usize) -> usize {
        if phase == Phase::Start {
            return result;
        }
        let slots = &mut self.formulas.at_start.outputs;
        let new_slot = || {
            slots.push(result);
            slots.len() - 1
        };
        let slot = *self.kept.entry(result).or_insert_with(new_slot);
        self.emit(phase, Operation::Recall(slot))
    }

    /// Makes a result of the latest step available in a step or at the end.
    pub fn latest(&mut self, phase: Phase, result: usize) -> usize {
        if phase == Phase::Step {
            result
        } else {
            self.emit(phase, Operation::FromStep(result))
        }
    }

    /// Returns the history of a step's result, whose memory begins as a result of the start.
    pub fn history(&mut self, phase: Phase, history: History, term: usize, first: usize) -> usize {
        let slots = &mut self.formulas.at_start.outputs;
        let new_slots = || {
            let slot = slots.len();
            slots.extend(std::iter::repeat_n(
                first,
                if history == History::Sum { 2 } else { 1 },
            ));
            slot
        };
        let slot = *self
            .histories
            .entry((history, term, first))
            .or_insert_with(new_slots);
        let result = self.emit(Phase::Step, Operation::Remember(history, slot, term));
        self.latest(phase, result)
    }

    /// Returns the formulas. A function that nothing came to use is not computed, since it is slow.
    pub fn finish(mut self) -> Formulas {
        let Formulas {
            each_step,
            until,
            at_end,
            ..
        } = &mut self.formulas;
        let mut is_used = vec![false; each_step.operations.len()];
        let read_at_end = at_end
            .operations
            .iter()
            .filter_map(|operation| match operation {
                Operation::FromStep(index) => Some(index),
                _ => None,
            });
        for &index in each_step
            .outputs
            .iter()
            .chain(until.iter())
            .chain(read_at_end)
        {
            is_used[index] = true;
        }
        for (index, operation) in each_step.operations.iter_mut().enumerate().rev() {
            if matches!(operation, Operation::Function(..)) && !is_used[index] {
                *operation = Operation::Constant(0);
            }
            for operand in operation.operands() {
                is_used[operand] = true;
            }
        }
        self.formulas
    }

    pub fn scene_value(&mut self, phase: Phase, value: SceneValue) -> usize {
        let column = position_or_push(&mut self.formulas.scene_values, value);
        let result = self.emit(Phase::Start, Operation::OfScene(column));
        self.keep(phase, result)
    }
}

/// Returns the position of an item in a list, to which it is added if it is new.
pub(super) fn position_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
}
