//! The files of each run. Every file is written whole or not at all, and equal runs write equal
//! bytes.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dungbeetle_experiment::champion::ControllerFile;
use dungbeetle_experiment::run::sealed::{Envelope, Unreadable, seal_into};
use dungbeetle_experiment::run::{BestSoFar, Checkpoint, Job, Origin, RunRecord, write_archive};
use dungbeetle_experiment::version::NUMERICS_OF_FORMAT_1;
use dungbeetle_experiment::{Arm, Experiment, Layers};
use dungbeetle_task::controller::StoredController;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::monitor::Monitor;

use crate::files;
use crate::folder::{ARCHIVE, CHAMPION, CHECKPOINT, Folder, RECORD, remove_stale_drafts};
use crate::lock::Lock;

/// Reads and writes the records, checkpoints and champions of a study's runs.
#[derive(Debug)]
pub struct Store {
    pub(crate) folder: Folder,
    /// For each arm's name, what its runs must have been made by.
    origins: Vec<(String, Origin)>,
    /// For each arm's name, the experiment of a champion of format 1 that has been found to be the
    /// arm's.
    accepted: Mutex<BTreeMap<String, toml::Table>>,
    /// Held for as long as this process runs the study.
    pub(crate) running: Option<Lock>,
}

/// The result of looking for one of a run's files.
pub(crate) enum Found<T> {
    Nothing,
    Damaged(String),
    /// A whole file that this study must neither use nor overwrite, and why.
    Foreign(String),
    Own(T),
}

impl<T> Found<T> {
    /// Returns the content for work that would replace the file. It warns of a damaged file, and
    /// refuses a foreign one.
    pub fn for_running(self, monitor: &dyn Monitor) -> Result<Option<T>> {
        match self {
            Self::Foreign(why) => Err(Error::Input(format!(
                "{why}. Nothing was overwritten. Move it away, choose another folder with --out, \
                 or start afresh with --replace"
            ))),
            found => Ok(found.for_reading(monitor)),
        }
    }

    /// Returns the content, or warns of a damaged or foreign file and returns `None`.
    pub fn for_reading(self, monitor: &dyn Monitor) -> Option<T> {
        match self {
            Self::Own(content) => return Some(content),
            Self::Damaged(why) | Self::Foreign(why) => {
                monitor.warn(&format!("{why}, so that run counts as not done"))
            }
            Self::Nothing => {}
        }
        None
    }
}

impl Store {
    pub(crate) fn new(folder: Folder, experiment: &Experiment) -> Self {
        let origins = experiment
            .arms
            .iter()
            .map(|arm| (arm.name.clone(), Origin::of(experiment, arm)))
            .collect();
        Self {
            folder,
            origins,
            accepted: Mutex::default(),
            running: None,
        }
    }

    /// Returns the study's folder.
    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    /// Returns the experiment and the numerics that this arm's runs must have been made with.
    pub fn origin(&self, arm: &Arm) -> &Origin {
        let found = self.origins.iter().find(|(name, _)| *name == arm.name);
        let (_, origin) = found.expect("the arm is of this study");
        origin
    }

    /// Refuses to go on writing into a folder that is no longer the one that the study began in.
    pub(crate) fn check_is_ours(&self) -> Result<()> {
        if self.running.as_ref().is_none_or(Lock::is_in_place) {
            return Ok(());
        }
        Err(Error::Failure(format!(
            "{} was removed or moved while its study was running",
            self.folder().display()
        )))
    }

    /// Returns why a run with the `found` origin, arm and seed is not the wanted one, if it is not.
    pub(crate) fn mismatch(
        &self,
        arm: &Arm,
        seed: u64,
        found: (&Origin, &str, u64),
    ) -> Option<String> {
        let wanted = self.origin(arm);
        let (origin, found_arm, found_seed) = found;
        if origin.numerics != wanted.numerics {
            Some(format!(
                "another version of dungbeetle made it, with numerics {} and not {}",
                origin.numerics, wanted.numerics
            ))
        } else if origin != wanted {
            Some("it is a run of another experiment".into())
        } else if found_arm != arm.name || found_seed != seed {
            Some(format!("it is seed {found_seed} of arm `{found_arm}`"))
        } else {
            None
        }
    }

