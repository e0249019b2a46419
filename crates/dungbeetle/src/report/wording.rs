//! A summary in words and rows, the same on the terminal and on the page.

use crate::experiment::Split;
use crate::numbers::{fitness, steps};
use crate::study::{ArmSummary, Summary, Verdict};

/// A heading row, then one row per arm.
pub fn arm_table(summary: &Summary) -> Vec<Vec<String>> {
    let has_test = summary.arms.iter().any(|arm| arm.test.is_some());
    let mut heading = vec!["arm", "runs", "steps", "train", "95% interval", "IQM", "worst"];
    heading.extend(has_test.then_some("test"));
    heading.extend(["reached", "steps to target"]);
    let row = |arm: &ArmSummary| {
        let train = arm.train.as_ref();
        let [low, high] = train.map_or([None; 2], |train| train.ci).map(fitness);
        let mut row = vec![
            arm.name.clone(),
            arm.runs.to_string(),
            steps(arm.steps),
            fitness(train.and_then(|train| train.mean)),
            if arm.runs > 1 { format!("{low} to {high}") } else { "-".into() },
            fitness(train.and_then(|train| train.iqm)),
            fitness(train.and_then(|train| train.worst_instance)),
        ];
        row.extend(has_test.then(|| fitness(arm.test.as_ref().and_then(|test| test.mean))));
        row.extend([arm.reached_target.to_string(), steps(arm.steps_to_target)]);
        row
    };
    [heading.into_iter().map(String::from).collect()].into_iter().chain(summary.arms.iter().map(row)).collect()
}

pub fn table_note(summary: &Summary) -> String {
    format!(
        "Means over runs, on fresh noise. IQM is the mean of the middle half; worst is a run's worst training instance.\n\
         The target is a training fitness of {}. Steps to it count the runs that never got there.",
        fitness(summary.target)
    )
}

/// For each arm but the baseline: a sentence, then the evidence on each split.
pub fn verdicts(summary: &Summary) -> Vec<Vec<String>> {
    let verdict = |arm: &ArmSummary| {
        let own: Vec<_> = summary.comparisons.iter().filter(|comparison| comparison.arm == arm.name).collect();
        let (first, last) = (own.first()?, own.last()?);
        let relation = |verdict: Verdict| match verdict {
            Verdict::Better => "is better than",
            Verdict::Worse => "is worse than",
            Verdict::NoClearDifference => "shows no clear difference from",
            Verdict::TooFewRuns => "has too few runs to be told from",
        };
        let mut sentence = format!("{} {} {}", arm.name, relation(first.verdict), first.baseline);
        if last.verdict != first.verdict {
            sentence += &format!(" in training (on the {} instances: {})", Split::Test.name(), last.verdict.words());
        }
        let cost = if (first.cost_ratio - 1.0).abs() < 0.015 {
            "the same cost".into()
        } else {
            format!("{:.2} times the cost", first.cost_ratio)
        };
        let evidence = own.iter().map(|comparison| format!("{}: {}", comparison.split.name(), comparison.evidence()));
        Some([format!("{sentence}, at {cost}.")].into_iter().chain(evidence).collect())
    };
    summary.arms.iter().filter_map(verdict).collect()
}

pub fn warnings(summary: &Summary) -> Vec<String> {
    let non_finite = summary.arms.iter().filter(|arm| arm.non_finite > 0).map(|arm| {
        format!(
            "in arm `{}`, {} episodes had a fitness that is not finite. They ranked below all others",
            arm.name, arm.non_finite
        )
    });
    summary.missing.iter().map(ToString::to_string).chain(non_finite).collect()
}
