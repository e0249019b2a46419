//! The default strategy parameters of CMA-ES, named as in table 1 of Hansen's tutorial (2016).

use serde::{Deserialize, Serialize};

use crate::vector::length_squared;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parameters {
    /// The recombination weights, best first. The worse half of the samples get negative ones.
    pub weights: Vec<f64>,
    /// The variance effective selection mass of the positive weights.
    pub mu_eff: f64,
    /// The learning rate of the step size's evolution path.
    pub c_sigma: f64,
    /// The damping of the step size.
    pub d_sigma: f64,
    /// The learning rate of the covariance's evolution path.
    pub c_c: f64,
    /// The learning rate of the rank-one update.
    pub c_1: f64,
    /// The learning rate of the rank-mu update.
    pub c_mu: f64,
}

impl Parameters {
    pub fn new(dimension: usize, population: usize) -> Self {
        let n = dimension as f64;
        let middle_rank = (population as f64 + 1.0) / 2.0;
        let raw_weights: Vec<_> = (1..=population)
            .map(|rank| libm::log(middle_rank / rank as f64))
            .collect();
        let (positive, negative) = raw_weights.split_at(population / 2);
        let mu_eff = selection_mass(positive);

        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let d_sigma = 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma;

        let c_c = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let c_1 = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_mu = 2.0 * (0.25 + mu_eff + 1.0 / mu_eff - 2.0) / ((n + 2.0) * (n + 2.0) + mu_eff);
        let c_mu = c_mu.min(1.0 - c_1);

        // The positive weights sum to 1, and the negative ones to minus the least of three bounds.
        let alpha_mu = 1.0 + c_1 / c_mu;
        let alpha_mu_eff = 1.0 + 2.0 * selection_mass(negative) / (mu_eff + 2.0);
        let alpha_positive_definite = (1.0 - c_1 - c_mu) / (n * c_mu);
        let alpha = alpha_mu.min(alpha_mu_eff).min(alpha_positive_definite);
        let positive_sum: f64 = positive.iter().sum();
        let negative_sum: f64 = negative.iter().sum();
        let mut weights: Vec<_> = positive
            .iter()
            .map(|weight| weight / positive_sum)
            .collect();
        weights.extend(negative.iter().map(|weight| -alpha * weight / negative_sum));

        Self {
            weights,
            mu_eff,
            c_sigma,
            d_sigma,
            c_c,
            c_1,
            c_mu,
        }
    }
}

fn selection_mass(weights: &[f64]) -> f64 {
    let sum: f64 = weights.iter().sum();
    sum * sum / length_squared(weights)
}
