//! A study's folder as a whole: whose it is, which experiment it holds, and how to clear it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dungbeetle_evolve::seed_from_name;
use dungbeetle_experiment::diagnostic::Source;
use dungbeetle_experiment::{Arm, Experiment, Layers, is_whole};
use dungbeetle_report::page;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host;
use dungbeetle_task::host::Host;
use dungbeetle_task::monitor::Monitor;

use crate::files;
use crate::lock::Lock;

/// The user may edit this copy of the experiment, and run it.
const EDITABLE: &str = "experiment.toml";
/// This copy says what the runs were made from.
const ORIGINAL: &str = "runs/experiment.toml";
/// A process holds this lock while it writes the files that all runs share.
const WRITING_LOCK: &str = "runs/.lock";
/// A process holds this lock for as long as it runs the study.
const RUNNING_LOCK: &str = "runs/.running";
pub(crate) const CHAMPION: &str = "champion.json";
pub(crate) const ARCHIVE: &str = "archive.csv";
pub(crate) const RECORD: &str = "run.json";
pub(crate) const CHECKPOINT: &str = "checkpoint.json";
/// What a study writes beside its experiment, its runs and its figures.
const OUTPUTS: [&str; 7] = [
    ARCHIVE,
    "results.csv",
    "history.csv",
    "summary.json",
    CHAMPION,
    "report.html",
    "trajectories.svg",
];
/// A half-written file that is older than this was left by a process that has died.
const STALE_SECONDS: u64 = 60;
/// A folder's name keeps this many characters of its arm's name.
const SLUG_LENGTH: usize = 40;

/// The folder of one study.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    pub path: PathBuf,
    /// The stored experiment is read through this host.
    pub host: Arc<dyn Host>,
}

/// What the two copies of a folder's experiment say.
#[derive(Default)]
pub(crate) struct Stored {
    /// The experiments of the undamaged copies, with the original last.
    pub experiments: Vec<Experiment>,
    /// The copies that are missing or damaged, and the whole text to make them again from.
    pub repairs: Vec<(PathBuf, String)>,
}

/// Lists the entries of a folder whose names start with `prefix`.
fn entries(folder: &Path, prefix: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
}

impl Folder {
    pub fn new(path: &Path, host: Arc<dyn Host>) -> Self {
        Self {
            path: path.into(),
            host,
        }
    }

    fn arm(&self, arm: &Arm) -> PathBuf {
        self.path
            .join("runs")
            .join(format!("arm-{}", file_name(&arm.name)))
    }

    /// Returns the folder of one run.
    pub fn run(&self, arm: &Arm, seed: u64) -> PathBuf {
        self.arm(arm).join(format!("seed-{seed}"))
    }

