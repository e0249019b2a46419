//! CMA-ES with negative weights, as in Hansen, "The CMA Evolution Strategy: A Tutorial" (2016), appendix A.
//! When it has converged it restarts with twice the population (Auger and Hansen, 2005).

use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::podium::Podium;
use super::{StrategySettings, network, normals, point};
use crate::exam::best_first;
use crate::network::{Network, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

const LARGEST_POPULATION: usize = 1024;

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

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Distribution {
    rates: Rates,
    mean: DVector<f64>,
    sigma: f64,
    covariance: DMatrix<f64>,
    /// B and D of C = B D² Bᵀ, as of the last decomposition.
    axes: DMatrix<f64>,
    lengths: DVector<f64>,
    sigma_path: DVector<f64>,
    path: DVector<f64>,
    generation: u32,
}

impl Distribution {
    fn new(mean: Vec<f64>, sigma: f64, population: usize) -> Self {
        let n = mean.len();
        Self {
            rates: Rates::new(n as f64, population),
            mean: mean.into(),
            sigma,
            covariance: DMatrix::identity(n, n),
            axes: DMatrix::identity(n, n),
            lengths: DVector::repeat(n, 1.0),
            sigma_path: DVector::zeros(n),
            path: DVector::zeros(n),
            generation: 0,
        }
    }

    /// Takes pairs of z and y = B D z, best first.
    fn update(&mut self, ranked: &[&[DVector<f64>; 2]]) {
        let Rates { ref weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu } = self.rates;
        let n = self.mean.len() as f64;
        let [z, y] = [0, 1].map(|part| {
            ranked
                .iter()
                .zip(weights)
                .take(weights.len() / 2)
                .map(|(pair, &weight)| &pair[part] * weight)
                .sum::<DVector<f64>>()
        });
        self.generation += 1;
        self.mean.axpy(self.sigma, &y, 1.0);
        self.sigma_path.axpy((c_sigma * (2.0 - c_sigma) * mu_eff).sqrt(), &(&self.axes * z), 1.0 - c_sigma);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let length = self.sigma_path.norm() / expected_length;
        let steady = f64::from(
            length / (1.0 - libm::pow(1.0 - c_sigma, 2.0 * f64::from(self.generation))).sqrt() < 1.4 + 2.0 / (n + 1.0),
        );
        self.path.axpy(steady * (c_c * (2.0 - c_c) * mu_eff).sqrt(), &y, 1.0 - c_c);
        let kept = 1.0 + c_1 * (1.0 - steady) * c_c * (2.0 - c_c) - c_1 - c_mu * weights.iter().sum::<f64>();
        // Only the lower triangle is kept up, which is all that the decomposition reads.
        self.covariance.syger(c_1, &self.path, &self.path, kept);
        for ([z, y], &weight) in ranked.iter().zip(weights) {
            self.covariance.syger(c_mu * if weight < 0.0 { weight * n / z.norm_squared() } else { weight }, y, y, 1.0);
        }
        self.sigma *= libm::exp((c_sigma / d_sigma * (length - 1.0)).min(1.0));
        if self.generation.is_multiple_of((0.5 / ((c_1 + c_mu) * n)).max(1.0) as u32) {
            let eigen = self.covariance.clone().symmetric_eigen();
            (self.axes, self.lengths) = (eigen.eigenvectors, eigen.eigenvalues.map(|value| value.max(0.0).sqrt()));
        }
    }

    /// Too narrow for an `f32` weight to notice, too wide, or too ill-conditioned to go on.
    fn is_spent(&self) -> bool {
        let (longest, shortest) = (self.lengths.max(), self.lengths.min());
        !(1e-7..1e7).contains(&(self.sigma * longest)) || longest > 1e7 * shortest
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CmaEs {
    settings: StrategySettings,
    topology: Topology,
    random: ChaCha8Rng,
    start: Vec<f64>,
    distribution: Distribution,
    samples: Vec<[DVector<f64>; 2]>,
    podium: Podium,
}

impl CmaEs {
    /// The tutorial's default population.
    pub fn population_for(genes: usize) -> usize {
        4 + (3.0 * libm::log(genes as f64)) as usize
    }

    /// It starts at the origin, or at the last genome that is infused.
    pub fn new(settings: StrategySettings, topology: Topology, scope: Scope) -> Self {
        let start = vec![0.0; topology.genes()];
        Self {
            distribution: Distribution::new(start.clone(), settings.sigma, settings.population),
            settings,
            topology,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            start,
            samples: Vec::new(),
            podium: Podium::new(scope),
        }
    }
}

impl Search for CmaEs {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        let Distribution { rates, mean, sigma, axes, lengths, .. } = &self.distribution;
        let sample = |_| {
            let z = DVector::from(normals(mean.len(), &mut self.random));
            let y = axes * z.component_mul(lengths);
            [z, y]
        };
        self.samples = rates.weights.iter().map(sample).collect();
        let samples = self.samples.iter().map(|[_, y]| network((mean + y * *sigma).iter().copied()));
        self.podium.ask(samples, network(mean.iter().copied()), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let scores = self.podium.tell(outcomes);
        let order = best_first(scores);
        self.distribution.update(&order.iter().map(|&index| &self.samples[index]).collect::<Vec<_>>());
        // The tutorial's way off a plateau.
        if scores[order[0]] == scores[order[order.len() * 7 / 10]] {
            self.distribution.sigma *=
                libm::exp(0.2 + self.distribution.rates.c_sigma / self.distribution.rates.d_sigma);
        }
        if self.distribution.is_spent() {
            self.podium.retire();
            let population = (2 * order.len()).min(LARGEST_POPULATION.max(self.settings.population));
            self.distribution = Distribution::new(self.start.clone(), self.settings.sigma, population);
        }
        true
    }

    fn infuse(&mut self, genome: Network) {
        self.start = point(&genome);
        self.distribution.mean = self.start.clone().into();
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
