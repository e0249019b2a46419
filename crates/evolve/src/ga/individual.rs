//! A genome with an estimate of its fitness, which further trials refine.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::objective::Objective;
use crate::problem::{Batch, Outcome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Individual<G> {
    pub genome: G,
    /// Its mean score on each instance, over all its trials so far.
    pub scores: Vec<f64>,
    /// The objective of `scores`.
    pub fitness: f64,
    /// How many trials it has had on each instance.
    pub trials_done: u32,
    /// How many trials it should have on each instance.
    trials_wanted: u32,
}

impl<G: Clone> Individual<G> {
    pub fn new(genome: G, instances: usize, trials_wanted: u32) -> Self {
        Self {
            genome,
            scores: vec![0.0; instances],
            fitness: 0.0,
            trials_done: 0,
            trials_wanted,
        }
    }

    /// Raises the number of trials that it should have on each instance to at least `trials`.
    pub fn require_trials(&mut self, trials: u32) {
        self.trials_wanted = self.trials_wanted.max(trials);
    }

    pub fn needs_trials(&self) -> bool {
        self.trials_done < self.trials_wanted
    }

    /// Adds the trials that it still needs to a batch.
    pub fn ask(&self, batch: &mut Batch<G>, random: &mut impl Rng) {
        let mut trials = Vec::new();
        for _ in self.trials_done..self.trials_wanted {
            for instance in 0..self.scores.len() {
                trials.push((instance, random.next_u64()));
            }
        }
        batch.push(self.genome.clone(), trials);
    }

    /// Takes the outcomes of those trials from the front of `outcomes`, and updates its means.
    pub fn tell(&mut self, outcomes: &mut std::slice::Iter<Outcome>, objective: Objective) {
        for score in &mut self.scores {
            *score *= f64::from(self.trials_done);
        }
        for _ in self.trials_done..self.trials_wanted {
            for (sum, outcome) in self.scores.iter_mut().zip(&mut *outcomes) {
                *sum += outcome.score();
            }
        }
        for sum in &mut self.scores {
            *sum /= f64::from(self.trials_wanted);
        }
        self.trials_done = self.trials_wanted;
        self.fitness = objective.of(&self.scores);
    }
}
