//! The incumbent of a strategy: the genome that it would recommend if it stopped now.
//!
//! Under noise that is the centre of its distribution, since the best sample is mostly lucky.
//! Without noise, or while the centre has no finite score, it is the best sample so far.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::evaluation::Evaluation;
use crate::problem::{Batch, Outcome, valid_score};
use crate::ranking::index_of_best;
use crate::search::{Scope, Standing};

/// The weights of the old value and of the new one in a moving average of scores.
const OLD_WEIGHT: f64 = 0.8;
const NEW_WEIGHT: f64 = 0.2;

/// Adds a score to an exponential moving average, or starts one.
pub(super) fn moving_average(average: Option<f64>, score: f64) -> f64 {
    average.map_or(score, |average| OLD_WEIGHT * average + NEW_WEIGHT * score)
}

/// A genome with its score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scored {
    pub score: f64,
    pub genome: Vec<f32>,
}

/// Puts a genome into `best` if that is empty or holds a lower score.
pub(super) fn keep_if_better(best: &mut Option<Scored>, score: f64, genome: &[f32]) {
    if best.as_ref().is_none_or(|best| score > best.score) {
        *best = Some(Scored {
            score,
            genome: genome.to_vec(),
        });
    }
}

/// Evaluates each generation together with its centre, and keeps track of the incumbent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct IncumbentTracker {
    scope: Scope,
    /// The genomes of the last batch: the samples, and then the centre.
    asked: Vec<Vec<f32>>,
    /// The scores of the last samples.
    scores: Vec<f64>,
    best_sample: Option<Scored>,
    /// The latest centre, with a moving average of the centres' scores.
    centre: Option<Scored>,
    /// The best of the centres at which the strategy has restarted.
    earlier_centre: Option<Scored>,
}

impl IncumbentTracker {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            asked: Vec::new(),
            scores: Vec::new(),
            best_sample: None,
            centre: None,
            earlier_centre: None,
        }
    }

    /// Asks for one trial on every instance, for each sample and for the centre.
    pub fn ask(
        &mut self,
        samples: Vec<Vec<f32>>,
        centre: Vec<f32>,
        random: &mut impl Rng,
    ) -> Batch<Vec<f32>> {
        self.asked = samples;
        self.asked.push(centre);
        self.evaluation().batch(&self.asked, random)
    }

    /// Takes the outcomes of that batch, and returns the samples' scores.
    pub fn tell(&mut self, outcomes: &[Outcome]) -> &[f64] {
        self.scores = self.evaluation().scores(outcomes, self.scope.objective);
        let best = index_of_best(&self.scores);
        keep_if_better(&mut self.best_sample, self.scores[best], &self.asked[best]);

        let genome = self.asked.pop().expect("the centre was asked for");
        let score = self.scores.pop().expect("the centre has a score");
        let average = self
            .centre
            .as_ref()
            .and_then(|centre| valid_score(centre.score));
        self.centre = Some(Scored {
            score: moving_average(average, score),
            genome,
        });
        &self.scores
    }

    /// Records genomes that were compared before the first generation.
    pub fn start_with(&mut self, best: Scored, scores: Vec<f64>) {
        self.best_sample = Some(best);
        self.scores = scores;
    }

    /// Remembers the centre, since the strategy is about to restart elsewhere.
    pub fn restart(&mut self) {
        self.earlier_centre = self.best_centre_or_sample().cloned();
        self.centre = None;
    }

    pub fn champion(&self) -> Option<Vec<f32>> {
        self.incumbent().map(|incumbent| incumbent.genome.clone())
    }

    pub fn standing(&self) -> Standing {
        Standing::of(
            self.incumbent().map(|incumbent| incumbent.score),
            self.scores.iter().copied(),
        )
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::once(0..self.scope.instances)
    }

    fn incumbent(&self) -> Option<&Scored> {
        if self.scope.noisy {
            self.best_centre_or_sample()
        } else {
            self.best_sample.as_ref()
        }
    }

    fn best_centre_or_sample(&self) -> Option<&Scored> {
        let best_centre = match (&self.earlier_centre, &self.centre) {
            (Some(earlier), Some(latest)) if earlier.score > latest.score => Some(earlier),
            (earlier, latest) => latest.as_ref().or(earlier.as_ref()),
        };
        best_centre
            .filter(|centre| valid_score(centre.score).is_some())
            .or(self.best_sample.as_ref())
    }
}
