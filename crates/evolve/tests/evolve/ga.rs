use dungbeetle_evolve::network::{Network, NetworkVariation};
use dungbeetle_evolve::*;
use rand::{Rng, RngExt};

use crate::toys::*;

/// Tells one constant score to each genome of the next batch, and returns its trials per genome and
/// instance.
fn score(ga: &mut Ga<NetworkVariation>, fitness: [f64; 2]) -> (usize, Vec<Network>) {
    let batch = ga.ask();
    let outcomes: Vec<_> = batch
        .trials
        .iter()
        .map(|trial| Outcome::new(fitness[trial.genome], 0))
        .collect();
    ga.tell(&outcomes);
    (batch.trials.len() / batch.genomes.len() / 9, batch.genomes)
}

fn paper_ga(settings: GaSettings) -> Ga<NetworkVariation> {
    Ga::new(
        GaSettings {
            retest_above: Some(250.0),
            ..settings
        },
        NetworkVariation::new(topology()),
        scope(9, 0, 0),
    )
}

#[test]
fn a_child_gets_one_ten_or_a_hundred_trials() {
    let mut ga = paper_ga(GaSettings::default());
    let mut trials = |scores: &[f64]| {
        scores
            .iter()
            .map(|&fitness| score(&mut ga, [fitness; 2]).0)
            .collect::<Vec<_>>()
    };
    assert_eq!(trials(&[300.0, 300.0, 300.0]), [1, 9, 90]);
    assert_eq!(trials(&[249.0]), [1]);
    assert_eq!(trials(&[251.0, 251.0]), [1, 9]);
    // A lucky start earns the hundred trials, which then show it to be no better.
    assert_eq!(trials(&[400.0, 400.0, 200.0]), [1, 9, 90]);
    assert_eq!(
        ga.population()
            .map(|(_, fitness)| fitness)
            .collect::<Vec<_>>(),
        [300.0, 249.0, 251.0, 220.0]
    );
}

#[test]
fn only_the_better_of_two_children_joins_and_the_best_never_leaves() {
    let mut ga = paper_ga(GaSettings {
        population: 5,
        trials: [1, 1, 1],
        ..GaSettings::default()
    });
    let best = score(&mut ga, [200.0; 2]).1.remove(0);
    let mut crossovers = 0;
    for round in 0..600 {
        let scores = if round % 2 == 0 {
            [f64::from(-round), -1e4]
        } else {
            [-1e4, f64::from(-round)]
        };
        let children = score(&mut ga, scores).1;
        if children.len() == 2 {
            crossovers += 1;
            assert!(
                ga.population()
                    .any(|member| member == (&children[round as usize % 2], f64::from(-round)))
            );
        }
        assert_eq!(ga.champion().as_ref(), Some(&best));
    }
    assert!(
        (160..240).contains(&crossovers),
        "two operators in six are crossovers, not {crossovers} in 600"
    );
}

#[test]
fn crowding_replaces_the_most_similar_or_the_worst() {
    for (replacement, survivors) in [
        (Replacement::Similar, [9.0, 1.0, 0.0, 3.0]),
        (Replacement::Worst, [9.0, 0.0, 2.0, 3.0]),
    ] {
        let mut ga = paper_ga(GaSettings {
            population: 4,
            trials: [1, 1, 1],
            replacement,
            ..GaSettings::default()
        });
        for (weight, fitness) in [(5.0, 9.0), (1.0, 1.0), (4.0, 2.0), (8.0, 3.0), (5.0, 0.0)] {
            ga.infuse(Network::from_weights([weight; 9]));
            score(&mut ga, [fitness; 2]);
        }
        assert_eq!(
            ga.population()
                .map(|(_, fitness)| fitness)
                .collect::<Vec<_>>(),
            survivors
        );
    }
}

