//! A run on a real robot: the same job as in simulation, one episode at a time, saved after each.

use std::path::Path;

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_link::{Connection, Period, SerialRobot};

use dungbeetle_experiment::diagnostic::Source;
use dungbeetle_experiment::run::Job;
use dungbeetle_experiment::{Arm, Experiment, Layers};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::{Instance, Split};
use dungbeetle_task::monitor::{Monitor, Progress};
use dungbeetle_task::rollout::{Episode, EpisodeResult};
use dungbeetle_task::scoring::Scores;
use dungbeetle_task::{rollout, scoring};

use crate::study::{StartOptions, Study};

/// The name of a real robot's only arm.
const ARM: &str = "robot";
const MS_PER_MINUTE: f64 = 60_000.0;

/// The person beside the robot.
pub trait Operator: Monitor {
    /// Shows the operator a message.
    fn tell(&self, message: &str);

    /// Returns once the robot, and any box, stands at this start.
    fn put_at(&self, instance: &Instance) -> Result<()>;
}

/// An experiment that has been checked to suit a real robot.
pub struct RobotRun {
    experiment: Experiment,
    connection: Connection,
}

impl RobotRun {
    /// Checks the experiment and adapts it to a real robot. The champion will be tested for at
    /// least `test_episodes` episodes, on the training instances only.
    pub fn new(
        mut experiment: Experiment,
        connection: Connection,
        test_episodes: u32,
    ) -> Result<Self> {
        if experiment.arms.len() != 1 || experiment.study.seeds != 1 {
            return Err(Error::Input(
                "a real robot does one run at a time: use one arm and one seed".into(),
            ));
        }
        let arm = &mut experiment.arms[0];
        if let Some(term) = arm.task.formulas.simulated_term() {
            return Err(Error::Input(format!(
                "the episode's formula uses `{term}`, which only a simulator knows. A real robot \
                 has its sensors, `left`, `right` and `step`"
            )));
        }
        if arm.plan.limits.budget.is_none() {
            return Err(Error::Input(
                "a run on a real robot needs a `search.budget`, in control steps".into(),
            ));
        }
        connection.check(&arm.task)?;
        experiment.study.trials = test_episodes.div_ceil(arm.task.split(Split::Train).len() as u32);
        experiment.study.on_robot = true;
        arm.name = ARM.into();
        arm.spec.episode.measures.clear();
        arm.spec.episode.success = None;
        arm.spec
            .instances
            .retain(|instance| instance.split == Split::Train);
        let source = Source {
            name: "the experiment, as run on a robot".into(),
            text: experiment.to_toml(),
        };
        Ok(Self {
            experiment: Layers::from_source(experiment.host, source, "".into())?.experiment()?,
            connection,
        })
    }

    /// Learns, or goes on learning, and stores the run. The period is `None` if nothing was left to
    /// do.
    pub fn run<'a>(
        self,
        folder: &Path,
        replace: bool,
        operator: &'a dyn Operator,
    ) -> Result<(Study<'a>, Option<Period>)> {
        let start = StartOptions {
            shard: None,
            replace,
            on_robot: true,
        };
        let study = Study::begin(self.experiment, folder, start, operator)?;
        if study.to_do.is_empty() {
            return Ok((study, None));
        }
        let arm = &study.experiment.arms[0];
        let mut job = study.store.resume(arm, study.experiment.study.first_seed)?;
        let budget = arm.plan.limits.budget.unwrap_or(0);
        let tests = study.experiment.study.trials as usize * arm.task.instances.len();
        let steps_left = |job: &Job| {
            let learning = if job.is_done() {
                0
            } else {
                budget - job.steps()
            };
            let testing = (tests - job.tested.len()) as u64 * u64::from(arm.task.steps);
            learning + testing
        };
        let steps = steps_left(&job);
        operator.tell(&time_estimate(arm, steps));
        if let Some(advice) = self.connection.advice(&arm.task) {
            operator.tell(advice);
        }

        let robot = SerialRobot::connect(
            &arm.task,
            &self.connection,
            &folder.join("log.csv"),
            operator,
        )?;
        let mut session = Session {
            arm,
            robot,
            operator,
        };
        while !job.is_done() || job.tested.len() < tests {
            if let Err(error) = session.advance(&mut job, budget) {
                drop(session);
                study.save_best_so_far()?;
                return Err(error);
            }
            study.store.checkpoint(arm, &job)?;
            let spent = steps.saturating_sub(steps_left(&job));
            operator.progress(Progress {
                finished: 0,
                runs: 1,
                share: spent as f64 / steps as f64,
                steps: session.robot.period().steps,
                best: job.best(),
            });
        }
        let record = job.record(arm, study.store.origin(arm), &test_scores(arm, &job));
        study.store.save_run(arm, &record)?;
        let period = session.robot.period();
        drop(session);
        Ok((study, Some(period)))
    }
}

