//! The parameters that the strategies share.

use serde::{Deserialize, Serialize};

/// The most numbers that the genomes of one generation should hold together. It keeps a search and
/// its checkpoint within a few gigabytes.
pub const MAX_WEIGHTS_AT_ONCE: usize = 20_000_000;

/// The parameters of [`CmaEs`](crate::CmaEs), [`OpenEs`](crate::OpenEs), [`Neat`](crate::Neat) and
/// [`HillClimb`](crate::HillClimb).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StrategySettings {
    /// The samples per generation, which must be at least 4, or at least 1 for hill climbing.
    pub population: usize,
    /// The standard deviation that sampling starts with.
    pub sigma: f64,
    /// Adam's step size. Only OpenAI's strategy reads it.
    pub learning_rate: f64,
}
