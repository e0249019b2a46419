//! Genetic programming with racing, for on-line learning, where every trial costs real time.
//!
//! The search keeps a small elite, whose best member is the *incumbent*, and runs trials one by
//! one:
//!
//! 1. Breed one new program from the elite. It is the *challenger*.
//! 2. Race it: run it again for as long as its mean is above the incumbent's and it has had fewer
//!    trials. Then it joins the elite, if it ranks high enough.
//! 3. Now and then run the incumbent again, since its mean is what every challenger must beat.
//! 4. When the incumbent has not improved for long, take half of the parents from the behaviours that
//!    have been met least often. That needs a problem that reports measures.
//!
//! The end of the budget goes to a final race among the best few of the elite.

mod candidate;
mod early_stopping;
mod settings;
mod stagnation;

use std::collections::{BTreeSet, VecDeque};

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::candidate::Candidate;
use self::early_stopping::EarlyStopping;
pub use self::settings::RacingGpSettings;
use self::stagnation::Stagnation;
use super::cut_counts::CutCounts;
use super::settings::GpSettings;
use crate::frontier::Frontier;
use crate::ingredient::Ingredient;
use crate::problem::{Batch, Outcome, valid_score};
use crate::program::{Language, Program};
use crate::search::{Scope, Search, Standing};

/// The number of programs that are kept as parents.
const ELITE_SIZE: usize = 10;
/// The search tries this often to breed a new behaviour, and then accepts a known one.
const NOVELTY_ATTEMPTS: usize = 30;
/// The chance that a challenger is a random tree instead of a child.
const RANDOM_IMMIGRANT_CHANCE: f64 = 0.05;
/// The chance that a challenger explores, once the search is stuck.
const EXPLORATION_CHANCE: f64 = 0.5;
/// An infused program gets this many trials before it is ranked, so that one mishap cannot lose it.
const INFUSED_TRIALS: u32 = 6;
/// After n challengers, the incumbent should have had `BASE + GROWTH * sqrt(n)` trials.
const INCUMBENT_TRIALS_BASE: f64 = 2.0;
const INCUMBENT_TRIALS_GROWTH: f64 = 0.5;
/// The share of the budget that the final race takes.
const FINAL_RACE_SHARE: f64 = 0.1;
/// The number of the elite that run in it.
const FINALISTS: usize = 3;

/// Genetic programming for very few trials. It breeds one program at a time, and races it against
/// the best so far.
///
/// The problem must report [usage](crate::extras::OutcomeExtras::usage), and may
/// [stop trials early](crate::extras::BatchExtras::stop_below).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RacingGp {
    settings: RacingGpSettings,
    language: Language,
    scope: Scope,
    random: ChaCha8Rng,
    /// The infused programs that have not run yet.
    infused: VecDeque<Program>,
    /// Whether the search improves on infused programs, instead of starting from random ones.
    is_warm_started: bool,
    /// The best programs so far, the incumbent first.
    elite: Vec<Candidate>,
    /// The program that is being raced. It is not among the elite meanwhile.
    challenger: Option<Candidate>,
    /// The number of challengers so far.
    challengers: usize,
    /// The member of the elite that runs when there is no challenger.
    retested: usize,
    last_to_run: Option<Program>,
    /// The hash of every behaviour that has been tried.
    behaviours: BTreeSet<u64>,
    /// The best program for each place that episodes have ended in.
    frontier: Frontier<Candidate>,
    stagnation: Stagnation,
    /// Whether the challenger has its parent from the frontier.
    is_exploring: bool,
    early_stopping: EarlyStopping,
    steps: u64,
    generation_trials: usize,
    /// The scores of this generation's trials, except those that were stopped early.
    generation_scores: Vec<f64>,
    cuts: CutCounts,
}

impl RacingGp {
    /// Starts a search from the programs that are infused, or else from random ones.
    pub fn new(settings: RacingGpSettings, language: Language, scope: Scope) -> Self {
        Self {
            settings,
            language,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            infused: VecDeque::new(),
            is_warm_started: false,
            elite: Vec::new(),
            challenger: None,
            challengers: 0,
            retested: 0,
            last_to_run: None,
            behaviours: BTreeSet::new(),
            frontier: Frontier::new(),
            is_exploring: false,
            stagnation: Stagnation::default(),
            early_stopping: EarlyStopping::default(),
            steps: 0,
            generation_trials: 0,
            generation_scores: Vec::new(),
            cuts: CutCounts::default(),
        }
    }

