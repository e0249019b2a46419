//! Chooses the starting point of a strategy that has only one, from several infused genomes.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::incumbent::{IncumbentTracker, Scored};
use crate::evaluation::Evaluation;
use crate::problem::{Batch, Outcome};
use crate::ranking::index_of_best;
use crate::search::Scope;

/// Under noise, each infused genome gets about this many trials.
const TRIALS_PER_GENOME: u64 = 40;
/// It gets fewer if the comparison would cost more than the budget divided by this.
const BUDGET_DIVISOR: u64 = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct WarmStart {
    scope: Scope,
    /// The infused genomes, until one of them is chosen.
    infused: Vec<Vec<f32>>,
}

impl WarmStart {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            infused: Vec::new(),
        }
    }

    pub fn infuse(&mut self, genome: Vec<f32>) {
        self.infused.push(genome);
    }

    /// Returns whether there are several genomes that have yet to be compared.
    pub fn is_pending(&self) -> bool {
        self.infused.len() > 1
    }

    pub fn ask(&self, random: &mut impl Rng) -> Batch<Vec<f32>> {
        self.evaluation().batch(&self.infused, random)
    }

    /// Returns the best of the infused genomes, which also becomes the first incumbent.
    pub fn tell(&mut self, outcomes: &[Outcome], tracker: &mut IncumbentTracker) -> Vec<f32> {
        let scores = self.evaluation().scores(outcomes, self.scope.objective);
        let best = index_of_best(&scores);
        let genome = self.infused.swap_remove(best);
        self.infused.clear();
        tracker.start_with(
            Scored {
                score: scores[best],
                genome: genome.clone(),
            },
            scores,
        );
        genome
    }

    fn evaluation(&self) -> Evaluation {
        let mut evaluation = Evaluation::once(0..self.scope.instances);
        if self.scope.noisy {
            let cost_per_trial = self.scope.steps_per_trial * self.infused.len() as u64;
            let affordable = self
                .scope
                .budget
                .map_or(u64::MAX, |budget| budget / BUDGET_DIVISOR / cost_per_trial);
            let trials = TRIALS_PER_GENOME.min(affordable) as usize;
            evaluation.repeats = (trials / self.scope.instances).max(1);
        }
        evaluation
    }
}
