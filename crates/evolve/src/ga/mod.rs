//! The steady-state genetic algorithm of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3. Two rival schemes for hard instances can take the place of its selection.

mod lexicase;
mod saw;

use std::collections::VecDeque;

use rand::seq::{IndexedRandom, index};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::exam::best_first;
use crate::network::{Network, Operator, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaSettings {
    /// At least 2.
    pub population: usize,
    pub selection: Selection,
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
            selection: Selection::Tournament,
            tournament: 2,
            crowding: 3,
            replacement: Replacement::Similar,
            trials: [1, 10, 100],
            retest_above: None,
        }
    }
}

/// How parents are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selection {
    Tournament,
    Lexicase,
    /// Tournaments, with weights on the instances that are adapted after each generation.
    Saw,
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
    /// The mean on each instance over all trials so far, and the objective of those.
    scores: Vec<f64>,
    fitness: f64,
    trials: u32,
    wanted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ga {
    settings: GaSettings,
    topology: Topology,
    scope: Scope,
    weights: saw::Weights,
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
            scope,
            weights: saw::Weights::equal(scope.instances),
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
        let parents = [self.select(), self.select()].map(|index| &self.population[index].network);
        operator.apply(&self.topology, parents, &mut self.random)
    }

    fn select(&mut self) -> usize {
        let fitness = |index: &usize| match self.settings.selection {
            Selection::Saw => self.weights.apply(&self.population[*index].scores),
            _ => self.population[*index].fitness,
        };
        if self.settings.selection == Selection::Lexicase {
            return lexicase::select(&score_rows(&self.population), &mut self.random);
        }
        let size = self.population.len();
        let entrants = index::sample(&mut self.random, size, self.settings.tournament.min(size));
        entrants.into_iter().max_by(|a, b| fitness(a).total_cmp(&fitness(b))).unwrap_or(0)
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

fn score_rows(population: &[Individual]) -> Vec<&[f64]> {
    population.iter().map(|member| &member.scores[..]).collect()
}

impl Search for Ga {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if self.newborn.is_empty() {
            let wanted = if self.scope.noisy { self.settings.trials[0] } else { 1 };
            self.newborn = self
                .give_birth()
                .into_iter()
                .map(|network| Individual {
                    network,
                    scores: vec![0.0; self.scope.instances],
                    fitness: 0.0,
                    trials: 0,
                    wanted,
                })
                .collect();
        }
        let mut batch = Batch::default();
        for child in self.newborn.iter().filter(|child| child.trials < child.wanted) {
            let instances = (child.trials..child.wanted).flat_map(|_| 0..self.scope.instances);
            batch.push(child.network.clone(), instances.map(|instance| (instance, self.random.next_u64())));
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        // Without noise, more trials would only repeat the first.
        let [_, careful, certain] = if self.scope.noisy { self.settings.trials } else { [1; 3] };
        let threshold = self.settings.retest_above.or_else(|| self.standing().mean).unwrap_or(f64::MAX);
        let mut outcomes = outcomes.iter();
        for child in self.newborn.iter_mut().filter(|child| child.trials < child.wanted) {
            child.scores.iter_mut().for_each(|score| *score *= f64::from(child.trials));
            for _ in child.trials..child.wanted {
                child.scores.iter_mut().zip(&mut outcomes).for_each(|(score, outcome)| *score += outcome.fitness);
            }
            child.scores.iter_mut().for_each(|score| *score /= f64::from(child.wanted));
            child.fitness = self.scope.objective.of(&child.scores);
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
        let generation_is_over = self.arrivals.is_multiple_of(self.settings.population);
        if generation_is_over && self.settings.selection == Selection::Saw {
            self.weights.adapt(&score_rows(&self.population));
        }
        generation_is_over
    }

    fn infuse(&mut self, network: Network) {
        self.infused.push_back(network);
    }

    fn champion(&self) -> Option<Network> {
        let best = self.population.get(self.best).or(self.newborn.first().filter(|child| child.trials > 0));
        best.map(|best| best.network.clone())
    }

    fn elite(&self, count: usize) -> Vec<Network> {
        let order = best_first(&self.population.iter().map(|member| member.fitness).collect::<Vec<_>>());
        let others =
            order.into_iter().filter(|&index| index != self.best).map(|index| self.population[index].network.clone());
        self.champion().into_iter().chain(others).take(count).collect()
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
