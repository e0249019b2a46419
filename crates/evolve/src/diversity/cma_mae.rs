//! Fontaine and Nikolaidis, "Covariance Matrix Adaptation MAP-Annealing" (2023).
//!
//! Several CMA-ES distributions rank their samples by how far each exceeds its cell's *threshold*.
//! A threshold rises slowly toward the fitness that is found in its cell. So a distribution first
//! climbs, and then moves on to cells that have been visited less.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::illumination::{Emitter, Illumination};
use super::settings::DiversitySettings;
use crate::leaders::Assessment;
use crate::problem::{WORST, valid_score};
use crate::ranking::best_first;
use crate::search::Scope;
use crate::strategy::{Distribution, Sample};
use crate::vector::to_point;

/// A distribution restarts once its best and its worst sample differ by less than this.
const FLAT_RANGE: f64 = 1e-12;

/// The parameters of [`CmaMae`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CmaMaeSettings {
    /// The grid, and each distribution's samples per generation and first standard deviation.
    pub shared: DiversitySettings,
    /// The number of distributions.
    pub emitters: usize,
    /// How fast a threshold rises. With 0 this is CMA-ES, and with 1 it is CMA-ME.
    pub learning_rate: f64,
    /// The threshold of an empty cell. `None` stands for the first generation's lowest fitness.
    pub min_fitness: Option<f64>,
}

/// CMA-MAE, which fills an archive with fitter elites than MAP-Elites where gradients help.
pub type CmaMae = Illumination<Annealing>;

impl CmaMae {
    /// Starts a search over vectors of length `dimension`.
    pub fn new(settings: CmaMaeSettings, dimension: usize, scope: Scope) -> Self {
        let grid = settings.shared.grid.clone();
        Self::with_emitter(Annealing::new(settings, dimension), grid, scope)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Annealing {
    settings: CmaMaeSettings,
    dimension: usize,
    /// One that is missing starts anew, from a random elite if there is one.
    distributions: Vec<Distribution>,
    /// The samples of the last generation, distribution after distribution.
    samples: Vec<Sample>,
    empty_threshold: Option<f64>,
    thresholds: BTreeMap<usize, f64>,
}

impl Annealing {
    fn new(settings: CmaMaeSettings, dimension: usize) -> Self {
        Self {
            empty_threshold: settings.min_fitness,
            settings,
            dimension,
            distributions: Vec::new(),
            samples: Vec::new(),
            thresholds: BTreeMap::new(),
        }
    }

    /// Returns by how much each sample exceeds its cell's threshold, and raises the thresholds.
    fn improvements(&mut self, assessments: &[Assessment]) -> Vec<f64> {
        if self.empty_threshold.is_none() {
            let scores = assessments
                .iter()
                .filter_map(|assessment| valid_score(assessment.score));
            self.empty_threshold = scores.reduce(f64::min);
        }
        let mut improvements = Vec::with_capacity(assessments.len());
        for Assessment { score, measures } in assessments {
            let (Some(measures), Some(empty)) = (measures, self.empty_threshold) else {
                improvements.push(WORST);
                continue;
            };
            let cell = self.settings.shared.grid.cell(measures);
            let threshold = self.thresholds.entry(cell).or_insert(empty);
            let improvement = score - *threshold;
            *threshold += self.settings.learning_rate * improvement.max(0.0);
            improvements.push(improvement);
        }
        improvements
    }
}

impl Emitter for Annealing {
    fn ask(&mut self, archive: &Archive<Vec<f32>>, random: &mut ChaCha8Rng) -> Vec<Vec<f32>> {
        let DiversitySettings {
            population, sigma, ..
        } = self.settings.shared;
        while self.distributions.len() < self.settings.emitters {
            let mean = match archive.elites().choose(random) {
                Some(elite) => to_point(&elite.genome),
                None => vec![0.0; self.dimension],
            };
            self.distributions
                .push(Distribution::new(mean, sigma, population));
        }
        let mut generation = Vec::new();
        self.samples.clear();
        for distribution in &self.distributions {
            let samples = distribution.sample(population, random);
            generation.extend(samples.iter().map(|sample| distribution.genome_of(sample)));
            self.samples.extend(samples);
        }
        generation
    }

    fn tell(&mut self, _: &[Vec<f32>], assessments: &[Assessment], _: &mut ChaCha8Rng) {
        let DiversitySettings {
            population, sigma, ..
        } = self.settings.shared;
        let improvements = self.improvements(assessments);
        let mut shares = self
            .samples
            .chunks(population)
            .zip(improvements.chunks(population));
        self.distributions.retain_mut(|distribution| {
            let (samples, improvements) = shares.next().expect("each distribution has samples");
            let order = best_first(improvements);
            let ranked: Vec<_> = order.iter().map(|&index| &samples[index]).collect();
            let is_flat = improvements[order[0]] - improvements[order[population - 1]] < FLAT_RANGE;
            !is_flat && distribution.update(&ranked) && !distribution.is_degenerate(sigma)
        });
    }

    fn restarted(&self) -> Self {
        Self::new(self.settings.clone(), self.dimension)
    }
}