    /// Step 1: takes an infused program or breeds one, until its behaviour is new.
    fn new_challenger(&mut self) -> Candidate {
        let mut attempts = 0;
        self.is_exploring = self.stagnation.is_stuck(self.challengers)
            && !self.frontier.is_empty()
            && self.random.random_bool(EXPLORATION_CHANCE);
        loop {
            attempts += 1;
            let was_infused = !self.infused.is_empty();
            let program = self.infused.pop_front().unwrap_or_else(|| self.breed());
            let program = self.language.simplified(&program);
            let is_acceptable = !self.settings.uses(Ingredient::Novelty)
                || self.behaviours.insert(self.language.behaviour(&program));
            if is_acceptable || attempts == NOVELTY_ATTEMPTS {
                self.challengers += 1;
                let first_instance = self.random.random_range(0..self.scope.instances);
                return Candidate::new(program, was_infused, first_instance);
            }
        }
    }

    /// Makes a random tree, a mutant of one of the elite, or a child of two.
    fn breed(&mut self) -> Program {
        let GpSettings {
            population,
            crossover,
            mutation,
            initial_depth,
            limits,
        } = self.settings.trees;
        let random = &mut self.random;
        let is_first_population = self.challengers < population && !self.is_warm_started;
        if is_first_population
            || self.elite.is_empty()
            || random.random_bool(RANDOM_IMMIGRANT_CHANCE)
        {
            return self.language.ramped_tree(initial_depth, limits, random);
        }

        let explored = if self.is_exploring {
            self.frontier.parent(random)
        } else {
            None
        };
        let first = explored.unwrap_or_else(|| binary_tournament(&self.elite, random));
        let second = binary_tournament(&self.elite, random);
        if random.random_bool(mutation) {
            let by_usage = self.settings.uses(Ingredient::UsedMutation);
            let weights = first.usage.iter().map(|&count| {
                if by_usage {
                    f64::from(count).sqrt()
                } else {
                    1.0
                }
            });
            let root = WeightedIndex::new(weights).map_or(0, |roulette| roulette.sample(random));
            return self.language.mutated(&first.program, root, limits, random);
        }

        let largest_usage = first
            .usage
            .iter()
            .chain(&second.usage)
            .copied()
            .max()
            .unwrap_or(0);
        let parents = [first.as_parent(), second.as_parent()];
        let ([child, _], executed_cuts) = crossover.apply(parents, largest_usage, limits, random);
        self.cuts.record(executed_cuts);
        child
    }

    /// Step 2: takes a challenger's trial, and drops it, runs it again or adds it to the elite.
    fn race(&mut self, mut challenger: Candidate, outcome: &Outcome) {
        if outcome.extras.abandoned {
            return;
        }
        challenger.record(outcome);
        if challenger.trials == 1 && !outcome.measures.is_empty() {
            self.frontier.add(challenger.clone(), outcome);
        }
        let may_beat = |incumbent: &Candidate| {
            challenger.trials < incumbent.trials && challenger.mean > incumbent.mean
        };
        let is_owed_trials = challenger.was_infused && challenger.trials < INFUSED_TRIALS;
        if self.elite.first().is_some_and(may_beat) || is_owed_trials {
            self.challenger = Some(challenger);
        } else {
            let incumbent = self.elite.first().map(|incumbent| incumbent.mean);
            self.stagnation
                .record(self.challengers, challenger.mean, incumbent);
            self.elite.push(challenger);
        }
    }

    /// Step 3: returns the member of the elite to run again, or `None` if a challenger is due.
    fn member_to_retest(&mut self) -> Option<usize> {
        if !self.infused.is_empty() || !self.settings.uses(Ingredient::Racing) {
            return None;
        }
        let incumbent = self.elite.first()?;
        if self.is_final_race() {
            let incumbent_ran_last = self.last_to_run.as_ref() == Some(&incumbent.program);
            return Some(if incumbent_ran_last {
                self.random.random_range(1..FINALISTS)
            } else {
                0
            });
        }
        let wanted_trials =
            INCUMBENT_TRIALS_BASE + INCUMBENT_TRIALS_GROWTH * (self.challengers as f64).sqrt();
        let needs_trials =
            f64::from(incumbent.trials) < wanted_trials && valid_score(incumbent.mean).is_some();
        needs_trials.then_some(0)
    }

