//! Optional data that only genetic programming exchanges with its problem.
//!
//! Every type here is empty by default. Other searches and their problems can ignore this module.

use serde::{Deserialize, Serialize};

/// The optional requests of a [`Batch`](crate::Batch).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BatchExtras {
    /// Thresholds for early stopping, which a problem is free to ignore.
    ///
    /// With `n` thresholds, a trial is divided into `n + 1` equal parts. After each part but the
    /// last, the problem records the fitness so far in [`OutcomeExtras::interim`], and abandons the
    /// trial if that is below the part's threshold. A threshold of `None` never stops a trial.
    pub stop_below: Vec<Option<f64>>,
}

/// The optional measurements of an [`Outcome`](crate::Outcome).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutcomeExtras {
    /// How often each node of a program ran. Genetic programming needs one count for every node.
    pub usage: Vec<u32>,
    /// The fitness so far at each threshold of [`BatchExtras::stop_below`] that the trial reached.
    pub interim: Vec<Option<f64>>,
    /// Whether the trial was stopped early. Its fitness then covers only the part that ran.
    pub abandoned: bool,
}

/// The optional statistics of a [`Standing`](crate::Standing).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StandingExtras {
    /// The share of all crossover cuts so far that fell on a node which had run.
    pub executed_cuts: Option<f64>,
}
