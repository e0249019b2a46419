//! The on-line genetic programming loop of Katagami and Yamada, section 4, after Nordin and Banzhaf:
//! four programs run, the best two breed, and their children replace the worst two.
//! Before that each member runs once, so that generation 0 shows the first population.

use rand::seq::index;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::problem::{Batch, Outcome};
use crate::program::{Crossover, Language, Parent, Program, TreeLimits};
use crate::search::{Scope, Search, Standing};

const TOURNAMENT: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpSettings {
    /// At least 4.
    pub population: usize,
    pub crossover: Crossover,
    /// The chance that a child also gets a subtree mutation.
    pub mutation: f64,
    /// Of the deepest trees in the first population.
    pub initial_depth: usize,
    pub limits: TreeLimits,
}

impl Default for GpSettings {
    fn default() -> Self {
        Self {
            population: 50,
            crossover: Crossover::Random,
            mutation: 0.1,
            initial_depth: 4,
            limits: TreeLimits::default(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    program: Program,
    /// The largest count of any of its nodes in its last evaluation.
    busiest: u32,
    /// Of its last evaluation. The champion is the member for which this is highest.
    score: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gp {
    settings: GpSettings,
    language: Language,
    instances: usize,
    random: ChaCha8Rng,
    population: Vec<Member>,
    infused: usize,
    /// How many members of the first population have run.
    founders_scored: usize,
    entrants: Vec<usize>,
    /// Every score of the current generation.
    scores: Vec<f64>,
    generation_is_over: bool,
    crossovers: u64,
    executed_cuts: u64,
}

impl Gp {
    pub fn new(settings: GpSettings, language: Language, scope: Scope) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(scope.seed);
        let member = |_| Member {
            program: language.ramped_tree(settings.initial_depth, settings.limits, &mut random),
            busiest: 0,
            score: None,
        };
        Self {
            population: (0..settings.population).map(member).collect(),
            settings,
            language,
            instances: scope.instances,
            random,
            infused: 0,
            entrants: Vec::new(),
            founders_scored: 0,
            scores: Vec::new(),
            generation_is_over: false,
            crossovers: 0,
            executed_cuts: 0,
        }
    }

    pub fn population(&self) -> impl Iterator<Item = &Program> {
        self.population.iter().map(|member| &member.program)
    }

    fn is_breeding(&self) -> bool {
        self.founders_scored == self.population.len()
    }

    /// Lets the children of the best two entrants replace the other two.
    fn breed(&mut self, outcomes: &[Outcome]) {
        let mut ranked: Vec<_> = self.entrants.iter().copied().zip(outcomes).collect();
        ranked.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));

        let GpSettings { crossover, mutation, limits, .. } = self.settings;
        let largest_count = self.population.iter().map(|member| member.busiest).max().unwrap_or(0);
        let parents = [0, 1]
            .map(|rank| Parent { program: &self.population[ranked[rank].0].program, usage: &ranked[rank].1.usage });
        let (children, executed_cuts) = crossover.apply(parents, largest_count, limits, &mut self.random);
        self.crossovers += 1;
        self.executed_cuts += executed_cuts;
        for (mut program, &(loser, _)) in children.into_iter().zip(&ranked[2..]) {
            if self.random.random_bool(mutation) {
                let root = self.random.random_range(0..program.nodes().len());
                program = self.language.mutated(&program, root, limits, &mut self.random);
            }
            self.population[loser] = Member { program, busiest: 0, score: None };
        }
    }
}

impl Search for Gp {
    type Genome = Program;

    fn ask(&mut self) -> Batch<Program> {
        self.entrants = if self.is_breeding() {
            index::sample(&mut self.random, self.population.len(), TOURNAMENT).into_vec()
        } else {
            (self.founders_scored..self.population.len()).take(TOURNAMENT).collect()
        };
        let mut batch = Batch::default();
        for &entrant in &self.entrants {
            let trial = (self.random.random_range(0..self.instances), self.random.next_u64());
            batch.push(self.population[entrant].program.clone(), [trial]);
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.generation_is_over {
            self.scores.clear();
        }
        for (&entrant, outcome) in self.entrants.iter().zip(outcomes) {
            let member = &mut self.population[entrant];
            member.busiest = outcome.usage.iter().copied().max().unwrap_or(0);
            member.score = Some(outcome.score());
            self.scores.push(outcome.score());
        }
        self.generation_is_over = if self.is_breeding() {
            self.breed(outcomes);
            // A generation is half as many tournaments as there are members.
            self.scores.len() >= TOURNAMENT * (self.population.len() / 2)
        } else {
            self.founders_scored += outcomes.len();
            self.is_breeding()
        };
        self.generation_is_over
    }

    fn infuse(&mut self, program: Program) {
        let member = Member { program, busiest: 0, score: None };
        match self.population.get_mut(self.infused) {
            Some(place) => *place = member,
            None => self.population.push(member),
        }
        self.infused += 1;
    }

    fn champion(&self) -> Option<Program> {
        let scored = self.population.iter().filter_map(|member| Some((member.score?, &member.program)));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, program)| program.clone())
    }

    fn standing(&self) -> Standing {
        Standing {
            executed_cuts: (self.crossovers > 0).then(|| self.executed_cuts as f64 / (2 * self.crossovers) as f64),
            ..Standing::among(&self.scores)
        }
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings.clone(), self.language.clone(), scope)
    }
}
