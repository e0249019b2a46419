//! Short runs of every preset and method, whose bytes are pinned to the numerics version.
//!
//! `pinned/numerics-N.txt` has a checksum for each case. A change that alters any of them must
//! raise `NUMERICS`. `ADD_PINS=1 cargo test --test pinned` adds the cases that the present
//! version's file lacks, and never rewrites one. It needs no file or thread, so it also runs under
//! emulation and as WebAssembly.

use std::collections::BTreeMap;
use std::sync::Arc;

use dungbeetle_experiment::run::{
    ArmResults, Findings, Job, Origin, Table, TableKind, advance_together,
};
use dungbeetle_experiment::version::NUMERICS;
use dungbeetle_experiment::{Experiment, Layers, PRESETS, schema};
use dungbeetle_task::host::NoFiles;
use rayon::prelude::*;

/// The pins of each numerics version, from 1 on.
const PINS: [&str; NUMERICS as usize] = [
    include_str!("pinned/numerics-1.txt"),
    include_str!("pinned/numerics-2.txt"),
    include_str!("pinned/numerics-3.txt"),
];

/// What no preset uses. Settings are separated by semicolons.
const OTHER_CASES: [&str; 9] = [
    "box-pushing; search.method=ga; search.infuse=hardest",
    "box-pushing; search.objective=worst; controller.activation=tanh; controller.hidden=7",
    "box-pushing; variation.wheel_bias=[-0.1, 0.1]; variation.ir_gain=[0.7, 1.3]; variation.delay_chance=0.5",
    "box-pushing; episode.step_ms=400; world.posts=[{ at = [491, 420], radius = 25 }]",
    "obstacle-avoidance; robot.model=e-puck",
    "obstacle-avoidance; variation.dead_ir=[2]; variation.dead_ir_chance=0.5",
    "obstacle-avoidance; world.origin=[300000, -200000]; world.blocks=[]",
    "maze; robot.compass=true; robot.laser_noise=0.05; episode.fitness=-mean(distance(robot, goal) ^ 1.5)",
    "homing; world.posts=[{ at = {}, radius = 20 }]; episode.fitness=coverage(40) + mean(sin(heading(robot)) * exp(cos(step)) + log(1 + distance(robot, previous(robot))) + tanh(distance(robot, post) / 99))",
];

/// Their episodes are long, and the other presets already pin every method.
const ONLY_UNDER_AUTO: [&str; 4] = ["looping-maze", "homing", "t-maze", "line-following"];

fn cases() -> Vec<String> {
    let schema = schema();
    let methods = schema["definitions"]["Method"]["enum"].as_array().unwrap();
    let mut cases: Vec<_> = OTHER_CASES.map(String::from).into();
    for preset in PRESETS {
        if preset.text.contains("\narms = ") {
            cases.push(preset.name.into());
            continue;
        }
        for method in methods.iter().map(|method| method.as_str().unwrap()) {
            let kinds: &[_] = match method {
                "auto" => &["network", "program"],
                _ if ONLY_UNDER_AUTO.contains(&preset.name) => &[],
                "gp" => &["program"],
                _ => &["network"],
            };
            for kind in kinds {
                cases.push(format!(
                    "{}; controller.kind={kind}; search.method={method}",
                    preset.name
                ));
            }
        }
    }
    cases
}

fn checksum(case: &str) -> String {
    let mut parts = case.split("; ");
    let preset = parts.next().unwrap();
    let mut settings: Vec<_> = parts.chain(["study.seeds=1", "study.trials=2"]).collect();
    let load = |settings: &[&str]| {
        let experiment = Layers::open(Arc::new(NoFiles), preset)
            .and_then(|layers| layers.with(settings)?.experiment());
        experiment.unwrap_or_else(|error| panic!("{case}: {error}"))
    };
    let is_on_line = load(&settings).arms[0].plan.is_on_line();
    settings.push(if is_on_line {
        "search.budget=15000"
    } else {
        "search.budget=400000"
    });
    format!("{:08x}", crc32fast::hash(&outputs(&load(&settings))))
}

/// Runs each arm from seed 0, and returns both tables and the champion's controller.
fn outputs(experiment: &Experiment) -> Vec<u8> {
    let mut tables =
        [TableKind::Results, TableKind::History].map(|kind| Table::new(kind, Vec::new()).unwrap());
    let mut arms = Vec::new();
    for arm in &experiment.arms {
        let mut job = Job::new(arm, 0);
        while !job.is_done() {
            advance_together(&mut [(arm, &mut job)], &()).unwrap();
        }
        let origin = Origin::of(experiment, arm);
        let mut scoring = std::iter::repeat_with(|| {
            job.score_further(arm, &origin, experiment.study.trials, &())
        });
        let record = scoring.find_map(Result::unwrap).unwrap();
        tables
            .iter_mut()
            .for_each(|table| table.add(arm, &record).unwrap());
        let mut results = ArmResults::default();
        results.add(arm, record);
        arms.push(results);
    }
    let champion = Findings::new(experiment, arms)
        .best
        .unwrap()
        .champion(experiment);
    let champion: serde_json::Value = serde_json::from_str(&champion.to_json()).unwrap();
    let [results, history] = tables.map(|table| table.finish().unwrap());
    [
        results,
        history,
        champion["controller"].to_string().into_bytes(),
    ]
    .concat()
}

/// The checksum of each case.
fn pins(numerics: u32) -> BTreeMap<String, String> {
    let lines = PINS[numerics as usize - 1]
        .lines()
        .map(|line| line.split_once(' ').unwrap());
    lines
        .map(|(checksum, case)| (case.into(), checksum.into()))
        .collect()
}

/// Results must change exactly when the numerics version does.
fn main() {
    let is_sample = std::env::args().any(|argument| argument == "--sample");
    let mut cases = cases();
    if is_sample {
        // For an emulator, which is hundreds of times slower. This still meets every method.
        cases.retain(|case| !case.ends_with("-study"));
        cases = cases.into_iter().step_by(3).collect();
    }
    let found: BTreeMap<_, _> = cases
        .par_iter()
        .map(|case| (case.clone(), checksum(case)))
        .collect();
    let changed_since = |numerics: u32| -> Vec<String> {
        let differs = |(case, pinned): &(String, String)| {
            found.get(case).is_some_and(|found| found != pinned)
        };
        pins(numerics)
            .into_iter()
            .filter(differs)
            .map(|(case, _)| case)
            .collect()
    };
    let changed = changed_since(NUMERICS);
    assert!(
        changed.is_empty(),
        "results have changed, so NUMERICS must be raised: {changed:#?}"
    );
    assert!(
        NUMERICS == 1 || !changed_since(NUMERICS - 1).is_empty(),
        "NUMERICS was raised, but no result has changed"
    );

    if !is_sample && std::env::var_os("ADD_PINS").is_some() {
        let lines: String = found
            .iter()
            .map(|(case, checksum)| format!("{checksum} {case}\n"))
            .collect();
        let path = format!(
            "{}/tests/pinned/numerics-{NUMERICS}.txt",
            env!("CARGO_MANIFEST_DIR")
        );
        return std::fs::write(path, lines).unwrap();
    }
    let pinned = pins(NUMERICS);
    assert!(
        found.keys().all(|case| pinned.contains_key(case))
            && (is_sample || found.len() == pinned.len()),
        "the pinned cases are not those that ran: set ADD_PINS=1"
    );
    println!(
        "{} pinned runs have their bytes, on {}",
        found.len(),
        dungbeetle_sim::InstructionSet::best().name()
    );
}
