//! An on-line learner of programs for when every step is a real robot's time.
//!
//! It makes one program at a time, and races it against the leader: the newcomer runs again only while its mean
//! keeps up. Each [`Ingredient`] can be left out, to measure what it contributes.

use std::collections::{BTreeSet, VecDeque};

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gp::GpSettings;
use crate::problem::{Batch, Outcome, scored};
use crate::program::{Crossover, Language, Parent, Program};
use crate::search::{Scope, Search, Standing};

/// How many times an episode is held against a floor.
const FLOORS: usize = 9;
/// Tries to breed something new before settling for what comes.
const ATTEMPTS: usize = 30;
/// How many programs are kept as parents.
const ELITE: usize = 10;
/// The chance that a newcomer is a random tree, and no child.
const IMMIGRATION: f64 = 0.05;
/// An infused program runs this often before it is judged, so that one mishap cannot lose it.
const HEARING: u32 = 6;
/// The share of the budget that the final race takes, and how many of the elite run in it.
const FINAL_SHARE: f64 = 0.1;
const FINALISTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ingredient {
    /// A program's score is the mean of all its episodes, and a promising one runs again.
    Racing,
    /// Programs rank by their mean minus its standard error, so that luck in few episodes does not lead.
    Caution,
    /// A child that behaves like a program already tried is not run.
    Novelty,
    /// Mutations fall on nodes that ran.
    UsedMutation,
    /// A newcomer's episode ends once no ending seen so far could save it.
    EarlyStopping,
    /// The end of the budget goes to the best few programs in turn, so that a late rival must prove itself.
    /// Episodes in a row do not, since a robot that is not put back may settle into a loop that meets no wall.
    FinalRace,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThriftySettings {
    /// `population` is the number of random programs that it starts with, unless a program is infused.
    pub trees: GpSettings,
    pub without: Vec<Ingredient>,
}

impl Default for ThriftySettings {
    fn default() -> Self {
        Self {
            trees: GpSettings { crossover: Crossover::Used, mutation: 0.85, ..GpSettings::default() },
            without: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Candidate {
    program: Program,
    /// Summed over its episodes.
    usage: Vec<u32>,
    first_instance: usize,
    was_infused: bool,
    episodes: u32,
    mean: f64,
    /// The sum of squared deviations from the mean (Welford).
    squares: f64,
}

impl Candidate {
    /// Whether it did one thing over and over.
    fn was_idle(&self, outcome: &Outcome) -> bool {
        let nodes = self.program.nodes().iter().zip(&outcome.usage);
        let mut counts = nodes.filter(|(node, count)| node.arity == 0 && **count > 0).map(|(_, count)| *count);
        matches!((counts.next(), counts.next()), (Some(2..), None))
    }

    fn record(&mut self, outcome: &Outcome) {
        self.episodes += 1;
        self.usage.iter_mut().zip(&outcome.usage).for_each(|(total, count)| *total = total.saturating_add(*count));
        let before = outcome.score() - self.mean;
        self.mean += before / f64::from(self.episodes);
        self.squares += before * (outcome.score() - self.mean);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thrifty {
    settings: ThriftySettings,
    language: Language,
    scope: Scope,
    random: ChaCha8Rng,
    infused: VecDeque<Program>,
    /// Whether it improves on infused programs, and does not start from nothing.
    adapting: bool,
    /// The best so far, the leader first.
    elite: Vec<Candidate>,
    /// The one in the race, which is not among the elite meanwhile. Without one, one of the elite runs.
    racer: Option<Candidate>,
    /// Which of the elite that is.
    turn: usize,
    last_to_run: Option<Program>,
    tried: BTreeSet<u64>,
    newcomers: usize,
    /// From each floor on, the most that any episode has gained.
    best_endings: [Option<f64>; FLOORS],
    steps: u64,
    /// The scores of the current generation's whole episodes, and the number of all its episodes.
    scores: Vec<f64>,
    episodes: usize,
    cuts: [u64; 2],
}

impl Thrifty {
    pub fn new(settings: ThriftySettings, language: Language, scope: Scope) -> Self {
        Self {
            settings,
            language,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            infused: VecDeque::new(),
            adapting: false,
            elite: Vec::new(),
            racer: None,
            turn: 0,
            last_to_run: None,
            tried: BTreeSet::new(),
            newcomers: 0,
            best_endings: [None; FLOORS],
            steps: 0,
            scores: Vec::new(),
            episodes: 0,
            cuts: [0; 2],
        }
    }

    fn has(&self, ingredient: Ingredient) -> bool {
        !self.settings.without.contains(&ingredient)
    }

    /// The standard deviation of one episode's fitness, pooled over the elite.
    fn noise(&self) -> f64 {
        let finite = self.elite.iter().filter(|candidate| scored(candidate.mean).is_some());
        let (squares, freedom) = finite.fold((0.0, 0), |(squares, freedom), candidate| {
            (squares + candidate.squares, freedom + candidate.episodes - 1)
        });
        (squares / f64::from(freedom.max(1))).sqrt()
    }

    fn rank(&mut self) {
        let margin = if self.has(Ingredient::Caution) { self.noise() } else { 0.0 };
        let bound = |candidate: &Candidate| candidate.mean - margin / f64::from(candidate.episodes).sqrt();
        self.elite.sort_by(|a, b| bound(b).total_cmp(&bound(a)));
        self.elite.truncate(ELITE);
    }

    /// Below these, even the best ending seen so far would not bring an episode into the elite.
    fn floors(&self) -> Vec<Option<f64>> {
        let bar = self.elite.get(ELITE - 1).and_then(|candidate| scored(candidate.mean));
        self.best_endings.iter().map(|&ending| Some(bar? - ending?)).collect()
    }

    fn newcomer(&mut self) -> Candidate {
        let mut attempts = 0;
        let (program, was_infused) = loop {
            let was_infused = !self.infused.is_empty();
            let child = self.infused.pop_front().unwrap_or_else(|| self.breed());
            let child = self.language.simplified(&child);
            attempts += 1;
            if !self.has(Ingredient::Novelty)
                || self.tried.insert(self.language.behaviour(&child))
                || attempts == ATTEMPTS
            {
                break (child, was_infused);
            }
        };
        self.newcomers += 1;
        Candidate {
            usage: vec![0; program.nodes().len()],
            program,
            first_instance: self.random.random_range(0..self.scope.instances),
            was_infused,
            episodes: 0,
            mean: 0.0,
            squares: 0.0,
        }
    }

    fn breed(&mut self) -> Program {
        let GpSettings { population, crossover, mutation, initial_depth, limits } = self.settings.trees;
        let random = &mut self.random;
        if (self.newcomers < population && !self.adapting) || self.elite.is_empty() || random.random_bool(IMMIGRATION) {
            return self.language.ramped_tree(initial_depth, limits, random);
        }
        let mut pick =
            || &self.elite[random.random_range(0..self.elite.len()).min(random.random_range(0..self.elite.len()))];
        let parents = [pick(), pick()];
        if random.random_bool(mutation) {
            let parent = parents[0];
            let by_usage = !self.settings.without.contains(&Ingredient::UsedMutation);
            let weights = parent.usage.iter().map(|&count| if by_usage { f64::from(count).sqrt() } else { 1.0 });
            let root = WeightedIndex::new(weights).map_or(0, |wheel| wheel.sample(random));
            return self.language.mutated(&parent.program, root, limits, random);
        }
        let largest = parents.iter().flat_map(|parent| &parent.usage).copied().max().unwrap_or(0);
        let parents = parents.map(|parent| Parent { program: &parent.program, usage: &parent.usage });
        let ([child, _], executed) = crossover.apply(parents, largest, limits, random);
        self.cuts = [self.cuts[0] + executed, self.cuts[1] + 2];
        child
    }

    /// The leader's mean is the bar for everyone else, so it is made surer as the run goes on.
    fn leader_is_due(&self) -> bool {
        let wanted = 2.0 + 0.5 * (self.newcomers as f64).sqrt();
        let is_unsure = |leader: &Candidate| f64::from(leader.episodes) < wanted && scored(leader.mean).is_some();
        self.has(Ingredient::Racing) && self.elite.first().is_some_and(is_unsure)
    }

    fn is_in_the_final_race(&self) -> bool {
        let is_late = self.scope.budget.is_some_and(|budget| self.steps as f64 > (1.0 - FINAL_SHARE) * budget as f64);
        is_late && self.elite.len() >= FINALISTS && self.has(Ingredient::Racing) && self.has(Ingredient::FinalRace)
    }

    /// Which of the elite runs next. `None` if it is time for a newcomer.
    fn next_turn(&mut self) -> Option<usize> {
        if !self.infused.is_empty() {
            None
        } else if self.is_in_the_final_race() {
            let leader_ran_last = self.last_to_run.as_ref() == Some(&self.elite[0].program);
            Some(if leader_ran_last { self.random.random_range(1..FINALISTS) } else { 0 })
        } else {
            self.leader_is_due().then_some(0)
        }
    }
}

impl Search for Thrifty {
    type Genome = Program;

    fn ask(&mut self) -> Batch<Program> {
        if self.racer.is_none() {
            match self.next_turn() {
                Some(turn) => self.turn = turn,
                None => self.racer = Some(self.newcomer()),
            }
        }
        let mut batch = Batch::default();
        if self.has(Ingredient::EarlyStopping) {
            let is_new = self.racer.as_ref().is_some_and(|racer| racer.episodes == 0 && !racer.was_infused);
            batch.floors = if is_new { self.floors() } else { vec![None; FLOORS] };
        }
        let runner = self.racer.as_ref().unwrap_or_else(|| &self.elite[self.turn]);
        self.last_to_run = Some(runner.program.clone());
        // Taking the instances in turn keeps a short series of episodes fair.
        let instance = (runner.first_instance + runner.episodes as usize) % self.scope.instances;
        batch.push(runner.program.clone(), [(instance, self.random.next_u64())]);
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.episodes == self.settings.trees.population {
            (self.episodes, self.scores) = (0, Vec::new());
        }
        let outcome = &outcomes[0];
        self.episodes += 1;
        self.steps += outcome.steps;
        if !outcome.abandoned {
            self.scores.push(outcome.score());
            for (ending, &interim) in self.best_endings.iter_mut().zip(&outcome.interim) {
                let gain = outcome.fitness.zip(interim).map(|(fitness, interim)| fitness - interim);
                if gain > *ending {
                    *ending = gain;
                }
            }
        }
        match self.racer.take() {
            None => self.elite[self.turn].record(outcome),
            Some(_) if outcome.abandoned => {}
            // A robot that circles in the open scores well under any program, which is no reason to replace a proven one.
            Some(racer) if self.adapting && !racer.was_infused && racer.was_idle(outcome) => {}
            Some(mut racer) => {
                racer.record(outcome);
                let keeps_up = self
                    .elite
                    .first()
                    .is_some_and(|leader| racer.episodes < leader.episodes && racer.mean > leader.mean);
                let unheard = racer.was_infused && racer.episodes < HEARING;
                if keeps_up || unheard { self.racer = Some(racer) } else { self.elite.push(racer) }
            }
        }
        self.rank();
        self.episodes == self.settings.trees.population
    }

    fn infuse(&mut self, program: Program) {
        self.adapting = true;
        self.infused.push_back(program);
    }

    fn champion(&self) -> Option<Program> {
        self.elite.first().map(|leader| leader.program.clone())
    }

    fn standing(&self) -> Standing {
        Standing {
            executed_cuts: (self.cuts[1] > 0).then(|| self.cuts[0] as f64 / self.cuts[1] as f64),
            ..Standing::of(self.elite.first().map(|leader| leader.mean), self.scores.iter().copied())
        }
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings.clone(), self.language.clone(), scope)
    }
}
