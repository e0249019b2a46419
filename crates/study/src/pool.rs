//! Spreads runs over threads, and several runs over one thread's lanes.
//!
//! The papers' methods ask for a few episodes at a time, so a thread advances a group of runs
//! together. Groups are formed anew for every slice of time, which keeps all threads busy to the
//! end. No result depends on the grouping.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use dungbeetle_experiment::run::{Job, advance_together};
use dungbeetle_experiment::{Arm, Experiment};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::monitor::{Monitor, Progress};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::store::Store;

/// A thread works on one group for this long before the groups are formed again.
const SLICE: Duration = Duration::from_millis(50);
/// A group is drawn from this many runs at the head of the queue. Looking further ahead would cost
/// time in proportion to the whole study.
const LOOKAHEAD: usize = 1000;
const STACK_BYTES: usize = 8 << 20;

/// Identifies a run by its arm's position in the experiment, and its seed.
pub type RunId = (usize, u64);

/// A run that is not finished.
struct Run {
    id: RunId,
    /// It is `None` until a thread first takes the run.
    loaded: Option<LoadedJob>,
}

struct LoadedJob {
    job: Box<Job>,
    last_saved: Instant,
}

/// The state that all threads share.
#[derive(Default)]
struct Schedule {
    /// The runs that no thread is working on.
    queue: VecDeque<Run>,
    unfinished: usize,
    busy_threads: usize,
    /// The progress, from 0 to 1, of each run that has begun and not finished.
    under_way: BTreeMap<RunId, f64>,
    steps: u64,
    /// The first error of any thread.
    failure: Option<Error>,
}

/// Does a list of runs on the threads of the current rayon pool.
pub(crate) struct Pool<'a> {
    experiment: &'a Experiment,
    store: &'a Store,
    monitor: &'a dyn Monitor,
    checkpoint_every: Duration,
    runs: usize,
    schedule: Mutex<Schedule>,
}

impl<'a> Pool<'a> {
    pub fn new(
        experiment: &'a Experiment,
        store: &'a Store,
        monitor: &'a dyn Monitor,
        checkpoint_every: Duration,
        runs: &[RunId],
    ) -> Self {
        let schedule = Schedule {
            unfinished: runs.len(),
            queue: runs.iter().map(|&id| Run { id, loaded: None }).collect(),
            ..Schedule::default()
        };
        Self {
            experiment,
            store,
            monitor,
            checkpoint_every,
            runs: runs.len(),
            schedule: schedule.into(),
        }
    }

    /// Works until all runs are stored, one fails, or the monitor asks to stop.
    pub fn run(&self) -> Result<()> {
        rayon::scope(|scope| self.dispatch(scope));
        let schedule = std::mem::take(&mut *self.schedule());
        // Even after a failure, the other runs are worth saving.
        let saved = schedule
            .queue
            .par_iter()
            .try_for_each(|run| match &run.loaded {
                Some(loaded) => self.store.checkpoint(self.arm(run.id), &loaded.job),
                None => Ok(()),
            });
        if let Some(failure) = schedule.failure
            && failure != Error::Interrupted
        {
            return Err(failure);
        }
        saved?;
        if schedule.unfinished > 0 {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.schedule
            .lock()
            .expect("no thread panics while it holds the schedule")
    }

    fn arm(&self, id: RunId) -> &'a Arm {
        &self.experiment.arms[id.0]
    }

