//! The on-line genetic programming loop of Katagami and Yamada, "Speedup of Evolutionary Behavior
//! Learning with Crossover Depending on the Usage Frequency of a Node", section 4, after Nordin and
//! Banzhaf.

use rand::seq::index;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::cut_counts::CutCounts;
use super::settings::GpSettings;
use crate::problem::{Batch, Outcome};
use crate::program::{Language, Parent, Program};
use crate::ranking::best_first;
use crate::search::{Scope, Search, Standing};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    program: Program,
    /// How often its most used node ran in its last trial.
    largest_usage: u32,
    /// The score of its last trial. The champion is the member for which this is highest.
    score: Option<f64>,
}

impl Member {
    fn new(program: Program) -> Self {
        Self {
            program,
            largest_usage: 0,
            score: None,
        }
    }
}

/// Steady-state genetic programming: a tournament of programs runs, the best two breed, and their
/// children replace the worst two. Before that each member runs once, so that generation 0 shows
/// the first population. The problem must report [usage](crate::extras::OutcomeExtras::usage).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gp {
    settings: GpSettings,
    /// The number of programs that run in a tournament.
    tournament: usize,
    language: Language,
    instances: usize,
    random: ChaCha8Rng,
    population: Vec<Member>,
    /// How many members of the first population were infused.
    infused: usize,
    /// How many members of the first population have run.
    first_evaluations: usize,
    /// The members in the last batch.
    entrants: Vec<usize>,
    /// Every score of the current generation.
    scores: Vec<f64>,
    generation_is_over: bool,
    cuts: CutCounts,
}

impl Gp {
    /// The paper's size of a tournament.
    pub const TOURNAMENT: usize = 4;

    /// Starts a search with a population of random trees, made by ramped half-and-half.
    pub fn new(settings: GpSettings, language: Language, scope: Scope) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(scope.seed);
        let mut population = Vec::new();
        for _ in 0..settings.population {
            let program =
                language.ramped_tree(settings.initial_depth, settings.limits, &mut random);
            population.push(Member::new(program));
        }
        Self {
            population,
            settings,
            tournament: Self::TOURNAMENT,
            language,
            instances: scope.instances,
            random,
            infused: 0,
            entrants: Vec::new(),
            first_evaluations: 0,
            scores: Vec::new(),
            generation_is_over: false,
            cuts: CutCounts::default(),
        }
    }

    /// Changes the size of a tournament, which must be from 4 up to the population.
    pub fn with_tournament(self, tournament: usize) -> Self {
        Self { tournament, ..self }
    }

    /// Returns every member.
    pub fn population(&self) -> impl Iterator<Item = &Program> {
        self.population.iter().map(|member| &member.program)
    }

    fn is_breeding(&self) -> bool {
        self.first_evaluations == self.population.len()
    }

    /// Lets the children of the best two entrants replace the worst two.
    fn breed(&mut self, outcomes: &[Outcome]) {
        let GpSettings {
            crossover,
            mutation,
            limits,
            ..
        } = self.settings;
        let scores: Vec<_> = outcomes.iter().map(Outcome::score).collect();
        let ranking = best_first(&scores);
        let winners = &ranking[..2];
        let losers = &ranking[ranking.len() - 2..];

        let parent = |entrant: usize| Parent {
            program: &self.population[self.entrants[entrant]].program,
            usage: &outcomes[entrant].extras.usage,
        };
        let parents = [parent(winners[0]), parent(winners[1])];
        let largest_usage = self
            .population
            .iter()
            .map(|member| member.largest_usage)
            .max()
            .unwrap_or(0);
        let (children, executed_cuts) =
            crossover.apply(parents, largest_usage, limits, &mut self.random);
        self.cuts.record(executed_cuts);

        for (mut child, &loser) in children.into_iter().zip(losers) {
            if self.random.random_bool(mutation) {
                let root = self.random.random_range(0..child.nodes().len());
                child = self
                    .language
                    .mutated(&child, root, limits, &mut self.random);
            }
            self.population[self.entrants[loser]] = Member::new(child);
        }
    }
}

impl Search for Gp {
    type Genome = Program;

    fn ask(&mut self) -> Batch<Program> {
        self.entrants = if self.is_breeding() {
            index::sample(&mut self.random, self.population.len(), self.tournament).into_vec()
        } else {
            (self.first_evaluations..self.population.len())
                .take(self.tournament)
                .collect()
        };
        let mut batch = Batch::default();
        for &entrant in &self.entrants {
            let instance = self.random.random_range(0..self.instances);
            let seed = self.random.next_u64();
            batch.push(self.population[entrant].program.clone(), [(instance, seed)]);
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.generation_is_over {
            self.scores.clear();
        }
        for (&entrant, outcome) in self.entrants.iter().zip(outcomes) {
            let member = &mut self.population[entrant];
            member.largest_usage = outcome.extras.usage.iter().copied().max().unwrap_or(0);
            member.score = Some(outcome.score());
            self.scores.push(outcome.score());
        }
        self.generation_is_over = if self.is_breeding() {
            self.breed(outcomes);
            // A generation is half as many tournaments as there are members.
            self.scores.len() >= self.tournament * (self.population.len() / 2)
        } else {
            self.first_evaluations += outcomes.len();
            self.is_breeding()
        };
        self.generation_is_over
    }

    fn infuse(&mut self, program: Program) {
        let member = Member::new(program);
        match self.population.get_mut(self.infused) {
            Some(replaced) => *replaced = member,
            None => self.population.push(member),
        }
        self.infused += 1;
    }

    fn champion(&self) -> Option<Program> {
        let scored = self
            .population
            .iter()
            .filter_map(|member| Some((member.score?, &member.program)));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, program)| program.clone())
    }

    fn standing(&self) -> Standing {
        Standing {
            extras: self.cuts.report(),
            ..Standing::among(&self.scores)
        }
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings.clone(), self.language.clone(), scope)
            .with_tournament(self.tournament)
    }
}
