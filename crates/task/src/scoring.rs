//! Scores on fresh noise: trials that no search has seen.

use std::borrow::Cow;

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_evolve::{derive_seed, finite, seed_from_name};
use serde::{Deserialize, Serialize};

use crate::behaviour::Behaviour;
use crate::controller::Genome;
use crate::error::Result;
use crate::instance::Split;
use crate::monitor::Monitor;
use crate::rollout::{self, Episode};
use crate::task::{Readings, Task};

/// The mean results of some genomes on some instances.
///
/// Genome `g` on instance `i` is pair number `g * instances + i`. Each mean is over the trials of
/// one pair, and is `None` if any of its values was not finite.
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
pub struct Scoring<'a> {
    /// The task to score them in.
    pub task: &'a Task,
    /// The genomes.
    pub genomes: Cow<'a, [Genome]>,
    /// The indices of the instances.
    pub instances: Cow<'a, [usize]>,
    /// The trials on each instance.
    pub trials: u32,
    /// Decides the noise.
    pub seed: u64,
    /// What [`Scores::measures`] holds.
    pub behaviour: Behaviour,
}

/// How far a [`Scoring`] has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    sums: Scores,
    episodes: usize,
}

/// Adds to a sum, which is `None` from its first missing value on.
fn add(sum: &mut Option<f64>, value: Option<f64>) {
    *sum = sum.zip(value).map(|(sum, value)| sum + value);
}

impl Scoring<'_> {
    fn pairs(&self) -> usize {
        self.genomes.len() * self.instances.len()
    }

    fn episodes(&self) -> usize {
        self.pairs() * self.trials as usize
    }

    /// Returns an episode by its number. Trials run fastest, then instances, then genomes.
    fn episode(&self, number: usize) -> Episode<'_> {
        let pair = number / self.trials as usize;
        let trial = number % self.trials as usize;
        let genome = &self.genomes[pair / self.instances.len()];
        let instance = self.instances[pair % self.instances.len()];
        fresh_episode(self.task, genome, instance, self.seed, trial as u32)
    }

    /// Returns a tally of no episodes.
    pub fn begin(&self) -> Tally {
        let successes = if self.task.formulas.has_success() {
            self.pairs()
        } else {
            0
        };
        let sums = Scores {
            fitness: vec![Some(0.0); self.pairs()],
            measures: vec![Some(0.0); self.pairs() * self.behaviour.names(self.task).len()],
            success: vec![0.0; successes],
            ..Scores::default()
        };
        Tally { sums, episodes: 0 }
    }

    /// Returns whether the tally holds every episode.
    pub fn is_done(&self, tally: &Tally) -> bool {
        tally.episodes == self.episodes()
    }

    /// Adds one chunk of episodes to the tally.
    pub fn advance(&self, tally: &mut Tally, monitor: &dyn Monitor) -> Result<()> {
        let chunk_end = tally.episodes + rollout::episodes_at_once(self.task);
        let numbers = tally.episodes..chunk_end.min(self.episodes());
        let episodes: Vec<_> = numbers.clone().map(|number| self.episode(number)).collect();
        let results = rollout::simulate(self.task, &episodes, Readings::Intact, monitor)?;
        let sums = &mut tally.sums;
        for (result, number) in results.into_iter().zip(numbers) {
            let pair = number / self.trials as usize;
            add(&mut sums.fitness[pair], result.outcome.fitness);
            let measures = self.behaviour.of(self.task, &result);
            let measure_sums = &mut sums.measures[pair * measures.len()..];
            for (sum, value) in measure_sums.iter_mut().zip(measures) {
                add(sum, finite(value.into()));
            }
            if result.is_success {
                sums.success[pair] += 1.0;
            }
            sums.steps += result.outcome.steps;
            sums.non_finite += u64::from(result.outcome.fitness.is_none());
        }
        tally.episodes += episodes.len();
        Ok(())
    }

    /// Turns the sums of a finished tally into means.
    pub fn means(&self, tally: Tally) -> Scores {
        let mut scores = tally.sums;
        let trials = f64::from(self.trials);
        for sum in scores.fitness.iter_mut().flatten() {
            *sum /= trials;
        }
        for sum in scores.measures.iter_mut().flatten() {
            *sum /= trials;
        }
        for sum in &mut scores.success {
            *sum /= trials;
        }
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
        stop_below: &[],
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
        behaviour: Behaviour::Measures,
    };
    let mut tally = scoring.begin();
    while !scoring.is_done(&tally) {
        scoring.advance(&mut tally, monitor)?;
    }
    Ok(scoring.means(tally))
}

/// Returns the seed of the noise in one trial of one instance.
pub fn fresh_seed(seed: u64, instance: usize, trial: u32) -> u64 {
    const FRESH: u64 = seed_from_name("fresh");
    derive_seed(seed, &[FRESH, instance as u64, trial.into()])
}
