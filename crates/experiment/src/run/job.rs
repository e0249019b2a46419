//! One run of one arm from one seed, as plain data that can be put down and picked up between any
//! two episodes.

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_evolve::{Batch, Outcome, Search, Stop};
use dungbeetle_sim::Placement;
use serde::{Deserialize, Serialize};

use super::archive;
use super::record::{BestSoFar, Checkpoint, HistoryRow, Origin, RunRecord};
use crate::file::Arm;
use dungbeetle_task::behaviour::Behaviour;
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::Result;
use dungbeetle_task::instance::Split;
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::rollout::{self, Episode, EpisodeResult};
use dungbeetle_task::scoring::{Evaluation, Scores, Scoring, Tally};
use dungbeetle_task::search::Learner;
use dungbeetle_task::task::{Task, evenly};

/// The champion is set aside for the learning curve each time that the run's cost has grown by this
/// factor.
const MILESTONE_GROWTH: f64 = 1.12;
/// Each of those champions is scored on this many episodes per split.
const MILESTONE_EPISODES: usize = 96;

/// A run under way: first its search, and then its final scoring.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// The run's seed.
    pub seed: u64,
    learner: Learner,
    /// The batch under way, and its outcomes so far.
    pending: Option<(Batch<Genome>, Vec<Outcome>)>,
    /// Where the last episode ended, if the robot is never reset.
    carried: Option<Placement>,
    /// Champions on the way, each with its row of the history.
    milestones: Vec<(usize, Genome)>,
    /// One for each part of the final scoring that has begun.
    tallies: Vec<Tally>,
    /// On a real robot, the scores of the test phase so far.
    pub tested: Vec<Option<f64>>,
}

impl Job {
    /// Starts a run of an arm.
    pub fn new(arm: &Arm, seed: u64) -> Self {
        let learner = arm.plan.start(seed);
        let mut job = Self {
            seed,
            learner,
            pending: None,
            tested: Vec::new(),
            carried: None,
            milestones: Vec::new(),
            tallies: Vec::new(),
        };
        job.ask();
        job
    }

    /// Returns whether the search has ended.
    pub fn is_done(&self) -> bool {
        self.pending.is_none()
    }

    /// Returns the steps that the search has spent, those of the batch under way included.
    pub fn steps(&self) -> u64 {
        let mut steps = self.learner.steps();
        if let Some((_, outcomes)) = &self.pending {
            steps += outcomes.iter().map(|outcome| outcome.steps).sum::<u64>();
        }
        steps
    }

    /// Returns how many trials of the batch under way have yet to run.
    pub fn trials_waiting(&self) -> u64 {
        self.pending.as_ref().map_or(0, |(batch, outcomes)| {
            (batch.trials.len() - outcomes.len()) as u64
        })
    }

    /// Returns the search's own estimate of its best fitness.
    pub fn best(&self) -> Option<f64> {
        self.learner.search().standing().best
    }

    /// Returns the share of the search that is done, from 0 to 1.
    pub fn progress(&self, arm: &Arm) -> f64 {
        let plan = &arm.plan;
        let by_limits = self.learner.progress();
        let (Some(generations), None) = (plan.limits.generations, plan.limits.budget) else {
            return by_limits;
        };
        // Generations count only the main search, so the specialists are weighed in by their work.
        let (specialists, specialist_progress) = self.learner.search().specialist_progress();
        let instances = arm.task.split(Split::Train).len();
        let specialist_work = specialists as f64 * (f64::from(plan.specialist_generations) + 1.0);
        let main_work = (f64::from(generations) + 1.0) * instances as f64;
        let share = specialist_work / (specialist_work + main_work);
        share * specialist_progress + (1.0 - share) * by_limits
    }

    /// Returns whether the next episode starts where the last one ended.
    pub fn carries_on(&self, arm: &Arm) -> bool {
        // Methods that score many genomes at once have no last episode to go on from.
        !arm.task.reset && arm.plan.is_on_line() && !self.must_restart()
    }

