use dungbeetle_evolve::*;

use crate::toys::*;

const SETTINGS: StrategySettings = StrategySettings {
    population: 10,
    sigma: 0.01,
    learning_rate: 0.001,
};

fn uniform(weight: f32) -> Vec<f32> {
    vec![weight; topology().genes()]
}

#[test]
fn a_strategy_starts_from_the_best_of_the_infused_genomes_in_any_order() {
    fn champion(mut search: impl Search<Genome = Vec<f32>>, weights: [f32; 3]) -> Vec<f32> {
        weights
            .into_iter()
            .for_each(|weight| search.infuse(uniform(weight)));
        let mut problem =
            toy(|genome: &Vec<f32>, instance, seed| vector_bowl(genome, instance) + noise(seed));
        Run::new(search, limits(Some(3), None))
            .solve(&mut problem)
            .unwrap()
    }
    for weights in [[1.1, 5.0, -3.0], [5.0, 1.1, -3.0], [-3.0, 5.0, 1.1]] {
        let scope = scope(3, 100_000, 0);
        assert!(
            vector_bowl(
                &champion(CmaEs::new(SETTINGS, topology().genes(), scope), weights),
                1
            ) > -0.1
        );
        assert!(
            vector_bowl(
                &champion(OpenEs::new(SETTINGS, topology().genes(), scope), weights),
                1
            ) > -0.1
        );
    }
}

#[test]
fn without_noise_successive_halving_always_offers_the_best_that_it_has_seen() {
    let search = SuccessiveHalving::new(
        SuccessiveHalvingSettings::default(),
        topology().genes(),
        Scope {
            noisy: false,
            ..scope(1, 50_000, 0)
        },
    );
    // Only samples find the narrow peaks of such a landscape.
    let fitness = |genome: &Vec<f32>| {
        noise(
            genome
                .iter()
                .map(|weight| u64::from(weight.to_bits()))
                .sum(),
        )
    };
    let mut run = Run::new(search, limits(None, Some(50_000)));
    let mut best = f64::MIN;
    while let Some(batch) = run.ask() {
        best = batch.genomes.iter().map(fitness).fold(best, f64::max);
        run.tell(toy(|genome, _, _| fitness(genome)).evaluate(&batch));
        assert_eq!(fitness(&run.search().champion().unwrap()), best);
    }
}

#[test]
fn a_long_history_is_thinned_but_keeps_its_start_and_its_end() {
    let search = HillClimb::new(
        StrategySettings {
            population: 1,
            ..SETTINGS
        },
        topology().genes(),
        scope(1, 0, 0),
    );
    let mut run = Run::new(search, limits(Some(100_001), None));
    run.solve(&mut toy(|_, _, _| 2.0));
    let generations: Vec<_> = run
        .history()
        .iter()
        .map(|record| record.generation)
        .collect();
    assert!(generations.len() < 5000 && generations[..1000].iter().copied().eq(0..1000));
    assert_eq!(
        (generations.last(), run.mean_best()),
        (Some(&100_001), Some(2.0))
    );
}
