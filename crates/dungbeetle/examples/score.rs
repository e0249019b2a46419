//! Scores a controller through the library, on one thread, and prints the control steps per second.
//!
//!     cargo run --release --example score -- runs/box-pushing/champion.json 100

use std::path::Path;
use std::time::Instant;

use dungbeetle::champion::ControllerFile;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, trials] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a champion.json and a number of trials".into());
    };
    let (task, genome) = ControllerFile::open(Path::new(path))?.task(None, &[""; 0])?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (instances, started) = ((0..task.instances.len()).collect::<Vec<_>>(), Instant::now());
    let scores = task.score(&[genome], &instances, trials.parse()?, 0);
    println!("{}", scores.steps as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
