//! Successive halving of natural evolution strategies, which explores by behaviour when it is
//! stuck.
//!
//! Which basin a strategy ends in is settled early and cheaply, while refining it is expensive. So
//! the budget goes first to many strategies, and then to the best of them alone. But on a deceptive
//! problem every strategy ends in the wrong basin, and only behaviour can show the way out.
//!
//! 1. Start several small strategies ([`snes`]), and one more for each infused genome.
//! 2. Run them for a round, each generation on a few instances ([`instance_sampler`]).
//! 3. Compare them on many instances. The best genome of the comparison becomes the incumbent.
//! 4. Drop the worse strategies, and give the others more samples.
//! 5. If the round gained next to nothing, explore behaviours on the incumbent's hardest instance
//!    ([`explorer`]). Start a new strategy from the best discovery. Then go back to step 2.
//!
//! [`schedule`] decides all the sizes. Every comparison uses common random numbers.

mod candidate;
mod explorer;
mod instance_sampler;
mod schedule;
mod settings;
mod snes;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::candidate::Candidate;
use self::explorer::Explorer;
use self::instance_sampler::InstanceSampler;
use self::schedule::Schedule;
pub use self::settings::SuccessiveHalvingSettings;
use super::incumbent::{Scored, keep_if_better};
use crate::evaluation::Evaluation;
use crate::ingredient::Ingredient;
use crate::objective::Objective;
use crate::problem::{Batch, Outcome, valid_score};
use crate::ranking::{best_first, index_of_best};
use crate::search::{Scope, Search, Standing};
use crate::vector::to_point;

/// This share of a sample's score comes from the worst of its generation's instances, so that
/// hard instances are not given up. Comparisons use the objective alone.
const WORST_INSTANCE_WEIGHT: f64 = 0.25;
/// The search is stuck if a round adds no more than this share to all that it has gained.
const SMALLEST_GAIN: f64 = 0.003;
/// The share of a round that exploration takes the first time, which may be a false alarm.
const FIRST_EXPLORATION_SHARE: f64 = 0.5;
/// The share that it takes from then on.
const EXPLORATION_SHARE: f64 = 0.85;
/// Exploration moves to another instance if that is harder by this share of all gain.
const HARDER_BY: f64 = 0.1;

