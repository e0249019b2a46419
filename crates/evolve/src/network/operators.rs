//! The six operators of "Infused Evolutionary Learning", section 2.3.

use rand::seq::index;
use rand::{Rng, RngExt};

use super::{Gene, Network, Topology};

const WEIGHT_MUTATION_CHANCE: f64 = 0.05;
const LARGEST_NUDGE: f32 = 0.3;
const NODE_REMOVAL_CHANCE: f64 = 0.95;
const CONNECTION_SWITCH_CHANCE: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Each gene goes to one child or the other.
    UniformCrossover,
    /// Nudges each weight with a small chance.
    BiasedWeightMutation,
    /// Nudges every weight into one node.
    BiasedNodeMutation,
    /// Each child gets half of each parent's nodes, with their incoming connections.
    NodeCrossover,
    /// Disconnects one hidden node, or rarely connects it fully.
    NodeExistenceMutation,
    /// Switches each connection on or off with a small chance.
    ConnectivityMutation,
}

impl Operator {
    pub const ALL: [Operator; 6] = [
        Self::UniformCrossover,
        Self::BiasedWeightMutation,
        Self::BiasedNodeMutation,
        Self::NodeCrossover,
        Self::NodeExistenceMutation,
        Self::ConnectivityMutation,
    ];

    /// Two children of a crossover, or one of a mutation, which uses only the first parent.
    pub fn apply(self, topology: &Topology, parents: [&Network; 2], random: &mut impl Rng) -> Vec<Network> {
        let mut child = parents[0].clone();
        match self {
            Self::UniformCrossover => {
                return cross(topology, parents, (0..topology.genes()).filter(|_| random.random_bool(0.5)));
            }
            Self::NodeCrossover => {
                let nodes = index::sample(random, topology.nodes(), topology.nodes() / 2);
                return cross(topology, parents, nodes.into_iter().flat_map(|node| topology.incoming(node)));
            }
            Self::BiasedWeightMutation => {
                for gene in &mut child.genes {
                    if random.random_bool(WEIGHT_MUTATION_CHANCE) {
                        nudge(gene, random);
                    }
                }
            }
            Self::BiasedNodeMutation => {
                let node = random.random_range(0..topology.nodes());
                child.genes[topology.incoming(node)].iter_mut().for_each(|gene| nudge(gene, random));
            }
            Self::NodeExistenceMutation if topology.hidden == 0 => {}
            Self::NodeExistenceMutation => {
                let node = random.random_range(0..topology.hidden);
                let present = !random.random_bool(NODE_REMOVAL_CHANCE);
                for gene in topology.incoming(node).chain(topology.outgoing(node).map(|(gene, _)| gene)) {
                    child.genes[gene].present = present;
                }
            }
            Self::ConnectivityMutation => {
                child.genes.iter_mut().for_each(|gene| gene.present ^= random.random_bool(CONNECTION_SWITCH_CHANCE));
            }
        }
        vec![child]
    }
}

fn nudge(gene: &mut Gene, random: &mut impl Rng) {
    gene.weight += random.random_range(-LARGEST_NUDGE..LARGEST_NUDGE);
}

fn cross(topology: &Topology, parents: [&Network; 2], swapped: impl Iterator<Item = usize>) -> Vec<Network> {
    let [mut first, mut second] = parents.map(|parent| parent.canonical(topology));
    swapped.for_each(|gene| std::mem::swap(&mut first.genes[gene], &mut second.genes[gene]));
    vec![first, second]
}
