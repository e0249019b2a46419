//! Successive halving of natural evolution strategies.
//!
//! Which basin a strategy ends in is settled early and cheaply, while refining it is expensive. So
//! the budget goes first to many strategies, and then to the best of them alone:
//!
//! 1. Start several small strategies ([`snes`]), and one more for each infused genome.
//! 2. Run them for a round, each generation on a few instances ([`instance_sampler`]).
//! 3. Compare them on many instances. The best genome of the comparison becomes the incumbent.
//! 4. Drop the worse strategies, double the samples of the others, and go back to step 2.
//!
//! [`schedule`] decides all the sizes. Every comparison uses common random numbers.

mod instance_sampler;
mod schedule;
mod snes;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::instance_sampler::InstanceSampler;
use self::schedule::Schedule;
pub use self::schedule::SuccessiveHalvingSettings;
use self::snes::Snes;
use super::incumbent::{Scored, keep_if_better, moving_average};
use super::vector::to_point;
use crate::evaluation::Evaluation;
use crate::objective::Objective;
use crate::problem::{Batch, Outcome, WORST, valid_score};
use crate::ranking::{best_first, index_of_best};
use crate::search::{Scope, Search, Standing};
use crate::statistics::mean;

/// The factors on sigma of the strategies that start, in turn. The few large ones are for problems
/// whose solutions lie far from the origin.
const SIGMA_FACTORS: [f64; 8] = [1.0, 1.0, 1.0, 3.0, 1.0, 2.0, 1.0, 6.0];
/// This share of a sample's score comes from the worst of its generation's instances, so that
/// hard instances are not given up. Comparisons use the objective alone.
const WORST_INSTANCE_WEIGHT: f64 = 0.25;

/// A strategy that has not been dropped yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Candidate {
    strategy: Snes,
    /// Its best sample of this round, which can beat the centre where peaks are very narrow.
    best_sample: Option<Scored>,
    /// A moving average of its samples' scores.
    average_score: f64,
}

impl Candidate {
    fn new(centre: Vec<f64>, sigma: f64) -> Self {
        Self {
            strategy: Snes::new(centre, sigma),
            best_sample: None,
            average_score: WORST,
        }
    }

    fn has_run_this_round(&self) -> bool {
        self.best_sample.is_some()
    }

    fn update(&mut self, samples: &[Vec<f32>], scores: &[f64]) {
        let best = index_of_best(scores);
        keep_if_better(&mut self.best_sample, scores[best], &samples[best]);
        self.average_score = moving_average(valid_score(self.average_score), mean(scores));
        self.strategy.update(scores);
    }
}

/// What the last batch was for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Phase {
    Generation,
    Comparison,
}

/// Successive halving of separable natural evolution strategies: several small strategies start,
/// and after each round fewer go on, with more samples.
///
/// An infused genome gets a strategy of its own, so it cannot trap the others in its basin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuccessiveHalving {
    settings: SuccessiveHalvingSettings,
    dimension: usize,
    scope: Scope,
    random: ChaCha8Rng,
    schedule: Schedule,
    instance_sampler: InstanceSampler,
    /// The infused genomes, until the first comparison.
    infused: Vec<Vec<f32>>,
    candidates: Vec<Candidate>,
    /// The winner of the last comparison, or a later sample that is known to be better.
    incumbent: Option<Scored>,
    /// Whether the incumbent is a strategy's centre, which that strategy has since been improving.
    incumbent_is_a_centre: bool,
    phase: Phase,
    /// The genomes of the last batch.
    asked: Vec<Vec<f32>>,
    /// The trials that each of them got.
    evaluation: Evaluation,
    /// Their scores.
    scores: Vec<f64>,
}

impl SuccessiveHalving {
    /// Starts a search over vectors of length `dimension`, with its strategies at the origin.
    pub fn new(settings: SuccessiveHalvingSettings, dimension: usize, scope: Scope) -> Self {
        Self {
            settings,
            dimension,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            schedule: Schedule::new(settings, dimension, scope),
            instance_sampler: InstanceSampler::new(scope.instances),
            infused: Vec::new(),
            candidates: Vec::new(),
            incumbent: None,
            incumbent_is_a_centre: false,
            phase: Phase::Generation,
            asked: Vec::new(),
            evaluation: Evaluation::default(),
            scores: Vec::new(),
        }
    }

    /// Step 1.
    fn start_candidates(&mut self) {
        for genome in &self.infused {
            self.candidates
                .push(Candidate::new(to_point(genome), self.settings.sigma));
        }
        for factor in SIGMA_FACTORS.iter().cycle().take(self.schedule.starters()) {
            self.candidates.push(Candidate::new(
                vec![0.0; self.dimension],
                factor * self.settings.sigma,
            ));
        }
    }

    /// Step 2, first half: draws the instances, and equally many samples from every strategy.
    fn prepare_generation(&mut self) {
        let size = self.schedule.generation_size();
        self.phase = Phase::Generation;
        self.evaluation =
            Evaluation::once(self.instance_sampler.draw(size.instances, &mut self.random));
        self.asked.clear();
        for candidate in &mut self.candidates {
            self.asked
                .extend(candidate.strategy.sample(size.pairs, &mut self.random));
        }
    }

