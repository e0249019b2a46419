//! The covariance matrix of CMA-ES, with the factor that turns normal draws into its samples.
//!
//! A Cholesky factor searches as well as the eigenvectors do (Krause, Arbonès and Igel, 2016), at
//! a fraction of their cost. The loops are written out, since libraries round a matrix product
//! differently on each processor.

use serde::{Deserialize, Serialize};

use crate::vector::add_scaled;

/// The lower half of a square matrix. Column `k` starts at the diagonal, in row `k`.
type Triangle = Vec<Vec<f64>>;

/// This many columns are factored as one block, so that each finished column is read from memory
/// once for all of them.
const COLUMNS_AT_ONCE: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Covariance {
    matrix: Triangle,
    /// The factor A of C = A Aᵀ, as of the last call of [`Self::factorise`].
    factor: Triangle,
}

impl Covariance {
    pub fn identity(size: usize) -> Self {
        let column = |first: usize| (first..size).map(|row| f64::from(row == first)).collect();
        let matrix: Triangle = (0..size).map(column).collect();
        Self {
            factor: matrix.clone(),
            matrix,
        }
    }

    /// Returns A z for each draw z.
    pub fn correlate(&self, draws: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let mut products = vec![vec![0.0; self.factor.len()]; draws.len()];
        for (index, column) in self.factor.iter().enumerate() {
            for (product, draw) in products.iter_mut().zip(draws) {
                add_scaled(&mut product[index..], draw[index], column);
            }
        }
        products
    }

    /// C becomes `decay` C + Σ weight y yᵀ, over the pairs of a weight and a y.
    pub fn update(&mut self, decay: f64, terms: &[(f64, &[f64])]) {
        for (index, column) in self.matrix.iter_mut().enumerate() {
            for entry in column.iter_mut() {
                *entry *= decay;
            }
            for (weight, y) in terms {
                add_scaled(column, weight * y[index], &y[index..]);
            }
        }
    }

    /// Brings the factor up to date. It fails if rounding has left the matrix without one.
    pub fn factorise(&mut self) -> bool {
        self.factor.clone_from(&self.matrix);
        let size = self.factor.len();
        for first in (0..size).step_by(COLUMNS_AT_ONCE) {
            let end = size.min(first + COLUMNS_AT_ONCE);
            for index in 0..end {
                let (earlier, later) = self.factor[..end].split_at_mut(index + 1);
                let column = &mut earlier[index];
                if index >= first {
                    if column[0] <= 0.0 {
                        return false;
                    }
                    let root = column[0].sqrt();
                    for entry in column.iter_mut() {
                        *entry /= root;
                    }
                }
                // Subtracts this finished column from the columns of the block that follow it.
                let before_block = first.saturating_sub(index + 1);
                for (target, offset) in later.iter_mut().zip(1..).skip(before_block) {
                    add_scaled(target, -column[offset], &column[offset..]);
                }
            }
        }
        true
    }

    /// Returns the largest standard deviation of any one coordinate.
    pub fn widest(&self) -> f64 {
        self.matrix
            .iter()
            .map(|column| column[0])
            .fold(0.0, f64::max)
            .sqrt()
    }

    /// Returns the smallest standard deviation that a coordinate has, given the ones before it.
    pub fn narrowest(&self) -> f64 {
        self.factor
            .iter()
            .map(|column| column[0])
            .fold(f64::MAX, f64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::Covariance;

    #[test]
    fn the_factor_times_its_transpose_is_the_matrix() {
        let size = 75;
        let y: Vec<_> = (0..size).map(|index| (index as f64).sin()).collect();
        let mut covariance = Covariance::identity(size);
        covariance.update(0.5, &[(2.0, &y)]);
        assert!(covariance.factorise());
        let units: Vec<Vec<_>> = (0..size)
            .map(|one| (0..size).map(|row| f64::from(row == one)).collect())
            .collect();
        let columns = covariance.correlate(&units);
        for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
            let product: f64 = columns.iter().map(|column| column[a] * column[b]).sum();
            assert!((product - 0.5 * f64::from(a == b) - 2.0 * y[a] * y[b]).abs() < 1e-12);
        }
        covariance.update(1.0, &[(-3.0, &y)]);
        assert!(!covariance.factorise());
    }
}
