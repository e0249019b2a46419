//! What every algorithm must do. A new one needs one line at the bottom.

use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::toys::*;

const BUDGET: u64 = 300_000;

/// A genome with a problem of three instances to go with it.
trait Subject: Sized {
    /// A good search gets above this, and guessing does not.
    const GOOD: f64;
    fn fitness(&self, instance: usize) -> f64;
    fn problem(fitness: impl FnMut(&Self, usize, u64) -> f64) -> impl Problem<Genome = Self> {
        toy(fitness)
    }
}

impl Subject for Network {
    const GOOD: f64 = -0.5;

    fn fitness(&self, instance: usize) -> f64 {
        bowl(self, instance)
    }
}

fn noisy<G: Subject>(genome: &G, instance: usize, seed: u64) -> f64 {
    genome.fitness(instance) + 0.1 * noise(seed)
}

fn start<S: Search>(make: fn(Scope) -> S, seed: u64) -> Run<S> {
    Run::new(make(scope(3, BUDGET, seed)), limits(None, Some(BUDGET)))
}

fn learns_within_its_budget<S: Search<Genome: Subject>>(make: fn(Scope) -> S) {
    for seed in 0..3 {
        let (mut run, mut trials) = (start(make, seed), 0);
        let mut counted = S::Genome::problem(|genome, instance, seed| {
            trials += 1;
            noisy(genome, instance, seed)
        });
        let champion = run.solve(&mut counted).unwrap();
        drop(counted);
        assert!(champion.fitness(1) > S::Genome::GOOD, "seed {seed} reached {}", champion.fitness(1));
        assert_eq!(run.steps(), trials * STEPS_PER_TRIAL);
        assert!((BUDGET * 8 / 10..=BUDGET).contains(&run.steps()));
        assert_eq!(run.history().last().unwrap().steps, run.steps());
    }
}

fn repeats_and_resumes_exactly<S: Search<Genome: Subject> + Serialize + DeserializeOwned>(make: fn(Scope) -> S) {
    let finish = |seed: u64, resume_every: usize| {
        let (mut run, mut problem, mut batches) = (start(make, seed), S::Genome::problem(noisy), 0);
        while let Some(batch) = run.ask() {
            run.tell(problem.evaluate(&batch));
            batches += 1;
            if batches % resume_every == 0 && batches < 100 * resume_every {
                run = serde_json::from_str(&serde_json::to_string(&run).unwrap()).unwrap();
            }
        }
        serde_json::to_string(&run).unwrap()
    };
    let unbroken = finish(1, usize::MAX / 100);
    assert!(unbroken == finish(1, 1) && unbroken == finish(1, 97));
    assert!(unbroken != finish(2, usize::MAX / 100));
}

fn survives_flat_and_non_finite_scores<S: Search<Genome: Subject>>(make: fn(Scope) -> S) {
    for constant in [1.0, f64::NAN, f64::INFINITY] {
        let mut run = start(make, 0);
        assert!(run.solve(&mut S::Genome::problem(|_, _, _| constant)).is_some());
        assert_eq!(run.history().last().unwrap().standing.best.is_some(), constant.is_finite());
        assert_eq!(run.non_finite(), if constant.is_finite() { 0 } else { run.steps() / STEPS_PER_TRIAL });
    }
    // The best region is a trap: there the score is infinite.
    let trapped = |genome: &S::Genome| genome.fitness(1) > 4.0 * S::Genome::GOOD;
    let mut run = start(make, 0);
    let champion =
        run.solve(&mut S::Genome::problem(
            |genome, instance, seed| {
                if trapped(genome) { f64::INFINITY } else { noisy(genome, instance, seed) }
            },
        ));
    assert!(run.non_finite() > 0 && !trapped(&champion.unwrap()));
}

macro_rules! suite {
    ($($name:ident: $make:expr,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn learns_within_its_budget() {
                super::learns_within_its_budget($make);
            }

            #[test]
            fn repeats_and_resumes_exactly() {
                super::repeats_and_resumes_exactly($make);
            }

            #[test]
            fn survives_flat_and_non_finite_scores() {
                super::survives_flat_and_non_finite_scores($make);
            }
        }
    )*};
}

suite! {
    ga: small_ga,
    infused_ga: |scope| Infusion::new(small_ga(scope), scope, vec![0, 2], 10),
}
