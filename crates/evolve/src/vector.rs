//! Arithmetic on points of the search space, and their conversion to and from genomes.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Coordinates are clamped to this, so that they stay finite as `f32`.
const LARGEST_COORDINATE: f64 = 1e30;
const RANDOM_GENE_SIGMA: f64 = 0.5;

pub(crate) fn to_genome(point: &[f64]) -> Vec<f32> {
    point
        .iter()
        .map(|&coordinate| to_gene(coordinate))
        .collect()
}

pub(crate) fn to_gene(coordinate: f64) -> f32 {
    coordinate.clamp(-LARGEST_COORDINATE, LARGEST_COORDINATE) as f32
}

pub(crate) fn to_point(genome: &[f32]) -> Vec<f64> {
    genome.iter().copied().map(f64::from).collect()
}

/// Returns the genome at `centre + scale * direction`.
pub(crate) fn displaced(centre: &[f64], scale: f64, direction: &[f64]) -> Vec<f32> {
    centre
        .iter()
        .zip(direction)
        .map(|(centre, direction)| to_gene(centre + scale * direction))
        .collect()
}

/// Returns a genome near `point`, with Gaussian noise of this standard deviation on every gene.
pub(crate) fn mutated(point: &[f64], sigma: f64, random: &mut impl Rng) -> Vec<f32> {
    displaced(point, sigma, &standard_normal(point.len(), random))
}

/// Returns a genome for a first population, whose genes are normally distributed.
pub(crate) fn random_genome(dimension: usize, random: &mut impl Rng) -> Vec<f32> {
    mutated(&vec![0.0; dimension], RANDOM_GENE_SIGMA, random)
}

pub(crate) fn standard_normal(dimension: usize, random: &mut impl Rng) -> Vec<f64> {
    (0..dimension)
        .map(|_| random.sample(StandardNormal))
        .collect()
}

/// Adds `scale * terms` to `sum`.
pub(crate) fn add_scaled(sum: &mut [f64], scale: f64, terms: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += scale * term;
    }
}

pub(crate) fn length_squared(vector: &[f64]) -> f64 {
    vector
        .iter()
        .map(|coordinate| coordinate * coordinate)
        .sum()
}
