//! The genome of a neural network, and the operators that vary it.
//!
//! A search over plain vectors can evolve networks too: a [`Network`] converts to and from the
//! `Vec<f32>` of its weights, whose length is [`Topology::genes`]. [`Scaled`] does that.

mod conventions;
mod genome;
mod operators;
mod scaled;
mod topology;

pub use conventions::Conventions;
pub use genome::{Gene, Network};
pub use operators::{NetworkVariation, Operator, OperatorSettings};
pub use scaled::Scaled;
pub use topology::{Architecture, Layer, Topology};
