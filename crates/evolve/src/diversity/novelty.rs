//! Lehman and Stanley, "Abandoning Objectives: Evolution Through the Search for Novelty Alone"
//! (2011), on vectors of a fixed length.
//!
//! A behaviour's novelty is its mean distance to the nearest behaviours among the population and a
//! sample of the past. Fitness decides nothing here. It only picks the champion and the elites.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::grid::Grid;
use super::illumination::{Emitter, Illumination};
use super::settings::DiversitySettings;
use crate::leaders::Assessment;
use crate::ranking::best_first;
use crate::search::Scope;
use crate::vector::{mutated, random_genome, to_point};

/// The paper's number of nearest neighbours.
const NEIGHBOURS: usize = 15;
/// The chance that a child's behaviour is remembered.
const REMEMBER_CHANCE: f64 = 0.05;
/// Beyond this many, a new behaviour replaces a random old one, so that generations stay cheap.
const MOST_REMEMBERED: usize = 1000;

/// Novelty search: the most novel of the parents and their children are the next parents.
pub type NoveltySearch = Illumination<Novelty>;

impl NoveltySearch {
    /// Starts a search over vectors of length `dimension`.
    pub fn new(settings: DiversitySettings, dimension: usize, scope: Scope) -> Self {
        let grid = settings.grid.clone();
        Self::with_emitter(Novelty::new(settings, dimension), grid, scope)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    genome: Vec<f32>,
    /// Its measures as shares of their ranges, so that no unit outweighs another. Beyond a range
    /// nothing is novel, or the search would only run away.
    behaviour: Vec<f64>,
}

impl Member {
    fn new(genome: &[f32], measures: &[f64], grid: &Grid) -> Self {
        let shares = grid
            .0
            .iter()
            .zip(measures)
            .map(|(axis, &value)| axis.share(value).clamp(0.0, 1.0));
        Self {
            genome: genome.to_vec(),
            behaviour: shares.collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Novelty {
    settings: DiversitySettings,
    dimension: usize,
    parents: Vec<Member>,
    remembered: Vec<Vec<f64>>,
}

impl Novelty {
    fn new(settings: DiversitySettings, dimension: usize) -> Self {
        Self {
            settings,
            dimension,
            parents: Vec::new(),
            remembered: Vec::new(),
        }
    }

    fn remember(&mut self, behaviour: &[f64], random: &mut ChaCha8Rng) {
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered
                .swap_remove(random.random_range(0..MOST_REMEMBERED));
        }
        self.remembered.push(behaviour.to_vec());
    }

    /// Returns the novelty of each of the parents.
    fn novelties(&self) -> Vec<f64> {
        let behaviours = || self.parents.iter().map(|member| &member.behaviour);
        // One list for each measure lets the distances be computed in vectors.
        let column = |axis: usize| {
            behaviours()
                .chain(&self.remembered)
                .map(|other| other[axis])
                .collect()
        };
        let columns: Vec<Vec<f64>> = (0..self.settings.grid.0.len()).map(column).collect();
        let mut squares = vec![0.0; self.parents.len() + self.remembered.len()];
        let novelty = |behaviour: &Vec<f64>| {
            squares.fill(0.0);
            for (column, own) in columns.iter().zip(behaviour) {
                for (square, other) in squares.iter_mut().zip(column) {
                    *square += (own - other) * (own - other);
                }
            }
            // The nearest of all is the member itself.
            lowest(&squares, NEIGHBOURS + 1)
                .into_iter()
                .map(f64::sqrt)
                .sum::<f64>()
        };
        behaviours().map(novelty).collect()
    }
}

/// Returns the lowest `count` of some values, in order.
fn lowest(values: &[f64], count: usize) -> Vec<f64> {
    let mut lowest = Vec::with_capacity(count + 1);
    let mut bound = f64::INFINITY;
    for &value in values {
        if value < bound {
            lowest.insert(lowest.partition_point(|&kept| kept <= value), value);
            lowest.truncate(count);
            bound = lowest.get(count - 1).copied().unwrap_or(bound);
        }
    }
    lowest
}

impl Emitter for Novelty {
    fn ask(&mut self, archive: &Archive<Vec<f32>>, random: &mut ChaCha8Rng) -> Vec<Vec<f32>> {
        let DiversitySettings {
            ref grid,
            population,
            sigma,
        } = self.settings;
        if self.parents.is_empty() {
            // So far the archive holds only the infused genomes.
            let infused = archive.elites().iter();
            self.parents = infused
                .map(|elite| Member::new(&elite.genome, &elite.measures, grid))
                .collect();
            return (0..population)
                .map(|_| random_genome(self.dimension, random))
                .collect();
        }
        let child = |_| {
            let parent = self.parents.choose(random).expect("there are parents");
            mutated(&to_point(&parent.genome), sigma, random)
        };
        (0..population).map(child).collect()
    }

    fn tell(
        &mut self,
        generation: &[Vec<f32>],
        assessments: &[Assessment],
        random: &mut ChaCha8Rng,
    ) {
        let first_child = self.parents.len();
        for (genome, assessment) in generation.iter().zip(assessments) {
            if let Some(measures) = &assessment.measures {
                self.parents
                    .push(Member::new(genome, measures, &self.settings.grid));
            }
        }
        let ranking = best_first(&self.novelties());
        let candidates = std::mem::take(&mut self.parents);
        for child in &candidates[first_child..] {
            if random.random_bool(REMEMBER_CHANCE) {
                self.remember(&child.behaviour, random);
            }
        }
        let survivors = ranking.into_iter().take(self.settings.population);
        self.parents = survivors.map(|index| candidates[index].clone()).collect();
    }

    fn restarted(&self) -> Self {
        Self::new(self.settings.clone(), self.dimension)
    }
}
