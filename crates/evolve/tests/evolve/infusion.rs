use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::*;

use crate::toys::*;

/// Instance 0 pays for negative weights. Instance 1 pays far more, but its slope toward that is
/// faint.
fn deceptive(network: &Network, instance: usize, _: u64) -> f64 {
    let sum = f64::from(network.weights().sum::<f32>());
    if instance == 0 {
        -sum.clamp(-5.0, 5.0)
    } else {
        sum.min(9.0) / 100.0 + if sum > 8.0 { 100.0 } else { 0.0 }
    }
}

#[test]
fn a_specialist_for_the_hard_instance_rescues_a_deceived_search() {
    let solved = |specialists: &[usize]| {
        let solves = |&seed: &u64| {
            let scope = scope(2, 200_000, seed);
            let mut run = Run::new(
                Infusion::new(
                    small_ga(scope),
                    scope,
                    Choice::These(specialists.to_vec()),
                    75,
                ),
                limits(None, scope.budget),
            );
            deceptive(&run.solve(&mut toy(deceptive)).unwrap(), 1, 0) > 50.0
        };
        (0..10).filter(solves).count()
    };
    assert_eq!(
        [solved(&[]), solved(&[0]), solved(&[1]), solved(&[0, 1])],
        [0, 0, 10, 10]
    );
}

#[test]
fn specialists_train_on_their_own_instance_with_at_most_half_of_the_budget() {
    let scope = scope(40, 100_000, 0);
    let mut run = Run::new(
        Infusion::new(
            small_ga(scope),
            scope,
            Choice::These((10..30).collect()),
            1000,
        ),
        limits(None, scope.budget),
    );
    let mut instances = Vec::new();
    run.solve(&mut toy(|network, instance, _| {
        instances.push(instance);
        bowl(network, instance)
    }));
    let spent = run.search().specialist_steps();
    assert!((45_000..=50_000).contains(&spent));
    let (specialised, general) = instances.split_at((spent / STEPS_PER_TRIAL) as usize);
    assert!((0..40).all(|instance| specialised.contains(&instance)
        == (10..30).contains(&instance)
        && general.contains(&instance)));
    assert!(run.history()[0].steps > spent);
}

#[test]
fn hardest_finds_the_hard_instance_within_half_of_the_budget() {
    // Of twelve instances only number 7 is the hard one, and the others pay more at first.
    let problem = |network: &Network, instance: usize, _: u64| {
        if instance == 7 {
            5.0 * deceptive(network, 1, 0)
        } else {
            10.0 + deceptive(network, 0, 0)
        }
    };
    for seed in 0..5 {
        let scope = scope(12, 600_000, seed);
        let mut run = Run::new(
            Infusion::new(small_ga(scope), scope, Choice::Hardest, 75),
            limits(None, scope.budget),
        );
        assert!(
            problem(&run.solve(&mut toy(problem)).unwrap(), 7, 0) > 400.0,
            "seed {seed}"
        );
        assert!(run.search().specialist_steps() <= 300_000);
    }
}

#[test]
fn islands_fill_the_whole_first_population() {
    let scope = scope(2, 200_000, 0);
    let mut run = Run::new(
        Infusion::new(
            small_ga(scope),
            scope,
            Choice::Islands { population: 20 },
            75,
        ),
        limits(Some(0), None),
    );
    run.solve(&mut toy(deceptive));
    let sums: Vec<f32> = run
        .search()
        .main()
        .population()
        .map(|(network, _)| network.weights().sum())
        .collect();
    assert!(
        sums[..10].iter().all(|&sum| sum < -4.0) && sums[10..].iter().all(|&sum| sum > 5.0),
        "{sums:?}"
    );
}

#[test]
fn the_objective_decides_what_is_sacrificed() {
    // The mean is highest at a sum of 3 or more, and the worst instance at 1.
    let problem = |network: &Network, instance: usize, _: u64| {
        let sum = f64::from(network.weights().sum::<f32>()).min(3.0);
        [2.0 * sum, 3.0 - sum][instance]
    };
    for (objective, expected) in [(Objective::Mean, 0.0), (Objective::Worst, 2.0)] {
        let scope = Scope {
            objective,
            ..scope(2, 100_000, 0)
        };
        let champion = Run::new(small_ga(scope), limits(None, scope.budget))
            .solve(&mut toy(problem))
            .unwrap();
        assert!((problem(&champion, 1, 0) - expected).abs() < 0.1);
    }
}

#[test]
fn a_specialist_is_the_champion_when_the_main_search_cannot_start() {
    let scope = scope(9, 2000, 0);
    let successive_halving = SuccessiveHalving::new(
        SuccessiveHalvingSettings {
            starters: 4,
            population: 8,
            sigma: 0.25,
            without: Vec::new(),
        },
        topology().genes(),
        scope,
    );
    let mut run = Run::new(
        Infusion::new(
            successive_halving,
            scope,
            Choice::These((0..9).collect()),
            75,
        ),
        limits(None, scope.budget),
    );
    let mut problem = toy(|weights: &Vec<f32>, instance, seed| {
        deceptive(&weights.clone().into(), instance, seed)
    });
    assert!(run.solve(&mut problem).is_some() && run.steps() == run.search().specialist_steps());
}
