//! Runs that are done elsewhere, a slice of time at a time. Each slice's result comes back as
//! bytes, and is stored.

use std::time::{Duration, Instant};

use dungbeetle_experiment::Experiment;
use dungbeetle_experiment::run::sealed::{Envelope, seal};
use dungbeetle_experiment::run::{BestSoFar, Checkpoint, Job, Origin, RunRecord, advance_together};
use dungbeetle_experiment::version::NUMERICS;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::monitor::Monitor;

use crate::files;
use crate::pool::RunId;
use crate::study::Study;

/// Short enough that an executor falls idle soon after Ctrl-C.
const SLICE: Duration = Duration::from_millis(400);
/// A slice lasts at least this many times as long as reading its checkpoint took.
const SLICES_PER_READING: u32 = 20;

/// The state of a run after one slice of time.
pub struct Slice {
    /// Whether the run is finished.
    pub is_finished: bool,
    /// The run's record if it is finished, and otherwise its checkpoint.
    pub bytes: Vec<u8>,
}

/// Does one slice of a run without any folder, from its start or from the checkpoint of the last
/// slice.
pub fn run_slice(
    experiment: &Experiment,
    (arm, seed): RunId,
    saved: Option<&[u8]>,
    monitor: &dyn Monitor,
) -> Result<Slice> {
    let arm = &experiment.arms[arm];
    let started = Instant::now();
    let origin = Origin {
        experiment: experiment.fingerprint(arm),
        numerics: NUMERICS,
    };
    let mut job = match saved.map(|bytes| Envelope::open(bytes)?.content::<Checkpoint<Job>>()) {
        None => Job::new(arm, seed),
        Some(Ok(Checkpoint { run, state })) if run.origin == origin => state,
        Some(_) => {
            return Err(Error::Failure(
                "a worker cannot read a checkpoint that another version of dungbeetle made".into(),
            ));
        }
    };
    let length = SLICE.max(SLICES_PER_READING * started.elapsed());
    while started.elapsed() < length {
        if !job.is_done() {
            advance_together(&mut [(arm, &mut job)], monitor)?;
        } else if let Some(record) =
            job.score_further(arm, &origin, experiment.study.trials, monitor)?
        {
            return Ok(Slice {
                is_finished: true,
                bytes: seal(&record),
            });
        }
    }
    Ok(Slice {
        is_finished: false,
        bytes: seal(&job.checkpoint(arm, &origin)),
    })
}

impl Study<'_> {
    /// Returns a run's checkpoint for [`run_slice`], if it has an undamaged one.
    pub fn checkpoint_bytes(&self, (arm, seed): RunId) -> Option<Vec<u8>> {
        let bytes =
            std::fs::read(self.store.checkpoint_path(&self.experiment.arms[arm], seed)).ok()?;
        Envelope::open(&bytes).is_ok().then_some(bytes)
    }

    /// Stores what [`run_slice`] returned.
    pub fn accept(&self, (arm, seed): RunId, slice: &Slice) -> Result<()> {
        let arm = &self.experiment.arms[arm];
        let refusal = |why: &str| {
            Error::Failure(format!(
                "the result for seed {seed} of arm `{}` is refused: {why}",
                arm.name
            ))
        };
        let unreadable = |_| refusal("it is damaged, or from another version");
        let check = |found: (&Origin, &str, u64)| {
            self.store
                .mismatch(arm, seed, found)
                .map_or(Ok(()), |why| Err(refusal(&why)))
        };
        let envelope = Envelope::open(&slice.bytes).map_err(unreadable)?;
        if slice.is_finished {
            let record: RunRecord = envelope.content().map_err(unreadable)?;
            check((&record.origin, &record.arm, record.seed))?;
            return self.store.save_run(arm, &record);
        }
        let run = BestSoFar::read(&envelope).map_err(unreadable)?;
        check((&run.origin, &run.arm, run.seed))?;
        self.store.check_is_ours()?;
        files::write(&self.store.checkpoint_path(arm, seed), &slice.bytes)
    }
}
