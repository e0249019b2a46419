//! What the runs of a study show: their statistics, and the best of them.

use dungbeetle_evolve::statistics::finite_mean;

use super::record::{BestSoFar, RunRecord};
use super::results::ArmResults;
use super::summary::Summary;
use crate::champion::Champion;
use crate::file::Experiment;
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::{self, Evaluation};
use dungbeetle_task::task::evenly;

/// Unfinished runs are ranked on this many episodes each.
const EPISODES_TO_RANK: usize = 96;
/// The best unfinished run is scored on at most this many trials per instance.
const MOST_TRIALS_UNFINISHED: u32 = 100;

/// What the stored runs show.
pub struct Findings {
    /// The statistics.
    pub summary: Summary,
    /// The results of each arm.
    pub arms: Vec<ArmResults>,
    /// The best run, unless no run has a controller yet.
    pub best: Option<Best>,
}

/// The run whose champion scores highest on the baseline's training instances; the earliest of
/// equals.
pub struct Best {
    /// Its arm's position.
    pub arm: usize,
    /// The run's record.
    pub record: RunRecord,
    /// The trials per instance of its scores.
    pub trials: u32,
    /// No run has finished, so this is only the best so far.
    pub is_unfinished: bool,
}

impl Best {
    /// Returns the run's champion, with the experiment that it was scored in.
    pub fn champion(&self, experiment: &Experiment) -> Champion {
        let champion = self
            .record
            .scored_champion(experiment, &experiment.arms[self.arm]);
        Champion {
            unfinished: self.is_unfinished,
            ..champion
        }
    }
}

/// Returns the candidate with the highest score and its arm, from the first task that has any.
fn highest<T>(
    experiment: &Experiment,
    mut candidates: impl FnMut(usize) -> Vec<(Option<f64>, T)>,
) -> Option<(usize, T)> {
    for group in experiment.groups() {
        let mut best = None;
        let mut best_score = None;
        for arm in group {
            for (score, candidate) in candidates(arm) {
                if best.is_none() || score > best_score {
                    best = Some((arm, candidate));
                    best_score = score;
                }
            }
        }
        if best.is_some() {
            return best;
        }
    }
    None
}

impl Findings {
    /// Takes the results of each of the experiment's arms.
    pub fn new(experiment: &Experiment, arms: Vec<ArmResults>) -> Self {
        let finished = best_finished(experiment, &arms, |_| true);
        let trials = experiment.study.trials;
        let best = finished.map(|(arm, record)| Best {
            arm,
            record: record.clone(),
            trials,
            is_unfinished: false,
        });
        let best = best.or_else(|| best_unfinished(experiment, &arms));
        Self {
            summary: Summary::new(experiment, &arms),
            arms,
            best,
        }
    }

    /// Returns the run whose archive stands for the study: the best of those that have one, with
    /// its arm's position.
    pub fn best_with_archive(&self, experiment: &Experiment) -> Option<(usize, &RunRecord)> {
        best_finished(experiment, &self.arms, |record| record.archive.is_some())
    }
}

/// Returns the finished run with the highest training score among those that are eligible.
fn best_finished<'a>(
    experiment: &Experiment,
    arms: &'a [ArmResults],
    is_eligible: fn(&RunRecord) -> bool,
) -> Option<(usize, &'a RunRecord)> {
    highest(experiment, |arm| {
        let eligible = arms[arm].best.iter().filter(|record| is_eligible(record));
        eligible
            .map(|record| (record.score(&experiment.arms[arm], Split::Train), record))
            .collect()
    })
}

/// Scores the best controller so far of each unfinished run, and returns the best of them.
fn best_unfinished(experiment: &Experiment, arms: &[ArmResults]) -> Option<Best> {
    let (arm, (run, genome)) = highest(experiment, |arm| {
        let task = &experiment.arms[arm].scoring_task;
        let instances = evenly(task.split(Split::Train), EPISODES_TO_RANK);
        let trials = (EPISODES_TO_RANK / instances.len()) as u32;
        let genomes = arms[arm]
            .unfinished
            .iter()
            .filter_map(|run| Some((run, task.design.genome(run.controller.as_ref()?).ok()?)));
        let fitness = |genome: &_, seed| {
            finite_mean(
                scoring::score(task, std::slice::from_ref(genome), &instances, trials, seed)
                    .fitness,
            )
        };
        genomes
            .map(|(run, genome)| (fitness(&genome, run.seed), (run, genome)))
            .collect()
    })?;
    let task = &experiment.arms[arm].scoring_task;
    let trials = experiment.study.trials.min(MOST_TRIALS_UNFINISHED);
    let scores = scoring::score(task, &[genome], &task.all_instances(), trials, run.seed);
    let BestSoFar {
        origin,
        arm: name,
        seed,
        steps,
        controller,
    } = run.clone();
    let record = RunRecord {
        origin,
        arm: name,
        seed,
        steps,
        specialist_steps: 0,
        met_target: false,
        non_finite: scores.non_finite,
        controller: controller?,
        evaluation: Evaluation::new(task, &scores),
        own: None,
        archive: None,
        history: Vec::new(),
    };
    Some(Best {
        arm,
        record,
        trials,
        is_unfinished: true,
    })
}
