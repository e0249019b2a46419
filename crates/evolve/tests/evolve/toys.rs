//! Small problems without robots.

use dungbeetle_evolve::network::{Architecture, Network, NetworkVariation, Topology};
use dungbeetle_evolve::program::{Language, Machine, Program};
use dungbeetle_evolve::*;

pub const STEPS_PER_TRIAL: u64 = 10;

/// A function of the genome, the instance and the seed. Its value is also the only measure.
pub struct Toy<G, F>(F, std::marker::PhantomData<G>);

pub fn toy<G, F: FnMut(&G, usize, u64) -> f64>(fitness: F) -> Toy<G, F> {
    Toy(fitness, std::marker::PhantomData)
}

impl<G, F: FnMut(&G, usize, u64) -> f64> Problem for Toy<G, F> {
    type Genome = G;

    fn evaluate(&mut self, batch: &Batch<G>) -> Vec<Outcome> {
        let outcome = |trial: &Trial| {
            let fitness = self.0(&batch.genomes[trial.genome], trial.instance, trial.seed);
            let measures = Vec::from_iter(batch.needs_measures.then_some(fitness as f32));
            Outcome::new(fitness, STEPS_PER_TRIAL).with_measures(measures)
        };
        batch.trials.iter().map(outcome).collect()
    }
}

pub fn topology() -> Topology {
    Topology::new(&Architecture {
        inputs: 2,
        hidden: vec![2],
        outputs: 1,
        ..Architecture::default()
    })
}

/// Uniform between -0.5 and 0.5.
pub fn noise(seed: u64) -> f64 {
    (derive_seed(seed, &[]) >> 11) as f64 / (1u64 << 53) as f64 - 0.5
}

/// Instance `k` wants every weight to be 1 + k / 10.
pub fn vector_bowl(weights: &[f32], instance: usize) -> f64 {
    -weights
        .iter()
        .map(|&weight| (f64::from(weight) - 1.0 - instance as f64 / 10.0).powi(2))
        .sum::<f64>()
}

/// The same bowl, for the weights of a network.
pub fn bowl(network: &Network, instance: usize) -> f64 {
    vector_bowl(&network.weights().collect::<Vec<_>>(), instance)
}

pub fn scope(instances: usize, budget: u64, seed: u64) -> Scope {
    Scope {
        steps_per_trial: STEPS_PER_TRIAL,
        budget: Some(budget),
        ..Scope::new(instances, seed)
    }
}

pub fn limits(generations: Option<u32>, budget: Option<u64>) -> Limits {
    Limits {
        generations,
        budget,
        steps_per_trial: STEPS_PER_TRIAL,
    }
}

pub fn small_ga(scope: Scope) -> Ga<NetworkVariation> {
    Ga::new(
        GaSettings {
            population: 20,
            trials: [1, 2, 4],
            ..GaSettings::default()
        },
        NetworkVariation::new(topology()),
        scope,
    )
}

pub fn language() -> Language {
    Language::reactive(&["if-a", "if-b", "if-c"], &["x", "y", "z"])
}

/// A program's actions in a series of situations, and how often each of its nodes ran.
pub fn act(program: &Program, situations: &[u32]) -> (Vec<u16>, Vec<u32>) {
    static LANGUAGE: std::sync::LazyLock<Language> = std::sync::LazyLock::new(language);
    let machine = Machine::new(&LANGUAGE, program);
    let mut position = machine.start();
    let mut usage = vec![0; program.nodes().len()];
    let nodes: Vec<_> = situations
        .iter()
        .map(|&situation| machine.step(&mut position, situation))
        .collect();
    nodes.iter().for_each(|&node| usage[node] += 1);
    machine.complete_usage(program, &mut usage);
    (
        nodes
            .into_iter()
            .map(|node| program.nodes()[node].symbol)
            .collect(),
        usage,
    )
}
