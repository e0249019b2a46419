//! Scores a controller through the library, on one thread, and prints the control steps per second.
//!
//!     cargo run --release --example score -- runs/box-pushing/champion.json 100

use std::path::Path;
use std::time::Instant;

use dungbeetle_study::Disk;
use dungbeetle_task::champion::ControllerFile;
use dungbeetle_task::experiment::task_for;
use dungbeetle_task::scoring;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, trials, experiment @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a controller, a number of trials and, for a bare program, an experiment".into());
    };
    let experiment = experiment.first().map(Disk::open).transpose()?;
    let (task, genome) =
        task_for(&ControllerFile::open(&Disk::default(), Path::new(path))?, Disk::host(), experiment, &[""; 0])?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (instances, started) = ((0..task.instances.len()).collect::<Vec<_>>(), Instant::now());
    let scores = scoring::score(&task, &[genome], &instances, trials.parse()?, 0);
    println!("{}", scores.steps as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
