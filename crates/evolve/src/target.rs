//! Tests on fresh noise whether a run's champion has reached a target fitness.
//!
//! A search's own estimate includes luck, so it can only suggest a test. A test is a series of
//! *rounds*, each with one trial on every instance. It fails as soon as their mean is too low.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::evaluation::Evaluation;
use crate::problem::{Batch, Outcome};
use crate::search::Scope;
use crate::seed::{derive_seed, seed_from_name};
use crate::statistics::{mean, mean_interval};

/// The share of a run's steps that tests may take while the search claims to be at the target.
pub const TARGET_TEST_SHARE: f64 = 0.05;
/// The share while it does not. Its estimate may be too low, as it dwells on hard instances.
const SHARE_WITHOUT_CLAIM: f64 = 0.01;
/// Under noise a test begins with this many trials, and each further batch doubles its rounds.
const FIRST_TRIALS: usize = 8;
/// It passes on no fewer trials than this, so that a rare failure can show.
const FEWEST_TRIALS: usize = 64;
/// Nor on fewer rounds than this.
const FEWEST_ROUNDS: usize = 4;
/// A test that has not passed after this many times its fewest rounds has failed.
const LONGEST_TEST: usize = 4;

/// A fitness at which a run ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Target {
    fitness: f64,
    scope: Scope,
    random: ChaCha8Rng,
    /// The steps that tests have cost.
    steps: u64,
    /// The objective in each round of the test under way, if there is one.
    rounds: Option<Vec<f64>>,
}

impl Target {
    pub fn new(fitness: f64, scope: Scope) -> Self {
        let seed = derive_seed(scope.seed, &[seed_from_name("target")]);
        Self {
            fitness,
            scope,
            random: ChaCha8Rng::seed_from_u64(seed),
            steps: 0,
            rounds: None,
        }
    }

    /// Begins a test, unless tests have already had their share of a run's steps.
    pub fn test_if_due(&mut self, estimate: Option<f64>, run_steps: u64) {
        let is_claimed = estimate >= Some(self.fitness);
        let share = if is_claimed {
            TARGET_TEST_SHARE
        } else {
            SHARE_WITHOUT_CLAIM
        };
        if self.steps as f64 <= share * run_steps as f64 {
            self.rounds = Some(Vec::new());
        }
    }

    pub fn is_testing(&self) -> bool {
        self.rounds.is_some()
    }

    /// Returns the next rounds of the test under way.
    pub fn ask<G: Clone>(&mut self, champion: &G) -> Batch<G> {
        let instances = self.scope.instances;
        let first_rounds = if self.scope.noisy {
            FIRST_TRIALS.div_ceil(instances)
        } else {
            1
        };
        let rounds = self.rounds.as_ref().map_or(0, Vec::len).max(first_rounds);
        let evaluation = Evaluation::once((0..instances).cycle().take(rounds * instances));
        Batch {
            from_start: true,
            ..evaluation.batch([champion], &mut self.random)
        }
    }

    /// Takes their outcomes, and returns whether the champion has passed.
    pub fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
        let mut rounds = self.rounds.take().unwrap_or_default();
        rounds.extend(
            Evaluation::once(0..self.scope.instances).scores(outcomes, self.scope.objective),
        );
        if mean(&rounds) < self.fitness {
            return false;
        }
        if !self.scope.noisy {
            return true;
        }
        let fewest_rounds = FEWEST_TRIALS
            .div_ceil(self.scope.instances)
            .max(FEWEST_ROUNDS);
        let is_surely_above = mean_interval(&rounds).is_some_and(|[low, _]| low >= self.fitness);
        if rounds.len() >= fewest_rounds && is_surely_above {
            return true;
        }
        if rounds.len() < LONGEST_TEST * fewest_rounds {
            self.rounds = Some(rounds);
        }
        false
    }
}
