//! The shape of a network, and the position of each connection in its genome.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Which connections a network can have, and where their genes lie.
///
/// Nodes are numbered with the hidden nodes first and the outputs after them. Genes are grouped by
/// the node that they lead into, and each group has the order that [`NodeGenes`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topology {
    /// The number of inputs.
    pub inputs: usize,
    /// The number of hidden nodes. With none, the outputs read the inputs directly.
    pub hidden: usize,
    /// The number of outputs.
    pub outputs: usize,
    /// Whether the hidden nodes also read each other's previous values.
    pub recurrent: bool,
    /// Whether the hidden activation has f(-x) = -f(x), so that a node's sign is a mere convention.
    pub odd_activation: bool,
}

/// The positions of the genes that lead into one node. They are adjacent, in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeGenes {
    /// One gene for each input, or none if the node does not read the inputs.
    pub from_inputs: Range<usize>,
    /// One gene for each hidden node, or none if the node does not read the hidden nodes.
    pub from_hidden: Range<usize>,
    /// The gene of the node's bias.
    pub bias: usize,
}

impl Topology {
    /// Returns a topology with a single node and this many genes, which must be at least 1.
    pub fn flat(genes: usize) -> Self {
        Self {
            inputs: genes - 1,
            hidden: 0,
            outputs: 1,
            recurrent: false,
            odd_activation: false,
        }
    }

    /// Returns the number of hidden nodes and outputs together.
    pub fn nodes(&self) -> usize {
        self.hidden + self.outputs
    }

    /// Returns the length of a genome.
    pub fn genes(&self) -> usize {
        self.incoming(self.nodes()).start
    }

    /// Returns the genes that lead into a node, by their source. This defines the genome's layout.
    pub fn genes_of(&self, node: usize) -> NodeGenes {
        let recurrent_sources = if self.recurrent { self.hidden } else { 0 };
        let direct_inputs = if self.hidden == 0 { self.inputs } else { 0 };
        let genes_per_hidden = self.inputs + recurrent_sources + 1;
        let genes_per_output = direct_inputs + self.hidden + 1;
        let group = |start: usize, inputs: usize, hidden: usize| NodeGenes {
            from_inputs: start..start + inputs,
            from_hidden: start + inputs..start + inputs + hidden,
            bias: start + inputs + hidden,
        };
        if node < self.hidden {
            group(node * genes_per_hidden, self.inputs, recurrent_sources)
        } else {
            let start = self.hidden * genes_per_hidden + (node - self.hidden) * genes_per_output;
            group(start, direct_inputs, self.hidden)
        }
    }

    /// Returns all the genes that lead into a node. The last is its bias.
    pub fn incoming(&self, node: usize) -> Range<usize> {
        let genes = self.genes_of(node);
        genes.from_inputs.start..genes.bias + 1
    }

    /// Returns the genes that lead from a hidden node into the outputs.
    pub(super) fn genes_to_outputs(&self, hidden: usize) -> impl Iterator<Item = usize> {
        self.genes_between(hidden, self.hidden..self.nodes())
    }

    /// Returns all the genes that lead out of a hidden node.
    pub(super) fn outgoing(&self, hidden: usize) -> impl Iterator<Item = usize> {
        self.genes_between(hidden, 0..self.nodes())
    }

    fn genes_between(&self, hidden: usize, targets: Range<usize>) -> impl Iterator<Item = usize> {
        targets.filter_map(move |target| self.genes_of(target).from_hidden.nth(hidden))
    }
}
