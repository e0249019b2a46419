//! NEAT on exclusive or, which its first networks cannot compute.

use dungbeetle_evolve::network::{Architecture, Network, Topology};
use dungbeetle_evolve::*;

use crate::toys::*;

const HIDDEN: usize = 8;

fn neat(seed: u64) -> Neat {
    let architecture = Architecture {
        inputs: 2,
        hidden: vec![HIDDEN],
        outputs: 1,
        cascade: true,
        ..Architecture::default()
    };
    let settings = StrategySettings {
        population: 150,
        sigma: 0.5,
        learning_rate: 0.0,
    };
    Neat::new(
        settings,
        Topology::new(&architecture),
        Scope {
            noisy: false,
            ..Scope::new(1, seed)
        },
    )
}

/// Each node of a cascade reads every value before it.
fn output(network: &Network, inputs: [f64; 2]) -> f64 {
    let mut weights = network.weights().map(f64::from);
    let mut values = inputs.to_vec();
    for _ in 0..=HIDDEN {
        let sum: f64 = values
            .iter()
            .chain(&[1.0])
            .map(|value| value * weights.next().unwrap())
            .sum();
        values.push(sum.tanh());
    }
    values[values.len() - 1]
}

fn fitness(network: &Network) -> f64 {
    let cases = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
    -cases
        .map(|[a, b]| (output(network, [a, b]) + a * b).powi(2))
        .iter()
        .sum::<f64>()
}

fn champion(search: Neat, generations: u32) -> Network {
    let mut problem = toy(|network, _, _| fitness(network));
    Run::new(search, limits(Some(generations), None))
        .solve(&mut problem)
        .unwrap()
}

#[test]
fn it_starts_without_hidden_nodes_and_grows_those_that_it_needs() {
    for seed in 0..10 {
        let first = champion(neat(seed), 0);
        assert_eq!(first.weights().filter(|&weight| weight != 0.0).count(), 3);
        assert!(fitness(&first) < -2.6);
        assert!(fitness(&champion(neat(seed), 100)) > -0.1, "seed {seed}");
    }
}

#[test]
fn an_infused_network_computes_what_it_did() {
    let solution = champion(neat(0), 100);
    let mut search = neat(1);
    search.infuse(solution.clone());
    assert_eq!(fitness(&champion(search, 0)), fitness(&solution));
}
