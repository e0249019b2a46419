//! Scores on fresh noise: trials that no search has seen.

use dungbeetle_evolve::statistics::mean;
use dungbeetle_evolve::{derive_seed, seed_from_name};

use crate::controller::Genome;
use crate::error::{Error, Result};
use crate::experiment::Split;
use crate::rollout::Episode;
use crate::study::Monitor;
use crate::task::Task;

/// Bounds the memory that scoring takes.
const EPISODES_AT_ONCE: usize = 16_384;

/// Means over trials, for each pair of a genome and an instance, instances running fastest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// NaN where any trial's fitness was not finite.
    pub fitness: Vec<f64>,
    /// For each pair, each of the task's measures.
    pub measures: Vec<f64>,
    pub steps: u64,
    pub non_finite: u64,
}

/// For one genome that was scored on every instance. A mean over an empty split is NaN.
impl Scores {
    pub fn mean_fitness(&self, task: &Task, split: Split) -> f64 {
        mean(&task.split(split).iter().map(|&index| self.fitness[index]).collect::<Vec<_>>())
    }

    pub fn mean_measure(&self, task: &Task, split: Split, measure: usize) -> f64 {
        mean(
            &task
                .split(split)
                .iter()
                .map(|&index| self.measures[index * task.measures.len() + measure])
                .collect::<Vec<_>>(),
        )
    }
}

impl Task {
    /// The episode that `eval` and the final scoring run as trial number `trial`. A replay is trial 0.
    pub fn fresh_episode<'a>(&self, genome: &'a Genome, instance: usize, seed: u64, trial: u32) -> Episode<'a> {
        Episode {
            genome,
            start: self.instances[instance].placement,
            seed: fresh_seed(seed, instance, trial),
            floors: &[],
        }
    }

    pub fn score(&self, genomes: &[Genome], instances: &[usize], trials: u32, seed: u64) -> Scores {
        self.score_unless_stopped(genomes, instances, trials, seed, &()).expect("nothing asks it to stop")
    }

    pub fn score_unless_stopped(
        &self,
        genomes: &[Genome],
        instances: &[usize],
        trials: u32,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Scores> {
        let (pairs, measures) = (genomes.len() * instances.len(), self.measures.len());
        let mut scores =
            Scores { fitness: vec![0.0; pairs], measures: vec![0.0; pairs * measures], ..Scores::default() };
        let (per_pair, total) = (trials as usize, pairs * trials as usize);
        for first in (0..total).step_by(EPISODES_AT_ONCE) {
            if monitor.wants_to_stop() {
                return Err(Error::Interrupted);
            }
            let numbers = first..total.min(first + EPISODES_AT_ONCE);
            let episode = |number: usize| {
                let pair = number / per_pair;
                self.fresh_episode(
                    &genomes[pair / instances.len()],
                    instances[pair % instances.len()],
                    seed,
                    (number % per_pair) as u32,
                )
            };
            for (finish, number) in
                self.simulate(&numbers.clone().map(episode).collect::<Vec<_>>()).into_iter().zip(numbers)
            {
                let (pair, fitness) = (number / per_pair, finish.outcome.fitness);
                scores.fitness[pair] += if fitness.is_finite() { fitness } else { f64::NAN };
                scores.measures[pair * measures..]
                    .iter_mut()
                    .zip(finish.measures)
                    .for_each(|(sum, value)| *sum += f64::from(value));
                scores.steps += finish.outcome.steps;
                scores.non_finite += u64::from(!fitness.is_finite());
            }
        }
        scores.fitness.iter_mut().chain(&mut scores.measures).for_each(|sum| *sum /= f64::from(trials));
        Ok(scores)
    }
}

/// The noise of one trial of one instance.
pub fn fresh_seed(seed: u64, instance: usize, trial: u32) -> u64 {
    derive_seed(seed, &[const { seed_from_name("fresh") }, instance as u64, trial.into()])
}
