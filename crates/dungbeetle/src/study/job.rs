//! One run of one arm from one seed, as plain data that can be put down and picked up between any two episodes.

use dungbeetle_evolve::statistics::mean;
use dungbeetle_evolve::{Batch, Outcome, Search, WORST};
use dungbeetle_sim::Placement;
use serde::{Deserialize, Serialize};

use super::record::{HistoryRow, RunRecord, finite};
use crate::controller::Genome;
use crate::experiment::{Arm, Split};
use crate::plan::Learner;
use crate::rollout::{Episode, Finish};
use crate::scoring::Scores;
use crate::task::{Task, evenly};

const EPISODES_AT_ONCE: usize = 8192;
/// The champion is set aside for the learning curve each time that the run's cost has grown by this factor.
const MILESTONE_GROWTH: f64 = 1.12;
/// What each of those is scored on, per split.
const MILESTONE_EPISODES: usize = 96;

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub seed: u64,
    learner: Learner,
    /// The batch under way, and its outcomes so far.
    pending: Option<(Batch<Genome>, Vec<Outcome>)>,
    /// Where the last episode ended, if the robot is never reset.
    carried: Option<Placement>,
    /// Champions on the way, each with its row of the history.
    milestones: Vec<(usize, Genome)>,
    /// On a real robot, the scores of the test phase so far.
    pub tested: Vec<Option<f64>>,
}

impl Job {
    pub fn new(arm: &Arm, seed: u64) -> Self {
        let learner = arm.plan.start(seed);
        let mut job = Self { seed, learner, pending: None, tested: Vec::new(), carried: None, milestones: Vec::new() };
        job.ask();
        job
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_none()
    }

    pub fn steps(&self) -> u64 {
        self.learner.steps()
            + self.pending.iter().flat_map(|(_, outcomes)| outcomes).map(|outcome| outcome.steps).sum::<u64>()
    }

    /// Of the batch under way.
    pub fn trials_waiting(&self) -> u64 {
        self.pending.as_ref().map_or(0, |(batch, outcomes)| (batch.trials.len() - outcomes.len()) as u64)
    }

    /// The search's own estimate.
    pub fn best(&self) -> Option<f64> {
        self.learner.search().standing().best
    }

    /// From 0 to 1.
    pub fn progress(&self, arm: &Arm) -> f64 {
        let (plan, by_limits) = (&arm.plan, self.learner.progress());
        let (Some(generations), None) = (plan.limits.generations, plan.limits.budget) else { return by_limits };
        let (count, progress) = self.learner.search().specialist_progress();
        let of_specialists = count as f64 * (f64::from(plan.specialist_generations) + 1.0);
        let share = of_specialists
            / (of_specialists + (f64::from(generations) + 1.0) * arm.task.split(Split::Train).len() as f64);
        share * progress + (1.0 - share) * by_limits
    }

