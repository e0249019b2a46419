//! Infusion on a problem with three easy instances and a hard one, and no robot.
//!
//! The easy instances pay a little for a negative sum of the numbers. The hard one pays far more
//! for a sum above 8, but its slope toward that is so faint that the easy ones drown it.

use dungbeetle_evolve::network::{Network, NetworkVariation, Topology};
use dungbeetle_evolve::{
    Batch, Choice, Ga, GaSettings, Infusion, Limits, Outcome, Problem, Run, Scope,
};

const HARD: usize = 3;

struct Sums;

fn fitness(genome: &Network, instance: usize) -> f64 {
    let sum = f64::from(genome.weights().sum::<f32>());
    match instance {
        HARD if sum > 8.0 => 100.0,
        HARD => sum / 100.0,
        _ => 5.0 - sum.clamp(-5.0, 5.0),
    }
}

impl Problem for Sums {
    type Genome = Network;

    fn evaluate(&mut self, batch: &Batch<Network>) -> Vec<Outcome> {
        let scores = batch
            .trials
            .iter()
            .map(|trial| fitness(&batch.genomes[trial.genome], trial.instance));
        scores.map(|fitness| Outcome::new(fitness, 1)).collect()
    }
}

fn main() {
    let limits = Limits {
        generations: None,
        budget: Some(40_000),
        steps_per_trial: 1,
    };
    for (name, specialists) in [
        ("no infusion", vec![]),
        ("an easy specialist", vec![0]),
        ("the hard specialist", vec![HARD]),
    ] {
        let solves = |&seed: &u64| {
            let scope = Scope {
                budget: limits.budget,
                noisy: false,
                ..Scope::new(4, seed)
            };
            let ga = Ga::new(
                GaSettings::default(),
                NetworkVariation::new(Topology::flat(10)),
                scope,
            );
            let champion = Run::new(
                Infusion::new(ga, scope, Choice::These(specialists.clone()), 75),
                limits,
            )
            .solve(&mut Sums);
            champion.is_some_and(|champion| fitness(&champion, HARD) == 100.0)
        };
        println!(
            "{name}: {} of 20 runs solve the hard instance",
            (0..20).filter(solves).count()
        );
    }
}
