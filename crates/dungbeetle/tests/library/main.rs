//! The library against independent references. The command line is tested from Python, in
//! `python/tests`.

mod api;
mod controllers;
mod damage;
mod formulas;
#[cfg(unix)]
mod link;
mod map_notes;
mod networks;
mod regions;
mod rollouts;

use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::program::TreeLimits;
use dungbeetle_study::Disk;
use dungbeetle_task::controller::{Design, Genome};
use dungbeetle_task::error::Result;
use dungbeetle_task::task::Task;
use rand::SeedableRng;

fn try_task(preset: &str, settings: &[&str]) -> Result<std::sync::Arc<Task>> {
    Ok(Disk::load(preset, settings)?.arms.swap_remove(0).task)
}

fn task(preset: &str, settings: &[&str]) -> std::sync::Arc<Task> {
    try_task(preset, settings).unwrap_or_else(|error| panic!("{error}"))
}

fn random_genome(task: &Task, seed: u64) -> Genome {
    let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    match &task.design {
        Design::Network(design) => Genome::Network(Network::random(&design.topology, random)),
        Design::Program(design) => Genome::Program(design.language.ramped_tree(
            5,
            TreeLimits::default(),
            random,
        )),
        Design::Plugin(_) => unreachable!("no preset has one"),
    }
}

fn program(task: &Task, text: &str) -> Genome {
    task.design
        .genome(&dungbeetle_task::controller::StoredController::Program {
            program: text.into(),
        })
        .unwrap()
}
