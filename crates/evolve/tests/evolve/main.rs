//! The searches on toy problems, against independent references.

mod diversity;
mod ga;
mod gp;
mod infusion;
mod neat;
mod network;
mod program;
mod statistics;
mod strategies;
mod suite;
mod target;
mod toys;
