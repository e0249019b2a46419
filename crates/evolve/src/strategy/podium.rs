//! Has a strategy's samples and centre scored, and picks its champion. Under noise that is its centre, since its best
//! sample is mostly lucky. Without noise, or while the centre's own score is not finite, it is the best sample.
//! Of several infused genomes, it first picks the one to start from.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::exam::{Exam, best_first};
use crate::network::Network;
use crate::problem::{Batch, Outcome, WORST, scored};
use crate::search::{Scope, Standing};

/// Under noise each infused genome gets about this many trials, if a twentieth of the budget pays for them.
const TRIALS_OF_THE_INFUSED: u64 = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Podium {
    scope: Scope,
    /// The infused genomes, until one of them is picked.
    infused: Vec<Network>,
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
        Self {
            scope,
            infused: Vec::new(),
            genomes: Vec::new(),
            scores: Vec::new(),
            sample: None,
            centre: None,
            retired: None,
        }
    }

    pub fn infuse(&mut self, genome: Network) {
        self.infused.push(genome);
    }

    /// The trials that compare the infused genomes, while there are several.
    pub fn ask_infused(&self, random: &mut impl Rng) -> Option<Batch<Network>> {
        Some(self.exam_of_the_infused()?.batch(self.infused.iter().cloned(), random))
    }

    /// The best of the infused genomes, if these are the outcomes of [`Self::ask_infused`].
    pub fn tell_infused(&mut self, outcomes: &[Outcome]) -> Option<Network> {
        let marks = self.exam_of_the_infused()?.marks(outcomes);
        self.scores = marks.iter().map(|marks| self.scope.objective.of(marks)).collect();
        let best = best_first(&self.scores)[0];
        let genome = std::mem::take(&mut self.infused).swap_remove(best);
        self.sample = Some((self.scores[best], genome.clone()));
        Some(genome)
    }

    fn exam_of_the_infused(&self) -> Option<Exam> {
        let Scope { instances, steps_per_trial, budget, noisy, .. } = self.scope;
        let count = self.infused.len() as u64;
        (count > 1).then(|| {
            let affordable = budget.map_or(u64::MAX, |budget| budget / 20 / steps_per_trial / count);
            let trials = if noisy { TRIALS_OF_THE_INFUSED.min(affordable) } else { 0 };
            Exam { repeats: (trials as usize / instances).max(1), ..Exam::once(0..instances) }
        })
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
        let before = self.centre.as_ref().and_then(|(score, _)| scored(*score));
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
        if noisy && scored(score(centre)).is_some() { centre } else { &self.sample }.as_ref()
    }
}
