//! The functions that look back over an episode.

use super::{Compiled, Compiler, Value};
use crate::formula::builder::{Phase, position_or_push};
use crate::formula::code::{Binary, History, Operation, SceneValue};
use crate::formula::coverage::CellGrid;
use crate::formula::error::FormulaError;
use crate::formula::parse::{Expression, Form};

/// Each episode that runs keeps its own record of every cell of every grid.
const MAX_COVERAGE_CELLS: usize = 250_000;
/// Each `previous` compiles its argument twice, so their depth bounds the work.
const MAX_NESTED_PREVIOUS: usize = 8;

impl Compiler<'_> {
    /// Compiles `start(...)`: a value that is computed at the episode's start, and recalled later.
    pub(super) fn start(&mut self, phase: Phase, inner: &Expression) -> Compiled<Value> {
        let was_within_start = std::mem::replace(&mut self.is_within_start, true);
        let Value(kind, parts) = self.value(Phase::Start, inner)?;
        self.is_within_start = was_within_start;
        Ok(Value(
            kind,
            parts
                .into_iter()
                .map(|part| self.builder.keep(phase, part))
                .collect(),
        ))
    }

    /// Compiles `previous(...)`, which in the first step is the value at the start.
    pub(super) fn previous(&mut self, phase: Phase, inner: &Expression) -> Compiled<Value> {
        self.nested_previous += 1;
        if self.nested_previous > MAX_NESTED_PREVIOUS {
            let help = format!(
                "the limit is {MAX_NESTED_PREVIOUS}. A chain of variables can look back further"
            );
            return Err(FormulaError::new(
                &inner.span,
                "`previous` is nested too deeply",
                help,
            ));
        }
        let Value(kind, mut parts) = self.value(Phase::Start, inner)?;
        if phase != Phase::Start {
            let Value(_, terms) = self.value(Phase::Step, inner)?;
            for (part, term) in parts.iter_mut().zip(terms) {
                *part = self.builder.history(phase, History::Previous, term, *part);
            }
        }
        self.nested_previous -= 1;
        Ok(Value(kind, parts))
    }

    /// Compiles the history of a term that is computed after each step.
    pub(super) fn history(
        &mut self,
        phase: Phase,
        history: History,
        term: &Expression,
        first: f32,
    ) -> Compiled<usize> {
        let term = self.number(Phase::Step, term)?;
        let first = self.builder.constant(Phase::Start, first);
        Ok(self.builder.history(phase, history, term, first))
    }

    /// Compiles `coverage(...)`: the cells visited, as a share of those that can be reached.
    pub(super) fn coverage(&mut self, phase: Phase, cell: &Expression) -> Compiled<usize> {
        let Form::Number(cell_mm @ f32::MIN_POSITIVE..=f32::MAX) = cell.form else {
            let message = "`coverage` takes the side of a cell, as a plain number of mm above 0";
            return Err(FormulaError::new(&cell.span, message, "as in coverage(50)"));
        };
        self.note_simulated("coverage");
        let grids = &mut self.builder.formulas.cell_grids;
        let grid = position_or_push(
            grids,
            CellGrid::new(self.names.worlds, self.names.frame, cell_mm.into()),
        );
        if grids
            .iter()
            .map(CellGrid::cells)
            .fold(0, usize::saturating_add)
            > MAX_COVERAGE_CELLS
        {
            let help = format!("use larger cells. The limit is {MAX_COVERAGE_CELLS} in all");
            return Err(FormulaError::new(
                &cell.span,
                "the world has too many cells of this size",
                help,
            ));
        }
        let one = self.builder.constant(phase, 1.0);
        let visited = if phase == Phase::Start {
            one
        } else {
            let visited = self.builder.emit(Phase::Step, Operation::Visit(grid));
            self.builder.latest(phase, visited)
        };
        let reachable = self
            .builder
            .scene_value(phase, SceneValue::ReachableCells(grid));
        let share = self
            .builder
            .binary(phase, Binary::Divide, visited, reachable);
        // The robot may get into a sliver of a cell that was not counted.
        Ok(self.builder.binary(phase, Binary::Min, share, one))
    }
}
