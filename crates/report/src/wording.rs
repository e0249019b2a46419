//! A summary in words and rows, the same on the terminal and on the page.

use dungbeetle_experiment::run::{ArmSummary, Comparison, Metric, SplitSummary, Summary, Verdict};
use dungbeetle_task::instance::Split;

use crate::numbers::{fitness, p_value, percent, signed, steps};

/// The error of a study in which no champion could be scored.
pub const NOTHING_FINITE: &str = "no champion has a finite fitness. Look for a division by zero \
                                  or a root of a negative number in `episode.fitness`";
/// The headline of a study in which no run has finished.
pub const UNFINISHED: &str =
    "No run has finished. This is the best controller so far, from a run that is unfinished.";

/// A cost ratio this close to 1 is called the same cost.
const SAME_COST_TOLERANCE: f64 = 0.015;

fn interval([low, high]: [Option<f64>; 2], show: fn(Option<f64>) -> String) -> Option<String> {
    low.map(|_| format!("{} to {}", show(low), show(high)))
}

fn success(scores: &SplitSummary) -> Option<String> {
    Some(format!(
        "{} ({})",
        percent(scores.success),
        interval(scores.success_ci, percent)?
    ))
}

fn has_several_tasks(summary: &Summary) -> bool {
    summary
        .arms
        .iter()
        .any(|arm| arm.scored_on != summary.arms[0].name)
}

/// Returns a heading row and one row per arm. A column that is empty for every arm is left out.
pub fn arm_table(summary: &Summary) -> Vec<Vec<String>> {
    let cells = |arm: &ArmSummary| {
        let [train, test] = Split::ALL.map(|split| arm.scores.get(split));
        let own = arm.own.as_ref().and_then(|own| own.get(Split::Train));
        [
            ("arm", Some(arm.name.clone())),
            (
                "on the task of",
                has_several_tasks(summary).then(|| arm.scored_on.clone()),
            ),
            ("runs", Some(arm.runs.to_string())),
            ("steps", Some(steps(arm.steps))),
            ("train", train.map(|train| fitness(train.mean))),
            (
                "95% interval",
                train.and_then(|train| interval(train.ci, fitness)),
            ),
            ("IQM", train.map(|train| fitness(train.iqm))),
            ("worst", train.map(|train| fitness(train.worst_instance))),
            ("success", train.and_then(success)),
            ("test", test.map(|test| fitness(test.mean))),
            ("test success", test.and_then(success)),
            (
                "coverage",
                arm.archive
                    .as_ref()
                    .map(|archive| percent(Some(archive.coverage))),
            ),
            (
                "QD score",
                arm.archive
                    .as_ref()
                    .map(|archive| fitness(Some(archive.qd_score))),
            ),
            ("own task", own.map(|own| fitness(own.mean))),
            ("reached", arm.reached_target.map(|count| count.to_string())),
            (
                "steps to target",
                arm.reached_target.map(|_| steps(arm.steps_to_target)),
            ),
        ]
    };
    let rows: Vec<_> = summary.arms.iter().map(cells).collect();
    let columns: Vec<_> = (0..rows[0].len())
        .filter(|&column| rows.iter().any(|row| row[column].1.is_some()))
        .collect();
    let heading = columns
        .iter()
        .map(|&column| rows[0][column].0.into())
        .collect();
    let body = rows.iter().map(|row| {
        columns
            .iter()
            .map(|&column| row[column].1.clone().unwrap_or("-".into()))
            .collect()
    });
    std::iter::once(heading).chain(body).collect()
}

/// Returns the text that explains the columns of the [`arm_table`].
pub fn table_note(summary: &Summary) -> String {
    let has_success = |arm: &ArmSummary| {
        arm.scores
            .train
            .as_ref()
            .is_some_and(|train| train.success.is_some())
    };
    let mut lines = vec![
        "Means over runs, on fresh noise. IQM is the mean of the middle half; worst is a run's \
         worst training instance."
            .into(),
    ];
    if summary.arms.iter().any(has_success) {
        lines.push(
            "Success is the share of episodes that met `episode.success`, with its 95% interval."
                .into(),
        );
    }
    if summary.arms.iter().any(|arm| arm.own.is_some()) {
        lines.push(
            "Every arm is scored on its baseline's task. Own task is its fitness on the task that \
             it trained on."
                .into(),
        );
    }
    let mut offsets: Vec<_> = summary
        .arms
        .iter()
        .filter_map(|arm| Some(fitness(Some(arm.archive.as_ref()?.qd_offset))))
        .collect();
    offsets.dedup();
    if !offsets.is_empty() {
        lines.push(format!(
            "Coverage is the share of the archive's cells that are filled. The QD score adds up by how \
             much their elites' fitness exceeds {}.",
            offsets.join(" or ")
        ));
    }
    if summary.target.is_some() {
        lines.push(format!(
            "The target is a training fitness of {}. Steps to target are those of all runs, per \
             run that reached it.",
            fitness(summary.target)
        ));
    }
    lines.join("\n")
}

