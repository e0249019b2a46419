//! Has a strategy's samples and centre scored, and picks its champion. Under noise that is its centre, since its best
//! sample is mostly lucky. Without noise, or while the centre's own score is not finite, it is the best sample.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::exam::{Exam, best_first};
use crate::network::Network;
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Standing, WORST, is_scored};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Podium {
    scope: Scope,
    /// What is out: the samples, and last the centre.
    genomes: Vec<Network>,
    /// Of the last samples.
    scores: Vec<f64>,
    sample: Option<(f64, Network)>,
    /// With a running mean of its scores.
    centre: Option<(f64, Network)>,
    /// The best centre before a restart.
    retired: Option<(f64, Network)>,
}

impl Podium {
    pub fn new(scope: Scope) -> Self {
        Self { scope, genomes: Vec::new(), scores: Vec::new(), sample: None, centre: None, retired: None }
    }

    pub fn ask(
        &mut self,
        samples: impl Iterator<Item = Network>,
        centre: Network,
        random: &mut impl Rng,
    ) -> Batch<Network> {
        self.genomes = samples.chain([centre]).collect();
        Exam::once(0..self.scope.instances).batch(self.genomes.iter().cloned(), random)
    }

    /// Returns the samples' scores.
    pub fn tell(&mut self, outcomes: &[Outcome]) -> &[f64] {
        self.scores = self.scope.objective_of_each(outcomes);
        let best = best_first(&self.scores)[0];
        if self.sample.as_ref().is_none_or(|(record, _)| self.scores[best] > *record) {
            self.sample = Some((self.scores[best], self.genomes[best].clone()));
        }
        let (score, centre) = self.scores.pop().zip(self.genomes.pop()).expect("the centre was asked for");
        let before = self.centre.as_ref().map(|(score, _)| *score).filter(|&score| is_scored(score));
        self.centre = Some((before.map_or(score, |before| 0.8 * before + 0.2 * score), centre));
        &self.scores
    }

    pub fn retire(&mut self) {
        self.retired = self.winner(true).cloned();
        self.centre = None;
    }

    pub fn champion(&self) -> Option<Network> {
        self.winner(self.scope.noisy).map(|(_, genome)| genome.clone())
    }

    pub fn standing(&self) -> Standing {
        Standing::of(self.winner(self.scope.noisy).map(|(score, _)| *score), self.scores.iter().copied())
    }

    fn winner(&self, noisy: bool) -> Option<&(f64, Network)> {
        let score = |entry: &Option<(f64, Network)>| entry.as_ref().map_or(2.0 * WORST, |(score, _)| *score);
        let centre = if score(&self.retired) > score(&self.centre) { &self.retired } else { &self.centre };
        if noisy && is_scored(score(centre)) { centre } else { &self.sample }.as_ref()
    }
}
