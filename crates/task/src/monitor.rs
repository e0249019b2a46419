//! How long work reports its progress, and learns that it should stop.

use crate::error::{Error, Result};

/// How far a study has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// How many of `runs` have finished.
    pub finished: usize,
    /// The number of runs that were left to do when the work began.
    pub runs: usize,
    /// The share of the work that is done, from 0 to 1.
    pub share: f64,
    /// The control steps simulated so far.
    pub steps: u64,
    /// The search's own estimate, when there is only one run.
    pub best: Option<f64>,
}

/// Watches a study. `()` ignores everything.
pub trait Monitor: Sync {
    /// Receives a report of progress.
    fn progress(&self, _progress: Progress) {}

    /// Receives a warning for the user.
    fn warn(&self, _message: &str) {}

    /// Once this is true, the study saves what is under way and returns [`Error::Interrupted`].
    fn wants_to_stop(&self) -> bool {
        false
    }

    /// Fails once the work should stop.
    fn check_interrupt(&self) -> Result<()> {
        if self.wants_to_stop() {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}

impl Monitor for () {}