/// Returns the sentence that tells the operator how long this many steps take.
fn time_estimate(arm: &Arm, steps: u64) -> String {
    let minutes = steps as f64 * arm.task.step_ms / MS_PER_MINUTE;
    let resets = if arm.task.reset {
        ", plus your time to put the robot back before each episode"
    } else {
        ""
    };
    format!("This takes up to {minutes:.1} robot minutes ({steps} steps){resets}.")
}

/// Averages the test episodes for each instance. They went through the instances in turn.
fn test_scores(arm: &Arm, job: &Job) -> Scores {
    let instances = arm.task.instances.len();
    let mean_on = |instance: usize| {
        let episodes = job.tested.iter().skip(instance).step_by(instances);
        finite_mean(episodes.copied())
    };
    Scores {
        fitness: (0..instances).map(mean_on).collect(),
        non_finite: job.tested.iter().filter(|score| score.is_none()).count() as u64,
        ..Scores::default()
    }
}

/// A connected robot and its operator, which together run an arm's episodes.
struct Session<'a> {
    arm: &'a Arm,
    robot: SerialRobot<'a>,
    operator: &'a dyn Operator,
}

impl Session<'_> {
    /// Runs the search's next episode, or a test episode once the search is done.
    fn advance(&mut self, job: &mut Job, budget: u64) -> Result<()> {
        let task = &self.arm.task;
        let next = job.episodes(self.arm).next();
        if let Some((instance, episode)) = next {
            // What the rest of the batch may cost is already promised.
            let committed = job.steps() + job.trials_waiting() * u64::from(task.steps);
            let spare_steps = budget.saturating_sub(committed);
            let result = self.episode(instance, episode, job.must_restart(), spare_steps)?;
            job.receive_from_robot(self.arm, result);
        } else {
            let champion = job.champion(task).expect("a finished search has one");
            let instance = job.tested.len() % task.instances.len();
            let episode = scoring::fresh_episode(task, &champion, instance, 0, 0);
            let result = self.episode(instance, episode, false, u64::MAX)?;
            job.tested.push(result.outcome.fitness);
        }
        Ok(())
    }

    /// Runs one episode. A robot that is not put back may use `spare_steps` to get clear of a wall.
    fn episode(
        &mut self,
        instance: usize,
        episode: Episode,
        must_restart: bool,
        spare_steps: u64,
    ) -> Result<EpisodeResult> {
        let task = &self.arm.task;
        if task.reset || must_restart {
            self.operator.put_at(&task.instances[instance])?;
        }
        if self.operator.wants_to_stop() {
            return Err(Error::Interrupted);
        }
        let mut result =
            rollout::run_on(task, &mut self.robot, &[episode], None, &())?.swap_remove(0);
        if !task.reset {
            result.outcome.steps += self.robot.back_out(spare_steps)?;
        }
        self.robot.stop()?;
        Ok(result)
    }
}
