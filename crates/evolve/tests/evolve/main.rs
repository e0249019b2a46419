mod ga;
mod gp;
mod infusion;
mod network;
mod program;
mod statistics;
mod suite;
mod toys;