    fn is_final_race(&self) -> bool {
        let Some(budget) = self.scope.budget else {
            return false;
        };
        let is_late = self.steps as f64 > (1.0 - FINAL_RACE_SHARE) * budget as f64;
        is_late && self.elite.len() >= FINALISTS && self.settings.uses(Ingredient::FinalRace)
    }

    /// Sorts the elite by a lower confidence bound of their means, and drops any beyond its size.
    fn rank_elite(&mut self) {
        let deviation = if self.settings.uses(Ingredient::Caution) {
            self.pooled_deviation()
        } else {
            0.0
        };
        let lower_bound =
            |member: &Candidate| member.mean - deviation / f64::from(member.trials).sqrt();
        self.elite
            .sort_by(|a, b| lower_bound(b).total_cmp(&lower_bound(a)));
        self.elite.truncate(ELITE_SIZE);
    }

    /// Returns the standard deviation of one trial's score, pooled over the elite.
    fn pooled_deviation(&self) -> f64 {
        let mut squared_deviations = 0.0;
        let mut degrees_of_freedom = 0;
        for member in self
            .elite
            .iter()
            .filter(|member| valid_score(member.mean).is_some())
        {
            squared_deviations += member.squared_deviations;
            degrees_of_freedom += member.trials - 1;
        }
        (squared_deviations / f64::from(degrees_of_freedom.max(1))).sqrt()
    }

    /// Returns the score that the next trial must be able to reach if it is to run to its end.
    ///
    /// Only the first trial of a bred challenger can be stopped, when it could not enter the elite.
    /// One that explores is not meant to.
    fn early_stopping_target(&self) -> Option<f64> {
        let challenger = self.challenger.as_ref()?;
        if challenger.trials > 0 || challenger.was_infused || self.is_exploring {
            return None;
        }
        valid_score(self.elite.get(ELITE_SIZE - 1)?.mean)
    }

    fn generation_is_over(&self) -> bool {
        self.generation_trials == self.settings.trees.population
    }
}

/// Returns the better of two random members of `ranked`, which is sorted best first.
fn binary_tournament<'a>(ranked: &'a [Candidate], random: &mut impl Rng) -> &'a Candidate {
    let first = random.random_range(0..ranked.len());
    let second = random.random_range(0..ranked.len());
    &ranked[first.min(second)]
}

impl Search for RacingGp {
    type Genome = Program;

    fn ask(&mut self) -> Batch<Program> {
        if self.challenger.is_none() {
            match self.member_to_retest() {
                Some(member) => self.retested = member,
                None => self.challenger = Some(self.new_challenger()),
            }
        }
        let candidate = self
            .challenger
            .as_ref()
            .unwrap_or_else(|| &self.elite[self.retested]);
        let instance = candidate.next_instance(self.scope.instances);
        let seed = self.random.next_u64();
        self.last_to_run = Some(candidate.program.clone());

        let mut batch = Batch {
            needs_measures: self.settings.uses(Ingredient::Exploration),
            ..Batch::default()
        };
        batch.push(candidate.program.clone(), [(instance, seed)]);
        if self.settings.uses(Ingredient::EarlyStopping) {
            batch.extras.stop_below = self.early_stopping.thresholds(self.early_stopping_target());
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.generation_is_over() {
            self.generation_trials = 0;
            self.generation_scores.clear();
        }
        let outcome = &outcomes[0];
        self.generation_trials += 1;
        self.steps += outcome.steps;
        if !outcome.extras.abandoned {
            self.generation_scores.push(outcome.score());
            self.early_stopping.record(outcome);
        }
        match self.challenger.take() {
            Some(challenger) => self.race(challenger, outcome),
            None => self.elite[self.retested].record(outcome),
        }
        self.rank_elite();
        self.generation_is_over()
    }

    fn infuse(&mut self, program: Program) {
        self.is_warm_started = true;
        self.infused.push_back(program);
    }

    fn champion(&self) -> Option<Program> {
        self.elite
            .first()
            .map(|incumbent| incumbent.program.clone())
    }

    fn standing(&self) -> Standing {
        let best = self.elite.first().map(|incumbent| incumbent.mean);
        Standing {
            extras: self.cuts.report(),
            ..Standing::of(best, self.generation_scores.iter().copied())
        }
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings.clone(), self.language.clone(), scope)
    }
}
