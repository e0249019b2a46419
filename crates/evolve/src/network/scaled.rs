//! Lets a search that treats all genes alike work on a network of any size.

use serde::{Deserialize, Serialize};

use super::genome::Network;
use super::topology::Topology;
use crate::diversity::Archive;
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

/// A search whose genes are multiplied by [`Topology::gene_scales`] to give a network's weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scaled<S> {
    search: S,
    scales: Vec<f32>,
}

impl<S: Search<Genome: From<Network> + Into<Network>>> Scaled<S> {
    /// Takes a search whose genomes have [`Topology::genes`] genes.
    pub fn new(search: S, topology: &Topology) -> Self {
        let mut scales = topology.gene_scales();
        // Small networks need no scaling, and are spared its cost.
        if scales.iter().all(|&scale| scale == 1.0) {
            scales.clear();
        }
        Self { search, scales }
    }

    fn network(&self, genome: impl Into<Network>) -> Network {
        let mut network = genome.into();
        for (gene, scale) in network.genes.iter_mut().zip(&self.scales) {
            gene.weight *= scale;
        }
        network
    }
}

impl<S: Search<Genome: From<Network> + Into<Network>>> Search for Scaled<S> {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        self.search.ask().map(|genome| self.network(genome))
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.search.tell(outcomes)
    }

    fn infuse(&mut self, mut network: Network) {
        for (gene, scale) in network.genes.iter_mut().zip(&self.scales) {
            gene.weight = (gene.weight / scale).clamp(f32::MIN, f32::MAX);
        }
        self.search.infuse(network.into());
    }

    fn champion(&self) -> Option<Network> {
        self.search.champion().map(|genome| self.network(genome))
    }

    fn elite(&self, count: usize) -> Vec<Network> {
        let elite = self.search.elite(count).into_iter();
        elite.map(|genome| self.network(genome)).collect()
    }

    fn archive(&self) -> Option<Archive<Network>> {
        Some(self.search.archive()?.map(|genome| self.network(genome)))
    }

    fn standing(&self) -> Standing {
        self.search.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self {
            search: self.search.restarted(scope),
            scales: self.scales.clone(),
        }
    }
}
