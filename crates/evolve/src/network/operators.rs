//! The six genetic operators of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3, in the paper's order.

use rand::seq::{IndexedRandom, index};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::genome::{Gene, Network};
use super::topology::Topology;
use crate::variation::Variation;

const GENE_SWAP_CHANCE: f64 = 0.5;
const WEIGHT_MUTATION_CHANCE: f64 = 0.05;
const LARGEST_WEIGHT_CHANGE: f32 = 0.3;
const NODE_REMOVAL_CHANCE: f64 = 0.95;
const CONNECTION_SWITCH_CHANCE: f64 = 0.05;

/// The paper's variation of networks of one topology: each birth applies one random [`Operator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkVariation(pub Topology);

impl Variation for NetworkVariation {
    type Genome = Network;

    fn random_genome(&self, random: &mut impl Rng) -> Network {
        Network::random(&self.0, random)
    }

    fn offspring(&self, parents: [&Network; 2], random: &mut impl Rng) -> Vec<Network> {
        let operator = Operator::ALL.choose(random).expect("there are operators");
        operator.apply(&self.0, parents, random)
    }

    /// Returns the squared Euclidean distance between the networks' weights.
    fn distance(&self, a: &Network, b: &Network) -> f64 {
        let differences = a.weights().zip(b.weights()).map(|(a, b)| f64::from(a - b));
        differences.map(|difference| difference * difference).sum()
    }
}

/// One of the paper's genetic operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Gives each gene of a parent to one child or the other.
    UniformCrossover,
    /// Changes each weight with a chance of 5%, by up to 0.3.
    BiasedWeightMutation,
    /// Changes every weight into one node, by up to 0.3.
    BiasedNodeMutation,
    /// Gives each child half of each parent's nodes, with their incoming connections.
    NodeCrossover,
    /// Disconnects one hidden node, or with a chance of 5% connects it fully.
    NodeExistenceMutation,
    /// Switches each connection on or off with a chance of 5%.
    ConnectivityMutation,
}

impl Operator {
    /// All six operators.
    pub const ALL: [Operator; 6] = [
        Self::UniformCrossover,
        Self::BiasedWeightMutation,
        Self::BiasedNodeMutation,
        Self::NodeCrossover,
        Self::NodeExistenceMutation,
        Self::ConnectivityMutation,
    ];

    /// Returns the two children of a crossover, or a mutant of the first parent.
    pub fn apply(
        self,
        topology: &Topology,
        parents: [&Network; 2],
        random: &mut impl Rng,
    ) -> Vec<Network> {
        let copy = || parents[0].clone();
        match self {
            Self::UniformCrossover => uniform_crossover(topology, parents, random),
            Self::BiasedWeightMutation => vec![biased_weight_mutation(copy(), random)],
            Self::BiasedNodeMutation => vec![biased_node_mutation(topology, copy(), random)],
            Self::NodeCrossover => node_crossover(topology, parents, random),
            Self::NodeExistenceMutation => vec![node_existence_mutation(topology, copy(), random)],
            Self::ConnectivityMutation => vec![connectivity_mutation(copy(), random)],
        }
    }
}

fn uniform_crossover(
    topology: &Topology,
    parents: [&Network; 2],
    random: &mut impl Rng,
) -> Vec<Network> {
    let genes = (0..topology.genes()).filter(|_| random.random_bool(GENE_SWAP_CHANCE));
    swap_genes(topology, parents, genes)
}

fn biased_weight_mutation(mut network: Network, random: &mut impl Rng) -> Network {
    for gene in &mut network.genes {
        if random.random_bool(WEIGHT_MUTATION_CHANCE) {
            perturb(gene, random);
        }
    }
    network
}

fn biased_node_mutation(
    topology: &Topology,
    mut network: Network,
    random: &mut impl Rng,
) -> Network {
    let node = random.random_range(0..topology.nodes());
    for gene in &mut network.genes[topology.incoming(node)] {
        perturb(gene, random);
    }
    network
}

fn node_crossover(
    topology: &Topology,
    parents: [&Network; 2],
    random: &mut impl Rng,
) -> Vec<Network> {
    let nodes = index::sample(random, topology.nodes(), topology.nodes() / 2);
    swap_genes(
        topology,
        parents,
        nodes.into_iter().flat_map(|node| topology.incoming(node)),
    )
}

fn node_existence_mutation(
    topology: &Topology,
    mut network: Network,
    random: &mut impl Rng,
) -> Network {
    if topology.hidden == 0 {
        return network;
    }
    let node = random.random_range(0..topology.hidden);
    let is_removed = random.random_bool(NODE_REMOVAL_CHANCE);
    for gene in topology.incoming(node).chain(topology.outgoing(node)) {
        network.genes[gene].present = !is_removed;
    }
    network
}

fn connectivity_mutation(mut network: Network, random: &mut impl Rng) -> Network {
    for gene in &mut network.genes {
        if random.random_bool(CONNECTION_SWITCH_CHANCE) {
            gene.present = !gene.present;
        }
    }
    network
}

fn perturb(gene: &mut Gene, random: &mut impl Rng) {
    gene.weight += random.random_range(-LARGEST_WEIGHT_CHANGE..LARGEST_WEIGHT_CHANGE);
}

/// Puts both parents into the same convention, and exchanges these genes between them.
fn swap_genes(
    topology: &Topology,
    parents: [&Network; 2],
    genes: impl Iterator<Item = usize>,
) -> Vec<Network> {
    let mut first = parents[0].canonical(topology);
    let mut second = parents[1].canonical(topology);
    for gene in genes {
        std::mem::swap(&mut first.genes[gene], &mut second.genes[gene]);
    }
    vec![first, second]
}
