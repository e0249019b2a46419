//! Stanley and Miikkulainen, "Evolving Neural Networks through Augmenting Topologies" (2002).
//!
//! Networks start with no hidden node, and grow by mutation ([`mutation`]). Historical markings let
//! different structures be crossed ([`genome`]), and species protect new ones ([`species`]). The
//! rates are not the paper's, but were tuned on robots.

mod genome;
mod mutation;
mod species;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::genome::{Genome, Innovations};
use self::species::{Brood, Speciation};
use crate::leaders::Leaders;
use crate::network::{Network, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};
use crate::strategy::StrategySettings;

/// The share of a species, from its best on, that may breed.
const SURVIVAL_SHARE: f64 = 0.2;
/// The chance that a child has two parents.
const CROSSOVER_CHANCE: f64 = 0.75;

/// NEAT, which evolves a network's structure together with its weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neat {
    settings: StrategySettings,
    topology: Topology,
    random: ChaCha8Rng,
    population: Vec<Genome>,
    speciation: Speciation,
    innovations: Innovations,
    leaders: Leaders<Genome>,
}

impl Neat {
    /// Starts a search for networks that fit into `topology`, which must be a cascade. Its hidden
    /// nodes are the most that a network can grow.
    pub fn new(settings: StrategySettings, topology: Topology, scope: Scope) -> Self {
        assert!(topology.is_cascade(), "NEAT's networks need a cascade");
        Self {
            settings,
            topology,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            population: Vec::new(),
            speciation: Speciation::new(),
            innovations: Innovations::default(),
            leaders: Leaders::new(scope),
        }
    }

    /// Adds a species' children to the population. The first is a copy of its best member.
    fn breed(&mut self, brood: &Brood, parents: &[Genome]) {
        let breeders = (SURVIVAL_SHARE * brood.members.len() as f64).ceil() as usize;
        let breeders = breeders.max(2).min(brood.members.len());
        let parent = |rank: usize| &parents[brood.members[rank]];
        let random = &mut self.random;
        for number in 0..brood.children {
            if number == 0 {
                self.population.push(parent(0).clone());
                continue;
            }
            let first = random.random_range(0..breeders);
            let second = random.random_range(0..breeders);
            let mut child = if random.random_bool(CROSSOVER_CHANCE) {
                parent(first.min(second)).crossed_with(parent(first.max(second)), random)
            } else {
                parent(first).clone()
            };
            child.mutate(
                self.settings.sigma as f32,
                &self.topology,
                &mut self.innovations,
                random,
            );
            self.population.push(child);
        }
    }
}

impl Search for Neat {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        while self.population.len() < self.settings.population {
            self.population
                .push(Genome::minimal(&self.topology, &mut self.random));
        }
        let batch = self.leaders.ask(&self.population, &mut self.random);
        batch.map(|genome| genome.network(&self.topology))
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let parents = std::mem::take(&mut self.population);
        let assessments = self.leaders.tell(&parents, outcomes);
        let scores: Vec<_> = assessments
            .iter()
            .map(|assessment| assessment.score)
            .collect();
        for brood in self
            .speciation
            .broods(&parents, &scores, self.settings.population)
        {
            self.breed(&brood, &parents);
        }
        true
    }

    fn infuse(&mut self, network: Network) {
        self.population
            .push(Genome::of_network(&network, &self.topology));
    }

    fn champion(&self) -> Option<Network> {
        Some(self.leaders.champion()?.network(&self.topology))
    }

    fn standing(&self) -> Standing {
        self.leaders.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.topology.clone(), scope)
    }
}