    fn run_folders(&self) -> impl Iterator<Item = PathBuf> {
        entries(&self.path.join("runs"), "arm-").flat_map(|arm| entries(&arm, "seed-"))
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    /// Returns an error that consists of the folder's path and `why`.
    pub fn refusal(&self, why: &str) -> Error {
        Error::Input(format!("{} {why}", self.path.display()))
    }

    /// Returns whether a study has ever been started here. Its `runs` may instead be the whole
    /// folder of another study.
    pub fn holds_a_study(&self) -> bool {
        let has_begun =
            self.has(WRITING_LOCK) && self.has(ORIGINAL) && !self.has(&format!("runs/{ORIGINAL}"));
        has_begun || self.run_folders().next().is_some()
    }

    /// Refuses a folder in which a study would overwrite what is not its own.
    pub fn check_is_free(&self) -> Result<()> {
        let why = if self.path.exists() && !self.path.is_dir() {
            "is a file, not a folder".into()
        } else if self.has(".lock") && self.has(EDITABLE) {
            "is where another study keeps its runs".into()
        } else {
            // A study writes the original first, so these are looked for before it is.
            let taken = OUTPUTS
                .iter()
                .chain(&[EDITABLE, ORIGINAL, "figures"])
                .find(|name| self.has(name));
            let Some(name) = taken.filter(|_| !self.holds_a_study()) else {
                return Ok(());
            };
            format!("already has a file `{name}` that no stored run accounts for")
        };
        Err(self.refusal(&format!(
            "{why}. Nothing was changed; choose another folder with --out"
        )))
    }

    /// Waits for the right to write the files that all runs share.
    pub fn lock_for_writing(&self, monitor: &dyn Monitor) -> Result<Lock> {
        Lock::wait_for(&self.path.join(WRITING_LOCK), monitor)
    }

    /// Takes the right to run the study. Shards may share it, but a whole study needs it alone.
    pub fn lock_for_running(&self, shared: bool) -> Result<Lock> {
        Lock::try_take(&self.path.join(RUNNING_LOCK), shared)?.ok_or_else(|| {
            Error::Failure(format!(
                "another process is running the study in {}. To share the work, give each its own \
                 --shard",
                self.path.display()
            ))
        })
    }

    /// Reads both copies of the experiment, and tells the monitor of one that is damaged.
    pub fn stored(&self, monitor: &dyn Monitor) -> Result<Stored> {
        let paths = [EDITABLE, ORIGINAL].map(|name| self.path.join(name));
        let texts = paths
            .each_ref()
            .map(|path| path.exists().then(|| files::read_text(path)));
        let text_of = |copy: usize| texts[copy].as_ref().and_then(|text| text.as_deref().ok());
        // Repairs are made from the original if it is whole.
        let whole_text = [1, 0]
            .into_iter()
            .filter_map(text_of)
            .find(|text| is_whole(text));
        let mut stored = Stored::default();
        let mut faults = Vec::new();
        for (copy, path) in paths.iter().enumerate() {
            let other = text_of(1 - copy).unwrap_or_default();
            let experiment = texts[copy].as_ref().map(|text| match text {
                Ok(text) => self.read_copy(path, text, other, stored.experiments.last()),
                Err(error) => Err(error.to_string()),
            });
            match experiment {
                Some(Ok(experiment)) => {
                    stored.experiments.push(experiment);
                    continue;
                }
                // It needs a plug-in that this program lacks, say.
                Some(Err(why)) if text_of(copy).is_some_and(is_whole) => {
                    faults.push(format!("{} cannot be used: {why}", path.display()));
                }
                Some(Err(why)) => faults.push(format!(
                    "{} is damaged, or is not a stored experiment: {why}",
                    path.display()
                )),
                None => {}
            }
            if let Some(text) = whole_text {
                stored.repairs.push((path.clone(), text.into()));
            }
        }
        if stored.experiments.is_empty()
            && let Some(fault) = faults.first()
        {
            return Err(Error::Input(fault.clone()));
        }
        for fault in faults {
            monitor.warn(&format!("{fault}\nIts other copy is used."));
        }
        Ok(stored)
    }

    /// Parses one copy of the experiment, or says how it is damaged.
    ///
    /// `other` is the other copy's text, and `parsed_other` its experiment if that is known.
    fn read_copy(
        &self,
        path: &Path,
        text: &str,
        other: &str,
        parsed_other: Option<&Experiment>,
    ) -> Result<Experiment, String> {
        // An original with a checksum is known to be whole, whatever was added to the other copy.
        if !is_whole(text) && other.len() > text.len() && other.starts_with(text) {
            return Err("it is cut short".into());
        }
        let experiment = match parsed_other {
            Some(same) if text == other => same.clone(),
            _ => parse(self.host.clone(), path, text).map_err(|error| error.to_string())?,
        };
        let has_checksum = path.ends_with(ORIGINAL) && !text.starts_with("format = 1");
        if has_checksum && !is_whole(text) {
            return Err("it is cut short, or was edited".into());
        }
        Ok(experiment)
    }

    /// Writes both copies of the experiment.
    pub fn write_experiment(&self, experiment: &Experiment) -> Result<()> {
        let text = experiment.to_toml();
        files::write(&self.path.join(ORIGINAL), &text)?;
        files::write(&self.path.join(EDITABLE), &text)
    }

    /// Removes every file that a study writes, and no other. A real robot's log stays, as it cannot
    /// be made again.
    ///
    /// It looks only into the folders of the stored arms and of `new` ones, so a copy under another
    /// name stays.
    pub fn clear(&self, new: &Experiment) -> Result<()> {
        let stored = self.stored(&()).unwrap_or_default().experiments;
        let arms = stored
            .iter()
            .chain([new])
            .flat_map(|experiment| &experiment.arms);
        let arms: BTreeSet<_> = arms.map(|arm| self.arm(arm)).collect();
        let is_run = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name["seed-".len()..].parse::<u64>().is_ok()
        };
        let runs: Vec<_> = arms
            .iter()
            .flat_map(|arm| entries(arm, "seed-"))
            .filter(is_run)
            .collect();
        let figures = self.path.join("figures");

        let mut own_files = Vec::from(OUTPUTS.map(|name| self.path.join(name)));
        own_files.extend(entries(&figures, "").filter(|path| page::is_figure(path)));
        for run in &runs {
            own_files.extend([CHAMPION, ARCHIVE, RECORD, CHECKPOINT].map(|name| run.join(name)));
        }
        // The original goes last, so that a folder that is half cleared is still known to be a
        // study's.
        own_files.extend([EDITABLE, ORIGINAL].map(|name| self.path.join(name)));
        for path in own_files.into_iter().filter(|path| path.exists()) {
            fs::remove_file(&path).map_err(|cause| {
                Error::Failure(format!("cannot remove {}: {cause}", path.display()))
            })?;
        }
        // A folder that still holds someone's files refuses to go.
        for folder in runs.into_iter().chain(arms).chain([figures]) {
            fs::remove_dir(folder).ok();
        }
        Ok(())
    }
}

fn parse(host: Arc<dyn Host>, path: &Path, text: &str) -> Result<Experiment> {
    let source = Source {
        name: path.display().to_string(),
        text: text.into(),
    };
    Layers::from_source(host, source, host::folder_of(path).into())?.stored_experiment()
}

/// Removes what killed processes left half written. Only old files go, as a fresh one may be
/// another shard's.
pub(crate) fn remove_stale_drafts(folder: &Path) {
    for path in entries(folder, files::PARTIAL_PREFIX) {
        if age_in_seconds(&path).is_some_and(|age| age > STALE_SECONDS) {
            fs::remove_file(path).ok();
        }
    }
}

fn age_in_seconds(path: &Path) -> Option<u64> {
    let modified = path.symlink_metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().ok()?.as_secs())
}

/// Turns a user's name into a harmless file name. Different names stay different, also where case
/// is ignored.
fn file_name(name: &str) -> String {
    let plain =
        |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    let slug: String = name
        .to_lowercase()
        .chars()
        .take(SLUG_LENGTH)
        .map(|letter| if plain(letter) { letter } else { '-' })
        .collect();
    if slug == name {
        slug
    } else {
        format!("{slug}_{:012x}", seed_from_name(name) >> 16)
    }
}
