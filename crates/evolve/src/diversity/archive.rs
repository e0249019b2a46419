//! The best genome so far in each cell of a grid.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::grid::Grid;

/// A genome with its fitness and its behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elite<G> {
    /// The genome.
    pub genome: G,
    /// Its objective over the instances.
    pub fitness: f64,
    /// The mean of each measure over the instances.
    pub measures: Vec<f64>,
}

/// At most one elite for each cell of a grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Archive<G> {
    grid: Grid,
    /// In the order in which their cells were first filled.
    elites: Vec<Elite<G>>,
    /// The position among `elites` for each filled cell.
    positions: BTreeMap<usize, usize>,
}

impl<G> Archive<G> {
    /// Makes an empty archive.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            elites: Vec::new(),
            positions: BTreeMap::new(),
        }
    }

    /// Returns its grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns the elites, in the order in which their cells were first filled.
    pub fn elites(&self) -> &[Elite<G>] {
        &self.elites
    }

    /// Returns the elites in the order of their cells.
    pub fn into_elites(mut self) -> Vec<Elite<G>> {
        self.elites
            .sort_by_cached_key(|elite| self.grid.cell(&elite.measures));
        self.elites
    }

    /// Keeps a candidate if its cell is empty, or holds a lower fitness.
    pub fn offer(&mut self, candidate: Elite<G>) {
        let cell = self.grid.cell(&candidate.measures);
        let position = *self.positions.entry(cell).or_insert(self.elites.len());
        match self.elites.get_mut(position) {
            None => self.elites.push(candidate),
            Some(elite) if candidate.fitness > elite.fitness => *elite = candidate,
            Some(_) => {}
        }
    }

    /// Converts the genomes.
    pub fn map<H>(self, mut convert: impl FnMut(G) -> H) -> Archive<H> {
        let elites = self.elites.into_iter().map(
            |Elite {
                 genome,
                 fitness,
                 measures,
             }| Elite {
                genome: convert(genome),
                fitness,
                measures,
            },
        );
        Archive {
            grid: self.grid,
            elites: elites.collect(),
            positions: self.positions,
        }
    }
}
