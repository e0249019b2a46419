//! Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary Learning", section 2.3.
//!
//! The algorithm is steady-state. It repeats one *birth*, whose steps stand below in order:
//!
//! 1. Select two parents, each by a tournament of size 2.
//! 2. Apply one randomly chosen genetic operator, which gives one child or two.
//! 3. Evaluate each child with 1 trial on every instance, and with 10 if it passes a threshold.
//! 4. Keep the better child. If it may be the best of the population, evaluate it with 100 trials.
//! 5. Let it replace a member by crowding with a factor of 3. The best member is never replaced.
//!
//! A generation is as many births as there are members. The numbers are the defaults of
//! [`GaSettings`], and the paper's six operators are in `network/operators.rs`.

use std::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::individual::Individual;
use super::settings::{GaSettings, Replacement, Selection};
use super::{lexicase, saw};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Standing};
use crate::seed::derive_seed;
use crate::variation::Variation;

/// The making of one new member of the population.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Birth<G> {
    /// Each birth has its own generator, so its draws do not depend on when it runs.
    random: ChaCha8Rng,
    /// The members that meet in each parent's tournament.
    pub tournaments: [Vec<usize>; 2],
    /// The members that the child may replace. There is one spare, in case the best is among them.
    pub crowd: Vec<usize>,
    /// This is empty until the parents have bred.
    pub children: Vec<Individual<G>>,
}

impl<G: Clone> Birth<G> {
    pub fn is_evaluated(&self) -> bool {
        !self.children.is_empty() && !self.children.iter().any(Individual::needs_trials)
    }
}

/// The population, and the steps that change it. Members are named by their index.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "V: Serialize, V::Genome: Serialize",
    deserialize = "V: Deserialize<'de>, V::Genome: Deserialize<'de>"
))]
pub(super) struct SteadyState<V: Variation> {
    pub settings: GaSettings,
    pub variation: V,
    pub scope: Scope,
    /// Genomes from elsewhere, which are born before any others (section 2.4).
    pub infused: VecDeque<V::Genome>,
    pub population: Vec<Individual<V::Genome>>,
    /// The index of the best member.
    pub best: usize,
    pub completed_births: usize,
    /// The population's mean fitness at the start of this generation.
    last_mean: Option<f64>,
    saw_weights: saw::Weights,
}

impl<V: Variation> SteadyState<V> {
    pub fn new(settings: GaSettings, variation: V, scope: Scope) -> Self {
        Self {
            settings,
            variation,
            scope,
            infused: VecDeque::new(),
            population: Vec::new(),
            best: 0,
            completed_births: 0,
            last_mean: None,
            saw_weights: saw::Weights::equal(scope.instances),
        }
    }

    /// Begins the birth with this number, counted from 0, by drawing its tournaments and its crowd.
    ///
    /// An infused genome or a member of the first population has no parents, and skips to step 3.
    pub fn begin_birth(&mut self, number: usize) -> Birth<V::Genome> {
        let mut random = ChaCha8Rng::seed_from_u64(derive_seed(self.scope.seed, &[number as u64]));
        let is_first_population = number < self.settings.population;
        let members = if is_first_population {
            0
        } else {
            self.settings.population
        };
        let mut draw =
            |count: usize| index::sample(&mut random, members, count.min(members)).into_vec();
        let tournaments = [
            draw(self.settings.tournament),
            draw(self.settings.tournament),
        ];
        let crowd = draw(self.settings.crowding + 1);

        let mut children = Vec::new();
        if let Some(genome) = self.infused.pop_front() {
            children.push(self.new_individual(genome));
        } else if is_first_population {
            children.push(self.new_individual(self.variation.random_genome(&mut random)));
        }
        Birth {
            random,
            tournaments,
            crowd,
            children,
        }
    }

    /// Step 1: selects a parent.
    fn select(&self, tournament: &[usize], random: &mut ChaCha8Rng) -> &V::Genome {
        let winner = match self.settings.selection {
            Selection::Tournament => self.tournament_winner(tournament, |member| member.fitness),
            Selection::Saw => {
                self.tournament_winner(tournament, |member| self.saw_weights.apply(&member.scores))
            }
            Selection::Lexicase => lexicase::select(&score_rows(&self.population), random),
        };
        &self.population[winner].genome
    }

    fn tournament_winner(
        &self,
        tournament: &[usize],
        fitness: impl Fn(&Individual<V::Genome>) -> f64,
    ) -> usize {
        let fitness = |member: usize| fitness(&self.population[member]);
        tournament
            .iter()
            .copied()
            .max_by(|&a, &b| fitness(a).total_cmp(&fitness(b)))
            .unwrap_or(0)
    }

