//! What the summary and the report need of an arm's runs, which are read one at a time.

use super::record::{BestSoFar, RunRecord};
use crate::file::Arm;
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::Evaluation;
use dungbeetle_task::task::Task;

/// Beyond this many generations, the report's curves by generation stop.
const PLOTTED_GENERATIONS: usize = 200;

/// A running mean over the runs that have a finite value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Average {
    sum: f64,
    count: u32,
}

impl Average {
    fn add(&mut self, value: Option<f64>) {
        if let Some(value) = value {
            self.sum += value;
            self.count += 1;
        }
    }

    /// Returns the number of values.
    pub fn count(self) -> usize {
        self.count as usize
    }

    /// Returns the mean, if there is any value.
    pub fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}

fn add_each(averages: &mut Vec<Average>, values: impl ExactSizeIterator<Item = Option<f64>>) {
    averages.resize(averages.len().max(values.len()), Average::default());
    for (average, value) in averages.iter_mut().zip(values) {
        average.add(value);
    }
}

/// One run's champion on one split. A figure is `None` if the split is empty or a score was not
/// finite.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub mean: Option<f64>,
    pub worst_instance: Option<f64>,
    pub success: Option<f64>,
}

/// An arm's champions on one task.
#[derive(Clone, Debug, Default)]
pub struct Evaluations {
    /// Per split, one for each run.
    pub samples: [Vec<Sample>; 2],
    pub instances: Vec<Average>,
    pub measures: [Vec<Average>; 2],
}

impl Evaluations {
    fn add(&mut self, task: &Task, evaluation: &Evaluation) {
        add_each(&mut self.instances, evaluation.scores.iter().copied());
        for split in Split::ALL {
            let scores = task
                .split(split)
                .iter()
                .map(|&index| evaluation.scores[index]);
            self.samples[split as usize].push(Sample {
                mean: evaluation.mean(task, split),
                worst_instance: scores.reduce(|a, b| Some(a?.min(b?))).flatten(),
                success: evaluation.success[split as usize],
            });
            add_each(
                &mut self.measures[split as usize],
                evaluation.measures[split as usize].iter().copied(),
            );
        }
    }

    /// Each run's mean on a split.
    pub fn means(&self, split: Split) -> Vec<Option<f64>> {
        self.samples[split as usize]
            .iter()
            .map(|sample| sample.mean)
            .collect()
    }
}

/// The cost and the learning curve of one run.
#[derive(Clone, Debug)]
pub struct RunResult {
    /// The control steps that the search spent.
    pub steps: u64,
    /// Whether it got no further than its first population.
    pub is_unevolved: bool,
    /// The fitness of each elite in its archive. It is empty without one.
    pub elites: Vec<f32>,
    /// The learning curve: the steps spent, and the champion's fresh score on each split.
    pub curve: Vec<(u64, [Option<f64>; 2])>,
}

/// The accumulated results of one arm.
#[derive(Clone, Debug, Default)]
pub struct ArmResults {
    /// The finished runs.
    pub runs: Vec<RunResult>,
    /// The seeds that have no finished run.
    pub missing_seeds: Vec<u64>,
    /// Those of the missing runs that have begun.
    pub unfinished: Vec<BestSoFar>,
    /// The champions' scores on the arm's scoring task.
    pub scored: Evaluations,
    /// The champions' scores on the task that they trained on, if that is another.
    pub own: Evaluations,
    /// By generation, the search's own best and mean.
    pub standing: [Vec<Average>; 2],
    /// The steps that a run spent on specialists.
    pub specialist_steps: Average,
    /// The `executed_cuts` of a run's last generation.
    pub executed_cuts: Average,
    /// The number of episodes whose fitness was not finite.
    pub non_finite: u64,
    /// The run with the highest objective score.
    pub best: Option<RunRecord>,
}

impl ArmResults {
    /// Adds a finished run.
    pub fn add(&mut self, arm: &Arm, record: RunRecord) {
        let milestones = record.history.iter().filter(|row| row.fresh != [None; 2]);
        self.runs.push(RunResult {
            steps: record.steps,
            is_unevolved: record.history.len() < 2 && !record.met_target,
            elites: record
                .archive
                .iter()
                .flatten()
                .map(|elite| elite.fitness as f32)
                .collect(),
            curve: milestones
                .map(|row| (row.record.steps, row.fresh))
                .collect(),
        });
        self.scored.add(&arm.scoring_task, &record.evaluation);
        if let Some(own) = &record.own {
            self.own.add(&arm.task, own);
        }
        let standings = record
            .history
            .iter()
            .take(PLOTTED_GENERATIONS)
            .map(|row| row.record.standing);
        add_each(
            &mut self.standing[0],
            standings.clone().map(|standing| standing.best),
        );
        add_each(
            &mut self.standing[1],
            standings.map(|standing| standing.mean),
        );
        self.specialist_steps
            .add(Some(record.specialist_steps as f64));
        if let Some(last) = record.history.last() {
            self.executed_cuts
                .add(last.record.standing.extras.executed_cuts);
        }
        self.non_finite += record.non_finite;
        if self
            .best
            .as_ref()
            .is_none_or(|best| record.objective_score(arm) > best.objective_score(arm))
        {
            self.best = Some(record);
        }
    }
}
