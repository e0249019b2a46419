//! Stepwise adaptation of weights (Eiben, van Hemert, Marchiori and Steenbeek, 1998).
//!
//! There, each constraint that the best member violates gains a unit of weight. Here an instance is
//! violated when the best member by the current weights scores below its own mean on it.

use serde::{Deserialize, Serialize};

use crate::statistics::mean;

/// One weight for each instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weights(Vec<f64>);

impl Weights {
    pub fn equal(instances: usize) -> Self {
        Self(vec![1.0; instances])
    }

    /// Returns the weighted mean of a member's scores on the instances.
    pub fn apply(&self, scores: &[f64]) -> f64 {
        scores
            .iter()
            .zip(&self.0)
            .map(|(score, weight)| score * weight)
            .sum::<f64>()
            / self.0.iter().sum::<f64>()
    }

    /// `scores` has a row for each member, with its mean on each instance.
    pub fn adapt(&mut self, scores: &[&[f64]]) {
        let Some(best) = scores
            .iter()
            .max_by(|a, b| self.apply(a).total_cmp(&self.apply(b)))
        else {
            return;
        };
        let mean_of_best = mean(best);
        for (weight, &score) in self.0.iter_mut().zip(*best) {
            if score < mean_of_best {
                *weight += 1.0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_neglected_instance_gains_weight_until_the_lead_changes() {
        let scores: [&[f64]; 2] = [&[10.0, 0.0], &[1.0, 4.0]];
        let mut weights = super::Weights::equal(2);
        (0..3).for_each(|_| weights.adapt(&scores));
        assert_eq!(weights.0, [2.0, 3.0]);
    }
}
