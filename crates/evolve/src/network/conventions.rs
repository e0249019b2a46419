//! The treatment of competing conventions, after Thierens et al. (1993).
//!
//! Networks that differ only in the order or the signs of their hidden nodes compute the same
//! function, yet cross badly. So parents are put into one convention before they are crossed.

use super::genome::Network;
use super::topology::Topology;

/// How many of a hidden node's weights have each sign. Nodes are sorted by these counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SignCounts {
    positive: usize,
    negative: usize,
}

impl Network {
    /// Returns a network with the same function, in which no hidden node is mostly negative and the
    /// hidden nodes are sorted by their counts of signs.
    pub fn canonical(&self, topology: &Topology) -> Self {
        let mut network = self.clone();
        if topology.odd_activation {
            network.flip_negative_nodes(topology);
        }
        let mut order: Vec<_> = (0..topology.hidden).collect();
        order.sort_by_cached_key(|&node| network.sign_counts(topology, node));
        network.reordered(topology, &order)
    }

    fn flip_negative_nodes(&mut self, topology: &Topology) {
        for node in 0..topology.hidden {
            let signs = self.sign_counts(topology, node);
            if signs.positive < signs.negative {
                // The node's connection to itself is in both lists, so it keeps its sign.
                for gene in topology.incoming(node).chain(topology.outgoing(node)) {
                    self.genes[gene].weight *= -1.0;
                }
            }
        }
    }

    /// Returns a copy whose hidden node `k` is this network's hidden node `order[k]`.
    fn reordered(&self, topology: &Topology, order: &[usize]) -> Self {
        let mut incoming_moved = self.clone();
        for (new, &old) in order.iter().enumerate() {
            incoming_moved.genes[topology.incoming(new)]
                .copy_from_slice(&self.genes[topology.incoming(old)]);
        }
        let mut all_moved = incoming_moved.clone();
        for (new, &old) in order.iter().enumerate() {
            for (to, from) in topology.outgoing(new).zip(topology.outgoing(old)) {
                all_moved.genes[to] = incoming_moved.genes[from];
            }
        }
        all_moved
    }

    /// Counts a hidden node's positive and negative weights. Recurrent weights are left out, since
    /// their signs change when other nodes are flipped.
    fn sign_counts(&self, topology: &Topology, node: usize) -> SignCounts {
        let incoming = topology.genes_of(node);
        let mut counts = SignCounts::default();
        for gene in incoming
            .from_inputs
            .chain([incoming.bias])
            .chain(topology.genes_to_outputs(node))
        {
            let weight = self.genes[gene].effective();
            counts.positive += usize::from(weight > 0.0);
            counts.negative += usize::from(weight < 0.0);
        }
        counts
    }
}
