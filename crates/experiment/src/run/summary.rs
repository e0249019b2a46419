//! `summary.json`: statistics on whole runs, and what they allow one to say.

use dungbeetle_evolve::finite;
use dungbeetle_evolve::statistics::{
    expected_steps, finite_mean, interquartile_mean, mean_interval, rate_interval,
};
use serde::Serialize;

use super::comparison::{Comparison, compare};
use super::diversity::{ArchiveSummary, compare_archives};
use super::results::{ArmResults, Evaluations, RunResult};
use super::samples::{all_finite, ends, mean_steps, ranked};
use crate::file::{Arm, Experiment};
use crate::version::{FORMAT, NUMERICS};
use dungbeetle_task::instance::Split;
use dungbeetle_task::task::Task;

/// The statistics of a study, as `summary.json` holds them.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The version of the file format.
    pub format: u32,
    /// The version of the arithmetic that produced the runs.
    pub numerics: u32,
    /// The training fitness, on the first arm's task, that `steps_to_target` refers to.
    pub target: Option<f64>,
    /// The statistics of each arm, in the experiment's order.
    pub arms: Vec<ArmSummary>,
    /// Each arm against its baseline, first on the training split and then on the test split.
    pub comparisons: Vec<Comparison>,
    /// Each arm's archives against those of its task's first arm that has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub archive_comparisons: Vec<Comparison>,
    /// The arms that still lack runs.
    pub missing: Vec<Missing>,
}

/// The statistics of one arm's finished runs.
#[derive(Clone, Debug, Serialize)]
pub struct ArmSummary {
    /// The arm's name.
    pub name: String,
    /// The arm on whose task `train` and `test` were scored.
    pub scored_on: String,
    /// The number of finished runs.
    pub runs: usize,
    /// The mean cost of a run, in control steps.
    pub steps: Option<f64>,
    /// The part of `steps` that went to specialists.
    pub specialist_steps: Option<f64>,
    /// The champions' scores on the task of `scored_on`.
    #[serde(flatten)]
    pub scores: Splits,
    /// The champions' scores on the task that they trained on, if that is another.
    pub own: Option<Splits>,
    /// Its archives, if it searches for diversity.
    #[serde(flatten)]
    pub archive: Option<ArchiveSummary>,
    /// How many runs reached the target, if there is one.
    pub reached_target: Option<usize>,
    /// The steps of all runs, failed ones too, per run that reached the target.
    pub steps_to_target: Option<f64>,
    /// For programs, the mean share of crossover cuts that fell on a node which had run.
    pub executed_cuts: Option<f64>,
    /// The number of episodes, over all runs, whose fitness was not finite.
    pub non_finite: u64,
    /// How many runs got no further than their first population.
    pub unevolved: usize,
}

/// The scores of an arm's champions on each split.
#[derive(Clone, Debug, Serialize)]
pub struct Splits {
    /// The scores on the training instances, if any run has finished.
    pub train: Option<SplitSummary>,
    /// The scores on the test instances, if there are any and a run has finished.
    pub test: Option<SplitSummary>,
}

/// The scores of an arm's champions on one split, on fresh noise. A figure is `None` if a score
/// that it depends on was not finite. An interval of the mean needs two runs.
#[derive(Clone, Debug, Serialize)]
pub struct SplitSummary {
    /// The mean over runs of each champion's mean fitness.
    pub mean: Option<f64>,
    /// The interquartile mean of the same values.
    pub iqm: Option<f64>,
    /// The 95% interval of the mean.
    pub ci: [Option<f64>; 2],
    /// The share of episodes that met `episode.success`.
    pub success: Option<f64>,
    /// The 95% interval of that share.
    pub success_ci: [Option<f64>; 2],
    /// The mean over runs of each run's lowest instance.
    pub worst_instance: Option<f64>,
    /// The instance with the lowest mean over runs.
    pub hardest_instance: String,
    /// The mean of each measure, keyed by its formula.
    pub measures: serde_json::Map<String, serde_json::Value>,
}

/// The runs that an arm still lacks.
#[derive(Clone, Debug, Serialize)]
pub struct Missing {
    /// The arm's name.
    pub arm: String,
    /// The seeds that have no finished run.
    pub seeds: Vec<u64>,
    /// Those of them that have begun.
    pub unfinished: Vec<u64>,
}

impl SplitSummary {
    fn new(task: &Task, evaluations: &Evaluations, split: Split) -> Option<Self> {
        let samples = &evaluations.samples[split as usize];
        if samples.is_empty() {
            return None;
        }
        let mean_on = |instance: usize| {
            evaluations.instances[instance]
                .mean()
                .unwrap_or(f64::NEG_INFINITY)
        };
        let hardest = task
            .split(split)
            .iter()
            .min_by(|&&a, &&b| mean_on(a).total_cmp(&mean_on(b)))?;
        let means = evaluations.means(split);
        let success = finite_mean(samples.iter().map(|sample| sample.success));
        // A single champion's rate rests on its instances, and a method's on its runs.
        let independent = if samples.len() == 1 {
            task.split(split).len()
        } else {
            samples.len()
        };
        let measures = task
            .measures
            .iter()
            .zip(&evaluations.measures[split as usize]);
        Some(Self {
            mean: finite_mean(means.iter().copied()),
            iqm: finite(interquartile_mean(&ranked(&means))),
            ci: ends(all_finite(&means).and_then(|means| mean_interval(&means))),
            success,
            success_ci: ends(success.map(|rate| rate_interval(rate, independent))),
            worst_instance: finite_mean(samples.iter().map(|sample| sample.worst_instance)),
            hardest_instance: task.instances[*hardest].name.clone(),
            measures: measures
                .map(|(formula, average)| (formula.clone(), average.mean().into()))
                .collect(),
        })
    }
}