/// Sums up the study in one sentence, or in one for each of its tasks.
pub fn headline(summary: &Summary) -> String {
    let baseline = &summary.arms[0];
    if summary.arms.len() == 1 {
        let score = |split: Split| {
            baseline
                .scores
                .get(split)
                .map(|scores| fitness(scores.mean))
        };
        let on_test = score(Split::Test)
            .map(|score| format!(" and {score} on held-out ones"))
            .unwrap_or_default();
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
    let in_training: Vec<_> = summary
        .comparisons
        .iter()
        .filter(|comparison| comparison.split == Split::Train)
        .collect();
    let sentence = |comparisons: &[&Comparison]| {
        let verdicts = [
            Verdict::Better,
            Verdict::Worse,
            Verdict::NoClearDifference,
            Verdict::TooFewRuns,
            Verdict::NotComparable,
        ];
        let counts = verdicts.into_iter().filter_map(|verdict| {
            let count = comparisons
                .iter()
                .filter(|comparison| comparison.verdict == verdict)
                .count();
            (count > 0).then(|| format!("{count} {}", verdict.words()))
        });
        let counts = counts.collect::<Vec<_>>().join(", ");
        format!(
            "Against the baseline {}, on the training instances: {counts}.",
            comparisons[0].baseline
        )
    };
    let sentences: Vec<_> = in_training
        .chunk_by(|a, b| a.baseline == b.baseline)
        .map(sentence)
        .collect();
    if sentences.is_empty() {
        "No two arms have runs on the same task, so there is no verdict.".into()
    } else {
        sentences.join(" ")
    }
}

/// Returns the figures behind a verdict.
fn evidence(comparison: &Comparison) -> Option<String> {
    let interval = match comparison.difference_ci {
        [low @ Some(_), high] => format!(" [{}, {}]", signed(low), signed(high)),
        _ => String::new(),
    };
    Some(format!(
        "{}: {}{interval}, A12 {:.2}, Holm's p {}",
        comparison
            .metric
            .map_or(comparison.split.name(), Metric::words),
        signed(comparison.difference),
        comparison.a12?,
        p_value(comparison.p_holm?)
    ))
}

/// The verdict on one arm against its baseline, in words.
#[derive(serde::Serialize)]
pub struct Statement {
    /// The verdict on the training instances.
    pub kind: Verdict,
    /// The verdict and the relative cost, as a sentence.
    pub sentence: String,
    /// The statistics behind the verdict, with a line for each split.
    pub evidence: Vec<String>,
}

fn relation(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Better => "is better than",
        Verdict::Worse => "is worse than",
        Verdict::NoClearDifference => "shows no clear difference from",
        Verdict::TooFewRuns => "has too few runs for a verdict against",
        Verdict::NotComparable => {
            "cannot run on the baseline's task, so it gets no verdict against"
        }
    }
}

/// Returns the verdict on one figure of an arm's archives.
fn archive_verdict(comparison: &Comparison) -> Option<Statement> {
    let relation = match comparison.verdict {
        Verdict::NotComparable => "cannot be compared with",
        verdict => relation(verdict),
    };
    let Comparison { arm, baseline, .. } = comparison;
    Some(Statement {
        kind: comparison.verdict,
        sentence: format!(
            "In {}, {arm} {relation} {baseline}.",
            comparison.metric?.words()
        ),
        evidence: evidence(comparison)
            .into_iter()
            .chain(comparison.reason.clone())
            .collect(),
    })
}

/// Returns a statement for each arm but the baselines, and then those on archives.
pub fn verdicts(summary: &Summary) -> Vec<Statement> {
    let verdict = |arm: &ArmSummary| {
        let own: Vec<_> = summary
            .comparisons
            .iter()
            .filter(|comparison| comparison.arm == arm.name)
            .collect();
        let first = own.first()?;
        let last = own.last()?;
        let mut sentence = format!(
            "{} {} {}",
            arm.name,
            relation(first.verdict),
            first.baseline
        );
        if last.verdict != first.verdict {
            sentence += &format!(
                " in training (on the {} instances: {})",
                Split::Test.name(),
                last.verdict.words()
            );
        }
        let cost = if (first.cost_ratio - 1.0).abs() < SAME_COST_TOLERANCE {
            "the same cost".into()
        } else {
            format!("{:.2} times the cost", first.cost_ratio)
        };
        let evidence = own
            .iter()
            .copied()
            .filter_map(evidence)
            .chain(first.reason.clone());
        Some(Statement {
            kind: first.verdict,
            sentence: format!("{sentence}, at {cost}."),
            evidence: evidence.collect(),
        })
    };
    let on_archives = summary
        .archive_comparisons
        .iter()
        .filter_map(archive_verdict);
    summary
        .arms
        .iter()
        .filter_map(verdict)
        .chain(on_archives)
        .collect()
}

/// Returns warnings of missing runs, of fitness that is not finite, and of runs too short to
/// evolve.
pub fn warnings(summary: &Summary) -> Vec<String> {
    let mut warnings: Vec<_> = summary.missing.iter().map(ToString::to_string).collect();
    for arm in summary.arms.iter().filter(|arm| arm.non_finite > 0) {
        warnings.push(format!(
            "in arm `{}`, {} episodes had a fitness that is not finite. They ranked below all \
             others",
            arm.name, arm.non_finite
        ));
    }
    for arm in summary.arms.iter().filter(|arm| arm.unevolved > 0) {
        warnings.push(format!(
            "in arm `{}`, {} of {} runs ended with their first population, so nothing evolved in \
             them. Raise `search.budget`, or lower `search.population`",
            arm.name, arm.unevolved, arm.runs
        ));
    }
    warnings
}
