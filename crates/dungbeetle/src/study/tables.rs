//! `results.csv` and `history.csv`.

use std::path::Path;

use dungbeetle_evolve::Record;
use serde::Serialize;

use super::record::RunRecord;
use crate::error::{Error, Result};
use crate::experiment::Arm;
use crate::files::Draft;

/// A spreadsheet would run a cell that starts like a formula. An apostrophe in front keeps it text.
/// A name that already looks so gets one more, so that different names stay different.
fn cell(name: &str) -> String {
    let looks_like_a_formula = name.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']);
    if looks_like_a_formula { format!("'{name}") } else { name.into() }
}

struct Table(csv::Writer<Draft>);

impl Table {
    fn new(path: &Path, heading: &[&str]) -> Result<Self> {
        let mut table = Self(csv::Writer::from_writer(Draft::new(path)?));
        table.add(heading).map(|()| table)
    }

    fn add(&mut self, row: impl Serialize) -> Result<()> {
        self.0.serialize(row).map_err(|cause| Error::cannot_write(&self.0.get_ref().path, cause))
    }

    fn flushed(self) -> Result<Draft> {
        let path = self.0.get_ref().path.clone();
        self.0.into_inner().map_err(|cause| Error::cannot_write(&path, cause.error()))
    }
}

/// Nothing in the folder changes until they are committed.
pub(super) struct Tables {
    results: Table,
    history: Table,
}

impl Tables {
    pub fn new(folder: &Path) -> Result<Self> {
        let results = ["arm", "seed", "split", "instance", "fitness", "run_steps"];
        let history = ["arm", "seed", "generation", "steps", "best", "mean", "train", "test", "executed_cuts"];
        Ok(Self {
            results: Table::new(&folder.join("results.csv"), &results)?,
            history: Table::new(&folder.join("history.csv"), &history)?,
        })
    }

    pub fn add(&mut self, arm: &Arm, run: &RunRecord) -> Result<()> {
        let name = cell(&arm.name);
        for (instance, score) in arm.scoring_task.instances.iter().zip(&run.evaluation.scores) {
            // An empty cell would be skipped in a spreadsheet's mean.
            let score = score.unwrap_or(f64::NAN);
            self.results.add((&name, run.seed, instance.split.name(), cell(&instance.name), score, run.steps))?;
        }
        for row in &run.history {
            let Record { generation, steps, standing } = row.record;
            let [train, test] = row.fresh;
            let estimates = (standing.best, standing.mean);
            self.history.add((
                &name,
                run.seed,
                generation,
                steps,
                estimates,
                train,
                test,
                standing.extras.executed_cuts,
            ))?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let drafts = [self.results.flushed()?, self.history.flushed()?];
        drafts.into_iter().try_for_each(Draft::commit)
    }
}
