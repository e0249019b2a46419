mod ga;
mod infusion;
mod network;
mod suite;
mod toys;
