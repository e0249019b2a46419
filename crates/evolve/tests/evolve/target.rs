//! Runs that end at a target fitness.

use dungbeetle_evolve::*;

use crate::toys::*;

const BUDGET: u64 = 1_000_000;

/// Returns why a run ended, its steps, and its champion's true fitness.
fn climb(target: f64, seed: u64) -> (Option<Stop>, u64, f64) {
    let settings = StrategySettings {
        population: 10,
        sigma: 0.2,
        learning_rate: 0.0,
    };
    let scope = scope(1, BUDGET, seed);
    let search = HillClimb::new(settings, topology().genes(), scope);
    let mut run = Run::new(search, limits(None, Some(BUDGET))).stopping_at(target, scope);
    let mut trials = 0;
    let champion = run.solve(&mut toy(|genome: &Vec<f32>, _, seed| {
        trials += 1;
        vector_bowl(genome, 0) + 4.0 * noise(seed)
    }));
    assert_eq!(run.steps(), trials * STEPS_PER_TRIAL);
    assert_eq!(run.history().last().unwrap().steps, run.steps());
    (run.stop(), run.steps(), vector_bowl(&champion.unwrap(), 0))
}

#[test]
fn a_run_ends_soon_after_its_champion_holds_the_target() {
    for seed in 0..30 {
        let (stop, steps, fitness) = climb(-1.0, seed);
        assert!(
            stop == Some(Stop::Target) && steps < BUDGET / 4 && fitness > -1.0,
            "{seed}: {steps}, {fitness}"
        );
    }
}

#[test]
fn luck_does_not_end_a_run() {
    // No genome is above 0, yet two single scores in five are above this target.
    for seed in 0..10 {
        assert_eq!(climb(0.3, seed).0, Some(Stop::Budget));
    }
}