    /// Gives each idle thread a group of runs.
    fn dispatch<'scope>(&'scope self, scope: &rayon::Scope<'scope>) {
        let mut schedule = self.schedule();
        let threads = rayon::current_num_threads();
        while schedule.busy_threads < threads
            && schedule.failure.is_none()
            && !self.monitor.wants_to_stop()
        {
            let Some(group) = self.take_group(&mut schedule, threads) else {
                break;
            };
            schedule.busy_threads += 1;
            scope.spawn(move |scope| {
                self.work(group);
                self.dispatch(scope);
            });
        }
    }

    /// Takes the first run from the queue, with others of the same task to fill the lanes.
    fn take_group(&self, schedule: &mut Schedule, threads: usize) -> Option<Vec<Run>> {
        let first = schedule.queue.pop_front()?;
        let arm = self.arm(first.id);
        let runs_per_thread = schedule.unfinished.div_ceil(threads);
        let size = arm.plan.runs_to_fill_lanes().min(runs_per_thread);
        let mut group = vec![first];
        let mut place = 0;
        while group.len() < size && place < schedule.queue.len().min(LOOKAHEAD) {
            if Arc::ptr_eq(&self.arm(schedule.queue[place].id).task, &arm.task) {
                group.extend(schedule.queue.remove(place));
            } else {
                place += 1;
            }
        }
        Some(group)
    }

    /// Advances a group, puts its unfinished runs back in the queue, and reports progress.
    fn work(&self, mut group: Vec<Run>) {
        let before: Vec<_> = group.iter().map(|run| run.id).collect();
        let outcome = self.advance(&mut group);

        let mut schedule = self.schedule();
        schedule.busy_threads -= 1;
        schedule.unfinished -= before.len() - group.len();
        schedule.under_way.retain(|id, _| !before.contains(id));
        let mut best = None;
        for run in group.into_iter().rev() {
            if let Some(LoadedJob { job, .. }) = &run.loaded {
                let progress = job.progress(self.arm(run.id));
                schedule.under_way.insert(run.id, progress);

                best = job.best().filter(|_| self.runs == 1);
            }
            schedule.queue.push_front(run);
        }
        match outcome {
            Ok(steps) => schedule.steps += steps,
            Err(error) => drop(schedule.failure.get_or_insert(error)),
        }
        let finished = self.runs - schedule.unfinished;
        let share = (finished as f64 + schedule.under_way.values().sum::<f64>()) / self.runs as f64;
        self.monitor.progress(Progress {
            finished,
            runs: self.runs,
            share,
            steps: schedule.steps,
            best,
        });
    }

    /// Works on a group for one slice, removes the runs that finish, and returns the steps spent.
    fn advance(&self, group: &mut Vec<Run>) -> Result<u64> {
        let mut jobs = Vec::new();
        for run in group.iter_mut() {
            let arm = self.arm(run.id);
            if run.loaded.is_none() {
                let (_, seed) = run.id;
                let job = Box::new(self.store.resume(arm, seed)?);
                run.loaded = Some(LoadedJob {
                    job,
                    last_saved: Instant::now(),
                });
            }
            if let Some(loaded) = &mut run.loaded {
                jobs.push((arm, &mut *loaded.job));
            }
        }
        let started = Instant::now();
        let mut steps = 0;
        while started.elapsed() < SLICE && jobs.iter().any(|(_, job)| !job.is_done()) {
            steps += advance_together(&mut jobs, self.monitor)?;
        }
        for index in (0..group.len()).rev() {
            let run = &mut group[index];
            if let Some(loaded) = &mut run.loaded
                && self.score_and_save(self.arm(run.id), loaded)?
            {
                group.remove(index);
            }
        }
        Ok(steps)
    }

    /// Scores a finished search for up to one slice, and writes its record, or a checkpoint if one
    /// is due. Returns whether the record was written.
    fn score_and_save(&self, arm: &Arm, loaded: &mut LoadedJob) -> Result<bool> {
        let job = &mut loaded.job;
        let origin = self.store.origin(arm);
        let trials = self.experiment.study.trials;
        let started = Instant::now();
        while job.is_done() && started.elapsed() < SLICE {
            if let Some(record) = job.score_further(arm, origin, trials, self.monitor)? {
                self.store.save_run(arm, &record)?;
                return Ok(true);
            }
        }
        if loaded.last_saved.elapsed() >= self.checkpoint_every {
            self.store.checkpoint(arm, job)?;
            loaded.last_saved = Instant::now();
        }
        Ok(false)
    }
}

/// Starts threads for simulations and studies. With 0 it starts one for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build();
    pool.map_err(|error| Error::Failure(format!("cannot start threads: {error}")))
}
