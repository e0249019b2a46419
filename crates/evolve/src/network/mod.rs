//! The genome of a neural network with one hidden layer, and the operators that vary it.
//!
//! A search over plain vectors can evolve networks too: a [`Network`] converts to and from the
//! `Vec<f32>` of its weights, whose length is [`Topology::genes`].

mod conventions;
mod genome;
mod operators;
mod topology;

pub use genome::{Gene, Network};
pub use operators::{NetworkVariation, Operator};
pub use topology::{NodeGenes, Topology};
