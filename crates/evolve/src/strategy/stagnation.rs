//! Tells from its scores when a run of CMA-ES has nothing more to find.
//!
//! The rules are those of the tutorial's appendix B.3, with the thresholds of pycma. Ties count as no progress,
//! since 32-bit scores tie long before the samples do.

use serde::{Deserialize, Serialize};

use crate::statistics::quantiles;

/// So many generations in a row with three quarters of the samples tied for best end a run.
const FLAT_GENERATIONS: u32 = 2;
/// Best scores that stay within this range, over this many generations or more, end a run.
const SMALLEST_RANGE: f64 = 1e-12;
const FEWEST_GENERATIONS: usize = 10;
/// The long history holds every so many generations, and is judged from this length on.
const STRIDE: usize = 5;
const SHORTEST_HISTORY: usize = 100;
const LONGEST_HISTORY: usize = 20_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stagnation {
    generations: usize,
    flat_generations: u32,
    recent_bests: Vec<f64>,
    /// The best score and the median, the oldest first.
    history: [Vec<f64>; 2],
    /// The highest score, and its generation.
    record: Option<(f64, usize)>,
}

fn push_bounded(values: &mut Vec<f64>, value: f64, limit: usize) {
    values.push(value);
    values.drain(..values.len().saturating_sub(limit));
}

impl Stagnation {
    /// Takes a generation's scores, best first, and says whether to restart.
    pub fn is_reached(&mut self, ranked: &[f64], genes: usize) -> bool {
        let best = ranked[0];
        self.generations += 1;
        self.flat_generations = if best == ranked[ranked.len() * 3 / 4] { self.flat_generations + 1 } else { 0 };
        push_bounded(&mut self.recent_bests, best, FEWEST_GENERATIONS + 30 * genes / ranked.len());
        if self.record.is_none_or(|(record, _)| best > record) {
            self.record = Some((best, self.generations));
        }
        let is_sampled = self.generations.is_multiple_of(STRIDE);
        if is_sampled {
            push_bounded(&mut self.history[0], best, LONGEST_HISTORY);
            push_bounded(&mut self.history[1], ranked[ranked.len() / 2], LONGEST_HISTORY);
        }
        self.flat_generations >= FLAT_GENERATIONS
            || self.best_is_constant()
            || is_sampled && self.has_stopped_improving(genes as f64, ranked.len() as f64)
    }

    fn best_is_constant(&self) -> bool {
        let [lowest, highest] = quantiles(&self.recent_bests, [0.0, 1.0]);
        self.recent_bests.len() >= FEWEST_GENERATIONS && highest - lowest < SMALLEST_RANGE
    }

    /// Whether, for a long time, neither the best score nor the median has risen.
    fn has_stopped_improving(&self, genes: f64, population: f64) -> bool {
        let patience = (100.0 + 100.0 * genes * genes.sqrt() / population) as usize;
        let length = self.history[0].len();
        let window = (patience / STRIDE / 2).max(length / 10);
        let is_no_better = |scores: &Vec<f64>| {
            let (earlier, later) = scores[length - 2 * window..].split_at(window);
            quantiles(later, [0.5]) <= quantiles(earlier, [0.5])
        };
        length > SHORTEST_HISTORY.max(2 * window)
            && self.generations as f64 > genes * (5.0 + 100.0 / population)
            && self.record.is_some_and(|(_, generation)| self.generations - generation > patience / 2)
            && self.history.iter().all(is_no_better)
    }
}
