//! NEAT's genome: lists of nodes and connections, and their embedding in a cascade network.

use std::collections::BTreeMap;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::network::{Network, Topology};

/// The weights of disjoint genes and of differences in weight, in the distance between genomes.
const DISJOINT_COEFFICIENT: f64 = 1.0;
const WEIGHT_COEFFICIENT: f64 = 0.4;

/// A node's historical marking. Inputs and outputs have their number in the topology.
pub(super) type NodeId = usize;
/// The source of the connections that act as biases.
pub(super) const BIAS: NodeId = u32::MAX as usize;
/// The source of the connections that hold the time constants of leaky nodes.
pub(super) const TIME_CONSTANT: NodeId = BIAS - 1;

/// The two ends of a connection. They tell homologous genes, as an innovation number would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Ends {
    pub from: NodeId,
    pub to: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Connection {
    pub ends: Ends,
    pub weight: f32,
    pub is_enabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Genome {
    /// The hidden nodes, in the order in which they are computed.
    pub hidden: Vec<NodeId>,
    /// Sorted by their ends.
    pub connections: Vec<Connection>,
}

impl Genome {
    /// Reads a network's connections, and the hidden nodes that anything leads out of.
    pub fn of_network(network: &Network, topology: &Topology) -> Self {
        let weight = |gene: usize| network.genes[gene].effective();
        let is_read = |node: &NodeId| topology.outgoing(*node).any(|gene| weight(gene) != 0.0);
        let mut genome = Self {
            hidden: topology.hidden().filter(is_read).collect(),
            connections: Vec::new(),
        };
        for to in genome
            .hidden
            .clone()
            .into_iter()
            .chain(topology.output_layer().nodes.clone())
        {
            let layer = topology.layer_of(to);
            let sources = layer.sources.clone().chain([BIAS, TIME_CONSTANT]);
            for (from, gene) in sources.zip(layer.row(to)) {
                if weight(gene) != 0.0 || from >= TIME_CONSTANT {
                    genome.connect(Ends { from, to }, weight(gene));
                }
            }
        }
        genome
    }

    /// Returns the network that it stands for. Its hidden nodes take the cascade's first places.
    pub fn network(&self, topology: &Topology) -> Network {
        let mut weights = vec![0.0; topology.genes()];
        for connection in self
            .connections
            .iter()
            .filter(|connection| connection.is_enabled)
        {
            let gene = self.gene(connection.ends, topology);
            weights[gene.expect("only possible connections are added")] = connection.weight;
        }
        Network::from_weights(weights)
    }

    /// Returns a connection's gene in the network, or `None` if the topology does not allow it.
    pub fn gene(&self, ends: Ends, topology: &Topology) -> Option<usize> {
        let value = |id: NodeId| match self.hidden.iter().position(|&hidden| hidden == id) {
            Some(position) => topology.inputs() + position,
            None => id,
        };
        let node = value(ends.to);
        let layer = topology.layer_of(node);
        match ends.from {
            BIAS => Some(layer.bias(node)),
            TIME_CONSTANT => layer.is_leaky.then(|| layer.bias(node) + 1),
            from => layer.connection(value(from), node),
        }
    }

    pub fn find(&self, ends: Ends) -> Result<usize, usize> {
        self.connections
            .binary_search_by_key(&ends, |connection| connection.ends)
    }

    /// Adds a connection, or enables the one that is there.
    pub fn connect(&mut self, ends: Ends, weight: f32) {
        match self.find(ends) {
            Ok(index) => self.connections[index].is_enabled = true,
            Err(index) => self.connections.insert(
                index,
                Connection {
                    ends,
                    weight,
                    is_enabled: true,
                },
            ),
        }
    }

    /// Returns a child with this genome's structure, which must be the fitter parent's. Each gene
    /// that both parents have comes from either.
    pub fn crossed_with(&self, other: &Self, random: &mut impl Rng) -> Self {
        let mut child = self.clone();
        for connection in &mut child.connections {
            if let Ok(index) = other.find(connection.ends)
                && random.random()
            {
                *connection = other.connections[index];
            }
        }
        child
    }

    /// Returns the compatibility distance, by which genomes are sorted into species.
    pub fn distance(&self, other: &Self) -> f64 {
        let mut matching = 0;
        let mut weight_difference = 0.0;
        let mut theirs = other.connections.iter().peekable();
        for own in &self.connections {
            while theirs.next_if(|their| their.ends < own.ends).is_some() {}
            if let Some(their) = theirs.next_if(|their| their.ends == own.ends) {
                matching += 1;
                weight_difference += f64::from((own.weight - their.weight).abs());
            }
        }
        let disjoint = self.connections.len() + other.connections.len() - 2 * matching;
        let size = self.connections.len().max(other.connections.len());
        DISJOINT_COEFFICIENT * disjoint as f64 / size.max(1) as f64
            + WEIGHT_COEFFICIENT * weight_difference / matching.max(1) as f64
    }
}

/// Gives the same marking to every node that splits the same connection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Innovations {
    /// The markings so far, by the source and then the target of the connection that was split.
    splits: BTreeMap<NodeId, BTreeMap<NodeId, NodeId>>,
    count: usize,
}

impl Innovations {
    pub fn node_on(&mut self, ends: Ends, topology: &Topology) -> NodeId {
        let new_marking = || {
            self.count += 1;
            topology.nodes().end + self.count
        };
        *self
            .splits
            .entry(ends.from)
            .or_default()
            .entry(ends.to)
            .or_insert_with(new_marking)
    }
}
