//! NEAT's mutations, which change weights and grow the network.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::genome::{BIAS, Ends, Genome, Innovations, NodeId, TIME_CONSTANT};
use crate::network::Topology;

/// The chance that a child gains a node.
const ADD_NODE_CHANCE: f64 = 0.2;
/// The chance that a child gains a connection.
const ADD_CONNECTION_CHANCE: f64 = 0.5;
/// The chance that a child has one connection disabled or enabled.
const TOGGLE_CHANCE: f64 = 0.05;
/// The chance that any one weight is perturbed.
const PERTURB_CHANCE: f64 = 0.3;
/// The chance that any one weight is drawn anew.
const REPLACE_CHANCE: f64 = 0.03;
const LARGEST_WEIGHT: f32 = 30.0;

fn normal(random: &mut impl Rng) -> f32 {
    random.sample(StandardNormal)
}

impl Genome {
    /// Makes a minimal genome, in which every input and the bias lead to every output.
    pub(super) fn minimal(topology: &Topology, random: &mut impl Rng) -> Self {
        let mut genome = Self::default();
        for from in (0..topology.inputs()).chain([BIAS]) {
            for to in topology.output_layer().nodes.clone() {
                genome.connect(Ends { from, to }, normal(random));
            }
        }
        genome
    }

    pub(super) fn mutate(
        &mut self,
        sigma: f32,
        topology: &Topology,
        innovations: &mut Innovations,
        random: &mut impl Rng,
    ) {
        for connection in &mut self.connections {
            if random.random_bool(REPLACE_CHANCE) {
                connection.weight = normal(random);
            } else if random.random_bool(PERTURB_CHANCE) {
                let weight = connection.weight + sigma * normal(random);
                connection.weight = weight.clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT);
            }
        }
        if random.random_bool(ADD_NODE_CHANCE) {
            self.add_node(topology, innovations, random);
        }
        if random.random_bool(ADD_CONNECTION_CHANCE) {
            self.add_connection(topology, random);
        }
        if random.random_bool(TOGGLE_CHANCE) {
            let index = random.random_range(0..self.connections.len());
            self.connections[index].is_enabled ^= true;
        }
    }

    /// Splits a connection by a new node, so that the network's function changes little.
    fn add_node(
        &mut self,
        topology: &Topology,
        innovations: &mut Innovations,
        random: &mut impl Rng,
    ) {
        let index = random.random_range(0..self.connections.len());
        let old = self.connections[index];
        let Ends { from, to } = old.ends;
        let has_room = self.hidden.len() < topology.hidden().len();
        if !has_room || !old.is_enabled || from >= TIME_CONSTANT {
            return;
        }
        let node = innovations.node_on(old.ends, topology);
        if self.hidden.contains(&node) {
            return;
        }
        // Just before its target, the new node adds no delay.
        let position = self.hidden.iter().position(|&hidden| hidden == to);
        self.hidden
            .insert(position.unwrap_or(self.hidden.len()), node);
        self.connections[index].is_enabled = false;
        self.connect(Ends { from, to: node }, 1.0);
        self.connect(Ends { from: node, to }, old.weight);
        self.connect_if_possible(
            Ends {
                from: BIAS,
                to: node,
            },
            0.0,
            topology,
        );
        self.connect_if_possible(
            Ends {
                from: TIME_CONSTANT,
                to: node,
            },
            0.0,
            topology,
        );
    }

    fn add_connection(&mut self, topology: &Topology, random: &mut impl Rng) {
        let hidden = self.hidden.iter().copied();
        let sources: Vec<NodeId> = (0..topology.inputs()).chain(hidden.clone()).collect();
        let targets: Vec<NodeId> = hidden
            .chain(topology.output_layer().nodes.clone())
            .collect();
        if let (Some(&from), Some(&to)) = (sources.choose(random), targets.choose(random)) {
            self.connect_if_possible(Ends { from, to }, normal(random), topology);
        }
    }

    fn connect_if_possible(&mut self, ends: Ends, weight: f32, topology: &Topology) {
        if self.gene(ends, topology).is_some() {
            self.connect(ends, weight);
        }
    }
}