    /// The episodes that can run now, with the instance of each. They do not depend on each other.
    pub fn episodes<'a>(&'a self, arm: &'a Arm) -> impl Iterator<Item = (usize, Episode<'a>)> {
        let at_once = if carries_on(arm) { 1 } else { EPISODES_AT_ONCE };
        self.pending.iter().flat_map(move |(batch, outcomes)| {
            batch.trials[outcomes.len()..].iter().take(at_once).map(move |trial| {
                let instance = arm.task.split(Split::Train)[trial.instance];
                let start = self.carried.unwrap_or(arm.task.instances[instance].placement);
                (
                    instance,
                    Episode { genome: &batch.genomes[trial.genome], start, seed: trial.seed, floors: &batch.floors },
                )
            })
        })
    }

    /// Takes the finishes of some of those episodes, from the first on.
    pub fn receive(&mut self, arm: &Arm, finishes: impl IntoIterator<Item = Finish>) {
        let Some((batch, outcomes)) = &mut self.pending else { return };
        for Finish { mut outcome, end, .. } in finishes {
            // JSON has no NaN, and this may be saved before the search hears of it.
            std::iter::once(&mut outcome.fitness)
                .chain(&mut outcome.interim)
                .for_each(|value| *value = finite(*value).unwrap_or(WORST));
            outcomes.push(outcome);
            self.carried = carries_on(arm).then_some(end);
        }
        if outcomes.len() == batch.trials.len() {
            let rows = self.learner.history().len();
            self.learner.tell(std::mem::take(outcomes));
            let last_steps = self.milestones.last().map_or(0, |&(row, _)| self.learner.history()[row].steps);
            if self.learner.history().len() > rows
                && self.learner.steps() as f64 >= last_steps as f64 * MILESTONE_GROWTH
            {
                self.milestones.extend(self.learner.search().champion().map(|champion| (rows, champion)));
            }
            self.ask();
        }
    }

    fn ask(&mut self) {
        self.pending = self.learner.ask().map(|batch| (batch, Vec::new()));
    }

    /// The best controller so far.
    pub fn champion(&self, task: &Task) -> Option<Genome> {
        self.learner.search().champion().map(|champion| task.design.simplified(champion))
    }

    /// The final scoring, in simulation. It is outside the budget, and cannot change the champion.
    pub fn finish(&self, arm: &Arm, trials: u32) -> RunRecord {
        let task = &arm.task;
        let scores = task.score(
            self.champion(task).as_slice(),
            &(0..task.instances.len()).collect::<Vec<_>>(),
            trials,
            self.seed,
        );
        let mut record = self.record(arm, scores);
        let milestones: Vec<_> =
            self.milestones.iter().filter(|(row, _)| row + 1 < self.learner.history().len()).collect();
        let reigns: Vec<_> = milestones.chunk_by(|a, b| a.1 == b.1).collect();
        let champions: Vec<_> = reigns.iter().map(|reign| reign[0].1.clone()).collect();
        for split in Split::ALL {
            for (reign, fresh) in reigns.iter().zip(self.sample(task, &champions, split, trials)) {
                reign.iter().for_each(|(row, _)| record.history[*row].fresh[split as usize] = fresh);
            }
        }
        record
    }

    /// The finished run, given its champion's scores on every instance.
    pub fn record(&self, arm: &Arm, scores: Scores) -> RunRecord {
        let task = &arm.task;
        let mut history: Vec<_> =
            self.learner.history().iter().map(|&record| HistoryRow { record, fresh: [None; 2] }).collect();
        if let Some(row) = history.last_mut() {
            row.fresh = Split::ALL.map(|split| finite(scores.mean_fitness(task, split)));
        }
        RunRecord {
            arm: arm.name.clone(),
            seed: self.seed,
            steps: self.learner.steps(),
            specialist_steps: self.learner.search().specialist_steps(),
            non_finite: self.learner.non_finite() + scores.non_finite,
            controller: task.design.store(&self.champion(task).expect("the budget was checked to pay for one batch")),
            measures: Split::ALL.map(|split| {
                (0..task.measures.len()).map(|measure| finite(scores.mean_measure(task, split, measure))).collect()
            }),
            scores: scores.fitness.into_iter().map(finite).collect(),
            history,
        }
    }

    /// Each genome's mean on a part of a split. Empty if the split is.
    fn sample(&self, task: &Task, genomes: &[Genome], split: Split, most_trials: u32) -> Vec<Option<f64>> {
        let instances = evenly(task.split(split), MILESTONE_EPISODES);
        let Some(affordable) = MILESTONE_EPISODES.checked_div(instances.len()) else { return Vec::new() };
        let scores = task.score(genomes, &instances, most_trials.min(affordable as u32), self.seed);
        scores.fitness.chunks(instances.len()).map(|own| finite(mean(own))).collect()
    }
}

/// Methods that score many genomes at once have no last episode to go on from, so they always reset.
fn carries_on(arm: &Arm) -> bool {
    !arm.task.reset && arm.plan.is_on_line()
}
