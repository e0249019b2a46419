//! The output folder. Every file is written whole or not at all, and equal runs write equal bytes.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use dungbeetle_evolve::seed_from_name;
use serde::de::DeserializeOwned;

use super::Monitor;
use super::job::Job;
use super::record::RunRecord;
use super::sealed::{Unreadable, seal, unseal};
use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::experiment::{Arm, Experiment, Layers};
use crate::files;

/// The second says what the runs were made from, even after someone has edited the first.
const EXPERIMENT_FILES: [&str; 2] = ["experiment.toml", "runs/experiment.toml"];
/// What a study writes beside those.
const OUTPUTS: [&str; 7] =
    ["results.csv", "history.csv", "summary.json", "champion.json", "report.html", "trajectories.svg", "figures"];

#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    /// Held for as long as this process runs the study.
    _running: Option<File>,
}

impl Store {
    /// Makes the folder, or checks that it holds this experiment with at most fewer seeds or arms.
    /// Shards may share it, but a whole study wants it alone.
    pub fn claim(folder: &Path, experiment: &Experiment, shared: bool, monitor: &dyn Monitor) -> Result<Self> {
        let mut store = Self { folder: folder.into(), _running: None };
        if folder.exists() && !folder.is_dir() {
            return Err(store.refusal("is a file, not a folder"));
        }
        let text = experiment.to_toml();
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Error::Input(format!(
                "written out in full, the experiment is over the limit of {} MB",
                files::MAX_TEXT_BYTES >> 20
            )));
        }
        // The lock file comes before any other, so a folder without it is not one that a study is setting up.
        let mut taken = OUTPUTS.iter().chain(&EXPERIMENT_FILES[..1]).find(|name| folder.join(name).exists());
        taken = taken.filter(|_| !folder.join("runs/.lock").exists() && !folder.join(EXPERIMENT_FILES[1]).exists());
        if let Some(name) = taken {
            return Err(store.refusal(&format!("already has a file `{name}` that no stored run accounts for")));
        }
        let _writing = store.lock()?;
        let (stored, whole) = store.stored_experiments(monitor)?;
        if let Some(conflict) = stored.iter().find_map(|stored| experiment.conflict_with(stored)) {
            return Err(store.refusal(&format!(
                "holds a different experiment: {conflict}. Only seeds and arms can be added to it"
            )));
        }
        let running = store.lock_file(".running")?;
        if let Err(TryLockError::WouldBlock) = if shared { running.try_lock_shared() } else { running.try_lock() } {
            return Err(Error::Failure(format!(
                "another process is running the study in {}. To share the work, give each its own --shard",
                folder.display()
            )));
        }
        store._running = Some(running);
        if !whole
            || stored.len() < EXPERIMENT_FILES.len()
            || stored.iter().any(|stored| stored.conflict_with(experiment).is_some())
        {
            EXPERIMENT_FILES.iter().rev().try_for_each(|name| files::write(&folder.join(name), &text))?;
        }
        Ok(store)
    }

    /// A folder that a study has written, and its experiment.
    pub fn open(folder: &Path, monitor: &dyn Monitor) -> Result<(Self, Experiment)> {
        let store = Self { folder: folder.into(), _running: None };
        let experiment = store.stored_experiments(monitor)?.0.pop().filter(|_| folder.join("runs").is_dir());
        Ok((
            store,
            experiment.ok_or_else(|| {
                Error::Input(format!("{} holds no study: `dungbeetle run --out` makes one", folder.display()))
            })?,
        ))
    }

    fn refusal(&self, why: &str) -> Error {
        Error::Input(format!("{} {why}. Nothing was changed; choose another folder with --out", self.folder.display()))
    }

    /// The copies that can be read, and whether that is all that exist.
    fn stored_experiments(&self, monitor: &dyn Monitor) -> Result<(Vec<Experiment>, bool)> {
        let paths = EXPERIMENT_FILES.iter().map(|name| self.folder.join(name)).filter(|path| path.exists());
        let (mut readable, mut faults) = (Vec::new(), Vec::new());
        for path in paths {
            match Layers::open(&path).and_then(|layers| layers.experiment()) {
                Ok(experiment) => readable.push(experiment),
                Err(error) => {
                    faults.push(format!("{} is damaged, or is not a stored experiment: {error}", path.display()))
                }
            }
        }
        if readable.is_empty() && !faults.is_empty() {
            return Err(Error::Input(faults.swap_remove(0)));
        }
        faults.iter().for_each(|fault| monitor.warn(&format!("{fault}\nIts other copy is used.")));
        Ok((readable, faults.is_empty()))
    }

    /// Waits for the right to write the files that all runs share.
    pub(super) fn lock(&self) -> Result<File> {
        let file = self.lock_file(".lock")?;
        // Some cluster file systems have no locks. Atomic writes of equal bytes are safe without them.
        file.lock().ok();
        Ok(file)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.folder.join("runs").join(name);
        let opened = fs::create_dir_all(files::folder_of(&path))
            .and_then(|()| File::options().read(true).append(true).create(true).open(&path));
        opened.map_err(|cause| Error::cannot_write(&path, cause))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn run_folder(&self, arm: &Arm, seed: u64) -> PathBuf {
        self.folder.join("runs").join(format!("arm-{}", file_name(&arm.name))).join(format!("seed-{seed}"))
    }

    pub fn has_run(&self, arm: &Arm, seed: u64) -> bool {
        self.run_folder(arm, seed).join("run.json").exists()
    }

    /// `None` if the run has not finished, or if its file is damaged, which the monitor is told.
    pub fn load_run(&self, arm: &Arm, seed: u64, monitor: &dyn Monitor) -> Result<Option<RunRecord>> {
        let fits = |record: &RunRecord| record.belongs_to(arm, seed);
        load(&self.run_folder(arm, seed).join("run.json"), fits, monitor)
    }

    pub fn save_run(&self, arm: &Arm, record: &RunRecord) -> Result<()> {
        let folder = self.run_folder(arm, record.seed);
        record.champion(arm).save(&folder.join("champion.json"))?;
        // Last, since its presence means that the run is done.
        files::write(&folder.join("run.json"), seal(record))?;
        fs::remove_file(folder.join("checkpoint.json")).ok();
        sweep(&folder);
        Ok(())
    }

    /// What an unfinished run has found so far, where a finished study would put its champion.
    pub fn save_interim_champion(&self, arm: &Arm, job: &Job) -> Result<()> {
        let Some(genome) = job.champion(&arm.task) else { return Ok(()) };
        Champion::new(arm, job.seed, None, job.steps(), arm.task.design.store(&genome))
            .save(&self.folder.join("champion.json"))
    }

    /// The run where it was last saved, or at its start.
    pub fn resume(&self, arm: &Arm, seed: u64, monitor: &dyn Monitor) -> Result<Job> {
        let fits = |(name, job): &(String, Job)| *name == arm.name && job.seed == seed;
        let saved = load(&self.run_folder(arm, seed).join("checkpoint.json"), fits, monitor)?;
        Ok(saved.map_or_else(|| Job::new(arm, seed), |(_, job)| job))
    }

    pub fn checkpoint(&self, arm: &Arm, job: &Job) -> Result<()> {
        files::write(&self.run_folder(arm, job.seed).join("checkpoint.json"), seal(&(&arm.name, job)))
    }
}

fn load<T: DeserializeOwned>(path: &Path, fits: impl Fn(&T) -> bool, monitor: &dyn Monitor) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|cause| Error::Failure(Error::cannot_read(path, cause).to_string()))?,
    };
    let why = match unseal(&bytes) {
        Ok(value) if fits(&value) => return Ok(Some(value)),
        Ok(_) => "it belongs to another run".into(),
        Err(Unreadable::Damaged(why)) => why,
        Err(Unreadable::TooNew(why)) => return Err(Error::cannot_read(path, why)),
    };
    monitor.warn(&format!("{} is damaged ({why}), so that run counts as not done", path.display()));
    Ok(None)
}

/// Removes what killed processes left half written. Only old files go, as a fresh one may be another shard's.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = || Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()?.as_secs() > 60);
        if entry.file_name().to_string_lossy().starts_with(files::PARTIAL_PREFIX) && is_old() == Some(true) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// A user's name as one harmless file name. Different names stay different, also where case is ignored.
pub fn file_name(name: &str) -> String {
    let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    let slug: String =
        name.to_lowercase().chars().take(40).map(|letter| if plain(letter) { letter } else { '-' }).collect();
    if slug == name { slug } else { format!("{slug}_{:012x}", seed_from_name(name) >> 16) }
}
