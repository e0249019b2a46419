//! A network's chromosome: an array of connection genes, each a bit coupled to a weight.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::topology::Topology;

/// The chance that a connection of a random network is present.
const CONNECTION_CHANCE: f64 = 0.5;

/// One possible connection. An absent one keeps its weight for when it returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gene {
    /// Whether the connection exists.
    pub present: bool,
    /// The weight that the connection has when it is present.
    pub weight: f32,
}

impl Gene {
    /// Returns the weight, or 0 if the connection is absent.
    pub fn effective(self) -> f32 {
        if self.present { self.weight } else { 0.0 }
    }
}

/// The genome of a neural network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredNetwork", into = "StoredNetwork")]
pub struct Network {
    /// One gene for each possible connection, in the order that a [`Topology`] defines.
    pub genes: Vec<Gene>,
}

/// A network in a checkpoint, where it takes a third of the room that a list of genes would.
#[derive(Serialize, Deserialize)]
struct StoredNetwork {
    weights: Vec<f32>,
    /// A digit for each gene: 1 if it is present, and else 0.
    present: String,
}

impl From<Network> for StoredNetwork {
    fn from(Network { genes }: Network) -> Self {
        Self {
            weights: genes.iter().map(|gene| gene.weight).collect(),
            present: genes
                .iter()
                .map(|gene| if gene.present { '1' } else { '0' })
                .collect(),
        }
    }
}

impl From<StoredNetwork> for Network {
    fn from(StoredNetwork { weights, present }: StoredNetwork) -> Self {
        let genes = weights.into_iter().zip(present.chars());
        Self {
            genes: genes
                .map(|(weight, digit)| Gene {
                    present: digit == '1',
                    weight,
                })
                .collect(),
        }
    }
}

impl Network {
    /// Makes a network with about half of its connections, and weights uniform between -1 and 1.
    pub fn random(topology: &Topology, random: &mut impl Rng) -> Self {
        let gene = |_| Gene {
            present: random.random_bool(CONNECTION_CHANCE),
            weight: random.random_range(-1.0..1.0),
        };
        Self {
            genes: (0..topology.genes()).map(gene).collect(),
        }
    }

    /// Makes a network with these weights, in which a weight of 0 is an absent connection.
    pub fn from_weights(weights: impl IntoIterator<Item = f32>) -> Self {
        Self {
            genes: weights
                .into_iter()
                .map(|weight| Gene {
                    present: weight != 0.0,
                    weight,
                })
                .collect(),
        }
    }

    /// Returns the weight of each possible connection, with 0 for an absent one.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f32> + '_ {
        self.genes.iter().map(|gene| gene.effective())
    }
}

impl From<Vec<f32>> for Network {
    fn from(weights: Vec<f32>) -> Self {
        Self::from_weights(weights)
    }
}

impl From<Network> for Vec<f32> {
    fn from(network: Network) -> Self {
        network.weights().collect()
    }
}
