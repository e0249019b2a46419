//! The shape of a network, and the position of each connection in its genome.
//!
//! A network's *values* are numbered with the inputs first, then the hidden nodes, and last the
//! outputs. Every architecture becomes a list of [`Layer`]s over those values, which is all that
//! is needed to run, vary, draw or export it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Weights from up to this many inputs are searched at their full size.
const FULL_SIZE_INPUTS: f64 = 16.0;
/// Weights from up to this many hidden nodes are searched at their full size.
const FULL_SIZE_NODES: f64 = 4.0;
/// A time constant's gene is a logarithm, which must move by several units to matter.
const TIME_CONSTANT_SCALE: f32 = 4.0;

/// The choices that decide which connections a network can have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Architecture {
    /// The number of inputs.
    pub inputs: usize,
    /// The size of each hidden layer. With none, the outputs read the inputs directly.
    pub hidden: Vec<usize>,
    /// The number of outputs.
    pub outputs: usize,
    /// Whether hidden nodes also read their own layer's values from the last step.
    pub recurrent: bool,
    /// Whether hidden nodes are the leaky integrators of a continuous-time network (CTRNN).
    pub leaky: bool,
    /// Whether the hidden nodes form a cascade and not layers. Each hidden node and each output
    /// then reads all inputs and all earlier hidden nodes. If it is also `recurrent`, a hidden node
    /// reads the last values of itself and of the later ones.
    pub cascade: bool,
    /// Whether the hidden activation has f(-x) = -f(x), so that a node's sign is a mere convention.
    pub odd_activation: bool,
}

/// Nodes that are computed together, from the same values.
///
/// Each node has a row of genes: a weight for each source, its bias, and if it is leaky, its time
/// constant. The rows follow each other in the order of the nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layer {
    /// The values that it writes.
    pub nodes: Range<usize>,
    /// The values that it reads. Its own and later ones still hold those of the last step.
    pub sources: Range<usize>,
    /// Whether its nodes are leaky integrators.
    pub is_leaky: bool,
    /// The position of its first row in the genome.
    pub first_gene: usize,
}

impl Layer {
    /// Returns the number of genes in a row.
    #[inline]
    pub fn row_length(&self) -> usize {
        self.sources.len() + 1 + usize::from(self.is_leaky)
    }

    /// Returns the positions of all its genes.
    pub fn genes(&self) -> Range<usize> {
        self.first_gene..self.first_gene + self.nodes.len() * self.row_length()
    }

    /// Returns the row of one of its nodes.
    #[inline]
    pub fn row(&self, node: usize) -> Range<usize> {
        let start = self.first_gene + (node - self.nodes.start) * self.row_length();
        start..start + self.row_length()
    }

    /// Returns the gene of the connection from a value into one of its nodes, if there can be one.
    pub fn connection(&self, source: usize, node: usize) -> Option<usize> {
        let is_read = self.sources.contains(&source);
        is_read.then(|| self.row(node).start + source - self.sources.start)
    }

    /// Returns the gene of a node's bias. A leaky node's time constant is the next one.
    pub fn bias(&self, node: usize) -> usize {
        self.row(node).start + self.sources.len()
    }
}

/// Which connections a network can have, and where their genes lie.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topology {
    inputs: usize,
    /// In the order in which they are computed. The last holds the outputs.
    layers: Vec<Layer>,
    is_cascade: bool,
    pub(super) odd_activation: bool,
    /// Whether it only stands for a vector, whose numbers are no weights.
    is_flat: bool,
}

impl Topology {
    /// Lays out the layers and the genes of an architecture.
    pub fn new(architecture: &Architecture) -> Self {
        let Architecture {
            inputs,
            recurrent,
            leaky,
            cascade,
            ..
        } = *architecture;
        let hidden: usize = architecture.hidden.iter().sum();
        let first_output = inputs + hidden;
        let mut sizes = if cascade {
            vec![1; hidden]
        } else {
            architecture.hidden.clone()
        };
        sizes.retain(|&size| size > 0);
        sizes.push(architecture.outputs);

        let mut layers = Vec::<Layer>::new();
        for size in sizes {
            let previous = layers.last().map_or(0..inputs, |layer| layer.nodes.clone());
            let nodes = previous.end..previous.end + size;
            let is_hidden = nodes.start < first_output;
            let sources = match (cascade, recurrent && is_hidden) {
                (false, false) => previous,
                (false, true) => previous.start..nodes.end,
                (true, false) => 0..nodes.start,
                (true, true) => 0..first_output,
            };
            layers.push(Layer {
                nodes,
                sources,
                is_leaky: leaky && is_hidden,
                first_gene: layers.last().map_or(0, |layer| layer.genes().end),
            });
        }
        Self {
            inputs,
            layers,
            is_cascade: cascade,
            odd_activation: architecture.odd_activation,
            is_flat: false,
        }
    }