    /// Step 2, second half: lets each strategy learn from its samples.
    fn finish_generation(&mut self, rows: &[Vec<f64>]) {
        self.scores = self.blended_scores(rows, WORST_INSTANCE_WEIGHT);
        self.instance_sampler
            .record(&self.evaluation.instances, rows);
        let samples_each = self.scores.len() / self.candidates.len();
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            let own = index * samples_each..(index + 1) * samples_each;
            candidate.update(&self.asked[own.clone()], &self.scores[own]);
        }

        // Without noise, a sample that has run on every instance needs no further comparison.
        let scores_are_exact =
            !self.scope.noisy && self.evaluation.instances.len() == self.scope.instances;
        if scores_are_exact {
            self.incumbent_is_a_centre = false;
            for (row, sample) in rows.iter().zip(&self.asked) {
                keep_if_better(&mut self.incumbent, self.scope.objective.of(row), sample);
            }
        }
    }

    /// Step 3, first half: lists the strategies' centres, then their best samples, then the rest.
    fn prepare_comparison(&mut self) {
        self.phase = Phase::Comparison;
        self.asked = self
            .candidates
            .iter()
            .map(|candidate| candidate.strategy.averaged_centre())
            .collect();
        let best_samples = self
            .candidates
            .iter()
            .filter_map(|candidate| candidate.best_sample.as_ref());
        for scored in best_samples.chain(&self.incumbent) {
            self.asked.push(scored.genome.clone());
        }
        self.asked.append(&mut self.infused);
        self.evaluation = self.schedule.comparison(self.asked.len());
    }

    /// Step 3, second half: makes the best genome the incumbent, and ends the round.
    fn finish_comparison(&mut self, rows: &[Vec<f64>]) {
        self.scores = self.blended_scores(rows, 0.0);
        let best = index_of_best(&self.scores);
        self.incumbent = Some(Scored {
            score: self.scores[best],
            genome: self.asked[best].clone(),
        });
        self.incumbent_is_a_centre = best < self.candidates.len();
        self.drop_worse_candidates();

        if self.schedule.bracket_is_over() && self.scope.budget.is_none() {
            self.schedule.start_next_bracket();
            self.candidates.clear();
            self.infused = vec![self.asked[best].clone()];
        }
    }

    /// Step 4: ranks each strategy by the better of its centre and its best sample.
    fn drop_worse_candidates(&mut self) {
        let count = self.candidates.len();
        let (centres, best_samples) = self.scores.split_at(count);
        let scores: Vec<_> = centres
            .iter()
            .zip(best_samples)
            .map(|(centre, sample)| centre.max(*sample))
            .collect();
        let mut survivors = Vec::new();
        for index in best_first(&scores)
            .into_iter()
            .take(self.schedule.end_round(count))
        {
            survivors.push(Candidate {
                best_sample: None,
                ..self.candidates[index].clone()
            });
        }
        self.candidates = survivors;
    }

    /// Scores each row of instance scores by a weighted mean of its objective and its worst score.
    fn blended_scores(&self, rows: &[Vec<f64>], worst_weight: f64) -> Vec<f64> {
        let blend = |row: &Vec<f64>| {
            (1.0 - worst_weight) * self.scope.objective.of(row)
                + worst_weight * Objective::Worst.of(row)
        };
        rows.iter().map(blend).collect()
    }

    /// Returns the candidate with the highest average score, among those that have run this round.
    fn best_candidate(&self) -> Option<&Candidate> {
        let have_run = self
            .candidates
            .iter()
            .filter(|candidate| candidate.has_run_this_round());
        have_run.max_by(|a, b| a.average_score.total_cmp(&b.average_score))
    }
}

impl Search for SuccessiveHalving {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        if self.candidates.is_empty() {
            self.start_candidates();
        }
        let all_have_run = self.candidates.iter().all(Candidate::has_run_this_round);
        if all_have_run && self.schedule.round_is_over(self.candidates.len()) {
            self.prepare_comparison();
        } else {
            self.prepare_generation();
        }
        self.evaluation.batch(&self.asked, &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.schedule
            .spend(outcomes.iter().map(|outcome| outcome.steps).sum());
        let rows = self.evaluation.instance_scores(outcomes);
        match self.phase {
            Phase::Generation => self.finish_generation(&rows),
            Phase::Comparison => self.finish_comparison(&rows),
        }
        true
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.infused.push(genome);
    }

    fn champion(&self) -> Option<Vec<f32>> {
        let Some(incumbent) = &self.incumbent else {
            return Some(self.best_candidate()?.strategy.averaged_centre());
        };
        // Between two comparisons, a centre replaces the incumbent only if it is likely to be
        // better.
        if !self.schedule.bracket_is_over()
            && let Some(candidate) = self.best_candidate()
            && (self.incumbent_is_a_centre || candidate.average_score > incumbent.score)
        {
            return Some(candidate.strategy.averaged_centre());
        }
        Some(incumbent.genome.clone())
    }

    fn standing(&self) -> Standing {
        Standing::among(&self.scores)
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.dimension, scope)
    }
}
