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

/// The study in one sentence.
pub fn headline(summary: &Summary) -> String {
    let baseline = &summary.arms[0];
    if summary.arms.len() == 1 {
        let score = |split: Split| baseline.split(split).map(|scores| fitness(scores.mean));
        let on_test = score(Split::Test).map(|score| format!(" and {score} on held-out ones")).unwrap_or_default();
        let subject = if baseline.runs == 1 {
            "The champion scores".into()
        } else {
            format!("The champions of {} runs score a mean of", baseline.runs)
        };
        return format!(
            "{subject} {} on the training instances{on_test}, after {} steps.",
            score(Split::Train).unwrap_or_default(),
            steps(baseline.steps)
        );
    }
    let in_training = summary.comparisons.iter().filter(|comparison| comparison.split == Split::Train);
    let count = |verdict: Verdict| in_training.clone().filter(|comparison| comparison.verdict == verdict).count();
    let counts =
        [Verdict::Better, Verdict::Worse, Verdict::NoClearDifference, Verdict::TooFewRuns, Verdict::NotComparable]
            .map(|verdict| (count(verdict), verdict.words()));
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
    format!("Against the baseline {}, on the training instances: {}.", baseline.name, counts.join(", "))
}

#[derive(serde::Serialize)]
pub struct Statement {
    /// On the training instances.
    pub kind: Verdict,
    pub sentence: String,
    /// A line for each split.
    pub evidence: Vec<String>,
}

/// One for each arm but the baseline.
pub fn verdicts(summary: &Summary) -> Vec<Statement> {
    let verdict = |arm: &ArmSummary| {
        let own: Vec<_> = summary.comparisons.iter().filter(|comparison| comparison.arm == arm.name).collect();
        let (first, last) = (own.first()?, own.last()?);
        let relation = |verdict: Verdict| match verdict {
            Verdict::Better => "is better than",
            Verdict::Worse => "is worse than",
            Verdict::NoClearDifference => "shows no clear difference from",
            Verdict::TooFewRuns => "has too few runs for a verdict against",
            Verdict::NotComparable => "has another fitness formula, so it gets no verdict against",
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
        Some(Statement {
            kind: first.verdict,
            sentence: format!("{sentence}, at {cost}."),
            evidence: evidence.collect(),
        })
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
