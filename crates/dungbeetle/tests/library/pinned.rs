//! Short runs of every preset and method, whose bytes are pinned to the numerics version.
//!
//! `pinned/numerics-N.txt` has a checksum for each case. A change that alters any of them must raise `NUMERICS`.
//! `ADD_PINS=1 cargo test pinned` adds the cases that the present version's file lacks, and never rewrites one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dungbeetle::experiment::{Experiment, PRESETS, schema};
use dungbeetle::files::NUMERICS;
use dungbeetle::study::{Start, Study};

/// What no preset uses. Settings are separated by semicolons.
const OTHER_CASES: [&str; 8] = [
    "box-pushing; search.method=ga; search.infuse=hardest",
    "box-pushing; search.objective=worst; controller.activation=tanh; controller.hidden=7",
    "box-pushing; variation.wheel_bias=[-0.1, 0.1]; variation.ir_gain=[0.7, 1.3]; variation.delay_chance=0.5",
    "box-pushing; episode.step_ms=400; world.posts=[{ at = [491, 420], radius = 25 }]",
    "obstacle-avoidance; robot.model=e-puck",
    "obstacle-avoidance; variation.dead_ir=[2]; variation.dead_ir_chance=0.5",
    "obstacle-avoidance; world.origin=[300000, -200000]; world.blocks=[]",
    "maze; robot.compass=true; robot.laser_noise=0.05; episode.fitness=-mean(distance(robot, goal) ^ 1.5)",
];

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
                "gp" => &["program"],
                _ => &["network"],
            };
            for kind in kinds {
                cases.push(format!("{}; controller.kind={kind}; search.method={method}", preset.name));
            }
        }
    }
    cases
}

fn checksum(case: &str) -> String {
    let mut parts = case.split("; ");
    let preset = parts.next().unwrap();
    let mut settings: Vec<_> = parts.chain(["study.seeds=1", "study.trials=2"]).collect();
    let load = |settings: &[&str]| Experiment::load(preset, settings).unwrap_or_else(|error| panic!("{case}: {error}"));
    let is_on_line = load(&settings).arms[0].plan.is_on_line();
    settings.push(if is_on_line { "search.budget=15000" } else { "search.budget=400000" });
    let folder = tempfile::tempdir().unwrap();
    let study = Study::begin(load(&settings), folder.path(), Start::default(), &()).unwrap();
    study.run().unwrap();
    study.publish().unwrap();

    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let champion: serde_json::Value = serde_json::from_str(&read("champion.json")).unwrap();
    let outputs = [read("results.csv"), read("history.csv"), champion["controller"].to_string()];
    format!("{:08x}", crc32fast::hash(outputs.concat().as_bytes()))
}

fn file_of(numerics: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/pinned/numerics-{numerics}.txt"))
}

/// The checksum of each case.
fn pins(numerics: u32) -> BTreeMap<String, String> {
    let text = std::fs::read_to_string(file_of(numerics)).unwrap_or_default();
    let lines = text.lines().map(|line| line.split_once(' ').unwrap());
    lines.map(|(checksum, case)| (case.into(), checksum.into())).collect()
}

#[test]
fn results_change_exactly_when_the_numerics_version_does() {
    let found: BTreeMap<_, _> = cases().into_iter().map(|case| (case.clone(), checksum(&case))).collect();
    let changed_since = |numerics: u32| -> Vec<String> {
        let differs = |(case, pinned): &(String, String)| found.get(case).is_some_and(|found| found != pinned);
        pins(numerics).into_iter().filter(differs).map(|(case, _)| case).collect()
    };
    let changed = changed_since(NUMERICS);
    assert!(changed.is_empty(), "results have changed, so NUMERICS must be raised: {changed:#?}");
    assert!(NUMERICS == 1 || !changed_since(NUMERICS - 1).is_empty(), "NUMERICS was raised, but no result has changed");

    if std::env::var_os("ADD_PINS").is_some() {
        let lines: String = found.iter().map(|(case, checksum)| format!("{checksum} {case}\n")).collect();
        std::fs::write(file_of(NUMERICS), lines).unwrap();
    }
    assert!(pins(NUMERICS).keys().eq(found.keys()), "the pinned cases are not those that ran: set ADD_PINS=1");
}
