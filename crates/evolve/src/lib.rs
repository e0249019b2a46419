//! Evolutionary search over noisy problems that have many instances.
//!
//! A [`Search`] asks for a [`Batch`] of trials and is told their [`Outcome`]s. A [`Trial`] runs
//! one genome once on one instance of a [`Problem`], and higher fitness is better. A [`Run`] holds
//! a search to its [`Limits`] and keeps its history. Every state is plain serde data, so a
//! checkpoint is a serialised run.
//!
//! | Search | Genome | Algorithm |
//! |---|---|---|
//! | [`Ga`] | Any, through [`Variation`] | Steady-state genetic algorithm with crowding |
//! | [`CmaEs`] | `Vec<f32>` | CMA-ES with restarts |
//! | [`OpenEs`] | `Vec<f32>` | OpenAI's evolution strategy |
//! | [`HillClimb`] | `Vec<f32>` | Stochastic hill climbing |
//! | [`SuccessiveHalving`] | `Vec<f32>` | Successive halving of natural evolution strategies |
//! | [`diversity::NoveltySearch`] | `Vec<f32>` | Novelty search |
//! | [`diversity::MapElites`] | `Vec<f32>` | MAP-Elites |
//! | [`diversity::CmaMae`] | `Vec<f32>` | CMA-MAE |
//! | [`Neat`] | [`network::Network`] | NEAT, which also evolves the structure |
//! | [`Gp`] | [`program::Program`] | Steady-state genetic programming |
//! | [`RacingGp`] | [`program::Program`] | Genetic programming with racing, for few trials |
//! | [`Infusion`] | Any | Another search, seeded with specialists for single instances |
//!
//! # Example
//!
//! Each of three instances wants the vector at a different point, so their mean is highest at 1.
//!
//! ```
//! use dungbeetle_evolve::{Batch, CmaEs, Limits, Outcome, Problem, Run, Scope, StrategySettings};
//!
//! struct Spheres;
//!
//! impl Problem for Spheres {
//!     type Genome = Vec<f32>;
//!
//!     fn evaluate(&mut self, batch: &Batch<Vec<f32>>) -> Vec<Outcome> {
//!         let mut outcomes = Vec::new();
//!         for trial in &batch.trials {
//!             let target = trial.instance as f32;
//!             let genome = &batch.genomes[trial.genome];
//!             let error: f32 = genome.iter().map(|x| (x - target).powi(2)).sum();
//!             outcomes.push(Outcome::new(-f64::from(error), 1));
//!         }
//!         outcomes
//!     }
//! }
//!
//! let dimension = 5;
//! let scope = Scope { noisy: false, ..Scope::new(3, 42) };
//! let settings = StrategySettings { population: 10, sigma: 0.5, learning_rate: 0.0 };
//! let limits = Limits { generations: Some(100), budget: None, steps_per_trial: 1 };
//!
//! let mut run = Run::new(CmaEs::new(settings, dimension, scope), limits);
//! let champion = run.solve(&mut Spheres).unwrap();
//! assert!(champion.iter().all(|x| (x - 1.0).abs() < 0.01));
//! ```

pub mod diversity;
mod evaluation;
pub mod extras;
mod frontier;
mod ga;
mod gp;
mod infusion;
mod ingredient;
mod leaders;
mod neat;
pub mod network;
mod objective;
mod problem;
pub mod program;
mod ranking;
mod run;
mod search;
mod seed;
mod specialists;
pub mod statistics;
mod strategy;
mod target;
mod variation;
mod vector;

pub use evaluation::evenly_spaced;
pub use ga::{Ga, GaSettings, Replacement, Selection};
pub use gp::{Gp, GpSettings, RacingGp, RacingGpSettings};
pub use infusion::{Choice, Infusion};
pub use ingredient::Ingredient;
pub use neat::Neat;
pub use objective::Objective;
pub use problem::{Batch, Outcome, Problem, Trial, finite};
pub use run::{Limits, Record, Run, Stop};
pub use search::{Scope, Search, Standing};
pub use seed::{derive_seed, seed_from_name};
pub use specialists::{Specialist, Specialists};
pub use strategy::{
    CmaEs, HillClimb, MAX_WEIGHTS_AT_ONCE, OpenEs, StrategySettings, SuccessiveHalving,
    SuccessiveHalvingSettings,
};
pub use target::TARGET_TEST_SHARE;
pub use variation::Variation;