    /// Returns a topology with a single node and this many genes, which must be at least 1. It lets
    /// a plain vector take a network's place.
    pub fn flat(genes: usize) -> Self {
        let architecture = Architecture {
            inputs: genes - 1,
            outputs: 1,
            ..Architecture::default()
        };
        Self {
            is_flat: true,
            ..Self::new(&architecture)
        }
    }

    /// Returns the number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// Returns the values of the hidden nodes.
    pub fn hidden(&self) -> Range<usize> {
        self.inputs..self.output_layer().nodes.start
    }

    /// Returns the values of the hidden nodes and the outputs.
    pub fn nodes(&self) -> Range<usize> {
        self.inputs..self.output_layer().nodes.end
    }

    /// Returns all layers, in the order in which they are computed.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// Returns all layers but the last.
    pub fn hidden_layers(&self) -> &[Layer] {
        &self.layers[..self.layers.len() - 1]
    }

    /// Returns the last layer.
    pub fn output_layer(&self) -> &Layer {
        &self.layers[self.layers.len() - 1]
    }

    /// Returns the layer that computes a node.
    pub fn layer_of(&self, node: usize) -> &Layer {
        &self.layers[self.layers.partition_point(|layer| layer.nodes.end <= node)]
    }

    /// Returns whether it is a [cascade](Architecture::cascade).
    pub fn is_cascade(&self) -> bool {
        self.is_cascade
    }

    /// Returns the length of a genome.
    pub fn genes(&self) -> usize {
        self.output_layer().genes().end
    }

    /// Returns the row of genes that belongs to a node.
    pub fn incoming(&self, node: usize) -> Range<usize> {
        self.layer_of(node).row(node)
    }

    /// Returns the genes of all connections that lead out of a value.
    pub fn outgoing(&self, source: usize) -> impl Iterator<Item = usize> {
        self.layers.iter().flat_map(move |layer| {
            layer
                .nodes
                .clone()
                .filter_map(move |node| layer.connection(source, node))
        })
    }

    /// Returns the size at which each gene should be searched.
    ///
    /// A sum of many random terms is large, and saturates its node. So a weight is the smaller, the
    /// more weights it is added to. Those that feed back shrink fastest, since a loop that
    /// amplifies blows up. Each scale is a power of two, so that scaling loses no bit.
    pub fn gene_scales(&self) -> Vec<f32> {
        if self.is_flat {
            return vec![1.0; self.genes()];
        }
        let shrunk = |full_size: f64, count: usize, power: f64| {
            let halvings = libm::round(power * libm::log2(count as f64 / full_size)).max(0.0);
            libm::exp2(-halvings) as f32
        };
        let mut scales = Vec::with_capacity(self.genes());
        for layer in &self.layers {
            let inputs = self.inputs.saturating_sub(layer.sources.start);
            let feedback = layer.sources.end - layer.nodes.start.min(layer.sources.end);
            let earlier_nodes = layer.sources.len() - inputs - feedback;
            let mut row = vec![shrunk(FULL_SIZE_INPUTS, inputs, 0.5); inputs];
            row.extend(vec![
                shrunk(FULL_SIZE_NODES, earlier_nodes, 0.5);
                earlier_nodes
            ]);
            row.extend(vec![shrunk(FULL_SIZE_NODES, feedback, 1.0); feedback]);
            row.push(1.0);
            row.extend(layer.is_leaky.then_some(TIME_CONSTANT_SCALE));
            scales.extend(row.repeat(layer.nodes.len()));
        }
        scales
    }
}
