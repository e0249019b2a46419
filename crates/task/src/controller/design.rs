//! The kinds of controller, behind one type.

use std::ops::Range;

use dungbeetle_evolve::network::Network;
use dungbeetle_sim::InstructionSet;

use super::genome::{Genome, StoredController};
use super::lanes::LaneControllers;
use super::network::NetworkController;
use super::network_design::NetworkDesign;
use super::plugin::{PluginControllers, PluginDesign};
use super::program::{ProgramController, ProgramDesign};

/// What a genome means on one robot.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a task has only one")]
pub enum Design {
    /// A neural network.
    Network(NetworkDesign),
    /// A program tree.
    Program(ProgramDesign),
    /// A controller that a Rust program has plugged in.
    Plugin(PluginDesign),
}

impl Design {
    /// Returns controllers of this design, with no genome loaded yet.
    pub(crate) fn controller(
        &self,
        instruction_set: InstructionSet,
    ) -> Box<dyn LaneControllers + '_> {
        match self {
            Self::Network(design) => Box::new(NetworkController::new(design, instruction_set)),
            Self::Program(design) => Box::new(ProgramController::new(design, instruction_set)),
            Self::Plugin(design) => Box::new(PluginControllers::new(design)),
        }
    }

    /// Returns whether the controller reads any of these channels.
    pub fn reads_any(&self, channels: Range<usize>) -> bool {
        match self {
            Self::Network(design) => design
                .inputs
                .iter()
                .any(|input| channels.contains(&input.channel)),
            Self::Program(design) => design
                .tests
                .iter()
                .any(|test| channels.contains(&test.channel)),
            Self::Plugin(design) => design
                .inputs
                .iter()
                .any(|(index, _)| channels.contains(index)),
        }
    }

    /// Removes the tests that cannot matter from a program. A network is returned as it is.
    pub fn simplified(&self, genome: Genome) -> Genome {
        match (self, genome) {
            (Self::Program(design), Genome::Program(program)) => {
                Genome::Program(design.language.simplified(&program))
            }
            (_, genome) => genome,
        }
    }

    /// Returns a genome in the form that files hold.
    pub fn store(&self, genome: &Genome) -> StoredController {
        match (self, genome) {
            (_, Genome::Network(network)) => StoredController::Network {
                weights: network.weights().collect(),
            },
            (Self::Program(design), Genome::Program(program)) => StoredController::Program {
                program: design.language.print(program),
            },
            (_, Genome::Program(_)) => panic!("a program needs the design that it was evolved for"),
        }
    }

    /// Returns the genome of a stored controller, or says why it does not fit.
    pub fn genome(&self, stored: &StoredController) -> Result<Genome, String> {
        match (self, stored) {
            (Self::Network(_) | Self::Plugin(_), StoredController::Network { weights }) => {
                self.genome_of_weights(weights)
            }
            (Self::Program(design), StoredController::Program { program }) => design
                .language
                .parse(program)
                .map(Genome::Program)
                .map_err(|error| format!("{error}, at byte {} of the program", error.span.start)),
            (Self::Program(_), _) => {
                Err("it is a network, and this experiment's controller is a program".into())
            }
            _ => Err("it is a program, and this experiment's controller is a network".into()),
        }
    }

    /// Returns the length of a genome. A program has none.
    pub fn genes(&self) -> Option<usize> {
        match self {
            Self::Network(design) => Some(design.topology.genes()),
            Self::Plugin(design) => Some(design.genes),
            Self::Program(_) => None,
        }
    }

    /// Returns the genome with these weights, or says why they do not fit.
    pub fn genome_of_weights(&self, weights: &[f32]) -> Result<Genome, String> {
        let genes = self
            .genes()
            .ok_or("this experiment's controller is a program, which has no weights")?;
        if weights.len() != genes {
            let found = weights.len();
            return Err(format!(
                "it has {found} weights, and this experiment's network on this robot has {genes}"
            ));
        }
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err("it has a weight that is not a finite number".into());
        }
        Ok(Genome::Network(Network::from_weights(
            weights.iter().copied(),
        )))
    }
}
