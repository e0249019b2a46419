//! The strategy of Salimans, Ho, Chen, Sidor and Sutskever, "Evolution Strategies as a Scalable Alternative to
//! Reinforcement Learning" (2017): mirrored samples, centred ranks, weight decay and Adam.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::podium::Podium;
use super::{StrategySettings, network, normals, point, utilities};
use crate::network::{Network, Topology};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

const WEIGHT_DECAY: f64 = 0.005;
const MOMENT_DECAY: [f64; 2] = [0.9, 0.999];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenEs {
    settings: StrategySettings,
    topology: Topology,
    random: ChaCha8Rng,
    centre: Vec<f64>,
    /// Adam's running means of the gradient and of its square, and the weight that they have gathered.
    moments: Vec<[f64; 2]>,
    gathered: [f64; 2],
    directions: Vec<Vec<f64>>,
    podium: Podium,
}

impl OpenEs {
    /// It starts at small random weights, or at the best genome that is infused.
    pub fn new(settings: StrategySettings, topology: Topology, scope: Scope) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(scope.seed);
        Self {
            settings,
            topology,
            centre: normals(topology.genes(), &mut random).into_iter().map(|weight| weight * settings.sigma).collect(),
            random,
            moments: vec![[0.0; 2]; topology.genes()],
            gathered: [0.0; 2],
            directions: Vec::new(),
            podium: Podium::new(scope),
        }
    }
}

impl Search for OpenEs {
    type Genome = Network;

    fn ask(&mut self) -> Batch<Network> {
        if let Some(batch) = self.podium.ask_infused(&mut self.random) {
            return batch;
        }
        self.directions =
            (0..self.settings.population / 2).map(|_| normals(self.centre.len(), &mut self.random)).collect();
        let moved = |direction: &[f64], step: f64| {
            network(self.centre.iter().zip(direction).map(|(weight, along)| weight + step * along))
        };
        let pairs = self
            .directions
            .iter()
            .flat_map(|direction| [1.0, -1.0].map(|sign| moved(direction, sign * self.settings.sigma)));
        self.podium.ask(pairs, network(self.centre.iter().copied()), &mut self.random)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        if let Some(best) = self.podium.tell_infused(outcomes) {
            self.centre = point(&best);
            return false;
        }
        let scores = self.podium.tell(outcomes);
        let count = scores.len() as f64;
        let ranks =
            utilities(scores, &(0..scores.len()).map(|rank| 0.5 - rank as f64 / (count - 1.0)).collect::<Vec<_>>());
        self.gathered = [0, 1].map(|order| 1.0 + MOMENT_DECAY[order] * (self.gathered[order] - 1.0));
        for (gene, (weight, moments)) in self.centre.iter_mut().zip(&mut self.moments).enumerate() {
            let pull: f64 = self
                .directions
                .iter()
                .zip(ranks.chunks(2))
                .map(|(direction, pair)| (pair[0] - pair[1]) * direction[gene])
                .sum();
            let gradient = pull / count - WEIGHT_DECAY * *weight;
            *moments = [0, 1].map(|order| {
                MOMENT_DECAY[order] * moments[order]
                    + (1.0 - MOMENT_DECAY[order]) * [gradient, gradient * gradient][order]
            });
            *weight += self.settings.learning_rate * moments[0]
                / self.gathered[0]
                / ((moments[1] / self.gathered[1]).sqrt() + 1e-8);
        }
        true
    }

    fn infuse(&mut self, genome: Network) {
        self.centre = point(&genome);
        self.podium.infuse(genome);
    }

    fn champion(&self) -> Option<Network> {
        self.podium.champion()
    }

    fn standing(&self) -> Standing {
        self.podium.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(self.settings, self.topology, scope)
    }
}
