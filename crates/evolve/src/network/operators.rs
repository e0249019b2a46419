//! The six genetic operators of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3, in the paper's order.

use rand::seq::{IndexedRandom, index};
use rand::{Rng, RngExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conventions::Conventions;
use super::genome::{Gene, Network};
use super::topology::Topology;
use crate::variation::Variation;

const GENE_SWAP_CHANCE: f64 = 0.5;

/// One of the paper's genetic operators.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    /// Gives each gene of a parent to one child or the other.
    UniformCrossover,
    /// Changes a few weights.
    #[serde(rename = "weight-mutation")]
    BiasedWeightMutation,
    /// Changes every weight into one node.
    #[serde(rename = "node-mutation")]
    BiasedNodeMutation,
    /// Gives each child half of each parent's nodes, with their incoming connections.
    NodeCrossover,
    /// Disconnects one hidden node, or now and then connects it fully.
    NodeExistenceMutation,
    /// Switches a few connections on or off.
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
}

/// The parameters of the operators.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatorSettings {
    /// How often each of [`Operator::ALL`] is chosen, relative to the others. One must be above 0.
    pub rates: [f64; Operator::ALL.len()],
    /// The chance that weight mutation changes any one weight.
    pub weight_chance: f64,
    /// The most that a mutation adds to a weight, or takes from it.
    pub weight_change: f64,
    /// The chance that node existence mutation removes its node.
    pub removal_chance: f64,
    /// The chance that connectivity mutation switches any one connection.
    pub switch_chance: f64,
    /// How parents are prepared for crossover.
    pub conventions: Conventions,
}

impl Default for OperatorSettings {
    /// Returns the paper's values.
    fn default() -> Self {
        Self {
            rates: [1.0; _],
            weight_chance: 0.05,
            weight_change: 0.3,
            removal_chance: 0.95,
            switch_chance: 0.05,
            conventions: Conventions::Both,
        }
    }
}

/// The paper's variation of networks of one topology: each birth applies one random [`Operator`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkVariation {
    /// The topology of every network.
    pub topology: Topology,
    /// The operators' parameters.
    pub settings: OperatorSettings,
}

impl Variation for NetworkVariation {
    type Genome = Network;

    fn random_genome(&self, random: &mut impl Rng) -> Network {
        Network::random(&self.topology, random)
    }

    fn offspring(&self, parents: [&Network; 2], random: &mut impl Rng) -> Vec<Network> {
        self.apply(self.choose_operator(random), parents, random)
    }

    /// Returns the squared Euclidean distance between the networks' weights.
    fn distance(&self, a: &Network, b: &Network) -> f64 {
        let differences = a.weights().zip(b.weights()).map(|(a, b)| f64::from(a - b));
        differences.map(|difference| difference * difference).sum()
    }
}

impl NetworkVariation {
    /// Returns the variation with the paper's parameters.
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            settings: OperatorSettings::default(),
        }
    }

    /// Draws an operator in proportion to its rate, by rejection sampling.
    fn choose_operator(&self, random: &mut impl Rng) -> Operator {
        let rates = self.settings.rates;
        let highest_rate = rates.into_iter().fold(0.0, f64::max);
        loop {
            let &operator = Operator::ALL.choose(random).expect("there are operators");
            if random.random_bool(rates[operator as usize] / highest_rate) {
                return operator;
            }
        }
    }

    /// Returns the two children of a crossover, or a mutant of the first parent.
    pub fn apply(
        &self,
        operator: Operator,
        parents: [&Network; 2],
        random: &mut impl Rng,
    ) -> Vec<Network> {
        let copy = || parents[0].clone();
        match operator {
            Operator::UniformCrossover => self.uniform_crossover(parents, random),
            Operator::BiasedWeightMutation => vec![self.biased_weight_mutation(copy(), random)],
            Operator::BiasedNodeMutation => vec![self.biased_node_mutation(copy(), random)],
            Operator::NodeCrossover => self.node_crossover(parents, random),
            Operator::NodeExistenceMutation => vec![self.node_existence_mutation(copy(), random)],
            Operator::ConnectivityMutation => vec![self.connectivity_mutation(copy(), random)],
        }
    }

    fn uniform_crossover(&self, parents: [&Network; 2], random: &mut impl Rng) -> Vec<Network> {
        let genes = (0..self.topology.genes()).filter(|_| random.random_bool(GENE_SWAP_CHANCE));
        self.swap_genes(parents, genes)
    }

    fn biased_weight_mutation(&self, mut network: Network, random: &mut impl Rng) -> Network {
        for gene in &mut network.genes {
            if random.random_bool(self.settings.weight_chance) {
                self.perturb(gene, random);
            }
        }
        network
    }

    fn biased_node_mutation(&self, mut network: Network, random: &mut impl Rng) -> Network {
        let node = random.random_range(self.topology.nodes());
        for gene in &mut network.genes[self.topology.incoming(node)] {
            self.perturb(gene, random);
        }
        network
    }

    fn node_crossover(&self, parents: [&Network; 2], random: &mut impl Rng) -> Vec<Network> {
        let nodes = self.topology.nodes();
        let chosen = index::sample(random, nodes.len(), nodes.len() / 2);
        let genes = chosen
            .into_iter()
            .flat_map(|index| self.topology.incoming(nodes.start + index));
        self.swap_genes(parents, genes)
    }

    fn node_existence_mutation(&self, mut network: Network, random: &mut impl Rng) -> Network {
        let topology = &self.topology;
        if topology.hidden().is_empty() {
            return network;
        }
        let node = random.random_range(topology.hidden());
        let is_removed = random.random_bool(self.settings.removal_chance);
        for gene in topology.incoming(node).chain(topology.outgoing(node)) {
            network.genes[gene].present = !is_removed;
        }
        network
    }

    fn connectivity_mutation(&self, mut network: Network, random: &mut impl Rng) -> Network {
        for gene in &mut network.genes {
            if random.random_bool(self.settings.switch_chance) {
                gene.present = !gene.present;
            }
        }
        network
    }

    fn perturb(&self, gene: &mut Gene, random: &mut impl Rng) {
        let largest = self.settings.weight_change as f32;
        gene.weight += random.random_range(-largest..largest);
    }

    /// Puts both parents into the same convention, and exchanges these genes between them.
    fn swap_genes(
        &self,
        parents: [&Network; 2],
        genes: impl Iterator<Item = usize>,
    ) -> Vec<Network> {
        let [mut first, mut second] =
            parents.map(|parent| parent.canonical(&self.topology, self.settings.conventions));
        for gene in genes {
            std::mem::swap(&mut first.genes[gene], &mut second.genes[gene]);
        }
        vec![first, second]
    }
}
