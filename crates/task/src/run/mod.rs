//! Runs: a job under way, the record of a finished one, and what many records show.

mod findings;
mod job;
mod record;
mod results;
pub mod sealed;
mod summary;
mod tables;

pub use findings::{Best, Findings};
pub use job::{Job, advance_together};
pub use record::{BestSoFar, Checkpoint, Origin, RunRecord};
pub use results::{ArmResults, Average, RunResult};
pub use summary::{
    ArmSummary, Comparison, Missing, SIGNIFICANCE, SplitSummary, Splits, Summary, Verdict,
};
pub use tables::{Table, TableKind};
