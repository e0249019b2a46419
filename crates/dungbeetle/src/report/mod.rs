//! The pictures of a study.

pub mod wording;

use std::path::Path;

use crate::error::{Error, Result};
use crate::experiment::{Experiment, Split};
use crate::study::Findings;
use crate::task::evenly;
use crate::{files, picture};

pub(crate) fn write(folder: &Path, experiment: &Experiment, findings: &Findings) -> Result<()> {
    let Some((arm, best)) = findings.best(experiment) else { return Ok(()) };
    let genome = arm.task.design.genome(&best.controller).map_err(Error::Failure)?;
    let replays = arm.task.replay(&genome, &evenly(arm.task.split(Split::Train), 24), best.seed);
    files::write(&folder.join("trajectories.svg"), picture::trajectories(&arm.task, &replays))
}
