//! The parameters of successive halving.

use serde::{Deserialize, Serialize};

use crate::ingredient::Ingredient;

/// The parameters of [`SuccessiveHalving`](crate::SuccessiveHalving).
///
/// The numbers hold at the *nominal budget*, which pays for a first stage of 150 generations. A
/// larger budget buys more strategies and more samples in equal parts, and a much smaller one
/// starts fewer strategies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuccessiveHalvingSettings {
    /// The number of strategies that start.
    pub starters: usize,
    /// The samples per generation of each strategy in the first stage. Each stage doubles them.
    pub population: usize,
    /// The standard deviation that the strategies start with.
    pub sigma: f64,
    /// The ingredients that are left out.
    pub without: Vec<Ingredient>,
}

impl Default for SuccessiveHalvingSettings {
    fn default() -> Self {
        Self {
            starters: 4,
            population: 8,
            sigma: 0.25,
            without: Vec::new(),
        }
    }
}

impl SuccessiveHalvingSettings {
    pub(super) fn uses(&self, ingredient: Ingredient) -> bool {
        !self.without.contains(&ingredient)
    }
}
