//! Tests whether an arm scores differently from its baseline.

use dungbeetle_evolve::statistics::{a12, difference_interval, holm, mann_whitney, mean};
use serde::Serialize;

use super::results::ArmResults;
use super::samples::{all_finite, ends, mean_steps, ranked};
use crate::experiment::Experiment;
use crate::instance::Split;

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

/// One arm against its baseline, on one split. Without a common task, only the costs are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The arm's name.
    pub arm: String,
    /// The baseline's name.
    pub baseline: String,
    /// The split whose scores are compared.
    pub split: Split,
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
    let baseline_ranked = ranked(&baseline_scores);
    let others = (baseline + 1..arms.len())
        .filter(|&arm| arms[arm].baseline == baseline && !results[arm].runs.is_empty());
    let tested: Vec<_> = others
        .clone()
        .filter(|&arm| arms[arm].misfit.is_none())
        .collect();
    let p_values: Vec<_> = tested
        .iter()
        .map(|&arm| mann_whitney(&ranked(&results[arm].scored.means(split)), &baseline_ranked))
        .collect();
    let corrected = holm(&p_values);

    let mut comparisons = Vec::new();
    for arm in others {
        let mut comparison = Comparison {
            arm: arms[arm].name.clone(),
            baseline: arms[baseline].name.clone(),
            split,
            p: None,
            p_holm: None,
            a12: None,
            difference: None,
            difference_ci: [None; 2],
            cost_ratio: mean_steps(&results[arm].runs) / mean_steps(&results[baseline].runs),
            verdict: Verdict::NotComparable,
            reason: arms[arm].misfit.clone(),
        };
        if let Some(test) = tested.iter().position(|&tested| tested == arm) {
            let scores = results[arm].scored.means(split);
            let effect = a12(&ranked(&scores), &baseline_ranked);
            let smallest = smallest_p(scores.len(), baseline_scores.len()) * tested.len() as f64;
            comparison.p = Some(p_values[test]);
            comparison.p_holm = Some(corrected[test]);
            comparison.a12 = Some(effect);
            comparison.verdict = Verdict::of_test(corrected[test], effect, smallest);
            if let Some(own) = all_finite(&scores)
                && let Some(theirs) = all_finite(&baseline_scores)
            {
                comparison.difference = Some(mean(&own) - mean(&theirs));
                comparison.difference_ci = ends(difference_interval(&own, &theirs));
            }
        }
        comparisons.push(comparison);
    }
    comparisons
}
