//! Hill climbing, which "Infused Evolutionary Learning" leaves as future work. It moves to the best of a few
//! Gaussian neighbours unless that is worse. The climber runs again beside them, on the same noise, so that one
//! lucky score cannot hold it for ever.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{StrategySettings, network, normals};
use crate::exam::{Exam, best_first};
use crate::network::{Network, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HillClimb {
    settings: StrategySettings,
    topology: Topology,
    scope: Scope,
    random: ChaCha8Rng,
    /// The climber is the last. Before the first step there may be several, all infused.
    genomes: Vec<Network>,
    scores: Vec<f64>,
}

impl HillClimb {
    /// It starts at the best genome that is infused, or at a random one.
    pub fn new(settings: StrategySettings, topology: Topology, scope: Scope) -> Self {
        Self {
            settings,
            topology,
            scope,
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            genomes: Vec::new(),
            scores: Vec::new(),
        }
    }
}

impl Search for HillClimb {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if self.genomes.is_empty() {
            self.genomes.push(Network::random(&self.topology, &mut self.random));
        }
        let climber = self.genomes[self.genomes.len() - 1].clone();
        let neighbour = |_| {
            let steps = normals(climber.genes.len(), &mut self.random);
            network(climber.weights().zip(steps).map(|(weight, step)| f64::from(weight) + self.settings.sigma * step))
        };
        self.genomes.splice(..0, (0..self.settings.population).map(neighbour));
        Exam::once(0..self.scope.instances).batch(self.genomes.iter().cloned(), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        self.scores = self.scope.objective_of_each(outcomes);
        self.genomes = vec![self.genomes.swap_remove(best_first(&self.scores)[0])];
        true
    }

    fn infuse(&mut self, genome: Network) {
        self.genomes.push(genome);
    }

    fn champion(&self) -> Option<Network> {
        self.genomes.last().filter(|_| !self.scores.is_empty()).cloned()
    }

    fn standing(&self) -> Standing {
        Standing::among(&self.scores)
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.topology, scope)
    }
}
