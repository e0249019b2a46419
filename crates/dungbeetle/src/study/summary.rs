//! `summary.json`: statistics on whole runs, and what they allow one to say.

use dungbeetle_evolve::WORST;
use dungbeetle_evolve::statistics::*;
use serde::Serialize;

use super::results::{ArmResults, RunResult};
use crate::experiment::{Arm, Experiment, Split};
use crate::files::FORMAT;
use crate::numbers;

/// The chance, over all arms of a split together, of calling a difference real that is not.
pub const SIGNIFICANCE: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub format: u32,
    /// The training fitness that `steps_to_target` refers to.
    pub target: Option<f64>,
    pub arms: Vec<ArmSummary>,
    pub comparisons: Vec<Comparison>,
    pub missing: Vec<Missing>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArmSummary {
    pub name: String,
    pub runs: usize,
    /// The mean cost of a run, and the part of it that went to specialists.
    pub steps: Option<f64>,
    pub specialist_steps: Option<f64>,
    pub train: Option<SplitSummary>,
    pub test: Option<SplitSummary>,
    /// How many runs reached the target.
    pub reached_target: usize,
    /// The steps of all runs, failed ones too, per run that reached the target.
    pub steps_to_target: Option<f64>,
    pub executed_cuts: Option<f64>,
    pub non_finite: u64,
}

/// A figure is `None` if a score that it depends on was not finite.
#[derive(Clone, Debug, Serialize)]
pub struct SplitSummary {
    pub mean: Option<f64>,
    pub iqm: Option<f64>,
    /// The 95% bootstrap interval of the mean.
    pub ci: [Option<f64>; 2],
    /// The mean over runs of each run's lowest instance.
    pub worst_instance: Option<f64>,
    /// The instance with the lowest mean over runs.
    pub hardest_instance: String,
    pub measures: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Better,
    Worse,
    NoClearDifference,
    /// No outcome of so few runs could have been significant.
    TooFewRuns,
    /// The arm has another fitness formula, so its scores are on another scale.
    NotComparable,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub arm: String,
    pub baseline: String,
    pub split: Split,
    pub p: f64,
    pub p_holm: f64,
    pub a12: f64,
    /// The arm's mean minus the baseline's, and its 95% interval.
    pub difference: Option<f64>,
    pub difference_ci: [Option<f64>; 2],
    /// The arm's cost over the baseline's.
    pub cost_ratio: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Serialize)]
pub struct Missing {
    pub arm: String,
    pub seeds: Vec<u64>,
}

/// A run without a finite score ranks below all others.
fn ranked(runs: &[RunResult], value: impl Fn(&RunResult) -> Option<f64>) -> Vec<f64> {
    runs.iter().map(|run| value(run).unwrap_or(WORST)).collect()
}

fn real(value: f64) -> Option<f64> {
    (value.abs() < 1e50).then_some(value)
}

fn mean_steps(runs: &[RunResult]) -> f64 {
    mean(&ranked(runs, |run| Some(run.steps as f64)))
}

impl ArmSummary {
    fn new(arm: &Arm, results: &ArmResults, target: Option<f64>) -> Self {
        let runs = &results.runs;
        let split = |split: Split| {
            let (scores, instances) = (ranked(runs, |run| run.score[split as usize]), arm.task.split(split));
            let difficulty =
                |index: &&usize| results.instances.get(**index).and_then(|average| average.mean()).unwrap_or(WORST);
            let hardest =
                instances.iter().min_by(|a, b| difficulty(a).total_cmp(&difficulty(b))).filter(|_| !runs.is_empty())?;
            let measures = arm.task.measures.iter().zip(&results.measures[split as usize]);
            Some(SplitSummary {
                mean: real(mean(&scores)),
                iqm: real(interquartile_mean(&scores)),
                ci: mean_interval(&scores).map(real),
                worst_instance: real(mean(&ranked(runs, |run| run.worst_instance[split as usize]))),
                hardest_instance: arm.task.instances[*hardest].name.clone(),
                measures: measures.map(|(formula, average)| (formula.clone(), average.mean().into())).collect(),
            })
        };
        let arrival = |run: &RunResult| {
            let reached = run.curve.iter().find(|(_, [train, _])| target.is_some() && *train >= target);
            reached.map_or((run.steps, false), |&(steps, _)| (steps, true))
        };
        let arrivals: Vec<_> = runs.iter().map(arrival).collect();
        Self {
            name: arm.name.clone(),
            runs: runs.len(),
            steps: real(mean_steps(runs)),
            specialist_steps: results.specialist_steps.mean(),
            train: split(Split::Train),
            test: split(Split::Test),
            reached_target: arrivals.iter().filter(|(_, reached)| *reached).count(),
            steps_to_target: expected_steps(&arrivals),
            executed_cuts: results.executed_cuts.mean(),
            non_finite: results.non_finite,
        }
    }

