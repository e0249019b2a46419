//! Stochastic hill climbing, which "Infused Evolutionary Learning" leaves as future work.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::settings::StrategySettings;
use crate::evaluation::Evaluation;
use crate::problem::{Batch, Outcome};
use crate::ranking::index_of_best;
use crate::search::{Scope, Search, Standing};
use crate::vector::{mutated, to_point};

/// The chance that a coordinate of a random start is not 0.
const START_DENSITY: f64 = 0.5;

/// A hill climber that moves to the best of a few Gaussian neighbours, unless that is worse.
///
/// The incumbent is evaluated again beside its neighbours, on the same noise, so that one lucky
/// score cannot stop the climb.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HillClimb {
    settings: StrategySettings,
    dimension: usize,
    scope: Scope,
    random: ChaCha8Rng,
    /// The neighbours being evaluated, then any other infused genomes, and last the incumbent.
    genomes: Vec<Vec<f32>>,
    /// The scores of the last generation.
    scores: Vec<f64>,
}

impl HillClimb {
    /// Starts at the best genome that is infused, or else at a random one of length `dimension`.
    pub fn new(settings: StrategySettings, dimension: usize, scope: Scope) -> Self {
        let random = ChaCha8Rng::seed_from_u64(scope.seed);
        Self {
            settings,
            dimension,
            scope,
            random,
            genomes: Vec::new(),
            scores: Vec::new(),
        }
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::once(0..self.scope.instances)
    }
}

/// Returns a vector in which about half of the coordinates are 0, and the rest uniform in ±1.
fn random_start(dimension: usize, random: &mut impl Rng) -> Vec<f32> {
    let mut start = Vec::with_capacity(dimension);
    for _ in 0..dimension {
        let is_used = random.random_bool(START_DENSITY);
        let value: f32 = random.random_range(-1.0..1.0);
        start.push(if is_used { value } else { 0.0 });
    }
    start
}

impl Search for HillClimb {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        if self.genomes.is_empty() {
            self.genomes
                .push(random_start(self.dimension, &mut self.random));
        }
        let incumbent = to_point(&self.genomes[self.genomes.len() - 1]);
        let mut neighbours = Vec::new();
        for _ in 0..self.settings.population {
            neighbours.push(mutated(&incumbent, self.settings.sigma, &mut self.random));
        }
        // The neighbours go first, so that they win a tie and the search can cross a plateau.
        self.genomes.splice(..0, neighbours);
        self.evaluation().batch(&self.genomes, &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.scores = self.evaluation().scores(outcomes, self.scope.objective);
        let best = self.genomes.swap_remove(index_of_best(&self.scores));
        self.genomes = vec![best];
        true
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.genomes.push(genome);
    }

    fn champion(&self) -> Option<Vec<f32>> {
        if self.scores.is_empty() {
            None
        } else {
            self.genomes.last().cloned()
        }
    }

    fn standing(&self) -> Standing {
        Standing::among(&self.scores)
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.dimension, scope)
    }
}
