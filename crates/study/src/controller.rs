//! Finds the controller that a path names, even in a study that has not finished.

use std::path::Path;
use std::sync::Arc;

use dungbeetle_task::champion::{Champion, ControllerFile};
use dungbeetle_task::error::Result;
use dungbeetle_task::host::{self, Host};
use dungbeetle_task::monitor::Monitor;

use crate::folder::{CHAMPION, CHECKPOINT, Folder};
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

/// Returns the best controller so far in a study's folder or a run's, or `None` for any other.
fn best_so_far(
    host: &Arc<dyn Host>,
    folder: &Path,
    monitor: &dyn Monitor,
) -> Result<Option<Champion>> {
    let Ok(folder) = folder.canonicalize() else {
        return Ok(None);
    };
    let is_study = |path: &&Path| Folder::new(path, host.clone()).holds_a_study();
    // A run's folder is `runs/arm-NAME/seed-N` in its study's.
    let Some(root) = folder.ancestors().step_by(3).take(2).find(is_study) else {
        return Ok(None);
    };
    let study = Study::open(host.clone(), root, monitor)?;
    let experiment = &study.experiment;
    if root == folder {
        return Ok(study.findings()?.best.map(|best| best.champion(experiment)));
    }
    let mut runs = study
        .runs()
        .map(|(arm, seed)| (&experiment.arms[arm], seed));
    let Some((arm, seed)) = runs.find(|(arm, seed)| study.store.folder.run(arm, *seed) == folder)
    else {
        return Ok(None);
    };
    if let Some(record) = study.store.find_run(arm, seed)?.for_reading(monitor) {
        return Ok(Some(record.own_champion(arm)));
    }
    let run = study
        .store
        .find_best_so_far(arm, seed)?
        .for_reading(monitor);
    Ok(run.and_then(|run| run.champion(arm)))
}