    pub fn split(&self, split: Split) -> Option<&SplitSummary> {
        [&self.train, &self.test][split as usize].as_ref()
    }
}

impl Summary {
    pub fn new(experiment: &Experiment, results: &[ArmResults]) -> Self {
        let target = experiment.study.target.or_else(|| real(mean(&ranked(&results[0].runs, |run| run.score[0]))));
        let both = || experiment.arms.iter().zip(results);
        let arms: Vec<_> = both().map(|(arm, results)| ArmSummary::new(arm, results, target)).collect();
        let missing =
            both().map(|(arm, results)| Missing { arm: arm.name.clone(), seeds: results.missing_seeds.clone() });
        Self {
            format: FORMAT,
            target,
            comparisons: Split::ALL.into_iter().flat_map(|split| compare(experiment, &arms, results, split)).collect(),
            missing: missing.filter(|missing| !missing.seeds.is_empty()).collect(),
            arms,
        }
    }
}

fn compare(experiment: &Experiment, arms: &[ArmSummary], results: &[ArmResults], split: Split) -> Vec<Comparison> {
    let scores = |arm: usize| ranked(&results[arm].runs, |run| run.score[split as usize]);
    let baseline = scores(0);
    let rivals: Vec<_> =
        (1..arms.len()).filter(|&arm| arms[arm].split(split).is_some() && arms[0].split(split).is_some()).collect();
    let p_values: Vec<_> = rivals.iter().map(|&arm| mann_whitney(&scores(arm), &baseline)).collect();
    let comparison = |((&arm, &p), p_holm): ((&usize, &f64), f64)| {
        let own = scores(arm);
        let a12 = a12(&own, &baseline);
        // The smallest two-sided p is 2 over the number of ways to deal the runs to the two arms.
        let smallest_p = (1..=own.len()).fold(2.0, |p, count| p * count as f64 / (baseline.len() + count) as f64);
        Comparison {
            arm: arms[arm].name.clone(),
            baseline: arms[0].name.clone(),
            split,
            p,
            p_holm,
            a12,
            difference: real(mean(&own)).zip(real(mean(&baseline))).map(|(own, baseline)| own - baseline),
            difference_ci: difference_interval(&own, &baseline).map(real),
            cost_ratio: mean_steps(&results[arm].runs) / mean_steps(&results[0].runs),
            verdict: match p_holm < SIGNIFICANCE {
                _ if !experiment.arms[arm].is_scored_like(&experiment.arms[0]) => Verdict::NotComparable,
                true if a12 > 0.5 => Verdict::Better,
                true => Verdict::Worse,
                false if smallest_p * rivals.len() as f64 >= SIGNIFICANCE => Verdict::TooFewRuns,
                false => Verdict::NoClearDifference,
            },
        }
    };
    rivals.iter().zip(&p_values).zip(holm(&p_values)).map(comparison).collect()
}

impl Verdict {
    pub fn words(self) -> &'static str {
        ["better", "worse", "no clear difference", "too few runs to tell", "not comparable"][self as usize]
    }
}

impl Comparison {
    /// The evidence behind the verdict.
    pub fn evidence(&self) -> String {
        let [low, high] = self.difference_ci.map(numbers::signed);
        format!(
            "{} [{low}, {high}], A12 {:.2}, p {}",
            numbers::signed(self.difference),
            self.a12,
            numbers::p_value(self.p_holm)
        )
    }
}

impl std::fmt::Display for Missing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let stretch = |seeds: &[u64]| {
            if let [first, .., last] = seeds { format!("{first} to {last}") } else { seeds[0].to_string() }
        };
        let stretches: Vec<_> = self.seeds.chunk_by(|a, b| a + 1 == *b).map(stretch).collect();
        write!(
            out,
            "arm `{}` is missing seed{} {}",
            self.arm,
            if self.seeds.len() > 1 { "s" } else { "" },
            stretches.join(", ")
        )
    }
}
