//! Long work, off the interpreter's lock and within reach of Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dungbeetle_study::thread_pool;
use dungbeetle_task::monitor::Monitor;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::exception;

/// Each with its process, since threads do not survive a fork, and the size that was asked for.
static POOLS: Mutex<Vec<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct Watch {
    interrupted: AtomicBool,
}

impl Monitor for Watch {
    fn warn(&self, message: &str) {
        Python::attach(|py| {
            py.import("warnings")?
                .call_method1("warn", (message,))
                .map(drop)
        })
        .ok();
    }

    fn wants_to_stop(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    let (mut pools, process) = (
        POOLS
            .lock()
            .expect("nothing panics while it holds the pools"),
        std::process::id(),
    );
    if let Some((_, _, pool)) = pools
        .iter()
        .find(|(owner, size, _)| (*owner, *size) == (process, threads))
    {
        return Ok(pool.clone());
    }
    let pool = Arc::new(thread_pool(threads).map_err(exception)?);
    pools.push((process, threads, pool.clone()));
    Ok(pool)
}

impl Watch {
    /// Does `work` on `threads` threads, or on all cores for 0, while this thread attends to
    /// Python's signals.
    pub fn run<T: Send>(
        &self,
        py: Python,
        threads: usize,
        work: impl FnOnce() -> dungbeetle_task::error::Result<T> + Send,
    ) -> PyResult<T> {
        self.run_in(py, &*pool(threads)?, work)
    }

    pub fn run_in<T: Send>(
        &self,
        py: Python,
        pool: &ThreadPool,
        work: impl FnOnce() -> dungbeetle_task::error::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let (sender, receiver) = mpsc::channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| drop(sender.send(work())));
                let mut signals = Ok(());
                loop {
                    match receiver.recv_timeout(Duration::from_millis(50)) {
                        Ok(result) => return signals.and_then(|()| result.map_err(exception)),
                        // The scope passes the panic on.
                        Err(RecvTimeoutError::Disconnected) => {
                            return Err(PyRuntimeError::new_err("the work panicked"));
                        }
                        Err(RecvTimeoutError::Timeout) => {
                            signals = signals.and_then(|()| Python::attach(|py| py.check_signals()))
                        }
                    }
                    self.interrupted.store(signals.is_err(), Ordering::Relaxed);
                }
            })
        })
    }
}
