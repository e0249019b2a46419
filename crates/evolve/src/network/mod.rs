//! The genome of a neural network with one hidden layer, and the operators that vary it.

mod conventions;
mod operators;

use std::ops::Range;

pub use operators::Operator;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// Which connections a network can have, and where their genes lie.
///
/// Genes are grouped by the node that they lead into, hidden nodes first. A hidden node has its inputs,
/// then the hidden nodes if the layer is recurrent, then its bias. An output has the hidden nodes, or the
/// inputs if there are none, then its bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topology {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
    pub recurrent: bool,
    /// Whether the hidden activation has f(-x) = -f(x), so that a node's sign is a mere convention.
    pub odd_activation: bool,
}

impl Topology {
    /// For a plain vector of at least one number.
    pub fn flat(genes: usize) -> Self {
        Self { inputs: genes - 1, hidden: 0, outputs: 1, recurrent: false, odd_activation: false }
    }

    pub fn nodes(&self) -> usize {
        self.hidden + self.outputs
    }

    pub fn genes(&self) -> usize {
        self.incoming(self.nodes()).start
    }

    /// The genes that lead into a node. The last is its bias.
    pub fn incoming(&self, node: usize) -> Range<usize> {
        let per_hidden = self.inputs + if self.recurrent { self.hidden } else { 0 } + 1;
        let per_output = if self.hidden == 0 { self.inputs } else { self.hidden } + 1;
        let start = node.min(self.hidden) * per_hidden + node.saturating_sub(self.hidden) * per_output;
        start..start + if node < self.hidden { per_hidden } else { per_output }
    }

    /// The genes that lead out of a hidden node, each with the node that it leads into.
    pub fn outgoing(&self, hidden: usize) -> impl Iterator<Item = (usize, usize)> {
        let first = if self.recurrent { 0 } else { self.hidden };
        (first..self.nodes()).map(move |node| {
            let skipped = if node < self.hidden { self.inputs } else { 0 };
            (self.incoming(node).start + skipped + hidden, node)
        })
    }
}

/// One possible connection. An absent one keeps its weight for when it returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gene {
    pub present: bool,
    pub weight: f32,
}

impl Gene {
    pub fn effective(self) -> f32 {
        if self.present { self.weight } else { 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredNetwork", into = "StoredNetwork")]
pub struct Network {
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
            present: genes.iter().map(|gene| if gene.present { '1' } else { '0' }).collect(),
        }
    }
}

impl From<StoredNetwork> for Network {
    fn from(StoredNetwork { weights, present }: StoredNetwork) -> Self {
        let genes = weights.into_iter().zip(present.chars());
        Self { genes: genes.map(|(weight, digit)| Gene { present: digit == '1', weight }).collect() }
    }
}

impl Network {
    /// Half of the connections present, with weights uniform between -1 and 1.
    pub fn random(topology: &Topology, random: &mut impl Rng) -> Self {
        let gene = |_| Gene { present: random.random_bool(0.5), weight: random.random_range(-1.0..1.0) };
        Self { genes: (0..topology.genes()).map(gene).collect() }
    }

    /// A weight of 0 is an absent connection.
    pub fn from_weights(weights: impl IntoIterator<Item = f32>) -> Self {
        Self { genes: weights.into_iter().map(|weight| Gene { present: weight != 0.0, weight }).collect() }
    }

    pub fn weights(&self) -> impl ExactSizeIterator<Item = f32> + '_ {
        self.genes.iter().map(|gene| gene.effective())
    }

    pub fn distance_squared(&self, other: &Self) -> f64 {
        self.weights().zip(other.weights()).map(|(a, b)| f64::from(a - b) * f64::from(a - b)).sum()
    }
}
