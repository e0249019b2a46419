//! Spreads runs over threads, and several runs over one thread's lanes.
//!
//! The papers' methods ask for a few episodes at a time, so a thread advances a group of runs together. Groups are
//! dealt anew every slice of time, which keeps all threads busy to the end. No result depends on the grouping.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::experiment::{Arm, Experiment};
use dungbeetle_task::monitor::{Monitor, Progress};
use dungbeetle_task::run::{Job, advance_together};
use rayon::prelude::*;

use crate::store::Store;

const SLICE: Duration = Duration::from_millis(50);

/// An arm's position, and a seed.
pub type RunId = (usize, u64);

struct Entry {
    id: RunId,
    /// With when it was last saved. `None` until it is first picked up.
    job: Option<(Box<Job>, Instant)>,
}

#[derive(Default)]
struct Board {
    queue: VecDeque<Entry>,
    unfinished: usize,
    busy_threads: usize,
    under_way: BTreeMap<RunId, f64>,
    steps: u64,
    failure: Option<Error>,
}

pub(crate) struct Pool<'a> {
    experiment: &'a Experiment,
    store: &'a Store,
    monitor: &'a dyn Monitor,
    checkpoint_every: Duration,
    runs: usize,
    board: Mutex<Board>,
}

impl<'a> Pool<'a> {
    pub fn new(
        experiment: &'a Experiment,
        store: &'a Store,
        monitor: &'a dyn Monitor,
        checkpoint_every: Duration,
        runs: &[RunId],
    ) -> Self {
        let board = Board {
            unfinished: runs.len(),
            queue: runs.iter().map(|&id| Entry { id, job: None }).collect(),
            ..Board::default()
        };
        Self {
            experiment,
            store,
            monitor,
            checkpoint_every,
            runs: runs.len(),
            board: board.into(),
        }
    }

    pub fn run(&self) -> Result<()> {
        rayon::scope(|scope| self.deal(scope));
        let Board {
            queue,
            unfinished,
            failure,
            ..
        } = std::mem::take(&mut *self.board());
        // Even after a failure, the other runs are worth saving.
        let saved = queue.par_iter().try_for_each(|Entry { id, job }| {
            job.iter()
                .try_for_each(|(job, _)| self.store.checkpoint(self.arm(*id), job))
        });
        match failure {
            None | Some(Error::Interrupted) => saved.and(if unfinished > 0 {
                Err(Error::Interrupted)
            } else {
                Ok(())
            }),
            Some(failure) => Err(failure),
        }
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board
            .lock()
            .expect("no thread panics while it holds the board")
    }

    fn arm(&self, id: RunId) -> &'a Arm {
        &self.experiment.arms[id.0]
    }

    fn deal<'scope>(&'scope self, scope: &rayon::Scope<'scope>) {
        let (mut board, threads) = (self.board(), rayon::current_num_threads());
        while board.busy_threads < threads
            && board.failure.is_none()
            && !self.monitor.wants_to_stop()
        {
            let Some(first) = board.queue.pop_front() else {
                break;
            };
            let arm = self.arm(first.id);
            let size = arm
                .plan
                .runs_to_fill_lanes()
                .min(board.unfinished.div_ceil(threads));
            let (mut group, mut place) = (vec![first], 0);
            // Looking further ahead would cost time in proportion to the whole study.
            while group.len() < size && place < board.queue.len().min(1000) {
                if Arc::ptr_eq(&self.arm(board.queue[place].id).task, &arm.task) {
                    group.extend(board.queue.remove(place));
                } else {
                    place += 1;
                }
            }
            board.busy_threads += 1;
            scope.spawn(move |scope| {
                self.work(group);
                self.deal(scope);
            });
        }
    }

    fn work(&self, mut group: Vec<Entry>) {
        let (before, outcome) = (
            group.iter().map(|entry| entry.id).collect::<Vec<_>>(),
            self.advance(&mut group),
        );
        let mut board = self.board();
        board.busy_threads -= 1;
        board.unfinished -= before.len() - group.len();
        board.under_way.retain(|id, _| !before.contains(id));
        let mut best = None;
        for entry in group.into_iter().rev() {
            if let Some((job, _)) = &entry.job {
                board
                    .under_way
                    .insert(entry.id, job.progress(self.arm(entry.id)));
                best = job.best().filter(|_| self.runs == 1);
            }
            board.queue.push_front(entry);
        }
        match outcome {
            Ok(steps) => board.steps += steps,
            Err(error) => drop(board.failure.get_or_insert(error)),
        }
        let finished = self.runs - board.unfinished;
        let share = (finished as f64 + board.under_way.values().sum::<f64>()) / self.runs as f64;
        self.monitor.progress(Progress {
            finished,
            runs: self.runs,
            share,
            steps: board.steps,
            best,
        });
    }

    /// Works on a group for one slice, removes the runs that finish, and returns the steps spent.
    fn advance(&self, group: &mut Vec<Entry>) -> Result<u64> {
        let mut jobs = Vec::new();
        for Entry { id, job } in group.iter_mut() {
            if job.is_none() {
                *job = Some((
                    self.store.resume(self.arm(*id), id.1)?.into(),
                    Instant::now(),
                ));
            }
            jobs.extend(job.as_mut().map(|(job, _)| (self.arm(*id), &mut **job)));
        }
        let (started, mut steps) = (Instant::now(), 0);
        while started.elapsed() < SLICE && jobs.iter().any(|(_, job)| !job.is_done()) {
            steps += advance_together(&mut jobs, self.monitor)?;
        }
        for index in (0..group.len()).rev() {
            let Entry {
                id,
                job: Some((job, saved)),
            } = &mut group[index]
            else {
                continue;
            };
            let arm = self.arm(*id);
            let started = Instant::now();
            let mut record = None;
            while job.is_done() && record.is_none() && started.elapsed() < SLICE {
                record = job.score_further(
                    arm,
                    self.store.origin(arm),
                    self.experiment.study.trials,
                    self.monitor,
                )?;
            }
            if let Some(record) = record {
                self.store.save_run(arm, &record)?;
                group.remove(index);
            } else if saved.elapsed() >= self.checkpoint_every {
                self.store.checkpoint(arm, job)?;
                *saved = Instant::now();
            }
        }
        Ok(steps)
    }
}

/// For simulations and studies to run in. With 0 it has a thread for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(8 << 20)
        .build();
    pool.map_err(|error| Error::Failure(format!("cannot start threads: {error}")))
}
