//! Scores on fresh noise: trials that no search has seen.

use std::borrow::Cow;

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_evolve::{derive_seed, finite, seed_from_name};
use serde::{Deserialize, Serialize};

use crate::controller::Genome;
use crate::error::Result;
use crate::instance::Split;
use crate::monitor::Monitor;
use crate::rollout;
use crate::rollout::Episode;
use crate::task::{Readings, Task};

/// The mean results of some genomes on some instances. Genome `g` on instance `i` is pair number `g
/// * instances + i`. Each mean is over the trials of one pair, and is `None` if any of its values
/// was not finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The mean fitness of each pair.
    pub fitness: Vec<Option<f64>>,
    /// The mean of each of the task's measures, pair after pair.
    pub measures: Vec<Option<f64>>,
    /// The share of each pair's trials that were a success. It is empty if the task does not say
    /// what success is.
    pub success: Vec<f64>,
    /// The control steps that all trials took together.
    pub steps: u64,
    /// The number of trials whose fitness was not finite.
    pub non_finite: u64,
}

/// One controller on all instances of a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// Its mean fitness on each instance.
    pub scores: Vec<Option<f64>>,
    /// Per split, its mean of each measure.
    pub measures: [Vec<Option<f64>>; 2],
    /// Per split, its rate of success.
    #[serde(default)]
    pub success: [Option<f64>; 2],
}

impl Evaluation {
    /// Summarises the scores of one genome on every instance.
    pub fn new(task: &Task, scores: &Scores) -> Self {
        let measure = |split: Split, measure: usize| {
            finite_mean(
                task.split(split)
                    .iter()
                    .map(|&index| scores.measures[index * task.measures.len() + measure]),
            )
        };
        let success = |split: Split| {
            finite_mean(
                task.split(split)
                    .iter()
                    .map(|&index| scores.success.get(index).copied()),
            )
        };
        Self {
            scores: scores.fitness.clone(),
            measures: Split::ALL.map(|split| {
                (0..task.measures.len())
                    .map(|index| measure(split, index))
                    .collect()
            }),
            success: Split::ALL.map(success),
        }
    }

    /// Returns the mean fitness over a split's instances. An empty split has none.
    pub fn mean(&self, task: &Task, split: Split) -> Option<f64> {
        finite_mean(task.split(split).iter().map(|&index| self.scores[index]))
    }
}

/// Some genomes that are to be scored on some instances.
pub(crate) struct Scoring<'a> {
    pub task: &'a Task,
    pub genomes: Cow<'a, [Genome]>,
    pub instances: Cow<'a, [usize]>,
    pub trials: u32,
    pub seed: u64,
}

/// How far a [`Scoring`] has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    sums: Scores,
    episodes: usize,
}

fn add(sum: &mut Option<f64>, value: Option<f64>) {
    *sum = sum.zip(value).map(|(sum, value)| sum + value);
}

impl Scoring<'_> {
    fn pairs(&self) -> usize {
        self.genomes.len() * self.instances.len()
    }

    pub fn begin(&self) -> Tally {
        let sums = Scores {
            fitness: vec![Some(0.0); self.pairs()],
            measures: vec![Some(0.0); self.pairs() * self.task.measures.len()],
            success: vec![
                0.0;
                if self.task.formulas.has_success() {
                    self.pairs()
                } else {
                    0
                }
            ],
            ..Scores::default()
        };
        Tally { sums, episodes: 0 }
    }

    pub fn is_done(&self, tally: &Tally) -> bool {
        tally.episodes == self.pairs() * self.trials as usize
    }

    /// Adds one chunk of episodes to the tally.
    pub fn advance(&self, tally: &mut Tally, monitor: &dyn Monitor) -> Result<()> {
        let Self {
            task,
            genomes,
            instances,
            seed,
            ..
        } = self;
        let trials = self.trials as usize;
        let numbers = tally.episodes
            ..(self.pairs() * trials).min(tally.episodes + rollout::episodes_at_once(task));
        let episode = |number: usize| {
            let pair = number / trials;
            let genome = &genomes[pair / instances.len()];
            fresh_episode(
                task,
                genome,
                instances[pair % instances.len()],
                *seed,
                (number % trials) as u32,
            )
        };
        let episodes: Vec<_> = numbers.clone().map(episode).collect();
        let finishes = rollout::simulate(task, &episodes, Readings::Intact, monitor)?;
        let sums = &mut tally.sums;
        for (finish, number) in finishes.into_iter().zip(numbers) {
            let pair = number / trials;
            add(&mut sums.fitness[pair], finish.outcome.fitness);
            for (sum, value) in sums.measures[pair * task.measures.len()..]
                .iter_mut()
                .zip(finish.measures)
            {
                add(sum, finite(value.into()));
            }
            if finish.is_success {
                sums.success[pair] += 1.0;
            }
            sums.steps += finish.outcome.steps;
            sums.non_finite += u64::from(finish.outcome.fitness.is_none());
        }
        tally.episodes += episodes.len();
        Ok(())
    }

    /// Turns the sums of a finished tally into means.
    pub fn means(&self, tally: Tally) -> Scores {
        let mut scores = tally.sums;
        let sums = scores
            .fitness
            .iter_mut()
            .chain(&mut scores.measures)
            .flatten()
            .chain(&mut scores.success);
        sums.for_each(|sum| *sum /= f64::from(self.trials));
        scores
    }
}

/// Returns the episode that `eval` and the final scoring run as trial number `trial`. A replay is
/// trial 0.
pub fn fresh_episode<'a>(
    task: &Task,
    genome: &'a Genome,
    instance: usize,
    seed: u64,
    trial: u32,
) -> Episode<'a> {
    Episode {
        genome,
        start: task.instances[instance].placement,
        seed: fresh_seed(seed, instance, trial),
        floors: &[],
    }
}

/// Scores each genome on each instance, `trials` times.
pub fn score(
    task: &Task,
    genomes: &[Genome],
    instances: &[usize],
    trials: u32,
    seed: u64,
) -> Scores {
    score_unless_stopped(task, genomes, instances, trials, seed, &())
        .expect("nothing asks it to stop")
}

/// Does what [`score`] does, but fails once the monitor wants to stop.
pub fn score_unless_stopped(
    task: &Task,
    genomes: &[Genome],
    instances: &[usize],
    trials: u32,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<Scores> {
    let scoring = Scoring {
        task,
        genomes: genomes.into(),
        instances: instances.into(),
        trials,
        seed,
    };
    let mut tally = scoring.begin();
    while !scoring.is_done(&tally) {
        scoring.advance(&mut tally, monitor)?;
    }
    Ok(scoring.means(tally))
}

/// Returns the seed of the noise in one trial of one instance.
pub fn fresh_seed(seed: u64, instance: usize, trial: u32) -> u64 {
    derive_seed(
        seed,
        &[
            const { seed_from_name("fresh") },
            instance as u64,
            trial.into(),
        ],
    )
}
