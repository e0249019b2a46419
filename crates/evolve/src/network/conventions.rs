//! The treatment of competing conventions, after Thierens et al. (1993).
//!
//! Networks that differ only in the order or the signs of their hidden nodes compute the same
//! function, yet cross badly. So parents are put into one convention before they are crossed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::genome::Network;
use super::topology::{Layer, Topology};

/// What is brought into one convention before two networks are crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Conventions {
    /// Both of the following, as in the paper.
    Both,
    /// A hidden node whose weights are mostly negative has its signs flipped.
    Signs,
    /// The nodes of each hidden layer are sorted by their counts of signs.
    Order,
    /// The networks are crossed as they are.
    None,
}

/// How many of a hidden node's weights have each sign. Nodes are sorted by these counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SignCounts {
    positive: usize,
    negative: usize,
}

impl Network {
    /// Returns a network with the same function, in which these conventions are kept.
    pub fn canonical(&self, topology: &Topology, conventions: Conventions) -> Self {
        let flips = matches!(conventions, Conventions::Both | Conventions::Signs);
        let sorts = matches!(conventions, Conventions::Both | Conventions::Order);
        let mut network = self.clone();
        for layer in topology.hidden_layers() {
            if flips && topology.odd_activation {
                network.flip_negative_nodes(topology, layer);
            }
            if sorts && layer.nodes.len() > 1 {
                let mut order: Vec<_> = layer.nodes.clone().collect();
                order.sort_by_cached_key(|&node| network.sign_counts(topology, layer, node));
                network = network.reordered(topology, layer, &order);
            }
        }
        network
    }

    fn flip_negative_nodes(&mut self, topology: &Topology, layer: &Layer) {
        for node in layer.nodes.clone() {
            let signs = self.sign_counts(topology, layer, node);
            if signs.positive < signs.negative {
                // The node's connection to itself is in both lists, so it keeps its sign.
                let incoming = layer.row(node).start..=layer.bias(node);
                for gene in incoming.chain(topology.outgoing(node)) {
                    self.genes[gene].weight *= -1.0;
                }
            }
        }
    }

    /// Returns a copy in which the layer's `k`th node is this network's node `order[k]`.
    fn reordered(&self, topology: &Topology, layer: &Layer, order: &[usize]) -> Self {
        let moves = layer.nodes.clone().zip(order.iter().copied());
        let mut incoming_moved = self.clone();
        for (new, old) in moves.clone() {
            incoming_moved.genes[layer.row(new)].copy_from_slice(&self.genes[layer.row(old)]);
        }
        let mut all_moved = incoming_moved.clone();
        for (new, old) in moves {
            for (to, from) in topology.outgoing(new).zip(topology.outgoing(old)) {
                all_moved.genes[to] = incoming_moved.genes[from];
            }
        }
        all_moved
    }

    /// Counts a hidden node's positive and negative weights. Connections with other hidden nodes
    /// are left out, unless they come from an earlier layer, since their signs may change yet.
    fn sign_counts(&self, topology: &Topology, layer: &Layer, node: usize) -> SignCounts {
        let outputs = topology.output_layer();
        let from_earlier = layer
            .row(node)
            .take(layer.nodes.start - layer.sources.start);
        let to_outputs = outputs
            .nodes
            .clone()
            .filter_map(|output| outputs.connection(node, output));
        let mut counts = SignCounts::default();
        for gene in from_earlier.chain([layer.bias(node)]).chain(to_outputs) {
            let weight = self.genes[gene].effective();
            counts.positive += usize::from(weight > 0.0);
            counts.negative += usize::from(weight < 0.0);
        }
        counts
    }
}
