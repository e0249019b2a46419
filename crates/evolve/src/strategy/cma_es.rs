//! CMA-ES with negative weights, as in Hansen, "The CMA Evolution Strategy: A Tutorial" (2016), appendix A.
//! When it has converged or stagnates, it restarts with twice the population (Auger and Hansen, 2005).

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::covariance::{Covariance, add_scaled};
use super::podium::Podium;
use super::stagnation::Stagnation;
use super::{StrategySettings, network, normals, point};
use crate::exam::best_first;
use crate::network::{Network, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

/// Restarts double the population up to this, or until a generation would be this many trials.
const LARGEST_POPULATION: usize = 1024;
const LARGEST_GENERATION: usize = 2_000_000;
/// A spread that has grown by this factor is drifting, not searching.
const LARGEST_GROWTH: f64 = 1e3;
/// A spread below this is too narrow for an `f32` weight to notice.
const SMALLEST_SPREAD: f64 = 1e-7;
/// The root of the largest condition number.
const LARGEST_AXIS_RATIO: f64 = 1e7;

/// The tutorial's table 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Rates {
    weights: Vec<f64>,
    mu_eff: f64,
    c_sigma: f64,
    d_sigma: f64,
    c_c: f64,
    c_1: f64,
    c_mu: f64,
}

impl Rates {
    fn new(n: f64, population: usize) -> Self {
        let raw: Vec<_> =
            (1..=population).map(|rank| libm::log((population as f64 + 1.0) / 2.0 / rank as f64)).collect();
        let (good, bad) = raw.split_at(population / 2);
        let sum = |weights: &[f64]| weights.iter().sum::<f64>();
        let effective =
            |weights: &[f64]| sum(weights) * sum(weights) / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let mu_eff = effective(good);
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let c_1 = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_mu = (2.0 * (0.25 + mu_eff + 1.0 / mu_eff - 2.0) / ((n + 2.0) * (n + 2.0) + mu_eff)).min(1.0 - c_1);
        let negative =
            (1.0 + c_1 / c_mu).min(1.0 + 2.0 * effective(bad) / (mu_eff + 2.0)).min((1.0 - c_1 - c_mu) / (n * c_mu));
        Self {
            weights: good
                .iter()
                .map(|weight| weight / sum(good))
                .chain(bad.iter().map(|weight| -negative * weight / sum(bad)))
                .collect(),
            mu_eff,
            c_sigma,
            d_sigma: 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma,
            c_c: (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n),
            c_1,
            c_mu,
        }
    }
}

/// A standard normal draw z, and the step y = A z that it stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sample {
    z: Vec<f64>,
    y: Vec<f64>,
}

fn length_squared(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum()
}

