//! Scores genomes.

use std::sync::Arc;

use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::{self, Scores};

/// A world, a robot, its starts and a fitness: all that it takes to score a genome.
///
/// ```
/// use dungbeetle::{Builder, Split};
///
/// let task = Builder::extending("box-pushing").build()?.task();
/// let genes = task.genes().unwrap();
/// let genomes = [vec![0.0; genes], vec![0.1; genes]];
///
/// let scores = task.score(&genomes, Split::Train, 1, 0)?;
/// assert_eq!(scores.fitness.len(), 2 * task.instances(Split::Train).len());
/// assert_eq!(scores.steps, 2 * 9 * 100);
/// # Ok::<(), dungbeetle::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Task(pub(crate) Arc<dungbeetle_task::task::Task>);

impl Task {
    /// Returns the length of a genome, or `None` if the controller is a program.
    pub fn genes(&self) -> Option<usize> {
        self.0.design.genes()
    }

    /// Returns the names of a split's instances, in the order of their scores.
    pub fn instances(&self, split: Split) -> Vec<&str> {
        self.0
            .split(split)
            .iter()
            .map(|&index| self.0.instances[index].name.as_str())
            .collect()
    }

    /// Runs each genome for `trials` episodes on each instance of a split.
    ///
    /// All genomes meet the same noise, which is that of `dungbeetle eval` with this seed.
    pub fn score(
        &self,
        genomes: &[impl AsRef<[f32]>],
        split: Split,
        trials: u32,
        seed: u64,
    ) -> Result<Scores> {
        let mut checked = Vec::with_capacity(genomes.len());
        for (index, weights) in genomes.iter().enumerate() {
            let genome = self.0.design.genome_of_weights(weights.as_ref());
            checked.push(
                genome
                    .map_err(|why| Error::Input(format!("genome {index} does not fit: {why}")))?,
            );
        }
        self.score_genomes(&checked, split, trials, seed)
    }

    pub(crate) fn score_genomes(
        &self,
        genomes: &[Genome],
        split: Split,
        trials: u32,
        seed: u64,
    ) -> Result<Scores> {
        if trials == 0 {
            return Err(Error::Input("a score needs at least one trial".into()));
        }
        Ok(scoring::score(
            &self.0,
            genomes,
            self.0.split(split),
            trials,
            seed,
        ))
    }
}
