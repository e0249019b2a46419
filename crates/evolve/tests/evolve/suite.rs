//! What every algorithm must do. A new one needs one line at the bottom.

use dungbeetle_evolve::diversity::*;
use dungbeetle_evolve::network::{Architecture, Network, NetworkVariation, Topology};
use dungbeetle_evolve::program::Program;
use dungbeetle_evolve::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::toys::*;

const BUDGET: u64 = 300_000;

/// A genome with a problem of three instances to go with it.
pub trait Subject: Sized {
    /// A good search gets above this, and guessing does not.
    const GOOD: f64;
    fn fitness(&self, instance: usize) -> f64;
    fn problem(fitness: impl FnMut(&Self, usize, u64) -> f64) -> impl Problem<Genome = Self> {
        toy(fitness)
    }
}

impl Subject for Network {
    const GOOD: f64 = -1.5;

    fn fitness(&self, instance: usize) -> f64 {
        bowl(self, instance)
    }
}

impl Subject for Vec<f32> {
    const GOOD: f64 = Network::GOOD;

    fn fitness(&self, instance: usize) -> f64 {
        vector_bowl(self, instance)
    }
}

/// It loses a point for each of the eight situations in which it does not take action `(a + b + c)
/// % 3`.
impl Subject for Program {
    const GOOD: f64 = -1.5;

    fn fitness(&self, _: usize) -> f64 {
        let wrong = |situation: &u32| {
            u32::from(act(self, &[*situation]).0[0]) != 4 + situation.count_ones() % 3
        };
        -((0..8).filter(wrong).count() as f64)
    }

    fn problem(fitness: impl FnMut(&Self, usize, u64) -> f64) -> impl Problem<Genome = Self> {
        WithUsage(toy(fitness))
    }
}

struct WithUsage<P>(P);

impl<P: Problem<Genome = Program>> Problem for WithUsage<P> {
    type Genome = Program;

    fn evaluate(&mut self, batch: &Batch<Program>) -> Vec<Outcome> {
        let usage = batch
            .trials
            .iter()
            .map(|trial| act(&batch.genomes[trial.genome], &[0, 1, 2, 3, 4, 5, 6, 7]).1);
        self.0
            .evaluate(batch)
            .into_iter()
            .zip(usage)
            .map(|(outcome, usage)| outcome.with_usage(usage).with_measures(Vec::new()))
            .collect()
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
        let mut run = start(make, seed);
        let mut trials = 0;
        let mut counted = S::Genome::problem(|genome, instance, seed| {
            trials += 1;
            noisy(genome, instance, seed)
        });
        let champion = run.solve(&mut counted).unwrap();
        drop(counted);
        assert!(
            champion.fitness(1) > S::Genome::GOOD,
            "seed {seed} reached {}",
            champion.fitness(1)
        );
        assert_eq!(run.steps(), trials * STEPS_PER_TRIAL);
        assert!((BUDGET * 8 / 10..=BUDGET).contains(&run.steps()));
        assert_eq!(run.history().last().unwrap().steps, run.steps());
    }
}

fn repeats_and_resumes_exactly<S: Search<Genome: Subject> + Serialize + DeserializeOwned>(
    make: fn(Scope) -> S,
) {
    let finish = |seed: u64, resume_every: usize| {
        let mut run = start(make, seed);
        let mut problem = S::Genome::problem(noisy);
        let mut batches = 0;
        while let Some(batch) = run.ask() {
            run.tell(problem.evaluate(&batch));
            batches += 1;
            if batches % resume_every == 0 && batches < 40 * resume_every {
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
        assert!(
            run.solve(&mut S::Genome::problem(|_, _, _| constant))
                .is_some()
        );
        assert_eq!(
            run.history().last().unwrap().standing.best.is_some(),
            constant.is_finite()
        );
        assert_eq!(
            run.non_finite(),
            if constant.is_finite() {
                0
            } else {
                run.steps() / STEPS_PER_TRIAL
            }
        );
    }
    // The best region is a trap: there the score is infinite.
    let trapped = |genome: &S::Genome| genome.fitness(1) > S::Genome::GOOD - 1.0;
    let mut run = start(make, 0);
    let champion = run.solve(&mut S::Genome::problem(|genome, instance, seed| {
        if trapped(genome) {
            f64::INFINITY
        } else {
            noisy(genome, instance, seed)
        }
    }));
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

fn ga_with(selection: Selection, scope: Scope) -> Ga<NetworkVariation> {
    Ga::new(
        GaSettings {
            population: 20,
            trials: [1, 2, 4],
            selection,
            ..GaSettings::default()
        },
        NetworkVariation::new(topology()),
        scope,
    )
}

const STRATEGY: StrategySettings = StrategySettings {
    population: 10,
    sigma: 0.2,
    learning_rate: 0.03,
};

fn diversity() -> DiversitySettings {
    DiversitySettings {
        grid: Grid(vec![Axis {
            range: [-30.0, 0.0],
            cells: 10,
        }]),
        population: 10,
        sigma: 0.2,
    }
}

fn start_cma_mae(scope: Scope) -> CmaMae {
    let settings = CmaMaeSettings {
        shared: diversity(),
        emitters: 2,
        learning_rate: 0.1,
        min_fitness: None,
    };
    CmaMae::new(settings, topology().genes(), scope)
}

fn start_neat(scope: Scope) -> Neat {
    let architecture = Architecture {
        inputs: 2,
        hidden: vec![1],
        outputs: 1,
        cascade: true,
        ..Architecture::default()
    };
    Neat::new(
        StrategySettings {
            population: 50,
            ..STRATEGY
        },
        Topology::new(&architecture),
        scope,
    )
}

suite! {
    ga: small_ga,
    infused_ga: |scope| Infusion::new(small_ga(scope), scope, Choice::These(vec![0, 2]), 10),
    hardest: |scope| Infusion::new(small_ga(scope), scope, Choice::Hardest, 10),
    islands: |scope| Infusion::new(small_ga(scope), scope, Choice::Islands { population: 20 }, 10),
    lexicase: |scope| ga_with(Selection::Lexicase, scope),
    saw: |scope| ga_with(Selection::Saw, scope),
    cma_es: |scope| CmaEs::new(STRATEGY, topology().genes(), scope),
    open_es: |scope| OpenEs::new(STRATEGY, topology().genes(), scope),
    hill_climb: |scope| HillClimb::new(STRATEGY, topology().genes(), scope),
    successive_halving: |scope| SuccessiveHalving::new(SuccessiveHalvingSettings::default(), topology().genes(), scope),
    map_elites: |scope| MapElites::new(diversity(), topology().genes(), scope),
    novelty: |scope| NoveltySearch::new(diversity(), topology().genes(), scope),
    cma_mae: start_cma_mae,
    neat: start_neat,
    gp: |scope| Gp::new(GpSettings { population: 200, mutation: 0.3, ..GpSettings::default() }, language(), scope),
    racing_gp: |scope| RacingGp::new(RacingGpSettings::default(), language(), scope),
}
