//! Prepares the figures of several runs for statistics.

use dungbeetle_evolve::statistics::mean;

use super::results::RunResult;

/// Prepares scores for ranking: a run without a finite score ranks below all others.
pub(super) fn ranked(scores: &[Option<f64>]) -> Vec<f64> {
    scores
        .iter()
        .map(|score| score.unwrap_or(f64::NEG_INFINITY))
        .collect()
}

/// Returns the scores if none is missing.
pub(super) fn all_finite(scores: &[Option<f64>]) -> Option<Vec<f64>> {
    scores.iter().copied().collect()
}

/// Returns the ends of an interval as the summary holds them.
pub(super) fn ends(interval: Option<[f64; 2]>) -> [Option<f64>; 2] {
    interval.map_or([None; 2], |ends| ends.map(Some))
}

pub(super) fn mean_steps(runs: &[RunResult]) -> f64 {
    mean(&runs.iter().map(|run| run.steps as f64).collect::<Vec<_>>())
}
