//! The searches that look at behaviour, on landscapes whose answers are known.

use dungbeetle_evolve::diversity::*;
use dungbeetle_evolve::*;

use crate::toys::*;

const BUDGET: u64 = 300_000;
const DIMENSION: usize = 6;

/// A fitness of the genome and the seed. The behaviour is the first two genes.
struct Plane<F>(F);

impl<F: Fn(&[f32], u64) -> f64> Problem for Plane<F> {
    type Genome = Vec<f32>;

    fn evaluate(&mut self, batch: &Batch<Vec<f32>>) -> Vec<Outcome> {
        let outcome = |trial: &Trial| {
            let genome = &batch.genomes[trial.genome];
            let measures = if batch.needs_measures {
                genome[..2].to_vec()
            } else {
                Vec::new()
            };
            Outcome::new(self.0(genome, trial.seed), STEPS_PER_TRIAL).with_measures(measures)
        };
        batch.trials.iter().map(outcome).collect()
    }
}

fn squares(genes: &[f32]) -> f64 {
    genes.iter().map(|&gene| f64::from(gene).powi(2)).sum()
}

/// Every slope leads to the origin, and far from it lies a plateau that is much higher.
fn trap(genome: &[f32], _: u64) -> f64 {
    if genome[0] > 8.0 && genome[1] < -8.0 {
        100.0
    } else {
        -squares(genome)
    }
}

fn settings(population: usize, sigma: f64) -> DiversitySettings {
    let axis = Axis {
        range: [-10.0, 10.0],
        cells: 10,
    };
    DiversitySettings {
        grid: Grid(vec![axis; 2]),
        population,
        sigma,
    }
}

fn exact(seed: u64) -> Scope {
    Scope {
        noisy: false,
        ..scope(1, BUDGET, seed)
    }
}

fn cma_mae(scope: Scope) -> CmaMae {
    let settings = CmaMaeSettings {
        shared: settings(12, 0.5),
        emitters: 3,
        learning_rate: 0.1,
        min_fitness: Some(-10.0),
    };
    CmaMae::new(settings, DIMENSION, scope)
}

fn finished<S: Search<Genome = Vec<f32>>>(
    search: S,
    fitness: impl Fn(&[f32], u64) -> f64,
) -> Run<S> {
    let mut run = Run::new(search, limits(None, Some(BUDGET)));
    run.solve(&mut Plane(fitness));
    run
}

#[test]
fn a_grid_numbers_its_cells_row_by_row_and_takes_outliers_at_its_edge() {
    let grid = Grid(vec![
        Axis {
            range: [0.0, 1.0],
            cells: 2,
        },
        Axis {
            range: [-3.0, 3.0],
            cells: 3,
        },
    ]);
    let cells = [
        [0.0, -3.0],
        [0.49, -1.0],
        [0.5, 0.9],
        [1.0, 3.0],
        [-9.0, 9.0],
    ]
    .map(|point| grid.cell(&point));
    assert_eq!((grid.cells(), cells), (6, [0, 1, 4, 5, 2]));
}

#[test]
fn archives_fill_with_elites_near_the_best_that_their_cells_allow() {
    // Whatever the behaviour, the best fitness is 0. A random genome has about -4.
    let fitness = |genome: &[f32], _| -squares(&genome[2..]);
    let archives = [
        finished(
            MapElites::new(settings(32, 0.3), DIMENSION, exact(0)),
            fitness,
        )
        .search()
        .archive(),
        finished(cma_mae(exact(0)), fitness).search().archive(),
    ];
    for archive in archives.map(Option::unwrap) {
        let elites = archive.elites();
        let mean = elites.iter().map(|elite| elite.fitness).sum::<f64>() / elites.len() as f64;
        assert!(
            elites.len() >= 95 && mean > -0.3,
            "{} elites, {mean}",
            elites.len()
        );
        for elite in elites {
            assert_eq!(elite.fitness, fitness(&elite.genome, 0));
            assert_eq!(
                elite.measures,
                [elite.genome[0].into(), f64::from(elite.genome[1])]
            );
        }
    }
}

#[test]
fn novelty_leaves_a_trap_that_fitness_alone_stays_in() {
    for seed in 0..5 {
        let novelty = NoveltySearch::new(settings(50, 0.3), DIMENSION, exact(seed));
        assert_eq!(
            finished(novelty, trap).search().standing().best,
            Some(100.0)
        );
        let strategy = StrategySettings {
            population: 12,
            sigma: 0.3,
            learning_rate: 0.0,
        };
        let cma_es = CmaEs::new(strategy, DIMENSION, exact(seed));
        assert!(finished(cma_es, trap).search().standing().best <= Some(0.0));
    }
}

#[test]
fn successive_halving_leaves_the_trap_by_exploring_behaviours() {
    let escapes = |without: &[Ingredient]| {
        let settings = SuccessiveHalvingSettings {
            without: without.into(),
            ..SuccessiveHalvingSettings::default()
        };
        let escapes = |&seed: &u64| {
            let search =
                SuccessiveHalving::new(settings.clone(), DIMENSION, scope(1, BUDGET, seed));
            let run = finished(search, |genome, seed| trap(genome, seed) + noise(seed));
            trap(&run.search().champion().unwrap(), 0) == 100.0
        };
        (0..10).filter(escapes).count()
    };
    assert_eq!([escapes(&[]), escapes(&[Ingredient::Exploration])], [10, 0]);
    assert!(escapes(&[Ingredient::Behaviour]) < 7);
}

#[test]
fn the_champion_is_not_the_luckiest_genome() {
    // A positive third gene gambles: it scores up to 10, but -10 on average.
    let fitness = |genome: &[f32], seed| {
        if genome[2] > 0.0 {
            40.0 * noise(seed) - 10.0
        } else {
            noise(seed)
        }
    };
    for seed in 0..10 {
        let run = finished(
            MapElites::new(settings(32, 0.3), DIMENSION, scope(1, BUDGET, seed)),
            fitness,
        );
        assert!(
            run.search()
                .archive()
                .unwrap()
                .elites()
                .iter()
                .any(|elite| elite.fitness > 9.0)
        );
        assert!(run.search().champion().unwrap()[2] <= 0.0, "seed {seed}");
    }
}

#[test]
fn an_infused_genome_is_an_elite_and_a_parent() {
    fn check(mut search: impl Search<Genome = Vec<f32>>) {
        search.infuse(vec![9.0, -9.0, 50.0, 0.0, 0.0, 0.0]);
        let mut run = Run::new(search, limits(Some(5), None));
        let mut descendants = 0;
        while let Some(batch) = run.ask() {
            descendants += batch
                .genomes
                .iter()
                .filter(|genome| genome[2] > 40.0)
                .count();
            run.tell(Plane(trap).evaluate(&batch));
        }
        assert!(descendants > 3 && run.search().standing().best == Some(100.0));
    }
    check(MapElites::new(settings(32, 0.3), DIMENSION, exact(0)));
    check(NoveltySearch::new(settings(32, 0.3), DIMENSION, exact(0)));
    check(cma_mae(exact(0)));
}
