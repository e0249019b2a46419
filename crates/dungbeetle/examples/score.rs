//! Scores a controller through the library, on one thread, and prints the control steps per second.
//!
//!     cargo run --release --example score -- runs/box-pushing/champion.json 100

use std::time::Instant;

use dungbeetle::{Champion, Split};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, trials, experiment @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err(
            "give a controller, a number of trials and, for a bare program, an experiment".into(),
        );
    };
    let champion = match experiment.first() {
        Some(experiment) => Champion::open_for(path, experiment)?,
        None => Champion::open(path)?,
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let started = Instant::now();
    let mut steps = 0;
    for split in Split::ALL {
        steps += champion.score(split, trials.parse()?, 0)?.steps;
    }
    println!("{}", steps as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
