//! Seeded damage to the input of every parser that we wrote. Each must answer, and none may panic.

use dungbeetle_experiment::champion::ControllerFile;
use dungbeetle_experiment::diagnostic::Source;
use dungbeetle_experiment::{Layers, PRESETS};
#[cfg(unix)]
use dungbeetle_link::Emulator;
use dungbeetle_study::{Disk, maps};
use dungbeetle_task::replay;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const SCRAPS: [&str; 22] = [
    "",
    "-",
    "0",
    "-1",
    "1e39",
    "nan",
    "inf",
    "99999999999999999999",
    "(",
    ")",
    "[",
    "]",
    ",",
    "\"",
    "\n",
    "é",
    "\u{0}",
    " false ",
    ".",
    "=",
    "#",
    "1e-30",
];

/// Feeds `count` damaged copies to `read`, which must accept some and refuse some.
fn survives(text: &str, count: usize, mut read: impl FnMut(&str) -> bool) {
    assert!(read(text), "the clean text is refused: {text:.200}");
    let (mut random, mut refused) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), 0);
    for _ in 0..count {
        let mut letters: Vec<_> = text.chars().collect();
        let start = random.random_range(0..letters.len());
        let length = if random.random_bool(0.1) {
            letters.len()
        } else {
            random.random_range(0..4)
        };
        letters.splice(
            start..letters.len().min(start + length),
            SCRAPS.choose(&mut random).unwrap().chars(),
        );
        refused += usize::from(!read(&letters.into_iter().collect::<String>()));
    }
    assert!(
        (count / 50..count).contains(&refused),
        "{refused} of {count} were refused: {text:.200}"
    );
}

#[test]
fn experiments_and_their_formulas() {
    for preset in &PRESETS[..4] {
        let text: Vec<_> = preset
            .text
            .lines()
            .filter_map(|line| line.split('#').next())
            .collect();
        survives(
            &text.join("\n").replace("count = ", "count = 1 #"),
            700,
            |text| {
                let experiment = Layers::from_source(
                    Disk::host(),
                    Source {
                        name: "damaged".into(),
                        text: text.into(),
                    },
                    "".into(),
                )
                .and_then(|layers| layers.experiment());
                // Whatever is accepted must also run.
                experiment
                    .map(|experiment| {
                        replay::record(
                            &experiment.arms[0].task,
                            &crate::random_genome(&experiment.arms[0].task, 0),
                            &[0],
                            0,
                        )
                    })
                    .is_ok()
            },
        );
    }
    survives(
        "-sum(max(ir[2], 1.5e2) * (not bumped or left^2 <= x(start(box))))",
        1500,
        |text| {
            crate::try_task(
                "box-pushing",
                &[&format!("episode.fitness={text}"), "instances.9.count=1"],
            )
            .is_ok()
        },
    );
}

#[test]
fn programs() {
    survives(
        "(if-front ; near\n (wheels 10 -4.5) (prog3 forward (if-light-left left right) right-round))",
        500,
        |text| {
            let file = ControllerFile::from_source(Source {
                name: "damaged.prog".into(),
                text: text.into(),
            });
            file.and_then(|file| {
                dungbeetle_experiment::task_for(
                    &file,
                    Disk::host(),
                    Some(Disk::open("maze")?),
                    &[""; 0],
                )
            })
            .is_ok()
        },
    );
}

#[test]
fn maps() {
    let folder = tempfile::tempdir().unwrap();
    let picture = "P2\n# grey\n4 3\n255\n0 0 0 0\n0 254 254 0\n205 254 0 0\n";
    std::fs::write(folder.path().join("clean.pgm"), picture).unwrap();
    let world = format!(
        "1,1\nbrick\n0\nlamp\n0\ncork\n0\n{}1,100,200,0,1\n0,5,5,0,0\n",
        "0,".repeat(7000) + &"ff00,".repeat(1000)
    );
    let samples = [
        (
            "m.txt",
            "# walls\n2\n3 4\n90\n8 9\n0 0 10 0\n10 0 10 10\n",
            None,
            500,
        ),
        (
            "mouse.txt",
            "o---o---o\n| G     |\no---o   o\n| S     |\no---o---o\n",
            None,
            500,
        ),
        (
            "m.map",
            "type octile\nheight 2\nwidth 3\nmap\n.@.\n..T\n",
            Some(100.0),
            500,
        ),
        ("m.world", &world, None, 60),
        ("m.pgm", picture, Some(10.0), 500),
        (
            "m.yaml",
            "image: clean.pgm\nresolution: 0.05\norigin: [-1.0, 2, 0.3]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n",
            None,
            500,
        ),
    ];
    for (name, text, scale, count) in samples {
        let path = folder.path().join(name);
        let options = dungbeetle_task::map::MapOptions {
            mm_per_unit: scale,
            ..Default::default()
        };
        survives(text, count, |text| {
            std::fs::write(&path, text).is_ok() && maps::load(&path, &options).is_ok()
        });
    }
}

#[test]
#[cfg(unix)]
fn serial_commands() {
    let experiment = Disk::load("obstacle-avoidance", &[""; 0]).unwrap();
    let mut emulator = Emulator::new(&experiment.arms[0], 0, 0, None, true);
    for command in ["D,10,-10", "G,2147483647,0", "L,1,1"] {
        survives(command, 300, |text| {
            emulator
                .answer(text)
                .is_some_and(|reply| !reply.starts_with('z'))
        });
    }
}
