//! Speciation and fitness sharing, which protect a new structure until its weights have been tuned.

use serde::{Deserialize, Serialize};

use super::genome::Genome;
use crate::problem::valid_score;
use crate::ranking::best_first;
use crate::statistics::mean;

/// The threshold of compatibility moves so that there is one species for about this many members.
const MEMBERS_PER_SPECIES: usize = 15;
const FIRST_THRESHOLD: f64 = 0.5;
/// The factor by which it moves in a generation.
const THRESHOLD_STEP: f64 = 1.1;
/// A species that has not improved for this many generations dies out, unless it is the best.
const STAGNATION_GENERATIONS: u32 = 15;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Species {
    /// Its best member of the last generation, to which the next one is compared.
    representative: Genome,
    highest_score: Option<f64>,
    stagnant_generations: u32,
}

/// One species' part in the next generation.
pub(super) struct Brood {
    /// Its members' positions in the population, the best first.
    pub members: Vec<usize>,
    pub children: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Speciation {
    species: Vec<Species>,
    threshold: f64,
}

impl Speciation {
    pub fn new() -> Self {
        Self {
            species: Vec::new(),
            threshold: FIRST_THRESHOLD,
        }
    }

    /// Sorts a population into species, and divides `children` among those that go on.
    pub fn broods(&mut self, population: &[Genome], scores: &[f64], children: usize) -> Vec<Brood> {
        let ranking = best_first(scores);
        let groups = self.sort(population, &ranking);
        let found = groups.iter().filter(|members| !members.is_empty()).count();
        if found * MEMBERS_PER_SPECIES > children {
            self.threshold *= THRESHOLD_STEP;
        } else {
            self.threshold /= THRESHOLD_STEP;
        }

        let mut survivors = Vec::new();
        for (mut species, members) in std::mem::take(&mut self.species).into_iter().zip(groups) {
            let Some(&best) = members.first() else {
                continue;
            };
            species.representative = population[best].clone();
            species.stagnant_generations += 1;
            if Some(scores[best]) > species.highest_score {
                species.highest_score = Some(scores[best]);
                species.stagnant_generations = 0;
            }
            if species.stagnant_generations < STAGNATION_GENERATIONS || best == ranking[0] {
                self.species.push(species);
                survivors.push(members);
            }
        }
        divide(survivors, scores, children)
    }

    /// Returns the members of each species, best first. A genome that fits none founds its own.
    fn sort(&mut self, population: &[Genome], ranking: &[usize]) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.species.len()];
        for &member in ranking {
            let genome = &population[member];
            let is_compatible =
                |species: &Species| species.representative.distance(genome) < self.threshold;
            if let Some(position) = self.species.iter().position(is_compatible) {
                groups[position].push(member);
            } else {
                groups.push(vec![member]);
                self.species.push(Species {
                    representative: genome.clone(),
                    highest_score: None,
                    stagnant_generations: 0,
                });
            }
        }
        groups
    }
}

/// Gives each species children in proportion to its mean score, counted from the lowest score.
fn divide(groups: Vec<Vec<usize>>, scores: &[f64], children: usize) -> Vec<Brood> {
    let lowest = scores
        .iter()
        .copied()
        .filter_map(valid_score)
        .fold(f64::MAX, f64::min);
    let shared_fitness = |members: &Vec<usize>| {
        let surpluses: Vec<_> = members
            .iter()
            .map(|&member| (scores[member] - lowest).max(0.0))
            .collect();
        // On a flat landscape, every species gets the same share.
        mean(&surpluses) + f64::MIN_POSITIVE
    };
    let shares: Vec<_> = groups.iter().map(shared_fitness).collect();
    let total: f64 = shares.iter().sum();
    let mut share_so_far = 0.0;
    let mut children_so_far = 0;
    let mut broods = Vec::new();
    for (members, share) in groups.into_iter().zip(shares) {
        share_so_far += share;
        let children_up_to_here = (share_so_far / total * children as f64).round() as usize;
        broods.push(Brood {
            members,
            children: children_up_to_here - children_so_far,
        });
        children_so_far = children_up_to_here;
    }
    broods
}
