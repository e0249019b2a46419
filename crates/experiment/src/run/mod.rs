//! Runs: a job under way, the record of a finished one, and what many records show.

mod archive;
mod comparison;
mod diversity;
mod findings;
mod job;
mod record;
mod results;
mod samples;
pub mod sealed;
mod summary;
mod tables;

pub use comparison::{Comparison, Metric, Verdict};
pub use diversity::ArchiveSummary;
pub use findings::{Best, Findings};
pub use job::{Job, advance_together};
pub use record::{BestSoFar, Checkpoint, Origin, RunRecord};
pub use results::{ArmResults, Average, RunResult};
pub use summary::{ArmSummary, Missing, SplitSummary, Splits, Summary};
pub use tables::{Table, TableKind, write_archive};
