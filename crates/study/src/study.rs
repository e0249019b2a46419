//! Studies: every arm from every seed, into one folder that survives being killed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dungbeetle_experiment::Experiment;
use dungbeetle_experiment::version::NUMERICS;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::Host;
use dungbeetle_task::monitor::Monitor;

use crate::files;
use crate::folder::{CHAMPION, Folder, Stored};
use crate::pool::{Pool, RunId};
use crate::store::Store;

const DEFAULT_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(20);
const ALL_RUNS: Shard = Shard { index: 0, count: 1 };

/// One process's share of a study: every `count`th run, from the `index`th on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// The number of this shard, counted from 0.
    pub index: usize,
    /// The number of shards.
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((index, count)) = text.split_once('/')
            && let Ok(index) = index.trim().parse()
            && let Ok(count) = count.trim().parse()
            && index < count
        {
            return Ok(Self { index, count });
        }
        Err("write I/N with I from 0 to N - 1, as in 0/4".into())
    }
}

/// The options of [`Study::begin`].
#[derive(Clone, Copy, Debug, Default)]
pub struct StartOptions {
    /// The share of the runs to do, or `None` for all of them.
    pub shard: Option<Shard>,
    /// Whether to remove the study that is there.
    pub replace: bool,
    /// Whether a real robot will do the runs.
    pub on_robot: bool,
}

/// An experiment together with the folder that holds its runs.
pub struct Study<'a> {
    /// The experiment whose arms and seeds make up the runs.
    pub experiment: Experiment,
    /// The files of the runs.
    pub store: Store,
    pub(crate) monitor: &'a dyn Monitor,
    /// This shard's runs that were not stored when it began, or whose files were damaged.
    pub to_do: Vec<RunId>,
    /// Copies of the experiment that are to be written again, each with its text.
    pub(crate) repairs: Vec<(PathBuf, String)>,
    /// The time between a run's checkpoints, which is the most work that a crash can cost.
    pub checkpoint_every: Duration,
}

impl<'a> Study<'a> {
    /// Starts a study in a folder, or picks up the one that is there. If it is refused, nothing has
    /// changed.
    pub fn begin(
        mut experiment: Experiment,
        path: &Path,
        start: StartOptions,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        if experiment.study.on_robot && !start.on_robot {
            let help = "give --port to go on with it. To simulate it, use another folder and \
                        --set study.on_robot=false";
            return Err(Error::Input(format!(
                "this experiment is a real robot's: {help}"
            )));
        }
        let folder = Folder::new(path, experiment.host.clone());
        folder.check_is_free()?;
        let _writing = folder.lock_for_writing(monitor)?;
        let stored = if start.replace {
            Stored::default()
        } else {
            folder.stored(monitor)?
        };
        let is_unchanged = check_growth(&folder, &experiment, &stored)?;
        let needs_writing = !is_unchanged || stored.experiments.len() < 2;
        // Runs of an older version can still be reported on, but none can be added to them.
        let older = stored
            .experiments
            .into_iter()
            .next_back()
            .filter(|stored| stored.numerics != Some(NUMERICS));
        let is_older = older.is_some();
        if !is_older {
            experiment.check_limits_to_run()?;
        }
        let running = folder.lock_for_running(start.shard.is_some())?;
        if start.replace {
            folder.clear(&experiment)?;
        }

        let mut study = Self::new(older.unwrap_or(experiment), folder, monitor);
        study.store.running = Some(running);
        study.to_do = study.runs_to_do(start.shard.unwrap_or(ALL_RUNS))?;
        if is_older && (!is_unchanged || !study.to_do.is_empty()) {
            let why = "holds runs of another version of dungbeetle, whose results differ, so none \
                       can be added or finished";
            return Err(refusal(&study.store.folder, why));
        }
        if needs_writing && !is_older {
            study.store.folder.write_experiment(&study.experiment)?;
        }
        Ok(study)
    }

