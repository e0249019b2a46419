//! The default search for networks: several small evolution strategies start, and ever fewer go on, with
//! ever larger samples.
//!
//! Which basin a run ends in is settled early and cheaply, and polishing is dear. So the budget goes first to
//! breadth, on a few instances at a time, and then to the winner alone. An infused genome gets a strategy of its own,
//! and so cannot trap the others. Every comparison is made on common noise.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::natural::Natural;
use super::{MAX_WEIGHTS_AT_ONCE, point};
use crate::exam::{Exam, best_first, evenly_spaced};
use crate::network::{Network, Topology};
use crate::objective::Objective;
use crate::problem::{Batch, Outcome, WORST, scored};
use crate::search::{Scope, Search, Standing};
use crate::statistics::mean;

/// Without a budget, it plans for this many trials, then for twice as many, and so on.
const FIRST_HORIZON: u64 = 20_000;
/// The shares of the budget at which the rounds end. Each is followed by a judging, which costs `JUDGING_SHARE`.
const ROUND_ENDS: [f64; 3] = [0.15, 0.35, 0.98];
const JUDGING_SHARE: f64 = 0.015;
/// How many instances a generation sees, in each round.
const INSTANCES: [usize; 3] = [3, 4, 6];
const FIRST_ROUND_GENERATIONS: f64 = 150.0;
/// A small budget shortens the first round by up to this factor, and from there on starts fewer strategies.
const LARGEST_SHORTENING: f64 = 3.0;
const LARGEST_SCALE: f64 = 8.0;
/// Factors on sigma, runner by runner. A few bold ones insure against a task that needs large weights.
const BOLDNESS: [f64; 8] = [1.0, 1.0, 1.0, 3.0, 1.0, 2.0, 1.0, 6.0];
/// While learning, this much of a sample's score is its worst instance, so that hard ones are not given up.
const WEIGHT_OF_THE_WORST: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DerbySettings {
    /// How many strategies start, at a middling budget.
    pub starters: usize,
    /// The samples per generation of each in the first round, at such a budget.
    pub population: usize,
    pub sigma: f64,
}

impl DerbySettings {
    /// How many times over a budget of `trials` pays for a first round of full length.
    fn plenty(&self, trials: f64, instances: usize) -> f64 {
        let first_trials = (self.starters * self.population * INSTANCES[0].min(instances)) as f64;
        trials * ROUND_ENDS[0] / (FIRST_ROUND_GENERATIONS * first_trials)
    }