    /// Step 2: applies a genetic operator to two selected parents.
    pub fn breed(&self, birth: &mut Birth<V::Genome>) {
        let first = self.select(&birth.tournaments[0], &mut birth.random);
        let second = self.select(&birth.tournaments[1], &mut birth.random);
        for genome in self.variation.offspring([first, second], &mut birth.random) {
            birth.children.push(self.new_individual(genome));
        }
        assert!(
            !birth.children.is_empty(),
            "`Variation::offspring` must return at least one child"
        );
    }

    /// Step 3, first half: asks for the trials that the children still need.
    pub fn ask_trials(&self, birth: &mut Birth<V::Genome>, batch: &mut Batch<V::Genome>) {
        for child in birth.children.iter().filter(|child| child.needs_trials()) {
            child.ask(batch, &mut birth.random);
        }
    }

    /// Step 3, second half: takes their outcomes. A child above the threshold needs more trials.
    pub fn tell_trials(
        &self,
        birth: &mut Birth<V::Genome>,
        outcomes: &mut std::slice::Iter<Outcome>,
    ) {
        let [_, trials_above_threshold, _] = self.trials();
        let threshold = self
            .settings
            .retest_above
            .or(self.last_mean)
            .unwrap_or(f64::MAX);
        for child in birth
            .children
            .iter_mut()
            .filter(|child| child.needs_trials())
        {
            child.tell(outcomes, self.scope.objective);
            if child.fitness > threshold {
                child.require_trials(trials_above_threshold);
            }
        }
    }

    /// Step 4: keeps only the better child. One that may be the new best needs more trials.
    pub fn keep_better_child(&self, birth: &mut Birth<V::Genome>) {
        let [_, _, trials_for_best] = self.trials();
        let better = birth
            .children
            .drain(..)
            .max_by(|a, b| a.fitness.total_cmp(&b.fitness));
        let mut child = better.expect("an evaluated birth has a child");
        if self.beats_best(&child) {
            child.require_trials(trials_for_best);
        }
        birth.children.push(child);
    }

    /// Step 5: puts the child into the population, in place of a member once that is full.
    pub fn insert_child(&mut self, mut birth: Birth<V::Genome>) {
        let child = birth.children.pop().expect("step 4 leaves one child");
        let is_best = self.beats_best(&child);
        let index = if self.population.len() < self.settings.population {
            self.population.push(child);
            self.population.len() - 1
        } else {
            let replaced = self.member_to_replace(&birth.crowd, &child.genome);
            self.population[replaced] = child;
            replaced
        };
        if is_best {
            self.best = index;
        }
        self.completed_births += 1;
        if self.births_into_generation() == 0 {
            self.end_generation();
        }
    }

    /// Crowding with elitism: chooses the member of `crowd` to give way to `child`, never the best.
    pub fn member_to_replace(&self, crowd: &[usize], child: &V::Genome) -> usize {
        let key = |member: usize| match self.settings.replacement {
            Replacement::Similar => self
                .variation
                .distance(&self.population[member].genome, child),
            Replacement::Worst => self.population[member].fitness,
        };
        let candidates = crowd
            .iter()
            .filter(|&&member| member != self.best)
            .take(self.settings.crowding);
        let lowest = candidates
            .map(|&member| (key(member), member))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        lowest.expect("crowding draws at least one member").1
    }

    fn end_generation(&mut self) {
        self.last_mean = self.standing().mean;
        if self.settings.selection == Selection::Saw {
            self.saw_weights.adapt(&score_rows(&self.population));
        }
    }

    /// Returns how many births of the current generation are complete.
    pub fn births_into_generation(&self) -> usize {
        self.completed_births % self.settings.population
    }

    pub fn standing(&self) -> Standing {
        let best = self.population.get(self.best).map(|best| best.fitness);
        Standing::of(best, self.population.iter().map(|member| member.fitness))
    }

    fn beats_best(&self, child: &Individual<V::Genome>) -> bool {
        self.population
            .get(self.best)
            .is_none_or(|best| child.fitness > best.fitness)
    }

    fn new_individual(&self, genome: V::Genome) -> Individual<V::Genome> {
        let [first_trials, _, _] = self.trials();
        Individual::new(genome, self.scope.instances, first_trials)
    }

    /// Returns [`GaSettings::trials`]. Without noise, further trials would only repeat the first.
    fn trials(&self) -> [u32; 3] {
        if self.scope.noisy {
            self.settings.trials
        } else {
            [1; 3]
        }
    }
}

/// Returns a row for each member, with its mean score on each instance.
fn score_rows<G>(population: &[Individual<G>]) -> Vec<&[f64]> {
    population.iter().map(|member| &member.scores[..]).collect()
}
