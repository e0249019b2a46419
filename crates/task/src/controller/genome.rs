//! What evolution varies, and the form in which it is stored.

use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::program::Program;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What evolution varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Genome {
    /// The weights of a network, or the genes of a plugged-in controller.
    Network(Network),
    /// A program tree.
    Program(Program),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub enum StoredController {
    Network {
        /// In the order of the genes, with 0 for an absent connection.
        weights: Vec<f32>,
    },
    Program {
        /// Its text.
        program: String,
    },
}