    /// Opens a stored study, to report on it.
    pub fn open(host: Arc<dyn Host>, path: &Path, monitor: &'a dyn Monitor) -> Result<Self> {
        let folder = Folder::new(path, host);
        let mut stored = if folder.holds_a_study() {
            folder.stored(monitor)?
        } else {
            Stored::default()
        };
        let experiment = stored.experiments.pop();
        let experiment = experiment
            .ok_or_else(|| folder.refusal("holds no study: `dungbeetle run --out` makes one"))?;
        Ok(Self {
            repairs: stored.repairs,
            ..Self::new(experiment, folder, monitor)
        })
    }

    fn new(experiment: Experiment, folder: Folder, monitor: &'a dyn Monitor) -> Self {
        Self {
            store: Store::new(folder, &experiment),
            experiment,
            monitor,
            to_do: Vec::new(),
            repairs: Vec::new(),
            checkpoint_every: DEFAULT_CHECKPOINT_INTERVAL,
        }
    }

    /// Lists all runs seed by seed, so that a study cut short has equally many of each arm.
    pub(crate) fn runs(&self) -> impl Iterator<Item = RunId> + use<> {
        let arms = self.experiment.arms.len();
        self.experiment
            .seeds()
            .flat_map(move |seed| (0..arms).map(move |arm| (arm, seed)))
    }

    /// Returns the shard's runs that have no usable record.
    fn runs_to_do(&self, shard: Shard) -> Result<Vec<RunId>> {
        let mut to_do = Vec::new();
        for (position, seed) in self.runs().skip(shard.index).step_by(shard.count) {
            self.monitor.check_interrupt()?;
            let arm = &self.experiment.arms[position];
            let record = self.store.find_run(arm, seed)?;
            if record.for_running(self.monitor)?.is_none() {
                // A foreign checkpoint is refused now, before any work is done.
                let checkpoint = self.store.find_best_so_far(arm, seed)?;
                checkpoint.for_running(self.monitor)?;
                to_do.push((position, seed));
            }
        }
        Ok(to_do)
    }

    /// Does the runs that are left, on the threads of the current rayon pool.
    pub fn run(&self) -> Result<()> {
        let pool = Pool::new(
            &self.experiment,
            &self.store,
            self.monitor,
            self.checkpoint_every,
            &self.to_do,
        );
        let outcome = pool.run();
        if outcome == Err(Error::Interrupted) {
            self.save_best_so_far()?;
        }
        outcome
    }

    /// Writes the best controller so far as the champion, if the study has only one run.
    pub fn save_best_so_far(&self) -> Result<()> {
        if self.experiment.arms.len() != 1 || self.experiment.study.seeds != 1 {
            return Ok(());
        }
        self.store.check_is_ours()?;
        let arm = &self.experiment.arms[0];
        let seed = self.experiment.study.first_seed;
        let run = self.store.find_best_so_far(arm, seed)?.for_reading(&());
        if let Some(champion) = run.and_then(|run| run.champion(arm)) {
            files::write(&self.store.folder().join(CHAMPION), champion.to_json())?;
        }
        Ok(())
    }

    /// Returns whether all shards have stored all their runs.
    pub fn is_complete(&self) -> bool {
        self.runs()
            .all(|(arm, seed)| self.store.has_run(&self.experiment.arms[arm], seed))
    }
}

/// Refuses an experiment that is not the stored one with more seeds or arms. Returns whether it has
/// no more.
fn check_growth(folder: &Folder, experiment: &Experiment, stored: &Stored) -> Result<bool> {
    for copy in &stored.experiments {
        if let Some(conflict) = experiment.conflict_with(copy) {
            let why = format!(
                "holds a different experiment: {conflict}. Only seeds and arms can be added to it"
            );
            return Err(refusal(folder, &why));
        }
    }
    let has_same_runs = |stored: &Experiment| {
        stored.seeds() == experiment.seeds() && stored.arms.len() == experiment.arms.len()
    };
    Ok(stored.experiments.iter().all(has_same_runs))
}

/// Returns the error for a folder that holds another study, with advice on how to go on.
fn refusal(folder: &Folder, why: &str) -> Error {
    let infuse = toml::Value::from(vec![folder.path.display().to_string()]);
    folder.refusal(&format!(
        "{why}. Nothing was changed.\n\
         To keep it, choose another folder with --out. To go on from its champion there, add \
         --set 'search.infuse_files={infuse}'\n\
         To remove its results and start afresh, add --replace"
    ))
}
