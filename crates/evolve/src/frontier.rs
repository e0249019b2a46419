//! The behaviours that a search has met, from which it can go on toward those that it has not.
//!
//! It is an archive as in MAP-Elites, with two differences. It is told no ranges, so its grid grows
//! to hold whatever it sees. And parents come mostly from the cells that have been met least often,
//! as in Go-Explore (Ecoffet et al., 2021).

use std::collections::BTreeMap;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::diversity::{Archive, Axis, Elite, Grid};
use crate::problem::{Outcome, valid_score};

/// The grid has up to this many cells.
const CELLS: f64 = 625.0;
/// Of a behaviour with more measures than this, the rest are ignored.
const MOST_AXES: usize = 9;
/// A range reaches beyond the behaviours so far by this share, so that it seldom has to grow.
const MARGIN: f64 = 0.1;
/// The least visited of this many random cells gives the parent.
const TOURNAMENT: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Frontier<G> {
    archive: Archive<G>,
    /// For each cell, how many trials have ended there or have had their parent from there.
    visits: BTreeMap<usize, u64>,
}

impl<G> Frontier<G> {
    pub fn new() -> Self {
        Self {
            archive: Archive::new(Grid(Vec::new())),
            visits: BTreeMap::new(),
        }
    }

    /// Takes a genome's trial. If that has no measures, its fitness stands for its behaviour.
    pub fn add(&mut self, genome: G, outcome: &Outcome) {
        let Some(fitness) = valid_score(outcome.score()) else {
            return;
        };
        let mut measures: Vec<f64> = outcome
            .measures
            .iter()
            .take(MOST_AXES)
            .map(|&value| value.into())
            .collect();
        if measures.is_empty() {
            measures.push(fitness);
        }
        if !measures.iter().all(|value| value.is_finite()) {
            return;
        }
        if !self.archive.grid().contains(&measures) {
            self.grow_to(&measures);
        }
        *self
            .visits
            .entry(self.archive.grid().cell(&measures))
            .or_default() += 1;
        self.archive.offer(Elite {
            genome,
            fitness,
            measures,
        });
    }

    /// Chooses a parent, unless no trial has had a finite result.
    pub fn parent(&mut self, random: &mut impl Rng) -> Option<&G> {
        let cell = |elite: &Elite<G>| self.archive.grid().cell(&elite.measures);
        let entrants = (0..TOURNAMENT).filter_map(|_| self.archive.elites().choose(random));
        let parent = entrants.min_by_key(|elite| self.visits[&cell(elite)])?;
        *self.visits.entry(cell(parent)).or_default() += 1;
        Some(&parent.genome)
    }

    /// Returns the genome with the highest fitness.
    pub fn best(&self) -> Option<&Elite<G>> {
        self.archive
            .elites()
            .iter()
            .max_by(|a, b| a.fitness.total_cmp(&b.fitness))
    }

    pub fn is_empty(&self) -> bool {
        self.archive.elites().is_empty()
    }

    /// Makes a grid that holds a new behaviour too, and sorts the elites into it.
    fn grow_to(&mut self, measures: &[f64]) {
        let cells = libm::pow(CELLS, 1.0 / measures.len() as f64) as usize;
        let axis = |(index, &new): (usize, &f64)| {
            let values = || {
                self.archive
                    .elites()
                    .iter()
                    .map(|elite| elite.measures[index])
            };
            let low = values().fold(new, f64::min);
            let high = values().fold(new, f64::max);
            // While all values are equal, any range around them will do.
            let margin = if high > low {
                MARGIN * (high - low)
            } else {
                f64::from(f32::EPSILON) * high.abs().max(1e-30)
            };
            Axis {
                range: [low - margin, high + margin],
                cells,
            }
        };
        let grid = Grid(measures.iter().enumerate().map(axis).collect());
        let old = std::mem::replace(
            self,
            Self {
                archive: Archive::new(grid),
                visits: BTreeMap::new(),
            },
        );
        let old_grid = old.archive.grid().clone();
        for elite in old.archive.into_elites() {
            let visits = old.visits[&old_grid.cell(&elite.measures)];
            *self
                .visits
                .entry(self.archive.grid().cell(&elite.measures))
                .or_default() += visits;
            self.archive.offer(elite);
        }
    }
}
