//! Tests whether an arm scores differently from its baseline.

use dungbeetle_evolve::statistics::{a12, difference_interval, holm, mann_whitney, mean};
use serde::Serialize;

use super::results::ArmResults;
use super::samples::{all_finite, ends, mean_steps, ranked};
use crate::file::Experiment;
use dungbeetle_task::instance::Split;

/// The chance, over all arms of a task and a split together, of calling a difference real that is
/// not.
const SIGNIFICANCE: f64 = 0.05;

/// What a comparison of an arm with its baseline shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The arm scores significantly higher.
    Better,
    /// The arm scores significantly lower.
    Worse,
    /// The difference is not significant.
    NoClearDifference,
    /// No outcome of so few runs could have been significant.
    TooFewRuns,
    /// The arm's controller cannot run on the baseline's task.
    NotComparable,
}

/// A figure of an archive that arms can be compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The share of the cells that hold an elite.
    Coverage,
    /// The sum of the elites' fitness, each counted from the same low value.
    QdScore,
}

impl Metric {
    /// Both metrics, in the order of their discriminants.
    pub const ALL: [Self; 2] = [Self::Coverage, Self::QdScore];

    /// Returns its name as reports print it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Coverage => "coverage",
            Self::QdScore => "QD score",
        }
    }
}

/// One arm against its baseline, on one split. Without a common task, only the costs are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The arm's name.
    pub arm: String,
    /// The baseline's name.
    pub baseline: String,
    /// The split whose scores are compared.
    pub split: Split,
    /// The figure of the archives that is compared, if it is not the champions' fitness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// The two-sided p-value of the Mann-Whitney U test.
    pub p: Option<f64>,
    /// That p-value after Holm's correction for all arms with this baseline.
    pub p_holm: Option<f64>,
    /// Vargha and Delaney's effect size: the chance that a run of the arm beats one of the
    /// baseline, with a tie counting half.
    pub a12: Option<f64>,
    /// The arm's mean minus the baseline's.
    pub difference: Option<f64>,
    /// The 95% interval of that difference.
    pub difference_ci: [Option<f64>; 2],
    /// The arm's cost over the baseline's.
    pub cost_ratio: f64,
    /// What the test shows.
    pub verdict: Verdict,
    /// Why it is not comparable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Verdict {
    /// Returns the verdict as reports print it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::NoClearDifference => "no clear difference",
            Self::TooFewRuns => "too few runs to tell",
            Self::NotComparable => "not comparable",
        }
    }

    /// Takes the corrected p-value, the effect size, and the smallest corrected p-value that so
    /// many runs could have given.
    fn of_test(p_holm: f64, a12: f64, smallest_p_holm: f64) -> Self {
        if p_holm < SIGNIFICANCE {
            if a12 > 0.5 { Self::Better } else { Self::Worse }
        } else if smallest_p_holm >= SIGNIFICANCE {
            Self::TooFewRuns
        } else {
            Self::NoClearDifference
        }
    }
}

/// Returns the smallest two-sided p-value: 2 over the number of ways to deal the runs to two arms.
fn smallest_p(runs: usize, baseline_runs: usize) -> f64 {
    let mut p = 2.0;
    for count in 1..=runs {
        p = p * count as f64 / (baseline_runs + count) as f64;
    }
    p
}

/// Compares every other arm of one task with its baseline.
pub(super) fn compare(
    experiment: &Experiment,
    results: &[ArmResults],
    baseline: usize,
    split: Split,
) -> Vec<Comparison> {
    let arms = &experiment.arms;
    let baseline_scores = results[baseline].scored.means(split);
    if baseline_scores.is_empty() || arms[baseline].task.split(split).is_empty() {
        return Vec::new();
    }
    let others = (baseline + 1..arms.len()).filter(|&arm| arms[arm].baseline == baseline);
    let rival = |arm: usize| Rival {
        arm,
        scores: arms[arm]
            .misfit
            .clone()
            .map_or(Ok(results[arm].scored.means(split)), Err),
    };
    test(
        experiment,
        results,
        (baseline, &baseline_scores),
        others.map(rival).collect(),
        split,
    )
}

/// An arm that is compared with a baseline.
pub(super) struct Rival {
    pub arm: usize,
    /// A figure for each of its runs, or why it has none that could be compared.
    pub scores: Result<Vec<Option<f64>>, String>,
}

/// Tests each rival that has runs against a baseline's figures, as one family of tests.
pub(super) fn test(
    experiment: &Experiment,
    results: &[ArmResults],
    (baseline, baseline_scores): (usize, &[Option<f64>]),
    mut rivals: Vec<Rival>,
    split: Split,
) -> Vec<Comparison> {
    let arms = &experiment.arms;
    let baseline_ranked = ranked(baseline_scores);
    rivals.retain(|rival| !results[rival.arm].runs.is_empty());
    let tested = rivals.iter().filter_map(|rival| rival.scores.as_ref().ok());
    let p_values: Vec<_> = tested
        .map(|scores| mann_whitney(&ranked(scores), &baseline_ranked))
        .collect();
    let mut tests = p_values.iter().copied().zip(holm(&p_values));

    let mut comparisons = Vec::new();
    for Rival { arm, scores } in rivals {
        let mut comparison = Comparison {
            arm: arms[arm].name.clone(),
            baseline: arms[baseline].name.clone(),
            split,
            metric: None,
            p: None,
            p_holm: None,
            a12: None,
            difference: None,
            difference_ci: [None; 2],
            cost_ratio: mean_steps(&results[arm].runs) / mean_steps(&results[baseline].runs),
            verdict: Verdict::NotComparable,
            reason: scores.as_ref().err().cloned(),
        };
        if let Ok(scores) = scores
            && let Some((p, p_holm)) = tests.next()
        {
            let effect = a12(&ranked(&scores), &baseline_ranked);
            let smallest = smallest_p(scores.len(), baseline_scores.len()) * p_values.len() as f64;
            comparison.p = Some(p);
            comparison.p_holm = Some(p_holm);
            comparison.a12 = Some(effect);
            comparison.verdict = Verdict::of_test(p_holm, effect, smallest);
            if let Some(own) = all_finite(&scores)
                && let Some(theirs) = all_finite(baseline_scores)
            {
                comparison.difference = Some(mean(&own) - mean(&theirs));
                comparison.difference_ci = ends(difference_interval(&own, &theirs));
            }
        }
        comparisons.push(comparison);
    }
    comparisons
}
