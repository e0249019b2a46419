//! One birth, from its draws to its child's last trial.
//!
//! Each birth has its own random numbers. So it comes out the same whether it runs alone, or beside earlier births
//! that cannot replace any member that it looks at.

use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{GaSettings, Replacement};
use crate::network::Network;
use crate::problem::{Batch, Outcome};
use crate::search::Scope;
use crate::seed::derive_seed;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Individual {
    pub network: Network,
    /// The mean on each instance over all trials so far, and the objective of those.
    pub scores: Vec<f64>,
    pub fitness: f64,
    pub trials: u32,
    pub wanted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Birth {
    pub random: ChaCha8Rng,
    /// The members that meet in each parent's tournament.
    pub entrants: [Vec<usize>; 2],
    /// The members that its child may replace. One more is drawn than counts, since the best is passed over.
    pub crowd: Vec<usize>,
    /// One, or the two of a crossover. None until the parents are known.
    pub children: Vec<Individual>,
}

impl Birth {
    /// The birth that follows `earlier` ones. Those of the first population draw no members.
    pub fn new(settings: &GaSettings, seed: u64, earlier: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(derive_seed(seed, &[earlier as u64]));
        let members = if earlier < settings.population { 0 } else { settings.population };
        let [first, second, crowd] = [settings.tournament, settings.tournament, settings.crowding + 1]
            .map(|count| index::sample(&mut random, members, count.min(members)).into_vec());
        Self { random, entrants: [first, second], crowd, children: Vec::new() }
    }

    pub fn deliver(&mut self, networks: Vec<Network>, instances: usize, wanted: u32) {
        let child = |network| Individual { network, scores: vec![0.0; instances], fitness: 0.0, trials: 0, wanted };
        self.children = networks.into_iter().map(child).collect();
    }

    pub fn is_tested(&self) -> bool {
        !self.children.is_empty() && self.children.iter().all(|child| child.trials == child.wanted)
    }

    pub fn ask(&mut self, batch: &mut Batch<Network>) {
        for child in self.children.iter().filter(|child| child.trials < child.wanted) {
            let instances = (child.trials..child.wanted).flat_map(|_| 0..child.scores.len());
            batch.push(child.network.clone(), instances.map(|instance| (instance, self.random.next_u64())));
        }
    }

    /// Takes the outcomes that it asked for. A child above `threshold` then wants `careful` trials.
    pub fn tell(&mut self, outcomes: &mut std::slice::Iter<Outcome>, scope: &Scope, threshold: f64, careful: u32) {
        for child in self.children.iter_mut().filter(|child| child.trials < child.wanted) {
            child.scores.iter_mut().for_each(|score| *score *= f64::from(child.trials));
            for _ in child.trials..child.wanted {
                child.scores.iter_mut().zip(&mut *outcomes).for_each(|(score, outcome)| *score += outcome.score());
            }
            child.scores.iter_mut().for_each(|score| *score /= f64::from(child.wanted));
            child.fitness = scope.objective.of(&child.scores);
            child.trials = child.wanted;
            if child.fitness > threshold {
                child.wanted = child.wanted.max(careful);
            }
        }
    }

    /// The member that a child would replace.
    pub fn victim(&self, child: &Network, settings: &GaSettings, population: &[Individual], best: usize) -> usize {
        let rank = |index: usize| match settings.replacement {
            Replacement::Similar => population[index].network.distance_squared(child),
            Replacement::Worst => population[index].fitness,
        };
        let drawn = self.crowd.iter().filter(|&&index| index != best).take(settings.crowding);
        let ranked = drawn.map(|&index| (rank(index), index));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).expect("crowding draws at least one").1
    }

    /// Leaves in the crowd only the children's victims, so that later births need not wait for the rest.
    /// No earlier birth may be able to replace any of the crowd.
    pub fn narrow_crowd(&mut self, settings: &GaSettings, population: &[Individual], best: usize) {
        // The best may yet lose its title, and with it its protection.
        if (1..self.crowd.len()).contains(&self.children.len()) && !self.crowd.contains(&best) {
            let victims: Vec<_> =
                self.children.iter().map(|child| self.victim(&child.network, settings, population, best)).collect();
            self.crowd.retain(|member| victims.contains(member));
        }
    }
}
