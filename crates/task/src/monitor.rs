//! How long work reports its progress, and learns that it should stop.

use crate::error::{Error, Result};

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

    /// Fails once the work should stop.
    fn carry_on(&self) -> Result<()> {
        if self.wants_to_stop() {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}

impl Monitor for () {}
