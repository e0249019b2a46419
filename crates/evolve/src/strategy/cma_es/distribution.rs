//! The search distribution of CMA-ES and its update, as in appendix A of Hansen's tutorial (2016).

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::covariance::Covariance;
use super::parameters::Parameters;
use crate::vector::{add_scaled, displaced, length_squared, standard_normal, to_genome};

/// A distribution that has widened by this factor is drifting, not searching.
const LARGEST_GROWTH: f64 = 1e3;
/// A standard deviation below this is too small to change an `f32` gene.
const SMALLEST_DEVIATION: f64 = 1e-7;
/// The square root of the largest condition number.
const LARGEST_AXIS_RATIO: f64 = 1e7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    /// A standard normal draw.
    z: Vec<f64>,
    /// The step y = A z from the mean, in units of sigma, where C = A Aᵀ.
    y: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Distribution {
    parameters: Parameters,
    mean: Vec<f64>,
    sigma: f64,
    covariance: Covariance,
    /// The evolution path of the step size.
    p_sigma: Vec<f64>,
    /// The evolution path of the covariance.
    p_c: Vec<f64>,
    generation: u32,
}

impl Distribution {
    pub fn new(mean: Vec<f64>, sigma: f64, population: usize) -> Self {
        let n = mean.len();
        Self {
            parameters: Parameters::new(n, population),
            mean,
            sigma,
            covariance: Covariance::identity(n),
            p_sigma: vec![0.0; n],
            p_c: vec![0.0; n],
            generation: 0,
        }
    }

    pub fn sample(&self, count: usize, random: &mut impl Rng) -> Vec<Sample> {
        let draws: Vec<_> = (0..count)
            .map(|_| standard_normal(self.mean.len(), random))
            .collect();
        let steps = self.covariance.correlate(&draws);
        draws
            .into_iter()
            .zip(steps)
            .map(|(z, y)| Sample { z, y })
            .collect()
    }

    pub fn genome_of(&self, sample: &Sample) -> Vec<f32> {
        displaced(&self.mean, self.sigma, &sample.y)
    }

    pub fn centre(&self) -> Vec<f32> {
        to_genome(&self.mean)
    }

    /// Learns from the samples, best first. Returns whether the covariance can still be used.
    pub fn update(&mut self, ranked: &[&Sample]) -> bool {
        let Parameters {
            ref weights,
            mu_eff,
            c_sigma,
            d_sigma,
            c_c,
            c_1,
            c_mu,
        } = self.parameters;
        let n = self.mean.len() as f64;
        self.generation += 1;

        // Selection and recombination.
        let mut z_w = vec![0.0; self.mean.len()];
        let mut y_w = vec![0.0; self.mean.len()];
        for (sample, &weight) in ranked.iter().zip(&weights[..weights.len() / 2]) {
            add_scaled(&mut z_w, weight, &sample.z);
            add_scaled(&mut y_w, weight, &sample.y);
        }
        add_scaled(&mut self.mean, self.sigma, &y_w);

        // Step-size control.
        cumulate(&mut self.p_sigma, c_sigma, mu_eff.sqrt(), &z_w);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let relative_length = length_squared(&self.p_sigma).sqrt() / expected_length;
        self.sigma *= libm::exp((c_sigma / d_sigma * (relative_length - 1.0)).min(1.0));

        // Covariance matrix adaptation. While p_sigma is long, h_sigma is 0 and stalls p_c.
        let bias_correction =
            (1.0 - libm::pow(1.0 - c_sigma, 2.0 * f64::from(self.generation))).sqrt();
        let h_sigma = f64::from(relative_length / bias_correction < 1.4 + 2.0 / (n + 1.0));
        cumulate(&mut self.p_c, c_c, h_sigma * mu_eff.sqrt(), &y_w);
        let decay = 1.0 + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c)
            - c_1
            - c_mu * weights.iter().sum::<f64>();
        let mut outer_products = vec![(c_1, &self.p_c[..])];
        for (sample, &weight) in ranked.iter().zip(weights) {
            let weight = if weight < 0.0 {
                weight * n / length_squared(&sample.z)
            } else {
                weight
            };
            outer_products.push((c_mu * weight, &sample.y));
        }
        self.covariance.update(decay, &outer_products);

        // The matrix changes slowly, so its costly factorisation is not needed in every generation.
        let interval = (0.5 / ((c_1 + c_mu) * n)).max(1.0) as u32;
        if self.generation.is_multiple_of(interval) {
            self.covariance.factorise()
        } else {
            true
        }
    }

    /// Returns whether it is too narrow, too wide or too ill-conditioned to go on.
    pub fn is_degenerate(&self, first_sigma: f64) -> bool {
        let widest = self.covariance.widest();
        let useful_deviations = SMALLEST_DEVIATION..LARGEST_GROWTH * first_sigma;
        let is_ill_conditioned = widest > LARGEST_AXIS_RATIO * self.covariance.narrowest();
        !useful_deviations.contains(&(self.sigma * widest)) || is_ill_conditioned
    }
}

/// Fades an evolution path at `rate`, and adds a step to it.
fn cumulate(path: &mut [f64], rate: f64, scale: f64, step: &[f64]) {
    for coordinate in path.iter_mut() {
        *coordinate *= 1.0 - rate;
    }
    add_scaled(path, scale * (rate * (2.0 - rate)).sqrt(), step);
}
