//! Studies: every arm from every seed, into one folder that survives being killed.

mod job;
mod pool;
mod record;
mod results;
mod sealed;
mod store;
mod summary;

use std::path::Path;
use std::time::Duration;

pub use job::Job;
pub use pool::RunId;
pub use record::RunRecord;
pub use results::{ArmResults, Average, RunResult, cell};
pub use store::{Store, file_name};
pub use summary::{ArmSummary, Comparison, SIGNIFICANCE, SplitSummary, Summary, Verdict};

use crate::error::{Error, Result};
use crate::experiment::{Arm, Experiment, Split};
use crate::{files, report};

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Of the runs that were left to do.
    pub finished: usize,
    pub runs: usize,
    /// From 0 to 1.
    pub share: f64,
    pub steps: u64,
    /// The search's own estimate, when there is only one run.
    pub best: Option<f64>,
}

/// Watches a study. `()` ignores everything.
pub trait Monitor: Sync {
    fn progress(&self, _progress: Progress) {}

    fn warn(&self, _message: &str) {}

    /// Once this is true, the study saves what is under way and returns [`Error::Interrupted`].
    fn wants_to_stop(&self) -> bool {
        false
    }
}

impl Monitor for () {}

/// Every `count`th run, from the `index`th on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        let shard = parts.filter(|(index, count)| index < count).map(|(index, count)| Self { index, count });
        shard.ok_or_else(|| "write I/N with I from 0 to N - 1, as in 0/4".into())
    }
}

pub struct Study<'a> {
    pub experiment: Experiment,
    pub store: Store,
    monitor: &'a dyn Monitor,
    shard: Shard,
    /// How much of a run a crash can cost.
    pub checkpoint_every: Duration,
}

/// What the stored runs show.
pub struct Findings {
    pub summary: Summary,
    pub arms: Vec<ArmResults>,
}

impl<'a> Study<'a> {
    /// Starts a study in a folder, or picks up the one that is there.
    pub fn begin(
        experiment: Experiment,
        folder: &Path,
        shard: Option<Shard>,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let store = Store::claim(folder, &experiment, shard.is_some(), monitor)?;
        Ok(Self::new(experiment, store, shard, monitor))
    }

    /// Opens a stored study, to report on it.
    pub fn open(folder: &Path, monitor: &'a dyn Monitor) -> Result<Self> {
        let (store, experiment) = Store::open(folder, monitor)?;
        Ok(Self::new(experiment, store, None, monitor))
    }

    fn new(experiment: Experiment, store: Store, shard: Option<Shard>, monitor: &'a dyn Monitor) -> Self {
        let shard = shard.unwrap_or(Shard { index: 0, count: 1 });
        Self { experiment, store, monitor, shard, checkpoint_every: Duration::from_secs(20) }
    }

    /// Seed by seed, so that a study which is cut short has equally many runs of each arm.
    fn runs(&self) -> impl Iterator<Item = RunId> + use<> {
        let arms = self.experiment.arms.len();
        self.experiment.seeds().flat_map(move |seed| (0..arms).map(move |arm| (arm, seed)))
    }

    /// This shard's runs that are not stored, or whose files are damaged.
    pub fn runs_to_do(&self) -> Result<Vec<RunId>> {
        let mut to_do = Vec::new();
        for (arm, seed) in self.runs().skip(self.shard.index).step_by(self.shard.count) {
            if self.store.load_run(&self.experiment.arms[arm], seed, self.monitor)?.is_none() {
                to_do.push((arm, seed));
            }
        }
        Ok(to_do)
    }

    /// Does them, on the threads of the current rayon pool.
    pub fn run(&self) -> Result<()> {
        pool::Pool::new(&self.experiment, &self.store, self.monitor, self.checkpoint_every, self.runs_to_do()?).run()
    }

    /// Stores a run that [`run_elsewhere`] did.
    pub fn accept(&self, (arm, seed): RunId, sealed: &[u8]) -> Result<()> {
        let arm = &self.experiment.arms[arm];
        match sealed::unseal::<RunRecord>(sealed) {
            Ok(record) if record.belongs_to(arm, seed) => self.store.save_run(arm, &record),
            _ => Err(Error::Failure(format!(
                "the result for seed {seed} of arm `{}` is damaged, or from another version",
                arm.name
            ))),
        }
    }

    /// Whether all shards have stored all their runs.
    pub fn is_complete(&self) -> bool {
        self.runs().all(|(arm, seed)| self.store.has_run(&self.experiment.arms[arm], seed))
    }

    /// Reads the stored runs, and writes nothing.
    pub fn findings(&self) -> Result<Findings> {
        let arms =
            results::collate(&self.experiment, &self.store, [&mut std::io::sink(), &mut std::io::sink()], self.monitor);
        Ok(Findings::new(&self.experiment, arms.expect("a sink takes everything")?))
    }

    /// Writes the tables, the summary, the best champion and the report, from the stored runs.
    pub fn publish(&self) -> Result<Findings> {
        let (_writing, folder) = (self.store.lock()?, self.store.folder());
        let mut arms = Ok(Vec::new());
        let written = files::write_with(&folder.join("results.csv"), |results| {
            let both = files::write_with(&folder.join("history.csv"), |history| {
                arms = results::collate(&self.experiment, &self.store, [results, history], self.monitor)?;
                arms.as_ref().map(drop).map_err(|error| std::io::Error::other(error.clone()))
            });
            both.map_err(std::io::Error::other)
        });
        let findings = Findings::new(&self.experiment, arms?);
        written?;
        files::write_with(&folder.join("summary.json"), |out| {
            Ok(serde_json::to_writer_pretty(out, &findings.summary)?)
        })?;
        let (arm, best) = findings.best(&self.experiment).ok_or_else(|| {
            let missing: Vec<_> = findings.summary.missing.iter().map(ToString::to_string).collect();
            Error::Failure(format!("no run in {} has finished: {}", folder.display(), missing.join("; ")))
        })?;
        best.champion(arm).save(&folder.join("champion.json"))?;
        report::write(folder, &self.experiment, &findings)?;
        store::sweep(folder);
        Ok(findings)
    }
}

/// Does one run without any folder, and returns it as bytes for [`Study::accept`].
pub fn run_elsewhere(experiment: &Experiment, (arm, seed): RunId, monitor: &dyn Monitor) -> Result<Vec<u8>> {
    let arm = &experiment.arms[arm];
    let mut job = Job::new(arm, seed);
    while !job.is_done() {
        if monitor.wants_to_stop() {
            return Err(Error::Interrupted);
        }
        pool::advance_together(&mut [(arm, &mut job)]);
    }
    Ok(sealed::seal(&job.finish(arm, experiment.study.trials)))
}

impl Findings {
    fn new(experiment: &Experiment, arms: Vec<ArmResults>) -> Self {
        Self { summary: Summary::new(experiment, &arms), arms }
    }

    /// The run whose champion scores highest on the training instances; the earliest of equals.
    /// Arms with another fitness formula than the first's do not compete.
    pub fn best<'a>(&'a self, experiment: &'a Experiment) -> Option<(&'a Arm, &'a RunRecord)> {
        let bests =
            experiment.arms.iter().zip(&self.arms).filter_map(|(arm, results)| Some((arm, results.best.as_ref()?)));
        bests.reduce(
            |a, b| if b.0.is_scored_like(a.0) && b.1.score(Split::Train) > a.1.score(Split::Train) { b } else { a },
        )
    }
}
