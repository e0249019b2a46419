//! The steady-state genetic algorithm of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3.

use std::collections::VecDeque;

use rand::seq::{IndexedRandom, index};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::network::{Network, Operator, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaSettings {
    /// At least 2.
    pub population: usize,
    pub tournament: usize,
    /// A child replaces one of this many members, drawn at random from all but the best.
    pub crowding: usize,
    pub replacement: Replacement,
    /// Trials per instance: at first, above `retest_above`, and for what would be a new best.
    pub trials: [u32; 3],
    /// `None` stands for the population's mean.
    pub retest_above: Option<f64>,
}

impl Default for GaSettings {
    /// The paper's values, but for its threshold of 250, which belongs to its task.
    fn default() -> Self {
        Self {
            population: 100,
            tournament: 2,
            crowding: 3,
            replacement: Replacement::Similar,
            trials: [1, 10, 100],
            retest_above: None,
        }
    }
}

/// Which of the members drawn for crowding a child replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Replacement {
    Similar,
    Worst,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Individual {
    network: Network,
    /// The mean over all instances and trials so far.
    fitness: f64,
    trials: u32,
    wanted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ga {
    settings: GaSettings,
    topology: Topology,
    instances: usize,
    random: ChaCha8Rng,
    infused: VecDeque<Network>,
    population: Vec<Individual>,
    best: usize,
    /// One child, or the two of a crossover, on trial.
    newborn: Vec<Individual>,
    arrivals: usize,
}

impl Ga {
    pub fn new(settings: GaSettings, topology: Topology, scope: Scope) -> Self {
        Self {
            settings,
            topology,
            instances: scope.instances,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            infused: VecDeque::new(),
            population: Vec::new(),
            best: 0,
            newborn: Vec::new(),
            arrivals: 0,
        }
    }

    /// Every member, with its estimated fitness.
    pub fn population(&self) -> impl Iterator<Item = (&Network, f64)> {
        self.population.iter().map(|member| (&member.network, member.fitness))
    }

    fn give_birth(&mut self) -> Vec<Network> {
        if let Some(network) = self.infused.pop_front() {
            return vec![network];
        }
        if self.population.len() < self.settings.population {
            return vec![Network::random(&self.topology, &mut self.random)];
        }
        let operator = *Operator::ALL.choose(&mut self.random).expect("there are operators");
        let parents = [self.tournament(), self.tournament()].map(|index| &self.population[index].network);
        operator.apply(&self.topology, parents, &mut self.random)
    }

    fn tournament(&mut self) -> usize {
        let size = self.population.len();
        let entrants = index::sample(&mut self.random, size, self.settings.tournament.min(size));
        entrants
            .into_iter()
            .max_by(|&a, &b| self.population[a].fitness.total_cmp(&self.population[b].fitness))
            .unwrap_or(0)
    }

    fn victim(&mut self, child: &Network) -> usize {
        let others = self.population.len() - 1;
        let drawn = index::sample(&mut self.random, others, self.settings.crowding.min(others));
        let rank = |index: usize| match self.settings.replacement {
            Replacement::Similar => self.population[index].network.distance_squared(child),
            Replacement::Worst => self.population[index].fitness,
        };
        let ranked =
            drawn.into_iter().map(|index| index + usize::from(index >= self.best)).map(|index| (rank(index), index));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).expect("crowding draws at least one").1
    }

    fn beats_best(&self, fitness: f64) -> bool {
        self.population.get(self.best).is_none_or(|best| fitness > best.fitness)
    }

    fn admit(&mut self, child: Individual) {
        let is_best = self.beats_best(child.fitness);
        let place = if self.population.len() < self.settings.population {
            self.population.push(child);
            self.population.len() - 1
        } else {
            let place = self.victim(&child.network);
            self.population[place] = child;
            place
        };
        if is_best {
            self.best = place;
        }
        self.arrivals += 1;
    }
}

impl Search for Ga {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if self.newborn.is_empty() {
            let wanted = self.settings.trials[0];
            self.newborn = self
                .give_birth()
                .into_iter()
                .map(|network| Individual { network, fitness: 0.0, trials: 0, wanted })
                .collect();
        }
        let mut batch = Batch::default();
        for child in self.newborn.iter().filter(|child| child.trials < child.wanted) {
            let instances = (child.trials..child.wanted).flat_map(|_| 0..self.instances);
            batch.push(child.network.clone(), instances.map(|instance| (instance, self.random.next_u64())));
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let [_, careful, certain] = self.settings.trials;
        let threshold = self.settings.retest_above.or_else(|| self.standing().mean).unwrap_or(f64::MAX);
        let mut outcomes = outcomes.iter();
        for child in self.newborn.iter_mut().filter(|child| child.trials < child.wanted) {
            let count = (child.wanted - child.trials) as usize * self.instances;
            let sum = outcomes.by_ref().take(count).map(|outcome| outcome.fitness).sum::<f64>() / self.instances as f64;
            child.fitness = (child.fitness * f64::from(child.trials) + sum) / f64::from(child.wanted);
            child.trials = child.wanted;
            if child.fitness > threshold {
                child.wanted = child.wanted.max(careful);
            }
        }
        if self.newborn.iter().any(|child| child.trials < child.wanted) {
            return false;
        }
        let mut child =
            self.newborn.drain(..).max_by(|a, b| a.fitness.total_cmp(&b.fitness)).expect("tell follows ask");
        if child.trials < certain && self.beats_best(child.fitness) {
            child.wanted = certain;
            self.newborn.push(child);
            return false;
        }
        self.admit(child);
        self.arrivals.is_multiple_of(self.settings.population)
    }

    fn infuse(&mut self, network: Network) {
        self.infused.push_back(network);
    }

    fn champion(&self) -> Option<Network> {
        let best = self.population.get(self.best).or(self.newborn.first().filter(|child| child.trials > 0));
        best.map(|best| best.network.clone())
    }

    fn standing(&self) -> Standing {
        Standing::of(
            self.population.get(self.best).map(|best| best.fitness),
            self.population.iter().map(|member| member.fitness),
        )
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings.clone(), self.topology, scope)
    }
}
