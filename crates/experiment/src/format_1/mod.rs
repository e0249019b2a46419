//! Opens what was stored in format 1. Nothing here may depend on a default, a robot model or a
//! search of today.

mod checkpoint;
mod experiment;

pub(crate) use checkpoint::best_so_far;
pub(crate) use experiment::migrate;
