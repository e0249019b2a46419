//! Mouret and Clune, "Illuminating Search Spaces by Mapping Elites" (2015), with the Iso+LineDD
//! variation of Vassiliades and Mouret (2018).

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::illumination::{Emitter, Illumination};
use super::settings::DiversitySettings;
use crate::search::Scope;
use crate::vector::{add_scaled, mutated, random_genome, to_point};

/// The standard deviation of a step along the line between two parents, as a share of that line.
const LINE_SIGMA: f64 = 0.2;

/// MAP-Elites: every child comes from random elites of the archive.
pub type MapElites = Illumination<IsoLine>;

impl MapElites {
    /// Starts a search over vectors of length `dimension`.
    pub fn new(settings: DiversitySettings, dimension: usize, scope: Scope) -> Self {
        let DiversitySettings {
            grid,
            population,
            sigma,
        } = settings;
        Self::with_emitter(
            IsoLine {
                population,
                sigma,
                dimension,
                has_begun: false,
            },
            grid,
            scope,
        )
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IsoLine {
    population: usize,
    sigma: f64,
    dimension: usize,
    /// The first generation is random, even if the archive already holds infused genomes.
    has_begun: bool,
}

impl IsoLine {
    fn child(&self, archive: &Archive<Vec<f32>>, random: &mut ChaCha8Rng) -> Option<Vec<f32>> {
        let first = to_point(&archive.elites().choose(random)?.genome);
        let second = to_point(&archive.elites().choose(random)?.genome);
        let share = LINE_SIGMA * random.sample::<f64, _>(StandardNormal);
        let mut point = first.clone();
        add_scaled(&mut point, share, &second);
        add_scaled(&mut point, -share, &first);
        Some(mutated(&point, self.sigma, random))
    }
}

impl Emitter for IsoLine {
    fn ask(&mut self, archive: &Archive<Vec<f32>>, random: &mut ChaCha8Rng) -> Vec<Vec<f32>> {
        let mut generation = Vec::with_capacity(self.population);
        for _ in 0..self.population {
            let child = if self.has_begun {
                self.child(archive, random)
            } else {
                None
            };
            generation.push(child.unwrap_or_else(|| random_genome(self.dimension, random)));
        }
        self.has_begun = true;
        generation
    }

    fn restarted(&self) -> Self {
        Self {
            has_begun: false,
            ..*self
        }
    }
}
