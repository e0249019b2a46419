//! What evolution varies, and the form in which it is stored.

use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::program::Program;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What evolution varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Genome {
    Network(Network),
    Program(Program),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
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