impl Splits {
    fn new(task: &Task, evaluations: &Evaluations) -> Self {
        let [train, test] = Split::ALL.map(|split| SplitSummary::new(task, evaluations, split));
        Self { train, test }
    }

    /// Returns the scores on one split.
    pub fn get(&self, split: Split) -> Option<&SplitSummary> {
        match split {
            Split::Train => self.train.as_ref(),
            Split::Test => self.test.as_ref(),
        }
    }
}

impl ArmSummary {
    /// Summarises an arm's runs. Only an arm that is scored on the first task has a target.
    fn new(experiment: &Experiment, arm: &Arm, results: &ArmResults, target: Option<f64>) -> Self {
        let runs = &results.runs;
        let target = target.filter(|_| arm.baseline == 0 && arm.misfit.is_none());
        // The steps that a run spent until it reached the target or ended, and whether it reached
        // it.
        let arrival = |run: &RunResult| {
            let reached = run
                .curve
                .iter()
                .find(|(_, [train, _])| target.is_some() && *train >= target);
            reached.map_or((run.steps, false), |&(steps, _)| (steps, true))
        };
        let arrivals: Vec<_> = runs.iter().map(arrival).collect();
        let scored_on = if arm.misfit.is_some() {
            arm
        } else {
            &experiment.arms[arm.baseline]
        };
        Self {
            name: arm.name.clone(),
            scored_on: scored_on.name.clone(),
            runs: runs.len(),
            steps: finite(mean_steps(runs)),
            specialist_steps: results.specialist_steps.mean(),
            scores: Splits::new(&arm.scoring_task, &results.scored),
            own: arm
                .trains_elsewhere()
                .then(|| Splits::new(&arm.task, &results.own)),
            archive: None,
            reached_target: target.map(|_| arrivals.iter().filter(|(_, reached)| *reached).count()),
            steps_to_target: expected_steps(&arrivals),
            executed_cuts: results.executed_cuts.mean(),
            non_finite: results.non_finite,
            unevolved: runs.iter().filter(|run| run.is_unevolved).count(),
        }
    }
}

impl Summary {
    /// Summarises the results of each of the experiment's arms.
    pub fn new(experiment: &Experiment, results: &[ArmResults]) -> Self {
        let target = experiment
            .study
            .target
            .or_else(|| default_target(experiment, &results[0]));
        let archives: Vec<_> = (0..results.len())
            .map(|arm| ArchiveSummary::new(experiment, results, arm))
            .collect();
        let archive_comparisons = compare_archives(experiment, results, &archives);
        let mut arms = Vec::new();
        let mut missing = Vec::new();
        for ((arm, results), archive) in experiment.arms.iter().zip(results).zip(archives) {
            arms.push(ArmSummary {
                archive,
                ..ArmSummary::new(experiment, arm, results, target)
            });
            if !results.missing_seeds.is_empty() {
                missing.push(Missing {
                    arm: arm.name.clone(),
                    seeds: results.missing_seeds.clone(),
                    unfinished: results.unfinished.iter().map(|run| run.seed).collect(),
                });
            }
        }
        let mut comparisons = Vec::new();
        for split in Split::ALL {
            for arm in 0..results.len() {
                if experiment.arms[arm].baseline == arm {
                    comparisons.extend(compare(experiment, results, arm, split));
                }
            }
        }
        Self {
            format: FORMAT,
            numerics: experiment.numerics.unwrap_or(NUMERICS),
            target,
            arms,
            comparisons,
            archive_comparisons,
            missing,
        }
    }
}

/// The baseline's mean is a target only for other arms to reach. Where runs succeed or fail, it
/// means nothing.
fn default_target(experiment: &Experiment, baseline: &ArmResults) -> Option<f64> {
    let has_rivals = experiment.groups()[0].len() > 1 && baseline.runs.len() > 1;
    finite_mean(baseline.scored.means(Split::Train))
        .filter(|_| has_rivals && !experiment.arms[0].task.formulas.has_success())
}

impl std::fmt::Display for Missing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let stretch = |seeds: &[u64]| {
            if let [first, .., last] = seeds {
                format!("{first} to {last}")
            } else {
                seeds[0].to_string()
            }
        };
        let stretches: Vec<_> = self
            .seeds
            .chunk_by(|a, b| a + 1 == *b)
            .map(stretch)
            .collect();
        write!(
            out,
            "arm `{}` is missing seed{} {}",
            self.arm,
            if self.seeds.len() > 1 { "s" } else { "" },
            stretches.join(", ")
        )?;
        match self.unfinished.len() {
            0 => Ok(()),
            count => write!(out, " ({count} begun but unfinished)"),
        }
    }
}
