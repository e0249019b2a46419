//! Reads the stored runs one at a time, writes the two tables, and keeps only what the summary and the report need.

use std::io::{self, Write};

use super::Monitor;
use super::record::RunRecord;
use super::store::Store;
use crate::error::Result;
use crate::experiment::{Arm, Experiment, Split};

/// Beyond this many generations, the report's curves by generation stop.
const PLOTTED_GENERATIONS: usize = 200;

/// Sums over the runs that have a finite value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Average {
    sum: f64,
    count: u32,
}

impl Average {
    fn add(&mut self, value: Option<f64>) {
        if let Some(value) = value {
            (self.sum, self.count) = (self.sum + value, self.count + 1);
        }
    }

    pub fn count(self) -> usize {
        self.count as usize
    }

    pub fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}

fn add_each(averages: &mut Vec<Average>, values: impl ExactSizeIterator<Item = Option<f64>>) {
    averages.resize(averages.len().max(values.len()), Average::default());
    averages.iter_mut().zip(values).for_each(|(average, value)| average.add(value));
}

#[derive(Clone, Debug)]
pub struct RunResult {
    pub steps: u64,
    /// Per split; `None` if the split is empty or a score was not finite.
    pub score: [Option<f64>; 2],
    pub worst_instance: [Option<f64>; 2],
    /// Steps, and the champion's fresh score per split.
    pub curve: Vec<(u64, [Option<f64>; 2])>,
}

#[derive(Clone, Debug, Default)]
pub struct ArmResults {
    pub runs: Vec<RunResult>,
    pub missing_seeds: Vec<u64>,
    pub instances: Vec<Average>,
    pub measures: [Vec<Average>; 2],
    /// By generation, the search's own best and mean.
    pub standing: [Vec<Average>; 2],
    pub specialist_steps: Average,
    pub executed_cuts: Average,
    pub non_finite: u64,
    /// The run with the highest merit.
    pub best: Option<RunRecord>,
}

impl ArmResults {
    fn add(&mut self, arm: &Arm, record: RunRecord) {
        let worst = |split: Split| {
            arm.task.split(split).iter().map(|&index| record.scores[index]).reduce(|a, b| Some(a?.min(b?)))?
        };
        let milestones = record.history.iter().filter(|row| row.fresh != [None; 2]);
        self.runs.push(RunResult {
            steps: record.steps,
            score: Split::ALL.map(|split| record.score(split)),
            worst_instance: Split::ALL.map(worst),
            curve: milestones.map(|row| (row.record.steps, row.fresh)).collect(),
        });
        add_each(&mut self.instances, record.scores.iter().copied());
        self.measures
            .iter_mut()
            .zip(&record.measures)
            .for_each(|(averages, values)| add_each(averages, values.iter().copied()));
        let standings = record.history.iter().take(PLOTTED_GENERATIONS).map(|row| row.record.standing);
        add_each(&mut self.standing[0], standings.clone().map(|standing| standing.best));
        add_each(&mut self.standing[1], standings.map(|standing| standing.mean));
        self.specialist_steps.add(Some(record.specialist_steps as f64));
        self.executed_cuts.add(record.history.last().and_then(|row| row.record.standing.executed_cuts));
        self.non_finite += record.non_finite;
        if self.best.as_ref().is_none_or(|best| record.merit(arm) > best.merit(arm)) {
            self.best = Some(record);
        }
    }
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe in front keeps it text.
pub fn cell(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}

/// Writes `results.csv` and `history.csv`.
pub(super) fn collate(
    experiment: &Experiment,
    store: &Store,
    tables: [&mut dyn Write; 2],
    monitor: &dyn Monitor,
) -> io::Result<Result<Vec<ArmResults>>> {
    let [mut results, mut history] = tables.map(csv::Writer::from_writer);
    results.write_record(["arm", "seed", "split", "instance", "fitness", "run_steps"])?;
    history.write_record(["arm", "seed", "generation", "steps", "best", "mean", "train", "test", "executed_cuts"])?;
    let mut arms = vec![ArmResults::default(); experiment.arms.len()];
    for (arm, collected) in experiment.arms.iter().zip(&mut arms) {
        let name = cell(&arm.name);
        for seed in experiment.seeds() {
            let record = match store.load_run(arm, seed, monitor) {
                Ok(Some(record)) => record,
                Ok(None) => {
                    collected.missing_seeds.push(seed);
                    continue;
                }
                Err(error) => return Ok(Err(error)),
            };
            for (instance, score) in arm.task.instances.iter().zip(&record.scores) {
                results.serialize((
                    &name,
                    seed,
                    instance.split.name(),
                    cell(&instance.name),
                    score.unwrap_or(f64::NAN),
                    record.steps,
                ))?;
            }
            for row in &record.history {
                let (dungbeetle_evolve::Record { generation, steps, standing }, [train, test]) =
                    (row.record, row.fresh);
                history.serialize((
                    &name,
                    seed,
                    generation,
                    steps,
                    standing.best,
                    standing.mean,
                    train,
                    test,
                    standing.executed_cuts,
                ))?;
            }
            collected.add(arm, record);
        }
    }
    results.flush()?;
    history.flush()?;
    Ok(Ok(arms))
}
