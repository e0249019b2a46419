//! Searches that move a point through the space of weights. A network has all its connections there.

mod cma_es;
mod covariance;
mod derby;
mod hill_climb;
mod natural;
mod open_es;
mod podium;
mod stagnation;

pub use cma_es::CmaEs;
pub use derby::{Derby, DerbySettings};
pub use hill_climb::HillClimb;
pub use open_es::OpenEs;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::exam::best_first;
use crate::network::Network;

/// The most weights that one generation should hold, which keeps a search and its checkpoint within a few gigabytes.
pub const MAX_WEIGHTS_AT_ONCE: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StrategySettings {
    /// Samples per generation; at least 4, or 1 for hill climbing.
    pub population: usize,
    /// The standard deviation that sampling starts with.
    pub sigma: f64,
    /// Adam's step, for OpenAI's strategy.
    pub learning_rate: f64,
}

fn normals(count: usize, random: &mut impl Rng) -> Vec<f64> {
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

fn network(point: impl IntoIterator<Item = f64>) -> Network {
    Network::from_weights(point.into_iter().map(|weight| weight.clamp(-1e30, 1e30) as f32))
}

fn point(network: &Network) -> Vec<f64> {
    network.weights().map(f64::from).collect()
}

/// Hands out `by_rank`, best first. Equal scores share theirs, so a flat landscape pushes nowhere.
fn utilities(scores: &[f64], by_rank: &[f64]) -> Vec<f64> {
    let (mut utilities, mut rank) = (vec![0.0; scores.len()], 0);
    for equals in best_first(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
        let share = by_rank[rank..rank + equals.len()].iter().sum::<f64>() / equals.len() as f64;
        equals.iter().for_each(|&index| utilities[index] = share);
        rank += equals.len();
    }
    utilities
}