    /// With fewer trials, the budget and not `starters` decides how many strategies start.
    pub fn starters_fit(&self, trials: u64, instances: usize) -> bool {
        self.starters == 1 || LARGEST_SHORTENING * self.plenty(trials as f64, instances) >= 1.0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Runner {
    strategy: Natural,
    /// The best sample of this round, for landscapes whose peaks are narrower than the samples' spread.
    sprinter: Option<(f64, Network)>,
    /// The running mean of its samples' scores.
    form: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Derby {
    settings: DerbySettings,
    topology: Topology,
    scope: Scope,
    random: ChaCha8Rng,
    infused: Vec<Network>,
    runners: Vec<Runner>,
    round: usize,
    /// The steps spent so far, and those at which this series of rounds began and will end.
    steps: u64,
    began: u64,
    horizon: u64,
    /// Each instance's running mean score.
    ease: Vec<Option<f64>>,
    exam: Exam,
    /// What is out. In a judging, the runners' centres and then the rest.
    genomes: Vec<Network>,
    judging: bool,
    /// The winner of the last judging, or a later sample that is known to be better.
    holder: Option<(f64, Network)>,
    /// Whether the holder is a centre, which its strategy has since gone on to improve.
    holder_is_a_centre: bool,
    scores: Vec<f64>,
}

impl Derby {
    pub fn new(settings: DerbySettings, topology: Topology, scope: Scope) -> Self {
        Self {
            settings,
            topology,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            infused: Vec::new(),
            runners: Vec::new(),
            round: 0,
            steps: 0,
            began: 0,
            horizon: scope.budget.unwrap_or(FIRST_HORIZON * scope.steps_per_trial),
            ease: vec![None; scope.instances],
            exam: Exam::default(),
            genomes: Vec::new(),
            judging: false,
            holder: None,
            holder_is_a_centre: false,
            scores: Vec::new(),
        }
    }

    fn planned_trials(&self) -> f64 {
        (self.horizon - self.began) as f64 / self.scope.steps_per_trial as f64
    }

    /// How many runners start, how many pairs of samples each draws now, and on how many instances.
    ///
    /// A large budget buys more runners and samples in equal parts. A small one pays for fewer runners first.
    fn sizes(&self) -> (usize, usize, usize) {
        let DerbySettings { starters, population, .. } = self.settings;
        let (starters, population) = (starters as f64, population as f64);
        let plenty = self.settings.plenty(self.planned_trials(), self.scope.instances);
        let room = MAX_WEIGHTS_AT_ONCE as f64 / (starters * population * self.topology.genes() as f64);
        let scale = plenty.min(room).sqrt().clamp(1.0, LARGEST_SCALE);
        let round = self.round.min(if plenty < 0.1 { 0 } else { ROUND_ENDS.len() - 1 });
        let pairs = (population * scale * f64::from(1 << round) / 2.0) as usize;
        let starters = (starters * scale.min(LARGEST_SHORTENING * plenty)).max(1.0) as usize;
        (starters, pairs, INSTANCES[round].min(self.scope.instances))
    }

    fn line_up(&mut self) {
        let fresh =
            (0..self.sizes().0).map(|runner| (vec![0.0; self.topology.genes()], BOLDNESS[runner % BOLDNESS.len()]));
        let starts = self.infused.iter().map(|genome| (point(genome), 1.0)).chain(fresh);
        let runner = |(centre, boldness): (_, f64)| Runner {
            strategy: Natural::new(centre, boldness * self.settings.sigma),
            sprinter: None,
            form: WORST,
        };
        self.runners = starts.map(runner).collect();
    }

    /// Distinct instances, the hard ones more often.
    fn draw_instances(&mut self, count: usize) -> Vec<usize> {
        let mut drawn = Vec::new();
        if count == self.scope.instances {
            return (0..count).collect();
        }
        while drawn.len() < count {
            let [a, b] = [0; 2].map(|_| self.random.random_range(0..self.scope.instances));
            let instance = if self.ease[b] < self.ease[a] { b } else { a };
            if !drawn.contains(&instance) {
                drawn.push(instance);
            }
        }
        drawn
    }

    fn learn(&mut self, marks: &[Vec<f64>]) {
        for (place, &instance) in self.exam.instances.iter().enumerate() {
            let score = mean(&marks.iter().map(|marks| marks[place]).collect::<Vec<_>>());
            self.ease[instance] = Some(self.ease[instance].map_or(score, |before| 0.8 * before + 0.2 * score));
        }
        let share = self.scores.len() / self.runners.len();
        for ((runner, scores), genomes) in
            self.runners.iter_mut().zip(self.scores.chunks(share)).zip(self.genomes.chunks(share))
        {
            let best = best_first(scores)[0];
            if runner.sprinter.as_ref().is_none_or(|(record, _)| scores[best] > *record) {
                runner.sprinter = Some((scores[best], genomes[best].clone()));
            }
            runner.form = scored(runner.form).map_or(mean(scores), |form| 0.8 * form + 0.2 * mean(scores));
            runner.strategy.update(scores);
        }
    }

    /// Without noise, a sample that has run on every instance needs no judging.
    fn keep_best_sample(&mut self, marks: &[Vec<f64>]) {
        if self.scope.noisy || self.exam.instances.len() < self.scope.instances {
            return;
        }
        self.holder_is_a_centre = false;
        for (marks, genome) in marks.iter().zip(&self.genomes) {
            let score = self.scope.objective.of(marks);
            if self.holder.as_ref().is_none_or(|(record, _)| score > *record) {
                self.holder = Some((score, genome.clone()));
            }
        }
    }

    fn leader(&self) -> Option<&Runner> {
        self.runners.iter().filter(|runner| runner.sprinter.is_some()).max_by(|a, b| a.form.total_cmp(&b.form))
    }

    fn promote(&mut self) {
        let (best, count) = (best_first(&self.scores)[0], self.runners.len());
        self.holder = Some((self.scores[best], self.genomes[best].clone()));
        self.holder_is_a_centre = best < count;
        let merits: Vec<_> = (0..count).map(|runner| self.scores[runner].max(self.scores[count + runner])).collect();
        self.round += 1;
        let survivors = if self.round == 1 { count.div_ceil(3) } else { 1 };
        self.runners = best_first(&merits)[..survivors]
            .iter()
            .map(|&runner| Runner { sprinter: None, ..self.runners[runner].clone() })
            .collect();
        if self.round == ROUND_ENDS.len() && self.scope.budget.is_none() {
            self.infused = vec![self.genomes[best].clone()];
            (self.round, self.began, self.horizon) = (0, self.steps, self.steps + 2 * (self.horizon - self.began));
            self.runners.clear();
        }
    }
}

impl Search for Derby {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if self.runners.is_empty() {
            self.line_up();
        }
        let (_, pairs, instances) = self.sizes();
        let after_next = self.steps + (2 * pairs * instances * self.runners.len()) as u64 * self.scope.steps_per_trial;
        let round_is_over = ROUND_ENDS
            .get(self.round)
            .is_some_and(|end| (after_next - self.began) as f64 > end * (self.horizon - self.began) as f64);
        self.judging = round_is_over && self.runners.iter().all(|runner| runner.sprinter.is_some());
        if self.judging {
            let centres = self.runners.iter().map(|runner| runner.strategy.settled());
            let others = self
                .runners
                .iter()
                .filter_map(|runner| runner.sprinter.as_ref())
                .chain(&self.holder)
                .map(|(_, genome)| genome.clone());
            self.genomes = centres.chain(others).chain(self.infused.drain(..)).collect();
            let trials = ((JUDGING_SHARE * self.planned_trials()) as usize / self.genomes.len()).max(1);
            self.exam = Exam::once(evenly_spaced(self.scope.instances, trials));
            self.exam.repeats = if self.scope.noisy { (trials / self.exam.trials()).min(100) } else { 1 };
        } else {
            self.exam = Exam::once(self.draw_instances(instances));
            self.genomes =
                self.runners.iter_mut().flat_map(|runner| runner.strategy.sample(pairs, &mut self.random)).collect();
        }
        self.exam.batch(self.genomes.iter().cloned(), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
        let marks = self.exam.marks(outcomes);
        let concern = if self.judging { 0.0 } else { WEIGHT_OF_THE_WORST };
        self.scores = marks
            .iter()
            .map(|marks| (1.0 - concern) * self.scope.objective.of(marks) + concern * Objective::Worst.of(marks))
            .collect();
        if self.judging {
            self.promote();
        } else {
            self.learn(&marks);
            self.keep_best_sample(&marks);
        }
        true
    }

    fn infuse(&mut self, genome: Network) {
        self.infused.push(genome);
    }

    fn champion(&self) -> Option<Network> {
        let Some((score, holder)) = &self.holder else { return Some(self.leader()?.strategy.settled()) };
        // Between two judgings a centre stands in for the holder only if it is likely to be better.
        let is_ahead = |leader: &&Runner| self.holder_is_a_centre || leader.form > *score;
        let leader = self.leader().filter(is_ahead).filter(|_| self.round < ROUND_ENDS.len());
        Some(leader.map_or_else(|| holder.clone(), |leader| leader.strategy.settled()))
    }

    fn standing(&self) -> Standing {
        Standing::among(&self.scores)
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.topology, scope)
    }
}
