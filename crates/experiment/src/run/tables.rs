//! `results.csv` and `history.csv`.

use std::io::{self, Write};

use dungbeetle_evolve::Record;

use super::record::RunRecord;
use crate::file::Arm;

/// A spreadsheet would run a cell that starts like a formula. An apostrophe in front keeps it text.
/// A name that already looks so gets one more, so that different names stay different.
fn cell(name: &str) -> String {
    let looks_like_a_formula = name
        .trim_start_matches('\'')
        .trim_start()
        .starts_with(['=', '+', '-', '@']);
    if looks_like_a_formula {
        format!("'{name}")
    } else {
        name.into()
    }
}

/// Which of a study's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// Each run's champion on each instance.
    Results,
    /// Each run's generations.
    History,
}

impl TableKind {
    /// Returns the name of its file.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Results => "results.csv",
            Self::History => "history.csv",
        }
    }

    fn heading(self) -> &'static [&'static str] {
        match self {
            Self::Results => &["arm", "seed", "split", "instance", "fitness", "run_steps"],
            Self::History => &[
                "arm",
                "seed",
                "generation",
                "steps",
                "best",
                "mean",
                "train",
                "test",
                "executed_cuts",
            ],
        }
    }
}

/// A table that is written run by run.
pub struct Table<W: Write> {
    kind: TableKind,
    rows: csv::Writer<W>,
}

impl<W: Write> Table<W> {
    /// Writes the heading.
    pub fn new(kind: TableKind, out: W) -> io::Result<Self> {
        let mut rows = csv::Writer::from_writer(out);
        rows.write_record(kind.heading())?;
        Ok(Self { kind, rows })
    }

    /// Writes the rows of one run.
    pub fn add(&mut self, arm: &Arm, run: &RunRecord) -> io::Result<()> {
        let name = cell(&arm.name);
        match self.kind {
            TableKind::Results => {
                for (instance, score) in arm
                    .scoring_task
                    .instances
                    .iter()
                    .zip(&run.evaluation.scores)
                {
                    // An empty cell would be skipped in a spreadsheet's mean.
                    let score = score.unwrap_or(f64::NAN);
                    let split = instance.split.name();
                    self.rows.serialize((
                        &name,
                        run.seed,
                        split,
                        cell(&instance.name),
                        score,
                        run.steps,
                    ))?;
                }
            }
            TableKind::History => {
                for row in &run.history {
                    let Record {
                        generation,
                        steps,
                        standing,
                    } = row.record;
                    let estimates = (standing.best, standing.mean);
                    let cuts = standing.extras.executed_cuts;
                    self.rows.serialize((
                        &name, run.seed, generation, steps, estimates, row.fresh, cuts,
                    ))?;
                }
            }
        }
        Ok(())
    }

    /// Flushes the rows, and gives the writer back.
    pub fn finish(self) -> io::Result<W> {
        self.rows
            .into_inner()
            .map_err(csv::IntoInnerError::into_error)
    }
}

/// Writes `archive.csv`, with a row for each elite: its cell, its fitness and its measures.
pub fn write_archive(arm: &Arm, run: &RunRecord, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = csv::Writer::from_writer(out);
    let names = arm.plan.behaviour.names(&arm.task).into_iter();
    rows.write_record(["elite", "fitness"].into_iter().chain(names).map(cell))?;
    if let Some(grid) = arm.plan.settings.grid() {
        for elite in run.archive.iter().flatten() {
            rows.serialize((grid.cell(&elite.measures), elite.fitness, &elite.measures))?;
        }
    }
    rows.flush()
}
