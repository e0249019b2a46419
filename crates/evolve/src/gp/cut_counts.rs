//! Counts how many crossover cuts fall on nodes that ran, which usage crossover aims to raise.

use serde::{Deserialize, Serialize};

use crate::extras::StandingExtras;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CutCounts {
    executed: u64,
    total: u64,
}

impl CutCounts {
    /// Records a crossover, of whose two cuts `executed` fell on a node that had run.
    pub fn record(&mut self, executed: u64) {
        self.executed += executed;
        self.total += 2;
    }

    pub fn report(&self) -> StandingExtras {
        StandingExtras {
            executed_cuts: (self.total > 0).then(|| self.executed as f64 / self.total as f64),
        }
    }
}
