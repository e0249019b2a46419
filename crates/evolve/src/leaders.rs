//! Evaluates whole generations, and keeps track of their best genomes in spite of noise.
//!
//! The highest of thousands of noisy scores is mostly luck. So the best few genomes, the *leaders*,
//! run again beside each generation, and the champion is the one whose later scores hold up.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::evaluation::Evaluation;
use crate::problem::{Batch, Outcome, valid_score};
use crate::ranking::index_of_best;
use crate::search::{Scope, Standing};

const LEADERS: usize = 4;
/// A leader can be the champion once it has had this many trials after its first lucky ones.
const PROVING_TRIALS: usize = 16;
/// It does not run again once it has had this many.
const ENOUGH_TRIALS: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Leader<G> {
    genome: G,
    /// The mean of its later scores, or until it has any, the score that made it a leader.
    score: f64,
    /// The number of those later scores.
    retests: usize,
}

/// What one genome of a generation did.
pub struct Assessment {
    pub score: f64,
    /// The mean of each measure. It is `None` if a fitness or a measure was not finite.
    pub measures: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leaders<G> {
    pub scope: Scope,
    leaders: Vec<Leader<G>>,
    /// The scores of the last generation.
    scores: Vec<f64>,
}

impl<G: Clone + PartialEq> Leaders<G> {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            leaders: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// Asks for one trial on every instance, for each genome and for each leader that needs more.
    pub fn ask(&self, generation: &[G], random: &mut impl Rng) -> Batch<G> {
        let retested = self
            .leaders
            .iter()
            .filter(|leader| self.needs_retest(leader));
        let genomes = generation
            .iter()
            .chain(retested.map(|leader| &leader.genome));
        self.evaluation().batch(genomes, random)
    }

    /// Takes the outcomes of that batch, and returns what each genome of the generation did.
    pub fn tell(&mut self, generation: &[G], outcomes: &[Outcome]) -> Vec<Assessment> {
        self.scores = self.evaluation().scores(outcomes, self.scope.objective);
        let mut retests = self.scores.split_off(generation.len()).into_iter();
        for index in 0..self.leaders.len() {
            if self.needs_retest(&self.leaders[index]) {
                let leader = &mut self.leaders[index];
                let score = retests.next().expect("the leader was asked for");
                leader.score =
                    (leader.score * leader.retests as f64 + score) / (leader.retests + 1) as f64;
                leader.retests += 1;
            }
        }
        let best = index_of_best(&self.scores);
        self.admit(&generation[best], self.scores[best]);

        let trials = outcomes.chunks(self.scope.instances);
        let assessment = |(&score, trials): (&f64, &[Outcome])| Assessment {
            score,
            measures: valid_score(score).and_then(|_| mean_measures(trials)),
        };
        self.scores.iter().zip(trials).map(assessment).collect()
    }

    pub fn champion(&self) -> Option<G> {
        Some(self.leaders[self.position_of_champion()?].genome.clone())
    }

    pub fn standing(&self) -> Standing {
        let best = self
            .position_of_champion()
            .map(|position| self.leaders[position].score);
        Standing::of(best, self.scores.iter().copied())
    }

    /// Lets a genome take the place of the lowest leader but the champion, if it scores higher.
    fn admit(&mut self, genome: &G, score: f64) {
        if self.leaders.iter().any(|leader| leader.genome == *genome) {
            return;
        }
        let newcomer = Leader {
            genome: genome.clone(),
            score,
            retests: 0,
        };
        if self.leaders.len() < LEADERS {
            return self.leaders.push(newcomer);
        }
        let champion = self.position_of_champion();
        let others = self
            .leaders
            .iter_mut()
            .enumerate()
            .filter(|(position, _)| Some(*position) != champion);
        let lowest = others
            .map(|(_, leader)| leader)
            .min_by(|a, b| a.score.total_cmp(&b.score));
        if let Some(lowest) = lowest.filter(|lowest| score > lowest.score) {
            *lowest = newcomer;
        }
    }

    /// Returns the highest of the leaders that have proved themselves, or else of the most tested.
    fn position_of_champion(&self) -> Option<usize> {
        let rank = |position: &usize| {
            let leader = &self.leaders[*position];
            let evidence = (leader.retests * self.scope.instances).min(PROVING_TRIALS);
            (valid_score(leader.score).is_some(), evidence, leader.score)
        };
        (0..self.leaders.len())
            .max_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("scores are finite"))
    }

    fn needs_retest(&self, leader: &Leader<G>) -> bool {
        self.scope.noisy && leader.retests * self.scope.instances < ENOUGH_TRIALS
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::once(0..self.scope.instances)
    }
}

/// Returns the mean of each measure over some trials, unless one is not finite.
fn mean_measures(trials: &[Outcome]) -> Option<Vec<f64>> {
    let mut means = vec![0.0; trials[0].measures.len()];
    for trial in trials {
        for (mean, &value) in means.iter_mut().zip(&trial.measures) {
            *mean += f64::from(value) / trials.len() as f64;
        }
    }
    means.iter().all(|mean| mean.is_finite()).then_some(means)
}
