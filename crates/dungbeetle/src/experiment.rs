//! A checked experiment, and its study.

use std::path::Path;

use dungbeetle_experiment::run::Summary;
use dungbeetle_experiment::task_for;
use dungbeetle_study::{StartOptions, Study, open_controller};
use dungbeetle_task::error::Result;

use crate::champion::Champion;
use crate::task::Task;

/// An experiment that has passed every check. A [`Builder`](crate::Builder) makes one.
#[derive(Clone, Debug)]
pub struct Experiment(pub(crate) dungbeetle_experiment::Experiment);

impl Experiment {
    /// Runs every arm from every seed, on the threads of the current rayon pool.
    ///
    /// It writes what `dungbeetle run` writes, to the byte. A folder that holds part of this study
    /// is resumed, and one that holds anything else of those names is refused.
    pub fn run(&self, folder: impl AsRef<Path>) -> Result<Summary> {
        let study = Study::begin(
            self.0.clone(),
            folder.as_ref(),
            StartOptions::default(),
            &(),
        )?;
        study.run()?;
        Ok(study.publish()?.summary)
    }

    /// Returns the first arm's task.
    pub fn task(&self) -> Task {
        Task(self.0.arms[0].task.clone())
    }

    /// Opens a champion that may need this experiment's plug-ins. See [`Champion::open`].
    pub fn champion(&self, path: impl AsRef<Path>) -> Result<Champion> {
        let file = open_controller(&self.0.host, path.as_ref(), &())?;
        task_for(&file, self.0.host.clone(), None, &[""; 0]).map(Champion::new)
    }

    /// Returns what the user should know of how the experiment was read, such as a key of its file
    /// that has no effect.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}