/// What the last batch was for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Phase {
    Generation,
    Comparison,
    Exploration,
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
    /// The infused or discovered genomes, until the next comparison.
    newcomers: Vec<Vec<f32>>,
    candidates: Vec<Candidate>,
    /// The winner of the last comparison, or a later sample that is known to be better.
    incumbent: Option<Scored>,
    /// Whether the incumbent is a strategy's centre, which that strategy has since been improving.
    incumbent_is_a_centre: bool,
    /// The winner of the last comparison, against which the round's gain is measured.
    last_winner: Option<Vec<f32>>,
    /// The mean score of the first generation that had one, from which all gain is counted.
    first_score: Option<f64>,
    /// There is none until the search is first stuck.
    explorer: Option<Explorer>,
    /// The share of this round that goes to exploration, until that is over.
    exploration_share: Option<f64>,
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
            schedule: Schedule::new(settings.clone(), dimension, scope),
            settings,
            dimension,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            instance_sampler: InstanceSampler::new(scope.instances),
            newcomers: Vec::new(),
            candidates: Vec::new(),
            incumbent: None,
            incumbent_is_a_centre: false,
            last_winner: None,
            first_score: None,
            explorer: None,
            exploration_share: None,
            phase: Phase::Generation,
            asked: Vec::new(),
            evaluation: Evaluation::default(),
            scores: Vec::new(),
        }
    }

    /// Step 1.
    fn start_candidates(&mut self) {
        let infused = self.newcomers.iter().map(|genome| to_point(genome));
        let at_origin = std::iter::repeat_n(vec![0.0; self.dimension], self.schedule.starters());
        let start = |centre| Candidate::new(centre, self.settings.sigma);
        self.candidates = infused.chain(at_origin).map(start).collect();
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
        if self.settings.uses(Ingredient::HardInstances) {
            self.scores = self.blended_scores(rows, WORST_INSTANCE_WEIGHT);
            self.instance_sampler
                .record(&self.evaluation.instances, rows);
        } else {
            self.scores = self.blended_scores(rows, 0.0);
        }
        self.first_score = self.first_score.or(self.standing().mean);
        let samples_each = self.scores.len() / self.candidates.len();
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            let own = index * samples_each..(index + 1) * samples_each;
            candidate.update(
                &self.asked[own.clone()],
                &self.scores[own],
                self.schedule.pace(),
            );
        }
        self.keep_exact_scores(rows);
    }

    /// Without noise, a genome that has run on every instance needs no further comparison.
    fn keep_exact_scores(&mut self, rows: &[Vec<f64>]) {
        if !self.scope.noisy && self.evaluation.instances.len() == self.scope.instances {
            self.incumbent_is_a_centre = false;
            for (row, genome) in rows.iter().zip(&self.asked) {
                keep_if_better(&mut self.incumbent, self.scope.objective.of(row), genome);
            }
        }
    }

    /// Step 3, first half: lists the strategies' centres, then their best samples, then the rest,
    /// and last the last winner.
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
        self.asked.append(&mut self.newcomers);
        self.asked.extend(self.last_winner.clone());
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
        let was_fair = self.schedule.is_fair(&self.evaluation);
        self.drop_worse_candidates();

        let winner = self.asked[best].clone();
        let has_last_winner = self.last_winner.replace(winner.clone()).is_some();
        if !self.schedule.bracket_is_over() {
            if has_last_winner && was_fair && self.settings.uses(Ingredient::Exploration) {
                self.explore_if_stuck(winner, self.scores[best], &rows[best]);
            }
        } else if self.scope.budget.is_none() {
            self.schedule.start_next_bracket();
            self.candidates.clear();
            self.newcomers = vec![winner];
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
            .take(self.schedule.end_round())
        {
            survivors.push(Candidate {
                best_sample: None,
                ..self.candidates[index].clone()
            });
        }
        self.candidates = survivors;
    }

    /// Step 5, first part: takes a comparison's winner, with its score and that on each instance.
    fn explore_if_stuck(&mut self, winner: Vec<f32>, score: f64, row: &[f64]) {
        let gain = score - self.scores[self.scores.len() - 1];
        let whole_gain = valid_score(score)
            .zip(self.first_score)
            .map_or(0.0, |(score, first)| (score - first).max(0.0));
        if gain > SMALLEST_GAIN * whole_gain {
            return;
        }
        let is_first_time = self.explorer.is_none();
        self.exploration_share = Some(if is_first_time {
            FIRST_EXPLORATION_SHARE
        } else {
            EXPLORATION_SHARE
        });
        let instances = &self.evaluation.instances;
        let hardest = best_first(row)[row.len() - 1];
        self.explorer.take_if(|explorer| {
            let position = instances
                .iter()
                .position(|&instance| instance == explorer.instance);
            position.is_some_and(|position| row[position] - row[hardest] > HARDER_BY * whole_gain)
        });
        let explorer = self
            .explorer
            .get_or_insert_with(|| Explorer::new(instances[hardest], self.dimension));
        explorer.guest = Some(winner);
    }

    /// Step 5, second part: returns the explorer's next batch. Once exploration has had its share
    /// of the round, it starts a strategy from the best discovery instead.
    fn explore(&mut self) -> Option<Batch<Vec<f32>>> {
        let size = self.schedule.exploration_size(self.exploration_share?);
        let explorer = self.explorer.as_mut()?;
        if size > 0 {
            let batch = explorer.ask(size, &mut self.random);
            self.phase = Phase::Exploration;
            self.asked.clone_from(&batch.genomes);
            self.evaluation = Evaluation::once([explorer.instance]);
            return Some(Batch {
                needs_measures: self.settings.uses(Ingredient::Behaviour),
                ..batch
            });
        }
        self.exploration_share = None;
        let discovery = explorer.best()?;
        self.newcomers.push(discovery.into());
        if self.settings.uses(Ingredient::Newcomers) {
            self.candidates
                .push(Candidate::new(to_point(discovery), self.settings.sigma));
        }
        None
    }

    /// Step 5, third part: takes what the explorer's batch did.
    fn finish_exploration(&mut self, rows: &[Vec<f64>], outcomes: &[Outcome]) {
        self.scores = self.blended_scores(rows, 0.0);
        self.keep_exact_scores(rows);
        if let Some(explorer) = &mut self.explorer {
            explorer.tell(std::mem::take(&mut self.asked), outcomes);
        }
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
        if let Some(batch) = self.explore() {
            return batch;
        }
        let all_have_run = self.candidates.iter().all(Candidate::has_run_this_round);
        if all_have_run && self.schedule.comparison_is_due(self.candidates.len()) {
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
            Phase::Exploration => self.finish_exploration(&rows, outcomes),
        }
        true
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.newcomers.push(genome);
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
        Self::new(self.settings.clone(), self.dimension, scope)
    }
}
