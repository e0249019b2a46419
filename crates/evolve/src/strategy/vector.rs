//! Arithmetic on points of the search space, and their conversion to and from genomes.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Coordinates are clamped to this, so that they stay finite as `f32`.
const LARGEST_COORDINATE: f64 = 1e30;

pub(super) fn to_genome(point: &[f64]) -> Vec<f32> {
    point
        .iter()
        .map(|&coordinate| to_gene(coordinate))
        .collect()
}

pub(super) fn to_gene(coordinate: f64) -> f32 {
    coordinate.clamp(-LARGEST_COORDINATE, LARGEST_COORDINATE) as f32
}

pub(super) fn to_point(genome: &[f32]) -> Vec<f64> {
    genome.iter().copied().map(f64::from).collect()
}

/// Returns the genome at `centre + scale * direction`.
pub(super) fn displaced(centre: &[f64], scale: f64, direction: &[f64]) -> Vec<f32> {
    centre
        .iter()
        .zip(direction)
        .map(|(centre, direction)| to_gene(centre + scale * direction))
        .collect()
}

pub(super) fn standard_normal(dimension: usize, random: &mut impl Rng) -> Vec<f64> {
    (0..dimension)
        .map(|_| random.sample(StandardNormal))
        .collect()
}

/// Adds `scale * terms` to `sum`.
pub(super) fn add_scaled(sum: &mut [f64], scale: f64, terms: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += scale * term;
    }
}

pub(super) fn length_squared(vector: &[f64]) -> f64 {
    vector
        .iter()
        .map(|coordinate| coordinate * coordinate)
        .sum()
}