    /// Returns whether the next episodes are a specialist's, which must begin on its instance.
    pub fn must_restart(&self) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|(batch, _)| batch.from_start)
    }

    /// Returns the episodes that can run now, with the instance of each. They do not depend on each
    /// other.
    pub fn episodes<'a>(&'a self, arm: &'a Arm) -> impl Iterator<Item = (usize, Episode<'a>)> {
        let at_once = if self.carries_on(arm) {
            1
        } else {
            rollout::episodes_at_once(&arm.task)
        };
        self.pending.iter().flat_map(move |(batch, outcomes)| {
            let waiting = &batch.trials[outcomes.len()..];
            waiting.iter().take(at_once).map(move |trial| {
                let instance = arm.task.split(Split::Train)[trial.instance];
                let mut episode = Episode::of_trial(&arm.task, batch, trial);
                if let Some(last_end) = self.carried {
                    episode.start = last_end;
                }
                (instance, episode)
            })
        })
    }

    /// Takes the results of some of those episodes, from the first on.
    pub fn receive(&mut self, arm: &Arm, results: impl IntoIterator<Item = EpisodeResult>) {
        let carries_on = self.carries_on(arm);
        let Some((batch, outcomes)) = &mut self.pending else {
            return;
        };
        for result in results {
            self.carried = carries_on.then_some(result.end);
            // Where a robot ends says little if it did not begin at a start.
            outcomes.push(if carries_on {
                result.outcome
            } else {
                arm.plan.behaviour.outcome(&arm.task, batch, result)
            });
        }
        if outcomes.len() == batch.trials.len() {
            arm.plan.reattach(&self.learner);
            self.learner.tell(std::mem::take(outcomes));
            self.mark_milestone();
            self.ask();
        }
    }

    /// Takes the result of the first of those episodes from a real robot, which cannot tell where
    /// it is.
    pub fn receive_from_robot(&mut self, arm: &Arm, result: EpisodeResult) {
        if let Some((batch, _)) = &mut self.pending {
            batch.needs_measures = false;
        }
        self.receive(arm, [result]);
    }

    /// Sets the champion aside if the run's cost has grown enough since the last milestone.
    fn mark_milestone(&mut self) {
        let history = self.learner.history();
        let Some(row) = history
            .last()
            .filter(|row| row.is_kept() && row.steps == self.learner.steps())
        else {
            return;
        };
        let last_steps = self
            .milestones
            .last()
            .map_or(0, |&(row, _)| history[row].steps);
        if row.steps as f64 >= last_steps as f64 * MILESTONE_GROWTH
            && let Some(champion) = self.learner.search().champion()
        {
            self.milestones.push((history.len() - 1, champion));
        }
    }

    fn ask(&mut self) {
        self.pending = self.learner.ask().map(|batch| (batch, Vec::new()));
    }

    /// Returns the best controller so far.
    pub fn champion(&self, task: &Task) -> Option<Genome> {
        self.learner
            .search()
            .champion()
            .map(|champion| task.design.simplified(champion))
    }

    /// Returns what must be saved to resume the run.
    pub fn checkpoint(&self, arm: &Arm, origin: &Origin) -> Checkpoint<&Self> {
        let controller = self
            .champion(&arm.task)
            .map(|champion| arm.task.design.store(&champion));
        let run = BestSoFar {
            origin: origin.clone(),
            arm: arm.name.clone(),
            seed: self.seed,
            steps: self.steps(),
            controller,
        };
        Checkpoint { run, state: self }
    }

    /// Does one chunk of the final scoring, and returns the finished run after the last one.
    /// The scoring is outside the budget, and cannot change the champion.
    pub fn score_further(
        &mut self,
        arm: &Arm,
        origin: &Origin,
        trials: u32,
        monitor: &dyn Monitor,
    ) -> Result<Option<RunRecord>> {
        let scorings = self.scorings(arm, trials);
        for (part, scoring) in scorings.iter().enumerate() {
            if part == self.tallies.len() {
                self.tallies.push(scoring.begin());
            }
            if !scoring.is_done(&self.tallies[part]) {
                scoring.advance(&mut self.tallies[part], monitor)?;
                return Ok(None);
            }
        }
        let [last, in_training, in_test, own, elites] =
            std::array::from_fn(|part| scorings[part].means(self.tallies[part].clone()));
        let mut record = self.record(arm, origin, &last);
        record.own = arm
            .trains_elsewhere()
            .then(|| Evaluation::new(&arm.task, &own));
        record.archive = archive::rebinned(arm, &scorings[4], &elites);
        for (split, scores) in [in_training, in_test].into_iter().enumerate() {
            let per_champion = scores
                .fitness
                .chunks(scorings[1 + split].instances.len().max(1));
            for (milestones, scores) in self.milestones_by_champion().zip(per_champion) {
                let fresh = finite_mean(scores.iter().copied());
                for (row, _) in milestones {
                    record.history[*row].fresh[split] = fresh;
                }
            }
        }
        Ok(Some(record))
    }

    /// Returns the five parts of the final scoring: the champion, the earlier champions on a sample
    /// of each split, the champion in the task that it trained on, and the archive's elites.
    fn scorings<'a>(&self, arm: &'a Arm, trials: u32) -> [Scoring<'a>; 5] {
        let in_full = |task: &'a Task, genomes: Vec<Genome>| Scoring {
            task,
            genomes: genomes.into(),
            instances: task.all_instances().into(),
            trials,
            seed: self.seed,
            behaviour: Behaviour::Measures,
        };
        let earlier = |split: Split| {
            let instances = evenly(arm.scoring_task.split(split), MILESTONE_EPISODES);
            let genomes: Vec<_> = self
                .milestones_by_champion()
                .map(|milestones| milestones[0].1.clone())
                .collect();
            Scoring {
                task: &arm.scoring_task,
                genomes: genomes.into(),
                trials: trials.min((MILESTONE_EPISODES / instances.len().max(1)) as u32),
                instances: instances.into(),
                seed: self.seed,
                behaviour: Behaviour::Measures,
            }
        };
        let champion = Vec::from_iter(self.champion(&arm.task));
        let own = if arm.trains_elsewhere() {
            champion.clone()
        } else {
            Vec::new()
        };
        [
            in_full(&arm.scoring_task, champion),
            earlier(Split::Train),
            earlier(Split::Test),
            in_full(&arm.task, own),
            archive::scoring(arm, self.learner.search().archive(), trials, self.seed),
        ]
    }

    /// Groups consecutive milestones that have the same champion. The last row of the history is
    /// left out, as it gets the final scores.
    fn milestones_by_champion(&self) -> impl Iterator<Item = &[(usize, Genome)]> {
        let count = self
            .milestones
            .partition_point(|(row, _)| row + 1 < self.learner.history().len());
        self.milestones[..count].chunk_by(|a, b| a.1 == b.1)
    }

    /// Returns the finished run, given its champion's scores on every instance of the scoring task.
    pub fn record(&self, arm: &Arm, origin: &Origin, scores: &Scores) -> RunRecord {
        let evaluation = Evaluation::new(&arm.scoring_task, scores);
        let mut history: Vec<_> = self
            .learner
            .history()
            .iter()
            .map(|&record| HistoryRow {
                record,
                fresh: [None; 2],
            })
            .collect();
        if let Some(row) = history.last_mut() {
            row.fresh = Split::ALL.map(|split| evaluation.mean(&arm.scoring_task, split));
        }
        let champion = self
            .champion(&arm.task)
            .expect("the budget was checked to pay for one batch");
        RunRecord {
            origin: origin.clone(),
            arm: arm.name.clone(),
            seed: self.seed,
            steps: self.learner.steps(),
            specialist_steps: self.learner.search().specialist_steps(),
            non_finite: self.learner.non_finite() + scores.non_finite,
            met_target: self.learner.stop() == Some(Stop::Target),
            controller: arm.task.design.store(&champion),
            evaluation,
            own: None,
            archive: None,
            history,
        }
    }
}

/// Simulates the next episodes of runs that share a task, and returns the steps spent.
pub fn advance_together(jobs: &mut [(&Arm, &mut Job)], monitor: &dyn Monitor) -> Result<u64> {
    let mut episodes = Vec::new();
    let mut counts = Vec::with_capacity(jobs.len());
    for (arm, job) in jobs.iter() {
        let before = episodes.len();
        for (_, episode) in job.episodes(arm) {
            episodes.push(episode);
        }
        counts.push(episodes.len() - before);
    }
    let task = &jobs[0].0.task;
    let results = rollout::simulate(task, &episodes, task.readings_in_search(), monitor)?;
    let steps = results.iter().map(|result| result.outcome.steps).sum();
    let mut results = results.into_iter();
    for ((arm, job), count) in jobs.iter_mut().zip(counts) {
        job.receive(arm, results.by_ref().take(count));
    }
    Ok(steps)
}
