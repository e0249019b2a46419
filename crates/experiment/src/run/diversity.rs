//! The coverage and the QD score of each arm's archives, and the verdicts on them.

use dungbeetle_evolve::statistics::{mean, mean_interval};
use serde::Serialize;

use super::comparison::{Comparison, Metric, Rival, test};
use super::results::{ArmResults, RunResult};
use super::samples::ends;
use crate::file::{Arm, Experiment};
use dungbeetle_task::instance::Split;

const OTHER_ARCHIVE: &str = "its archive has another grid, other measures or another task";

/// The archives of one arm's runs, on fresh noise.
#[derive(Clone, Debug, Serialize)]
pub struct ArchiveSummary {
    /// The mean share of the cells that hold an elite, from 0 to 1.
    pub coverage: f64,
    /// The 95% interval of that mean.
    pub coverage_ci: [Option<f64>; 2],
    /// The mean over runs of the sum of their elites' fitness, each counted from `qd_offset`.
    pub qd_score: f64,
    /// The 95% interval of that mean.
    pub qd_score_ci: [Option<f64>; 2],
    /// The fitness that counts as 0. Arms that are compared share it.
    pub qd_offset: f64,
    /// For each [`Metric`], the figure of each run.
    #[serde(skip)]
    pub runs: [Vec<f64>; 2],
}

/// Whether two arms' archives mean the same.
fn are_comparable(a: &Arm, b: &Arm) -> bool {
    a.spec.search.archive == b.spec.search.archive
        && a.spec.search.objective == b.spec.search.objective
        && a.spec.has_task_of(&b.spec)
}

impl ArchiveSummary {
    /// Summarises the archives of the arm at `position`, if it has any.
    pub(super) fn new(
        experiment: &Experiment,
        results: &[ArmResults],
        position: usize,
    ) -> Option<Self> {
        let arm = &experiment.arms[position];
        let cells = arm.plan.settings.grid()?.cells() as f64;
        let runs = Some(&results[position].runs).filter(|runs| !runs.is_empty())?;
        // With a negative fitness, an archive would otherwise score the lower, the more it holds.
        let lowest_elite = || {
            let arms = experiment.arms.iter().zip(results);
            let comparable = arms.filter(|(other, _)| are_comparable(arm, other));
            let elites = comparable
                .flat_map(|(_, results)| &results.runs)
                .flat_map(|run| &run.elites);
            f64::from(elites.copied().fold(0.0, f32::min))
        };
        let qd_offset = arm
            .spec
            .search
            .archive
            .as_ref()?
            .min_fitness
            .unwrap_or_else(lowest_elite);
        let qd_score = |run: &RunResult| {
            run.elites
                .iter()
                .map(|&fitness| (f64::from(fitness) - qd_offset).max(0.0))
                .sum()
        };
        let coverages: Vec<f64> = runs
            .iter()
            .map(|run| run.elites.len() as f64 / cells)
            .collect();
        let qd_scores: Vec<f64> = runs.iter().map(qd_score).collect();
        Some(Self {
            coverage: mean(&coverages),
            coverage_ci: ends(
                mean_interval(&coverages).map(|ends| ends.map(|end| end.clamp(0.0, 1.0))),
            ),
            qd_score: mean(&qd_scores),
            qd_score_ci: ends(mean_interval(&qd_scores)),
            qd_offset,
            runs: [coverages, qd_scores],
        })
    }
}

/// Compares the archives of each task's arms with those of its first arm that has any.
pub(super) fn compare_archives(
    experiment: &Experiment,
    results: &[ArmResults],
    archives: &[Option<ArchiveSummary>],
) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for group in experiment.groups() {
        let with_archives: Vec<_> = group
            .into_iter()
            .filter_map(|arm| Some((arm, archives[arm].as_ref()?)))
            .collect();
        let Some((&(first, its_archives), others)) = with_archives.split_first() else {
            continue;
        };
        for metric in Metric::ALL {
            let figures = |archives: &ArchiveSummary| {
                archives.runs[metric as usize]
                    .iter()
                    .copied()
                    .map(Some)
                    .collect::<Vec<_>>()
            };
            let rival = |&(arm, archives): &(usize, &ArchiveSummary)| {
                let is_comparable = are_comparable(&experiment.arms[first], &experiment.arms[arm]);
                Rival {
                    arm,
                    scores: is_comparable
                        .then(|| figures(archives))
                        .ok_or(OTHER_ARCHIVE.into()),
                }
            };
            let rivals = others.iter().map(rival).collect();
            for comparison in test(
                experiment,
                results,
                (first, &figures(its_archives)),
                rivals,
                Split::Train,
            ) {
                comparisons.push(Comparison {
                    metric: Some(metric),
                    ..comparison
                });
            }
        }
    }
    comparisons
}