#[test]
fn a_tournament_of_two_picks_by_rank() {
    let mut first = paper_ga(GaSettings {
        population: 4,
        trials: [1, 1, 1],
        ..GaSettings::default()
    });
    let mut wins = [0; 4];
    for seed in 0..3000 {
        first = first.restarted(scope(9, 0, seed));
        for rank in 0..4 {
            first.infuse(Network::from_weights([10.0 * rank as f32 + 1.0; 9]));
            score(&mut first, [f64::from(rank); 2]);
        }
        if let [mutant] = &first.ask().genomes[..] {
            wins[(mutant.genes[0].weight / 10.0) as usize] += 1;
        }
    }
    // Of the six pairs, a member wins one for each that is worse.
    let total: i32 = wins.iter().sum();
    assert!(
        (0..4).all(
            |rank| (f64::from(wins[rank]) / f64::from(total) - rank as f64 / 6.0).abs() < 0.035
        ),
        "{wins:?}"
    );
}

/// Bit strings, whose only operator flips one bit.
#[derive(Clone)]
struct BitFlip;

impl Variation for BitFlip {
    type Genome = u32;

    fn random_genome(&self, random: &mut impl Rng) -> u32 {
        random.next_u32()
    }

    fn offspring(&self, parents: [&u32; 2], random: &mut impl Rng) -> Vec<u32> {
        vec![parents[0] ^ (1 << random.random_range(0..u32::BITS))]
    }

    fn distance(&self, a: &u32, b: &u32) -> f64 {
        (a ^ b).count_ones().into()
    }
}

#[test]
fn another_variation_evolves_another_kind_of_genome() {
    let settings = GaSettings {
        population: 20,
        trials: [1, 1, 1],
        ..GaSettings::default()
    };
    let mut run = Run::new(
        Ga::new(settings, BitFlip, Scope::new(1, 0)),
        limits(Some(300), None),
    );
    let mut one_max = toy(|bits: &u32, _, _| bits.count_ones().into());
    assert_eq!(run.solve(&mut one_max), Some(u32::MAX));
}

#[test]
fn a_generation_is_as_many_births_as_members() {
    let mut run = Run::new(
        paper_ga(GaSettings {
            trials: [1, 1, 1],
            ..GaSettings::default()
        }),
        limits(Some(35), None),
    );
    let mut births = 0;
    let mut problem = toy(|network, instance, _| bowl(network, instance));
    while let Some(batch) = run.ask() {
        run.tell(problem.evaluate(&batch));
        births += 1;
    }
    assert_eq!(
        (births, run.history().len(), run.stop()),
        (100 + 3500, 36, Some(Stop::Generations))
    );
}

#[test]
fn births_that_share_a_batch_come_out_as_they_do_one_by_one() {
    let selections = [Selection::Tournament, Selection::Saw, Selection::Lexicase];
    for seed in 0..36 {
        let settings = GaSettings {
            population: [100, 12, 30][seed / 12],
            selection: selections[seed % 3],
            replacement: [Replacement::Similar, Replacement::Worst][seed / 3 % 2],
            crowding: [3, 1][seed / 6 % 2],
            trials: [1, 2, 4],
            ..GaSettings::default()
        };
        // The smallest budget to plan with makes each batch hold one birth.
        let [(alone, most), (together, fewest)] = [Some(0), None].map(|budget| {
            let ga = Ga::new(
                settings.clone(),
                NetworkVariation::new(topology()),
                Scope {
                    budget,
                    ..scope(2, 0, seed as u64)
                },
            );
            let mut run = Run::new(ga, limits(Some(12), None));
            let mut batches = 0;
            let mut problem = toy(|network, instance, seed| bowl(network, instance) + noise(seed));
            while let Some(batch) = run.ask() {
                run.tell(problem.evaluate(&batch));
                batches += 1;
            }
            (run, batches)
        });
        assert!(
            alone
                .search()
                .population()
                .eq(together.search().population()),
            "seed {seed}"
        );
        assert_eq!(alone.history(), together.history());
        assert!(seed > 0 || 3 * fewest < most, "{fewest} batches for {most}");
    }
}
