//! Finds the controller that a path names, even in a study that has not finished.

use std::path::Path;
use std::sync::Arc;

use dungbeetle_experiment::champion::{Champion, ControllerFile};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::{self, Host};
use dungbeetle_task::monitor::Monitor;

use crate::folder::{ARCHIVE, CHAMPION, CHECKPOINT, Folder};
use crate::pool::RunId;
use crate::study::Study;

/// Opens a controller's file. Where a study or a run has written no champion yet, it gives the best
/// so far.
pub fn open_controller(
    host: &Arc<dyn Host>,
    path: &Path,
    monitor: &dyn Monitor,
) -> Result<ControllerFile> {
    let file = if path.is_dir() {
        path.join(CHAMPION)
    } else {
        path.into()
    };
    let is_pending = file.ends_with(CHECKPOINT) || file.ends_with(CHAMPION) && !file.exists();
    let champion = if is_pending {
        best_so_far(host, host::folder_of(&file), monitor)?
    } else {
        None
    };
    match champion {
        Some(champion) => Ok(ControllerFile::from_champion(
            path.display().to_string(),
            champion,
        )),
        None => ControllerFile::open(&**host, path),
    }
}

/// Opens the elite that has this number in the `archive.csv` of a study's folder or a run's.
pub fn open_elite(
    host: &Arc<dyn Host>,
    path: &Path,
    number: usize,
    monitor: &dyn Monitor,
) -> Result<ControllerFile> {
    let refusal = |why: &str| Error::Input(format!("{} {why}", path.display()));
    let folder = if path.is_dir() {
        path
    } else {
        host::folder_of(path)
    };
    let (study, run) = locate(host, folder, monitor)?
        .filter(|_| path.exists())
        .ok_or_else(|| refusal("is not the folder of a study or of a run, so it has no elites"))?;
    let experiment = &study.experiment;
    let found = match run {
        Some((arm, seed)) => {
            let arm = &experiment.arms[arm];
            study
                .store
                .find_run(arm, seed)?
                .for_reading(monitor)
                .map(|record| (arm, record))
        }
        None => study
            .findings()?
            .best_with_archive(experiment)
            .map(|(arm, record)| (&experiment.arms[arm], record.clone())),
    };
    let (arm, record) = found.filter(|(_, record)| record.archive.is_some()).ok_or_else(|| {
        refusal("has no archive. Only a finished run of `novelty`, `map-elites` or `cma-mae` has one")
    })?;
    let champion = record.elite(arm, number).ok_or_else(|| {
        refusal(&format!(
            "has no elite {number}. The first column of its {ARCHIVE} lists those that it has"
        ))
    })?;
    Ok(ControllerFile::from_champion(
        format!("elite {number} of {}", path.display()),
        champion,
    ))
}

/// Opens the study that a folder belongs to, and says which run's folder it is, if not the study's.
fn locate<'a>(
    host: &Arc<dyn Host>,
    folder: &Path,
    monitor: &'a dyn Monitor,
) -> Result<Option<(Study<'a>, Option<RunId>)>> {
    let Ok(folder) = folder.canonicalize() else {
        return Ok(None);
    };
    let is_study = |path: &&Path| Folder::new(path, host.clone()).holds_a_study();
    // A run's folder is `runs/arm-NAME/seed-N` in its study's.
    let Some(root) = folder.ancestors().step_by(3).take(2).find(is_study) else {
        return Ok(None);
    };
    let study = Study::open(host.clone(), root, monitor)?;
    if root == folder {
        return Ok(Some((study, None)));
    }
    let is_its_run =
        |&(arm, seed): &RunId| study.store.folder.run(&study.experiment.arms[arm], seed) == folder;
    let run = study.runs().find(is_its_run);
    Ok(run.map(|run| (study, Some(run))))
}

/// Returns the best controller so far in a study's folder or a run's, or `None` for any other.
fn best_so_far(
    host: &Arc<dyn Host>,
    folder: &Path,
    monitor: &dyn Monitor,
) -> Result<Option<Champion>> {
    let Some((study, run)) = locate(host, folder, monitor)? else {
        return Ok(None);
    };
    let experiment = &study.experiment;
    let Some((arm, seed)) = run else {
        return Ok(study.findings()?.best.map(|best| best.champion(experiment)));
    };
    let arm = &experiment.arms[arm];
    if let Some(record) = study.store.find_run(arm, seed)?.for_reading(monitor) {
        return Ok(Some(record.own_champion(arm)));
    }
    let run = study
        .store
        .find_best_so_far(arm, seed)?
        .for_reading(monitor);
    Ok(run.and_then(|run| run.champion(arm)))
}
