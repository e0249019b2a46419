//! The steady-state genetic algorithm of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3. Two rival schemes for hard instances can take the place of its selection.

mod birth;
mod lexicase;
mod saw;

use std::collections::VecDeque;

use rand::seq::IndexedRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::birth::{Birth, Individual};
use crate::exam::best_first;
use crate::network::{Network, Operator, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

/// Births that do not depend on each other share a batch. It looks so far ahead for them, and stops at so many trials.
const BIRTHS_AT_ONCE: usize = 32;
const TRIALS_AT_ONCE: u64 = 128;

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
    /// `None` stands for the population's mean when the generation began.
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
pub struct Ga {
    settings: GaSettings,
    topology: Topology,
    scope: Scope,
    weights: saw::Weights,
    infused: VecDeque<Network>,
    population: Vec<Individual>,
    best: usize,
    /// The population's mean when this generation began.
    last_mean: Option<f64>,
    /// Under way, the oldest first. Their children join the population in this order.
    births: VecDeque<Birth>,
    /// How many of them the last batch reached.
    asked: usize,
    arrivals: usize,
}

impl Ga {
    pub fn new(settings: GaSettings, topology: Topology, scope: Scope) -> Self {
        Self {
            settings,
            topology,
            scope,
            weights: saw::Weights::equal(scope.instances),
            infused: VecDeque::new(),
            population: Vec::new(),
            best: 0,
            last_mean: None,
            births: VecDeque::new(),
            asked: 0,
            arrivals: 0,
        }
    }

    /// Every member, with its estimated fitness.
    pub fn population(&self) -> impl Iterator<Item = (&Network, f64)> {
        self.population.iter().map(|member| (&member.network, member.fitness))
    }

    /// Without noise, more trials would only repeat the first.
    fn trials(&self) -> [u32; 3] {
        if self.scope.noisy { self.settings.trials } else { [1; 3] }
    }

    /// Work under way is lost when the budget ends, so a batch aims at no more than a thousandth of it.
    fn trials_at_once(&self) -> usize {
        let affordable = self.scope.budget.map_or(u64::MAX, |budget| budget / self.scope.steps_per_trial / 1000);
        affordable.clamp(1, TRIALS_AT_ONCE) as usize
    }

    fn begin_birth(&mut self) {
        let earlier = self.arrivals + self.births.len();
        let mut birth = Birth::new(&self.settings, self.scope.seed, earlier);
        let founder =
            || (earlier < self.settings.population).then(|| Network::random(&self.topology, &mut birth.random));
        if let Some(network) = self.infused.pop_front().or_else(founder) {
            birth.deliver(vec![network], self.scope.instances, self.trials()[0]);
        }
        self.births.push_back(birth);
    }

    /// Breeds a birth's children, unless its choice of parents depends on a member that is `in_doubt`.
    fn breed(&mut self, place: usize, in_doubt: &[bool]) {
        let (wanted, birth) = (self.trials()[0], &mut self.births[place]);
        let selection = self.settings.selection;
        let must_wait = match selection {
            Selection::Lexicase => place > 0,
            _ => birth.entrants.iter().flatten().any(|&member| in_doubt[member]),
        };
        if must_wait {
            return;
        }
        let fitness = |index: usize| match selection {
            Selection::Saw => self.weights.apply(&self.population[index].scores),
            _ => self.population[index].fitness,
        };
        let parents = birth.entrants.each_ref().map(|entrants| match selection {
            Selection::Lexicase => lexicase::select(&score_rows(&self.population), &mut birth.random),
            _ => entrants.iter().copied().max_by(|&a, &b| fitness(a).total_cmp(&fitness(b))).unwrap_or(0),
        });
        let operator = *Operator::ALL.choose(&mut birth.random).expect("there are operators");
        let parents = parents.map(|index| &self.population[index].network);
        let children = operator.apply(&self.topology, parents, &mut birth.random);
        birth.deliver(children, self.scope.instances, wanted);
    }

    /// Lets the oldest birth's better child join, or has it tried further if it would be the best.
    fn admit(&mut self, mut birth: Birth) {
        let children = birth.children.drain(..);
        let mut child = children.max_by(|a, b| a.fitness.total_cmp(&b.fitness)).expect("it was tested");
        let is_best = self.population.get(self.best).is_none_or(|best| child.fitness > best.fitness);
        if is_best && child.trials < self.trials()[2] {
            child.wanted = self.trials()[2];
            birth.children.push(child);
            return self.births.push_front(birth);
        }
        let mut place = self.population.len();
        if place < self.settings.population {
            self.population.push(child);
        } else {
            place = birth.victim(&child.network, &self.settings, &self.population, self.best);
            self.population[place] = child;
        }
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
        let (mut batch, size) = (Batch::default(), self.settings.population);
        // The members that an earlier birth may yet replace.
        let mut in_doubt = vec![false; size];
        let reach = BIRTHS_AT_ONCE.min(size - self.arrivals % size);
        self.asked = 0;
        while self.asked < reach && batch.trials.len() < self.trials_at_once() {
            if self.asked == self.births.len() {
                self.begin_birth();
            }
            if self.births[self.asked].children.is_empty() {
                self.breed(self.asked, &in_doubt);
            }
            let birth = &mut self.births[self.asked];
            if !birth.crowd.iter().any(|&member| in_doubt[member]) {
                birth.narrow_crowd(&self.settings, &self.population, self.best);
            }
            birth.crowd.iter().for_each(|&member| in_doubt[member] = true);
            birth.ask(&mut batch);
            self.asked += 1;
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let (mut outcomes, careful, before) = (outcomes.iter(), self.trials()[1], self.arrivals);
        let threshold = self.settings.retest_above.or(self.last_mean).unwrap_or(f64::MAX);
        for birth in self.births.iter_mut().take(self.asked) {
            birth.tell(&mut outcomes, &self.scope, threshold, careful);
        }
        while self.births.front().is_some_and(Birth::is_tested)
            && let Some(birth) = self.births.pop_front()
        {
            self.admit(birth);
        }
        let generation_is_over = self.arrivals > before && self.arrivals.is_multiple_of(self.settings.population);
        if generation_is_over {
            self.last_mean = self.standing().mean;
            if self.settings.selection == Selection::Saw {
                self.weights.adapt(&score_rows(&self.population));
            }
        }
        generation_is_over
    }

    fn infuse(&mut self, network: Network) {
        self.infused.push_back(network);
    }

    fn champion(&self) -> Option<Network> {
        let firstborn = self.births.front().and_then(|birth| birth.children.first());
        let best = self.population.get(self.best).or(firstborn.filter(|child| child.trials > 0));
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
