//! The searches on toy problems, against independent references.

mod ga;
mod gp;
mod infusion;
mod network;
mod program;
mod statistics;
mod strategies;
mod suite;
mod toys;
