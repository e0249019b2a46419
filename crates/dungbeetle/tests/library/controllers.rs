use dungbeetle_evolve::network::Network;
use dungbeetle_task::controller::{Design, Genome};
use dungbeetle_task::replay;

use crate::{program, random_genome, task};

/// The paper's network as the paper has it: in `f64`, with its 14 inputs and its own mirror of the
/// edges.
fn wheel(
    weights: &[f64],
    hidden: &mut [f64; 4],
    readings: &[f32],
    mirrored: bool,
    activation: fn(f64) -> f64,
) -> f64 {
    let sensors: Vec<_> = readings[..8]
        .iter()
        .map(|&reading| f64::from(reading) / 1023.0)
        .collect();
    let edges = [0, 1, 2, 3, 4, 6].map(|first| sensors[first] - sensors[first + 1]);
    let inputs: Vec<_> = if mirrored {
        [5, 4, 3, 2, 1, 0, 7, 6]
            .map(|twin| sensors[twin])
            .into_iter()
            .chain([4, 3, 2, 1, 0, 5].map(|twin| -edges[twin]))
            .collect()
    } else {
        sensors.into_iter().chain(edges).collect()
    };
    let sum = |row: &[f64], sources: &[f64]| {
        row.iter()
            .zip(sources.iter().chain(&[1.0]))
            .map(|(weight, value)| weight * value)
            .sum::<f64>()
    };
    let sources = [&inputs[..], hidden].concat();
    *hidden = [0, 1, 2, 3].map(|node| activation(sum(&weights[19 * node..][..19], &sources)));
    20.0 / (1.0 + (-sum(&weights[76..], hidden)).exp()) - 10.0
}

#[test]
fn the_network_is_the_papers() {
    for (name, activation) in [
        ("linear", (|x| x) as fn(f64) -> f64),
        ("tanh", f64::tanh),
        ("relu", |x| x.max(0.0)),
    ] {
        let task = task("box-pushing", &[&format!("controller.activation={name}")]);
        for seed in 0..20 {
            let Genome::Network(mut network) = random_genome(&task, seed) else {
                panic!()
            };
            // Small recurrent weights keep rounding errors from growing.
            (0..4)
                .flat_map(|node| 19 * node + 14..19 * node + 18)
                .for_each(|gene| network.genes[gene].weight *= 0.3);
            let weights: Vec<_> = network.weights().map(f64::from).collect();
            let mut hidden = [[0.0; 4]; 2];
            for frame in
                &replay::record(&task, &Genome::Network(network), &[seed as usize % 9], seed)[0]
                    .frames
            {
                for (side, hidden) in hidden.iter_mut().enumerate() {
                    let exact = wheel(&weights, hidden, &frame.readings, side == 1, activation);
                    assert!(
                        frame.wheels[side].fract() == 0.0
                            && (f64::from(frame.wheels[side]) - exact).abs() < 0.503,
                        "{name} {seed}"
                    );
                }
            }
        }
    }
}

#[test]
fn runaway_weights_give_finite_commands() {
    let task = task("box-pushing", &[]);
    let network = Network::from_weights((0..81).map(|gene| [3e38, -2e38, 1e-44][gene % 3]));
    let replay = replay::record(&task, &Genome::Network(network), &[0], 0).remove(0);
    assert!(
        replay
            .frames
            .iter()
            .flat_map(|frame| frame.wheels)
            .all(|speed| speed.abs() <= 10.0)
            && replay.fitness.is_some()
    );
}

#[test]
fn a_network_adapts_to_its_robot() {
    let sizes = [
        ("box-pushing", "robot.model=khepera"),
        ("maze", "robot.compass=true"),
        ("obstacle-avoidance", "robot.model=e-puck"),
    ]
    .map(|(preset, change)| {
        let Design::Network(design) = &task(preset, &[change, "controller.kind=network"]).design
        else {
            panic!()
        };
        (design.topology.inputs(), design.topology.genes())
    });
    assert_eq!(
        sizes,
        [
            (8 + 6, 81),
            (3 + 2 + 2, 8 * 8 + 2 * 9),
            (8 + 8 + 1, 4 * 22 + 5)
        ]
    );
}

#[test]
fn each_condition_watches_its_own_sensors() {
    let task = task(
        "light-pushing",
        &[
            "instances=[{ count = 64 }]",
            "world.size=[400, 400]",
            "world.lights=[{ at = [200, 390] }]",
        ],
    );
    for (side, sensors) in [
        ("left", [0, 1]),
        ("front", [2, 3]),
        ("right", [4, 5]),
        ("back", [6, 7]),
    ] {
        for light in [false, true] {
            let genome = program(
                &task,
                &format!(
                    "(if-{}{side} (wheels 99 -2.6) forward)",
                    if light { "light-" } else { "" }
                ),
            );
            let mut seen = [0; 2];
            for frame in replay::record(&task, &genome, &(0..64).collect::<Vec<_>>(), 0)
                .iter()
                .flat_map(|replay| &replay.frames)
            {
                let holds = sensors.iter().any(|&sensor| {
                    if light {
                        frame.readings[8 + sensor] < 455.0
                    } else {
                        frame.readings[sensor] > 102.3
                    }
                });
                assert_eq!(frame.wheels, if holds { [10.0, -3.0] } else { [10.0; 2] });
                seen[usize::from(holds)] += 1;
            }
            assert!(seen[0] > 20 && seen[1] > 20, "{side}: {seen:?}");
        }
    }
}
