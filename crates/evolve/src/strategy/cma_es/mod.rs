//! Hansen, "The CMA Evolution Strategy: A Tutorial" (2016), with the restarts of Auger and Hansen
//! (2005). This file has the restarts, and [`distribution`] has the update of one generation.

mod covariance;
mod distribution;
mod parameters;
mod stagnation;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

pub(crate) use self::distribution::{Distribution, Sample};
use self::stagnation::Stagnation;
use super::incumbent::IncumbentTracker;
use super::settings::StrategySettings;
use super::warm_start::WarmStart;
use crate::problem::{Batch, Outcome};
use crate::ranking::best_first;
use crate::search::{Scope, Search, Standing};
use crate::vector::to_point;

/// Restarts double the population up to this size.
const LARGEST_POPULATION: usize = 1024;
/// They also stop doubling it once a generation would have this many trials.
const LARGEST_GENERATION: usize = 2_000_000;

/// CMA-ES with negative weights, which restarts with twice the population whenever it has converged
/// or stagnates (IPOP-CMA-ES).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CmaEs {
    settings: StrategySettings,
    dimension: usize,
    random: ChaCha8Rng,
    /// The mean with which each restart begins.
    start: Vec<f64>,
    population: usize,
    largest_population: usize,
    /// This is `None` before each start, so that a search which is only a template holds no matrix.
    distribution: Option<Distribution>,
    stagnation: Stagnation,
    /// The samples of the last batch.
    samples: Vec<Sample>,
    warm_start: WarmStart,
    tracker: IncumbentTracker,
}

impl CmaEs {
    /// Returns the tutorial's default population for vectors of length `dimension`.
    pub fn population_for(dimension: usize) -> usize {
        4 + (3.0 * libm::log(dimension as f64)) as usize
    }

    /// Starts at the best genome that is infused, or else at the origin.
    pub fn new(settings: StrategySettings, dimension: usize, scope: Scope) -> Self {
        let largest_population = LARGEST_POPULATION.min(LARGEST_GENERATION / scope.instances);
        Self {
            settings,
            dimension,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            start: vec![0.0; dimension],
            population: settings.population,
            largest_population: largest_population.max(settings.population),
            distribution: None,
            stagnation: Stagnation::default(),
            samples: Vec::new(),
            warm_start: WarmStart::new(scope),
            tracker: IncumbentTracker::new(scope),
        }
    }

    fn restart_with_larger_population(&mut self) {
        self.tracker.restart();
        self.population = self.largest_population.min(2 * self.population);
        self.distribution = None;
        self.stagnation = Stagnation::default();
    }
}

impl Search for CmaEs {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        if self.warm_start.is_pending() {
            return self.warm_start.ask(&mut self.random);
        }
        let first_distribution =
            || Distribution::new(self.start.clone(), self.settings.sigma, self.population);
        let distribution = self.distribution.get_or_insert_with(first_distribution);
        self.samples = distribution.sample(self.population, &mut self.random);
        let genomes = self
            .samples
            .iter()
            .map(|sample| distribution.genome_of(sample))
            .collect();
        self.tracker
            .ask(genomes, distribution.centre(), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if self.warm_start.is_pending() {
            self.start = to_point(&self.warm_start.tell(outcomes, &mut self.tracker));
            return false;
        }
        let scores = self.tracker.tell(outcomes);
        let order = best_first(scores);
        let ranked_scores: Vec<_> = order.iter().map(|&index| scores[index]).collect();
        let ranked_samples: Vec<_> = order.iter().map(|&index| &self.samples[index]).collect();

        let distribution = self
            .distribution
            .as_mut()
            .expect("each tell follows an ask");
        let is_usable = distribution.update(&ranked_samples);
        self.stagnation.record(&ranked_scores, self.start.len());
        if !is_usable
            || distribution.is_degenerate(self.settings.sigma)
            || self
                .stagnation
                .is_reached(self.start.len(), self.population)
        {
            self.restart_with_larger_population();
        }
        true
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.start = to_point(&genome);
        self.warm_start.infuse(genome);
    }

    fn champion(&self) -> Option<Vec<f32>> {
        self.tracker.champion()
    }

    fn standing(&self) -> Standing {
        self.tracker.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.dimension, scope)
    }
}
