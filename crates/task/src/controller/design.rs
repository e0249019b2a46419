//! The kinds of controller, behind one type.

use std::ops::Range;

use dungbeetle_sim::InstructionSet;

use super::genome::{Genome, StoredController};
use super::lanes::LaneControllers;
use super::network::NetworkController;
use super::network_design::NetworkDesign;
use super::program::{ProgramController, ProgramDesign};

/// What a genome means on one robot.
#[derive(Clone, Debug)]
pub enum Design {
    Network(NetworkDesign),
    Program(ProgramDesign),
}

impl Design {
    pub fn controller(&self, instruction_set: InstructionSet) -> Box<dyn LaneControllers + '_> {
        match self {
            Self::Network(design) => Box::new(NetworkController::new(design, instruction_set)),
            Self::Program(design) => Box::new(ProgramController::new(design, instruction_set)),
        }
    }

    pub fn reads_any(&self, channels: Range<usize>) -> bool {
        match self {
            Self::Network(design) => design.inputs.iter().any(|input| channels.contains(&input.channel)),
            Self::Program(design) => design.tests.iter().any(|test| channels.contains(&test.channel)),
        }
    }

    /// A program without the tests that cannot matter; a network as it is.
    pub fn simplified(&self, genome: Genome) -> Genome {
        match (self, genome) {
            (Self::Program(design), Genome::Program(program)) => Genome::Program(design.language.simplified(&program)),
            (_, genome) => genome,
        }
    }

    pub fn store(&self, genome: &Genome) -> StoredController {
        match (self, genome) {
            (_, Genome::Network(network)) => StoredController::Network { weights: network.weights().collect() },
            (Self::Program(design), Genome::Program(program)) => {
                StoredController::Program { program: design.language.print(program) }
            }
            (Self::Network(_), Genome::Program(_)) => panic!("a program needs the design that it was evolved for"),
        }
    }

    /// The genome of a stored controller, or why it does not fit.
    pub fn genome(&self, stored: &StoredController) -> Result<Genome, String> {
        match (self, stored) {
            (Self::Network(design), StoredController::Network { weights }) => {
                design.network(weights).map(Genome::Network)
            }
            (Self::Program(design), StoredController::Program { program }) => design
                .language
                .parse(program)
                .map(Genome::Program)
                .map_err(|error| format!("{error}, at byte {} of the program", error.span.start)),
            (Self::Network(_), _) => Err("it is a program, and this experiment's controller is a network".into()),
            (Self::Program(_), _) => Err("it is a network, and this experiment's controller is a program".into()),
        }
    }
}
