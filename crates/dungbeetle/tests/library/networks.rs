//! Deep networks, CTRNNs and cascades against their equations in `f64`.

use dungbeetle_evolve::network::Network;
use dungbeetle_task::controller::{Design, Genome};
use dungbeetle_task::{replay, scoring};

use crate::{random_genome, task};

/// The hard maze's robot has six lasers of 500 mm, a compass, and wheels that go up to 150.
const LASER_TWINS: [usize; 6] = [4, 3, 2, 1, 0, 5];
const SLOPE: f64 = 3.0;
const MAX_SPEED: f64 = 150.0;

/// One pass of a network with the wheels and the side as its last inputs.
struct Reference {
    layers: Vec<Vec<f64>>,
    potentials: Vec<f64>,
    is_leaky: bool,
    is_cascade: bool,
}

impl Reference {
    fn wheel(&mut self, network: &Network, inputs: Vec<f64>) -> f64 {
        let mut genes = network.weights().map(f64::from);
        let mut sum = |sources: &[f64], potential: Option<&mut f64>| {
            let sum: f64 = sources
                .iter()
                .chain(&[1.0])
                .map(|value| value * genes.next().unwrap())
                .sum();
            let Some(potential) = potential else {
                return sum;
            };
            *potential += (sum - *potential) / (1.0 + genes.next().unwrap().exp());
            *potential
        };
        let mut potentials = self.potentials.iter_mut().filter(|_| self.is_leaky);
        let mut below = inputs;
        for layer in &mut self.layers {
            let last = layer.clone();
            for node in 0..layer.len() {
                let own_layer = if self.is_cascade { &*layer } else { &last };
                layer[node] = sum(&[&below[..], own_layer].concat(), potentials.next()).tanh();
            }
            below.retain(|_| self.is_cascade);
            below.extend(&*layer);
        }
        MAX_SPEED * (SLOPE * sum(&below, None) / 2.0).tanh()
    }
}

fn inputs(readings: &[f32], wheels: [f32; 2], is_right: bool) -> Vec<f64> {
    let side = if is_right { -1.0 } else { 1.0 };
    let laser = |index: usize| {
        1.0 - f64::from(readings[if is_right { LASER_TWINS[index] } else { index }]) / 500.0
    };
    let compass = [f64::from(readings[6]), side * f64::from(readings[7])];
    let wheels = [
        wheels[usize::from(is_right)],
        wheels[usize::from(!is_right)],
    ]
    .map(|wheel| f64::from(wheel) / MAX_SPEED);
    (0..6)
        .map(laser)
        .chain(compass)
        .chain(wheels)
        .chain([side])
        .collect()
}

#[test]
fn every_architecture_follows_its_equations() {
    let cases: [(&str, &[usize], bool); 5] = [
        ("network", &[5], false),
        ("network", &[7, 2, 3], false),
        ("ctrnn", &[4, 3], false),
        ("network", &[6], true),
        ("ctrnn", &[3], true),
    ];
    for (kind, hidden, is_cascade) in cases {
        let controller = format!(
            "controller={{ kind = '{kind}', hidden = {hidden:?}, cascade = {is_cascade}, inputs = ['laser', 'compass', 'wheels'] }}"
        );
        let task = task("hard-maze", &[&controller, "episode.steps=40"]);
        for seed in 0..10 {
            let Genome::Network(random) = random_genome(&task, seed) else {
                panic!()
            };
            // Small weights keep rounding errors from growing.
            let network = Network::from_weights(random.weights().map(|weight| 0.6 * weight));
            let mut passes = [0, 1].map(|_| Reference {
                layers: hidden.iter().map(|&size| vec![0.0; size]).collect(),
                potentials: vec![0.0; hidden.iter().sum()],
                is_leaky: kind == "ctrnn",
                is_cascade,
            });
            let mut last_wheels = [0.0; 2];
            for frame in
                &replay::record(&task, &Genome::Network(network.clone()), &[0], 0)[0].frames
            {
                for (side, pass) in passes.iter_mut().enumerate() {
                    let exact =
                        pass.wheel(&network, inputs(&frame.readings, last_wheels, side == 1));
                    assert!(
                        (f64::from(frame.wheels[side]) - exact).abs() < 0.01,
                        "{controller}, seed {seed}"
                    );
                }
                last_wheels = frame.wheels;
            }
        }
    }
}

#[test]
fn a_cascade_scores_the_same_beside_larger_ones_as_alone() {
    let task = task(
        "hard-maze",
        &["controller={ kind = 'ctrnn', cascade = true, hidden = 6 }"],
    );
    let Design::Network(design) = &task.design else {
        panic!()
    };
    let cut_down = |seed: u64| {
        let Genome::Network(mut network) = random_genome(&task, seed) else {
            panic!()
        };
        for node in design.topology.hidden().skip(seed as usize % 7) {
            for gene in design.topology.outgoing(node) {
                network.genes[gene].present = false;
            }
        }
        Genome::Network(network)
    };
    let genomes: Vec<_> = (0..70).map(cut_down).collect();
    let fitness = |genomes: &[Genome]| scoring::score(&task, genomes, &[0], 1, 0).fitness;
    let alone: Vec<_> = genomes.chunks(1).flat_map(fitness).collect();
    assert_eq!(fitness(&genomes), alone);
}
