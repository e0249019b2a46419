//! What is kept of a run: its record once it has finished, and until then its checkpoint.

use dungbeetle_evolve::Record;
use dungbeetle_evolve::diversity::Elite;
use serde::{Deserialize, Serialize};

use super::sealed::{Envelope, Unreadable};
use crate::champion::Champion;
use crate::file::{Arm, Experiment};
use crate::format_1;
use crate::version::{FORMAT, NUMERICS, NUMERICS_OF_FORMAT_1};
use dungbeetle_task::controller::StoredController;
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::Evaluation;

/// What made a run. Runs of different origins are never used together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Its [fingerprint](Experiment::fingerprint).
    pub experiment: String,
    /// The version of the arithmetic.
    pub numerics: u32,
}

impl Origin {
    /// Returns the origin of an arm's runs.
    pub fn of(experiment: &Experiment, arm: &Arm) -> Self {
        match experiment.numerics.unwrap_or(NUMERICS) {
            NUMERICS_OF_FORMAT_1 => Self::of_format_1(),
            numerics => Self {
                experiment: experiment.fingerprint(arm),
                numerics,
            },
        }
    }

    /// Returns the origin of a run in format 1, which does not name its experiment.
    fn of_format_1() -> Self {
        Self {
            experiment: String::new(),
            numerics: NUMERICS_OF_FORMAT_1,
        }
    }
}

/// One generation of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryRow {
    #[serde(flatten)]
    pub record: Record,
    /// The champion of that moment on fresh noise, per split, in the rows where it was scored.
    pub fresh: [Option<f64>; 2],
}

/// A finished run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// What made the run.
    #[serde(default = "Origin::of_format_1")]
    pub origin: Origin,
    /// The arm's name.
    pub arm: String,
    /// The run's seed.
    pub seed: u64,
    /// The control steps that the search spent.
    pub steps: u64,
    /// The part of `steps` that went to specialists.
    pub specialist_steps: u64,
    /// Episodes whose fitness was not finite, in the search and in the final scoring.
    pub non_finite: u64,
    /// Whether `search.stop_at` ended it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub met_target: bool,
    /// The champion.
    pub controller: StoredController,
    /// The champion on fresh noise, in the arm's scoring task.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The same in the task that it trained on, if that is another.
    pub own: Option<Evaluation>,
    /// The elites of a search for diversity, scored and binned on fresh noise, in the order of
    /// their cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<Vec<Elite<StoredController>>>,
    /// One row for each recorded generation.
    pub history: Vec<HistoryRow>,
}

impl RunRecord {
    /// Returns the mean over a split's instances, in the arm's scoring task.
    pub fn score(&self, arm: &Arm, split: Split) -> Option<f64> {
        self.evaluation.mean(&arm.scoring_task, split)
    }

    /// Returns the search's objective, on fresh noise. An arm's champions are compared by it.
    pub fn objective_score(&self, arm: &Arm) -> Option<f64> {
        let scores = arm
            .scoring_task
            .split(Split::Train)
            .iter()
            .map(|&index| self.evaluation.scores[index]);
        scores
            .collect::<Option<Vec<_>>>()
            .map(|scores| arm.plan.objective().of(&scores))
    }

    /// Returns the champion with the experiment that it trained in.
    pub fn own_champion(&self, arm: &Arm) -> Champion {
        let evaluation = self.own.as_ref().unwrap_or(&self.evaluation);
        Champion {
            format: FORMAT,
            numerics: self.origin.numerics,
            unfinished: false,
            arm: self.arm.clone(),
            seed: self.seed,
            fitness: evaluation.mean(&arm.task, Split::Train),
            steps: self.steps,
            controller: self.controller.clone(),
            experiment: arm.spec.to_table(),
        }
    }

    /// Returns the elite of the cell with this number, in the champion's place.
    pub fn elite(&self, arm: &Arm, cell: usize) -> Option<Champion> {
        let grid = arm.plan.settings.grid()?;
        let elite = self
            .archive
            .iter()
            .flatten()
            .find(|elite| grid.cell(&elite.measures) == cell)?;
        Some(Champion {
            fitness: Some(elite.fitness),
            controller: elite.genome.clone(),
            ..self.own_champion(arm)
        })
    }

    /// Returns the champion with the experiment that it was scored in, as a whole study's champion
    /// is stored.
    pub fn scored_champion(&self, experiment: &Experiment, arm: &Arm) -> Champion {
        let experiment = experiment.scoring_spec(arm).to_table();
        Champion {
            fitness: self.score(arm, Split::Train),
            experiment,
            ..self.own_champion(arm)
        }
    }
}

/// The part of a checkpoint that every later version can read, whatever becomes of the searches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BestSoFar {
    /// What made the run.
    pub origin: Origin,
    /// The arm's name.
    pub arm: String,
    /// The run's seed.
    pub seed: u64,
    /// The control steps spent so far.
    pub steps: u64,
    /// The best controller so far. There is none before the first trials have ended.
    pub controller: Option<StoredController>,
}

/// A saved run that has not finished.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint<State> {
    /// The part that every later version can read.
    pub run: BestSoFar,
    /// The job, which only the same numerics can go on with.
    pub state: State,
}

impl BestSoFar {
    /// Reads this part from a checkpoint of any format.
    pub fn read(envelope: &Envelope) -> Result<Self, Unreadable> {
        if envelope.format > 1 {
            return Ok(envelope.content::<Checkpoint<serde::de::IgnoredAny>>()?.run);
        }
        let checkpoint: serde_json::Value = envelope.content()?;
        // A checkpoint of format 1 is a pair of the arm's name and the job.
        let read = || {
            let (steps, controller) = format_1::best_so_far(&checkpoint)?;
            let arm = checkpoint[0].as_str()?.into();
            Some(Self {
                origin: Origin::of_format_1(),
                arm,
                seed: checkpoint[1]["seed"].as_u64()?,
                steps,
                controller,
            })
        };
        read().ok_or_else(|| Unreadable::TooNew("it is no checkpoint of format 1".into()))
    }

    /// Returns the best controller so far, with the experiment that it is training in.
    pub fn champion(&self, arm: &Arm) -> Option<Champion> {
        Some(Champion {
            format: FORMAT,
            numerics: self.origin.numerics,
            unfinished: true,
            arm: self.arm.clone(),
            seed: self.seed,
            fitness: None,
            steps: self.steps,
            controller: self.controller.clone()?,
            experiment: arm.spec.to_table(),
        })
    }
}