/// Fades an evolution path at `rate`, and adds a step to it.
fn cumulate(path: &mut [f64], rate: f64, step_size: f64, step: &[f64]) {
    path.iter_mut().for_each(|part| *part *= 1.0 - rate);
    add_scaled(path, step_size * (rate * (2.0 - rate)).sqrt(), step);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Distribution {
    rates: Rates,
    mean: Vec<f64>,
    sigma: f64,
    covariance: Covariance,
    sigma_path: Vec<f64>,
    path: Vec<f64>,
    generation: u32,
    stagnation: Stagnation,
}

impl Distribution {
    fn new(mean: Vec<f64>, sigma: f64, population: usize) -> Self {
        let n = mean.len();
        Self {
            rates: Rates::new(n as f64, population),
            mean,
            sigma,
            covariance: Covariance::identity(n),
            sigma_path: vec![0.0; n],
            path: vec![0.0; n],
            generation: 0,
            stagnation: Stagnation::default(),
        }
    }

    /// Takes the samples, best first. Returns whether the covariance can still be used.
    fn update(&mut self, ranked: &[&Sample]) -> bool {
        let Rates { ref weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu } = self.rates;
        let n = self.mean.len() as f64;
        let mut z = vec![0.0; self.mean.len()];
        let mut y = z.clone();
        for (sample, &weight) in ranked.iter().zip(weights).take(weights.len() / 2) {
            add_scaled(&mut z, weight, &sample.z);
            add_scaled(&mut y, weight, &sample.y);
        }
        self.generation += 1;
        add_scaled(&mut self.mean, self.sigma, &y);

        cumulate(&mut self.sigma_path, c_sigma, mu_eff.sqrt(), &z);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let length = length_squared(&self.sigma_path).sqrt() / expected_length;
        self.sigma *= libm::exp((c_sigma / d_sigma * (length - 1.0)).min(1.0));

        let gathered = (1.0 - libm::pow(1.0 - c_sigma, 2.0 * f64::from(self.generation))).sqrt();
        let steady = f64::from(length / gathered < 1.4 + 2.0 / (n + 1.0));
        cumulate(&mut self.path, c_c, steady * mu_eff.sqrt(), &y);
        let kept = 1.0 + c_1 * (1.0 - steady) * c_c * (2.0 - c_c) - c_1 - c_mu * weights.iter().sum::<f64>();
        let mut terms = vec![(c_1, &self.path[..])];
        for (sample, &weight) in ranked.iter().zip(weights) {
            let weight = if weight < 0.0 { weight * n / length_squared(&sample.z) } else { weight };
            terms.push((c_mu * weight, &sample.y));
        }
        self.covariance.update(kept, &terms);
        let generations_per_factor = (0.5 / ((c_1 + c_mu) * n)).max(1.0) as u32;
        !self.generation.is_multiple_of(generations_per_factor) || self.covariance.factorise()
    }

    /// Whether it is too narrow, too wide or too ill-conditioned to go on.
    fn is_spent(&self, first_sigma: f64) -> bool {
        let widest = self.covariance.widest();
        !(SMALLEST_SPREAD..LARGEST_GROWTH * first_sigma).contains(&(self.sigma * widest))
            || widest > LARGEST_AXIS_RATIO * self.covariance.narrowest()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CmaEs {
    settings: StrategySettings,
    topology: Topology,
    random: ChaCha8Rng,
    start: Vec<f64>,
    population: usize,
    largest_population: usize,
    /// `None` before each start, so that a search which is only a template holds no matrix.
    distribution: Option<Distribution>,
    samples: Vec<Sample>,
    podium: Podium,
}

impl CmaEs {
    /// The tutorial's default population.
    pub fn population_for(genes: usize) -> usize {
        4 + (3.0 * libm::log(genes as f64)) as usize
    }

    /// It starts at the origin, or at the best genome that is infused.
    pub fn new(settings: StrategySettings, topology: Topology, scope: Scope) -> Self {
        Self {
            settings,
            topology,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            start: vec![0.0; topology.genes()],
            population: settings.population,
            largest_population: LARGEST_POPULATION.min(LARGEST_GENERATION / scope.instances).max(settings.population),
            distribution: None,
            samples: Vec::new(),
            podium: Podium::new(scope),
        }
    }
}

impl Search for CmaEs {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if let Some(batch) = self.podium.ask_infused(&mut self.random) {
            return batch;
        }
        let Distribution { mean, sigma, covariance, .. } = &*self
            .distribution
            .get_or_insert_with(|| Distribution::new(self.start.clone(), self.settings.sigma, self.population));
        let draws: Vec<_> = (0..self.population).map(|_| normals(mean.len(), &mut self.random)).collect();
        let steps = covariance.correlate(&draws);
        self.samples = draws.into_iter().zip(steps).map(|(z, y)| Sample { z, y }).collect();
        let moved = |sample: &Sample| network(mean.iter().zip(&sample.y).map(|(mean, y)| mean + sigma * y));
        self.podium.ask(self.samples.iter().map(moved), network(mean.iter().copied()), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if let Some(best) = self.podium.tell_infused(outcomes) {
            self.start = point(&best);
            return false;
        }
        let distribution = self.distribution.as_mut().expect("each tell follows an ask");
        let scores = self.podium.tell(outcomes);
        let order = best_first(scores);
        let ranked_scores: Vec<_> = order.iter().map(|&index| scores[index]).collect();
        let ranked_samples: Vec<_> = order.iter().map(|&index| &self.samples[index]).collect();
        let goes_on = distribution.update(&ranked_samples)
            && !distribution.is_spent(self.settings.sigma)
            && !distribution.stagnation.is_reached(&ranked_scores, self.start.len());
        if !goes_on {
            self.podium.retire();
            self.population = self.largest_population.min(2 * self.population);
            self.distribution = None;
        }
        true
    }

    fn infuse(&mut self, genome: Network) {
        self.start = point(&genome);
        self.podium.infuse(genome);
    }

    fn champion(&self) -> Option<Network> {
        self.podium.champion()
    }

    fn standing(&self) -> Standing {
        self.podium.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.topology, scope)
    }
}
