use std::path::Path;
use std::sync::Arc;

use dungbeetle::{Builder, Controller, Error, Search, Split};
use dungbeetle_experiment::Layers;
use dungbeetle_experiment::run::{Job, advance_together};
use dungbeetle_study::Disk;
use dungbeetle_task::search::SearchFactory;

/// Drives straight at the speed of its one gene, for the first ten steps of an episode.
struct Sprint;

impl Controller for Sprint {
    fn genes(&self, _inputs: usize) -> usize {
        1
    }

    fn memory(&self) -> usize {
        1
    }

    fn act(&self, genome: &[f32], _inputs: &[f32], steps: &mut [f32]) -> [f32; 2] {
        steps[0] += 1.0;
        [if steps[0] <= 10.0 { genome[0] } else { 0.0 }; 2]
    }
}

/// Tries a step up and a step down on each gene in turn, and keeps the better.
struct Coordinates {
    point: Vec<f32>,
    generation: usize,
}

fn coordinates(genes: usize, _seed: u64) -> Coordinates {
    Coordinates {
        point: vec![0.0; genes],
        generation: 0,
    }
}

impl Coordinates {
    fn moved(&self, step: f32) -> Vec<f32> {
        let mut point = self.point.clone();
        point[self.generation % self.point.len()] += step;
        point
    }
}

impl Search for Coordinates {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.generation += 1;
        vec![self.moved(0.125), self.moved(-0.125)]
    }

    fn tell(&mut self, fitness: &[f64]) {
        self.point = self.moved(if fitness[0] >= fitness[1] {
            0.125
        } else {
            -0.125
        });
    }

    fn champion(&self) -> Vec<f32> {
        self.point.clone()
    }
}

/// At full speed the robot covers 5 mm a step.
fn corridor() -> Builder {
    let world = Builder::new()
        .size([1000.0, 200.0])
        .robot("khepera")
        .set("robot.noise", 0);
    world
        .start(Split::Train, [500.0, 100.0, 0.0])
        .episode(30, "x(robot) - 500")
}

fn tables(folder: &Path) -> [String; 2] {
    ["results.csv", "history.csv"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap())
}

#[test]
fn a_plugged_in_controller_drives_as_far_as_arithmetic_says() {
    let task = corridor()
        .controller("sprint", Sprint)
        .build()
        .unwrap()
        .task();
    // More episodes than lanes, so that each lane's memory must be cleared.
    let genomes = [[1.0], [-0.5], [0.0], [7.0]].repeat(30);
    let scores = task.score(&genomes, Split::Train, 1, 0).unwrap();
    assert_eq!(
        scores.fitness,
        [50.0, -25.0, 0.0, 50.0].map(Some).repeat(30)
    );
    assert!(matches!(
        task.score(&[[1.0, 2.0]], Split::Train, 1, 0),
        Err(Error::Input(_))
    ));
}

#[test]
fn plug_ins_run_in_a_study_whose_champion_opens_only_with_them() {
    let folder = tempfile::tempdir().unwrap();
    let study = corridor()
        .controller("sprint", Sprint)
        .set("search.budget", 30_000)
        .seeds(2);
    let study = study.arm("own", |arm| arm.search("coordinates", coordinates));
    let study = study
        .arm("ga", |arm| arm.set("search.method", "ga"))
        .arm("auto", |arm| arm)
        .build()
        .unwrap();
    for _ in 0..2 {
        let summary = study.run(folder.path()).unwrap();
        let means: Vec<_> = summary
            .arms
            .iter()
            .map(|arm| arm.scores.train.as_ref().unwrap().mean)
            .collect();
        assert_eq!(means, [Some(50.0); 3]);
    }
    assert!(study.champion(folder.path()).unwrap().weights().unwrap()[0] >= 0.95);
    let without = dungbeetle::Champion::open(folder.path());
    assert!(matches!(without, Err(Error::Key { key, .. }) if key == "controller.plugin"));
}

#[test]
fn a_plugged_in_search_goes_on_from_a_checkpoint_as_if_it_had_never_stopped() {
    let mut host = Disk::default();
    host.searches
        .insert("coordinates".into(), SearchFactory::new(coordinates));
    let settings = ["search.plugin=coordinates", "search.budget=100000"];
    let experiment = Layers::open(Arc::new(host), "box-pushing")
        .unwrap()
        .with(&settings)
        .unwrap()
        .experiment()
        .unwrap();
    let arm = &experiment.arms[0];
    let finish = |is_saved: bool| {
        let mut job = Job::new(arm, 3);
        while !job.is_done() {
            if is_saved {
                job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
            }
            advance_together(&mut [(arm, &mut job)], &()).unwrap();
        }
        assert_eq!(job.steps(), 99_000);
        serde_json::to_string(&job).unwrap()
    };
    assert_eq!(finish(true), finish(false));
}

#[test]
fn a_built_experiment_gives_the_bytes_of_the_same_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("e.toml");
    let text = "robot.model = 'khepera'\nsearch.budget = 20000\n\
        episode = { steps = 20, fitness = 'y(robot)' }\n\
        instances = [{ robot = [100, 100, 90] }, { count = 3, split = 'test' }]\n\
        [world]\nsize = [400, 300]\nwalls = [{ points = [[0, 170], [200, 190]] }]\nlights = [{ at = [9, 9] }]";
    std::fs::write(&file, text).unwrap();
    let [by_file, built] = ["by-file", "built"].map(|name| folder.path().join(name));
    let command = [
        "dungbeetle",
        "run",
        "--quiet",
        file.to_str().unwrap(),
        "--out",
        by_file.to_str().unwrap(),
    ];
    assert_eq!(dungbeetle::command_line(command), 0);

    let world = Builder::new()
        .size([400.0, 300.0])
        .wall(&[[0.0, 170.0], [200.0, 190.0]])
        .light([9.0, 9.0]);
    let starts = world
        .robot("khepera")
        .start(Split::Train, [100.0, 100.0, 90.0])
        .random_starts(Split::Test, 3);
    starts
        .episode(20, "y(robot)")
        .set("search.budget", 20_000)
        .build()
        .unwrap()
        .run(&built)
        .unwrap();
    assert_eq!(tables(&built), tables(&by_file));
}

#[test]
fn what_a_plug_in_would_ignore_is_refused() {
    let refused = |builder: Builder| match builder.build() {
        Err(Error::Key { key, .. }) => key,
        other => panic!("{:?}", other.err()),
    };
    let own_search = || corridor().search("coordinates", coordinates);
    assert_eq!(
        refused(
            corridor()
                .controller("sprint", Sprint)
                .set("controller.hidden", 3)
        ),
        "controller.hidden"
    );
    assert_eq!(
        refused(own_search().set("search.infuse", "all")),
        "search.infuse"
    );
    assert_eq!(
        refused(own_search().set("search.method", "ga")),
        "search.plugin"
    );
    assert_eq!(
        refused(own_search().arm("a", |arm| arm.search("coordinates", coordinates))),
        "study.arms"
    );
    assert_eq!(
        refused(corridor().post([f64::NAN, 0.0], 5.0)),
        "world.posts"
    );
}
