//! The termination criteria that tell from its scores when a run of CMA-ES should restart.
//!
//! The rules are those of the tutorial's appendix B.3, with the thresholds of pycma. Ties count as
//! no progress, since 32-bit scores tie long before the samples do.

use serde::{Deserialize, Serialize};

use crate::statistics::{median, quantiles};

/// A run ends after this many generations in a row with three quarters of the samples tied for
/// best.
const FLAT_GENERATIONS: u32 = 2;
/// A run ends if its recent best scores all lie within this range.
const SMALLEST_RANGE: f64 = 1e-12;
/// That rule looks at no fewer generations than this.
const FEWEST_GENERATIONS: usize = 10;
/// The long history has one entry for this many generations.
const HISTORY_STRIDE: usize = 5;
/// It is judged once it has more entries than this.
const SHORTEST_HISTORY: usize = 100;
const LONGEST_HISTORY: usize = 20_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stagnation {
    generations: usize,
    flat_generations: u32,
    recent_bests: Vec<f64>,
    /// The long history of the generations' best scores, the oldest first.
    best_history: Vec<f64>,
    /// The long history of their median scores.
    median_history: Vec<f64>,
    highest_score: Option<f64>,
    generations_since_highest: usize,
}

impl Stagnation {
    /// Takes a generation's scores, best first.
    pub fn record(&mut self, ranked: &[f64], dimension: usize) {
        let best = ranked[0];
        let population = ranked.len();
        self.generations += 1;

        let is_flat = best == ranked[population * 3 / 4];
        self.flat_generations = if is_flat {
            self.flat_generations + 1
        } else {
            0
        };

        let recent_generations = FEWEST_GENERATIONS + 30 * dimension / population;
        push_bounded(&mut self.recent_bests, best, recent_generations);

        self.generations_since_highest += 1;
        if self.highest_score.is_none_or(|highest| best > highest) {
            self.highest_score = Some(best);
            self.generations_since_highest = 0;
        }
        if self.generations.is_multiple_of(HISTORY_STRIDE) {
            push_bounded(&mut self.best_history, best, LONGEST_HISTORY);
            push_bounded(
                &mut self.median_history,
                ranked[population / 2],
                LONGEST_HISTORY,
            );
        }
    }

    /// Returns whether any of the criteria is met.
    pub fn is_reached(&self, dimension: usize, population: usize) -> bool {
        let history_has_grown = self.generations.is_multiple_of(HISTORY_STRIDE);
        self.flat_generations >= FLAT_GENERATIONS
            || self.best_is_constant()
            || (history_has_grown
                && self.has_stopped_improving(dimension as f64, population as f64))
    }

    fn best_is_constant(&self) -> bool {
        let [lowest, highest] = quantiles(&self.recent_bests, [0.0, 1.0]);
        self.recent_bests.len() >= FEWEST_GENERATIONS && highest - lowest < SMALLEST_RANGE
    }

    /// Returns whether, for a long time, neither the best score nor the median has risen.
    fn has_stopped_improving(&self, dimension: f64, population: f64) -> bool {
        let patience = (100.0 + 100.0 * dimension * dimension.sqrt() / population) as usize;
        let fewest_generations = dimension * (5.0 + 100.0 / population);
        let length = self.best_history.len();
        let window = (patience / HISTORY_STRIDE / 2).max(length / 10);
        let is_no_better = |history: &[f64]| {
            let (earlier, later) = history[length - 2 * window..].split_at(window);
            median(later) <= median(earlier)
        };
        length > SHORTEST_HISTORY.max(2 * window)
            && self.generations as f64 > fewest_generations
            && self.generations_since_highest > patience / 2
            && is_no_better(&self.best_history)
            && is_no_better(&self.median_history)
    }
}

/// Appends a value, and drops the oldest ones beyond `limit`.
fn push_bounded(values: &mut Vec<f64>, value: f64, limit: usize) {
    values.push(value);
    values.drain(..values.len().saturating_sub(limit));
}
