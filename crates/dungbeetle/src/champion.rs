//! A stored controller, ready to be scored.

use std::path::Path;

use dungbeetle_experiment::task_for;
use dungbeetle_study::{Disk, open_controller};
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::Result;
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::Scores;

use crate::task::Task;

/// A controller that a run found, with the task to run it on.
///
/// ```
/// use dungbeetle::{Builder, Champion, Split};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let folder = scratch.path();
/// let summary = Builder::extending("maze").set("search.budget", 100_000).build()?.run(folder)?;
/// let scores = Champion::open(folder)?.score(Split::Train, 100, 0)?;
/// assert_eq!(scores.fitness[0], summary.arms[0].scores.train.as_ref().unwrap().mean);
/// # Ok::<(), dungbeetle::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Champion {
    task: Task,
    genome: Genome,
}

impl Champion {
    /// Opens a `champion.json`, or the folder that holds one, with the experiment that it carries.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = open_controller(&Disk::host(), path.as_ref(), &())?;
        task_for(&file, Disk::host(), None, &[""; 0]).map(Self::new)
    }

    /// Opens a champion, or a program's text, to run it on another preset or experiment's file.
    pub fn open_for(path: impl AsRef<Path>, experiment: impl AsRef<Path>) -> Result<Self> {
        let file = open_controller(&Disk::host(), path.as_ref(), &())?;
        task_for(&file, Disk::host(), Some(Disk::open(experiment)?), &[""; 0]).map(Self::new)
    }

    pub(crate) fn new((task, genome): (dungbeetle_task::task::Task, Genome)) -> Self {
        Self {
            task: Task(task.into()),
            genome,
        }
    }

    /// Returns its genome, or `None` if it is a program.
    pub fn weights(&self) -> Option<Vec<f32>> {
        match &self.genome {
            Genome::Network(network) => Some(network.weights().collect()),
            Genome::Program(_) => None,
        }
    }

    /// Returns the task that it runs on.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Runs it for `trials` episodes on each instance of a split. See [`Task::score`].
    pub fn score(&self, split: Split, trials: u32, seed: u64) -> Result<Scores> {
        self.task
            .score_genomes(std::slice::from_ref(&self.genome), split, trials, seed)
    }
}