    /// Reads one of a run's files. The inner error of `read` says why a whole file is foreign.
    fn find<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&Envelope) -> Result<Result<T, String>, Unreadable>,
    ) -> Result<Found<T>> {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            read => {
                read.map_err(|cause| Error::Failure(Error::cannot_read(path, cause).to_string()))?
            }
        };
        let content = Envelope::open(&bytes).and_then(|envelope| read(&envelope));
        Ok(match content {
            Ok(Ok(content)) => Found::Own(content),
            Ok(Err(why)) | Err(Unreadable::TooNew(why)) => Found::Foreign(format!(
                "{} does not belong to this study: {why}",
                path.display()
            )),
            Err(Unreadable::Damaged(why)) => {
                Found::Damaged(format!("{} is damaged ({why})", path.display()))
            }
        })
    }

    /// Returns whether the run has a record, without reading it.
    pub fn has_run(&self, arm: &Arm, seed: u64) -> bool {
        self.folder.run(arm, seed).join(RECORD).exists()
    }

    /// Looks for the record of a finished run.
    pub(crate) fn find_run(&self, arm: &Arm, seed: u64) -> Result<Found<RunRecord>> {
        self.find(&self.folder.run(arm, seed).join(RECORD), |envelope| {
            let record: RunRecord = envelope.content()?;
            if let Some(why) = self.mismatch(arm, seed, (&record.origin, &record.arm, record.seed))
            {
                return Ok(Err(why));
            }
            if record.evaluation.scores.len() != arm.scoring_task.instances.len() {
                return Ok(Err("it has other instances".into()));
            }
            if let Some(why) = self.mismatch_of_format_1(arm, &record) {
                return Ok(Err(why));
            }
            Ok(Ok(record))
        })
    }

    /// A record of format 1 does not name its experiment, but the champion beside it does.
    fn mismatch_of_format_1(&self, arm: &Arm, record: &RunRecord) -> Option<String> {
        if record.origin.numerics != NUMERICS_OF_FORMAT_1 {
            return None;
        }
        let path = self.folder.run(arm, record.seed).join(CHAMPION);
        let file = ControllerFile::open(&*self.folder.host, &path).ok()?;

        let champion = file
            .champion()
            .filter(|champion| champion.controller == record.controller)?;
        let mut accepted = self.accepted.lock().ok()?;
        if accepted.get(&arm.name) == Some(&champion.experiment) {
            return None;
        }
        let own = Layers::from_table(
            self.folder.host.clone(),
            String::new(),
            champion.experiment.clone(),
        )
        .stored_experiment()
        .ok()?;
        if own.arms[0].spec.identity() != arm.spec.identity() {
            return Some("it is a run of another experiment".into());
        }
        accepted.insert(arm.name.clone(), champion.experiment.clone());
        None
    }

    pub(crate) fn checkpoint_path(&self, arm: &Arm, seed: u64) -> PathBuf {
        self.folder.run(arm, seed).join(CHECKPOINT)
    }

    /// Looks for a run's checkpoint, and reads only its best controller.
    pub(crate) fn find_best_so_far(&self, arm: &Arm, seed: u64) -> Result<Found<BestSoFar>> {
        self.find(&self.checkpoint_path(arm, seed), |envelope| {
            let run = BestSoFar::read(envelope)?;
            let mismatch = self.mismatch(arm, seed, (&run.origin, &run.arm, run.seed));
            Ok(mismatch.map_or(Ok(run), Err))
        })
    }

    /// Returns the run as it was last saved, or at its start.
    pub fn resume(&self, arm: &Arm, seed: u64) -> Result<Job> {
        let found = self.find(&self.checkpoint_path(arm, seed), |envelope| {
            let Checkpoint { run, state } = envelope.content()?;
            let mismatch = self.mismatch(arm, seed, (&run.origin, &run.arm, run.seed));
            Ok(mismatch.map_or(Ok(state), Err))
        })?;
        // Damage was named when the study began.
        Ok(found
            .for_running(&())?
            .unwrap_or_else(|| Job::new(arm, seed)))
    }

    /// Saves an unfinished run, so that it can be resumed.
    pub fn checkpoint(&self, arm: &Arm, job: &Job) -> Result<()> {
        self.check_is_ours()?;
        files::write_with(&self.checkpoint_path(arm, job.seed), |out| {
            seal_into(out, &job.checkpoint(arm, self.origin(arm)))
        })
    }

    /// Saves a finished run and its champion, and removes its checkpoint.
    pub fn save_run(&self, arm: &Arm, record: &RunRecord) -> Result<()> {
        self.check_is_ours()?;
        let folder = self.folder.run(arm, record.seed);
        files::write(&folder.join(CHAMPION), record.own_champion(arm).to_json())?;
        save_archive(arm, record, &folder)?;
        // Last, since its presence means that the run is done.
        files::write_with(&folder.join(RECORD), |out| seal_into(out, record))?;
        fs::remove_file(folder.join(CHECKPOINT)).ok();
        remove_stale_drafts(&folder);
        Ok(())
    }

    /// Writes a finished run's champion again if its file is missing, cut short or another run's.
    pub(crate) fn repair_champion(
        &self,
        arm: &Arm,
        record: &RunRecord,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct ChampionFile {
            controller: StoredController,
        }
        let path = self.folder.run(arm, record.seed).join(CHAMPION);
        let found = fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<ChampionFile>(&bytes).ok());
        if found.is_some_and(|found| found.controller == record.controller) {
            return Ok(());
        }
        let fault = "was missing, damaged or another run's";
        monitor.warn(&format!(
            "{} {fault}, and is made again from its run's record",
            path.display()
        ));
        files::write(&path, record.own_champion(arm).to_json())
    }
}

/// Writes the table of a run's archive into a folder, if it has one.
pub(crate) fn save_archive(arm: &Arm, record: &RunRecord, folder: &Path) -> Result<()> {
    if record.archive.is_none() {
        return Ok(());
    }
    files::write_with(&folder.join(ARCHIVE), |out| write_archive(arm, record, out))
}
