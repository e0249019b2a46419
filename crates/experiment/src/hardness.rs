//! Which instances are hard to learn, and how a specialist for one does on the others.

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_evolve::{Batch, Outcome, Problem, Scope, Specialists};
use serde::Serialize;

use crate::file::Arm;
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::Result;
use dungbeetle_task::instance::Split;
use dungbeetle_task::monitor::{Monitor, Progress};
use dungbeetle_task::rollout::Episode;
use dungbeetle_task::scoring::Scores;
use dungbeetle_task::task::evenly;
use dungbeetle_task::{rollout, scoring};

/// The episodes that each specialist may spend.
const EPISODES: u64 = 5000;
/// The trials per instance on which a specialist's champion is scored afterwards.
const TRANSFER_TRIALS: u32 = 20;

/// An arm's training instances, as a problem for any search.
impl Problem for &Arm {
    type Genome = Genome;

    fn evaluate(&mut self, batch: &Batch<Genome>) -> Vec<Outcome> {
        outcomes(self, batch, &()).expect("nothing asks it to stop")
    }
}

fn outcomes(arm: &Arm, batch: &Batch<Genome>, monitor: &dyn Monitor) -> Result<Vec<Outcome>> {
    let task = &*arm.task;
    let episodes: Vec<_> = batch
        .trials
        .iter()
        .map(|trial| Episode::of_trial(task, batch, trial))
        .collect();
    let results = rollout::simulate(task, &episodes, task.readings_in_search(), monitor)?;
    let outcome = |result| arm.plan.behaviour.outcome(task, batch, result);
    Ok(results.into_iter().map(outcome).collect())
}

/// One instance in the ranking. Each figure is a mean over the instance's specialists, and `None`
/// if a score was not finite.
#[derive(Clone, Debug, Serialize)]
pub struct Rank {
    /// The instance's name.
    pub name: String,
    /// The instance's index in the task.
    #[serde(skip)]
    pub instance: usize,
    /// The specialists' best fitness, averaged over their generations. The ranking is by this.
    pub learning: Option<f64>,
    /// Their champions' fitness on their own instance, on fresh noise.
    pub specialist: Option<f64>,
    /// Their champions' fitness on every ranked instance, in the ranking's order.
    pub on_each: Vec<Option<f64>>,
    /// The mean of `on_each`.
    pub transfer: Option<f64>,
}

/// Training instances, ranked by how hard they are to learn.
#[derive(Clone, Debug, Serialize)]
pub struct Hardness {
    /// The ranking, hardest first.
    pub instances: Vec<Rank>,
    /// The control steps that the measurement took.
    pub steps: u64,
}

impl Hardness {
    /// Evolves `repeats` specialists with the arm's method on each of up to `sample` training
    /// instances.
    pub fn measure(
        arm: &Arm,
        sample: usize,
        repeats: usize,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let task = &*arm.task;
        let training = task.split(Split::Train);
        let positions = evenly(&(0..training.len()).collect::<Vec<_>>(), sample);
        let wanted: Vec<_> = positions
            .iter()
            .flat_map(|&position| std::iter::repeat_n(position, repeats))
            .collect();
        let scope = Scope {
            budget: Some(wanted.len() as u64 * EPISODES * u64::from(task.steps)),
            ..arm.plan.scope(seed)
        };
        let mut specialists = Specialists::new(
            arm.plan.specialist_settings.start(scope),
            scope,
            &wanted,
            u32::MAX,
            1,
        );

        // Evolve the specialists.
        let mut steps = 0;
        while let Some(batch) = specialists.ask() {
            let outcomes = outcomes(arm, &batch, monitor)?;
            steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
            specialists.tell(&outcomes);
            let share = specialists.progress();
            monitor.progress(Progress {
                finished: (share * wanted.len() as f64) as usize,
                runs: wanted.len(),
                share,
                steps,
                best: None,
            });
        }

        // Rank the instances. Each has one group of specialists.
        let groups: Vec<_> = specialists.results().chunks(repeats).collect();
        let learning =
            |group: usize| finite_mean(groups[group].iter().map(|specialist| specialist.learning));
        let mut order: Vec<_> = (0..groups.len()).collect();
        order.sort_by(|&a, &b| {
            learning(a)
                .partial_cmp(&learning(b))
                .expect("both are finite or missing")
        });
        let ranked: Vec<_> = order
            .iter()
            .map(|&group| training[positions[group]])
            .collect();

        // Score each group's champions on every ranked instance.
        let mut instances = Vec::new();
        for (rank, &group) in order.iter().enumerate() {
            let champions: Vec<_> = groups[group]
                .iter()
                .flat_map(|specialist| specialist.elite.clone())
                .collect();
            let scores = scoring::score_unless_stopped(
                task,
                &champions,
                &ranked,
                TRANSFER_TRIALS,
                seed,
                monitor,
            )?;
            steps += scores.steps;
            let on_each = means_by_instance(&scores, ranked.len());
            instances.push(Rank {
                name: task.instances[ranked[rank]].name.clone(),
                instance: ranked[rank],
                learning: learning(group),
                specialist: on_each[rank],
                transfer: finite_mean(on_each.iter().copied()),
                on_each,
            });
        }
        Ok(Self { instances, steps })
    }
}

/// Returns, for each instance, the mean fitness of all genomes on it.
fn means_by_instance(scores: &Scores, instances: usize) -> Vec<Option<f64>> {
    let mean_on = |instance: usize| {
        let column = scores.fitness.iter().skip(instance).step_by(instances);
        finite_mean(column.copied())
    };
    (0..instances).map(mean_on).collect()
}
