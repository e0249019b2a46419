//! One variant of an experiment, and the task that its champions are scored on.

use std::sync::Arc;

use super::search::SearchSpec;
use super::spec::Spec;
use dungbeetle_task::controller::Design;
use dungbeetle_task::host::Host;
use dungbeetle_task::search::Plan;
use dungbeetle_task::task::Task;

/// One variant of an experiment, checked and ready to run.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its name, which is unique in the experiment.
    pub name: String,
    /// The name of its task, in a study over several tasks.
    pub task_name: Option<String>,
    /// Its keys, with every default filled in and nothing left in other files.
    pub spec: Spec,
    /// Its `[search]` section as it was written.
    pub(super) given_search: SearchSpec,
    /// The task that it trains on. Arms that differ only in their search share one.
    pub task: Arc<Task>,
    /// The search that it runs.
    pub plan: Plan,
    /// The position of the arm that it is compared with. A baseline has its own.
    pub baseline: usize,
    /// The baseline's task with this arm's controller, so that like is compared with like.
    pub scoring_task: Arc<Task>,
    /// Why its controller cannot run on the baseline's task. It is then scored on its own, and gets
    /// no verdict.
    pub misfit: Option<String>,
}

impl Arm {
    /// Whether its champions are scored on another task than they trained on.
    pub fn trains_elsewhere(&self) -> bool {
        !Arc::ptr_eq(&self.task, &self.scoring_task)
    }

    /// Makes the arm at `position` its baseline, and scores it on that arm's task if it can.
    pub(super) fn compare_with(&mut self, host: &dyn Host, position: usize, baseline: &Arm) {
        self.baseline = position;
        if !self.spec.has_task_of(&baseline.spec) {
            match self.on_task_of(host, baseline) {
                Ok(task) => self.scoring_task = task,
                Err(why) => self.misfit = Some(why),
            }
        }
    }

    /// Returns the baseline's task with this arm's controller, or why that cannot run there.
    fn on_task_of(&self, host: &dyn Host, baseline: &Arm) -> Result<Arc<Task>, String> {
        let task = &baseline.task;
        let mut controller = self.spec.controller.clone();
        let design = controller
            .resolve(host, &task.worlds, &task.robot, task.step_ms)
            .map_err(|invalid| invalid.message)?;
        // A weight belongs to one sensor, while a program's conditions ask only about a side.
        let has_other_edges = matches!((&design, &self.task.design),
            (Design::Network(there), Design::Network(here)) if there.edges != here.edges);
        let has_other_sensors = sensors(task, &design) != sensors(&self.task, &self.task.design);
        if design.genes().is_some() && (has_other_edges || has_other_sensors) {
            let why = "its network reads sensors that are more, fewer or turned otherwise on the \
                       baseline's robot";
            return Err(why.into());
        }
        let has_same_controller = controller == baseline.spec.controller;
        Ok(if has_same_controller {
            task.clone()
        } else {
            Task::clone(task).with_design(design).into()
        })
    }
}

/// Returns the name and the direction of each sensor that a controller reads.
fn sensors(task: &Task, design: &Design) -> Vec<(String, f64)> {
    let mut sensors = Vec::new();
    for (index, channel) in task.robot.channel_list().into_iter().enumerate() {
        if design.reads_any(index..index + 1) {
            sensors.push((
                channel.name(&task.robot),
                channel.direction.rem_euclid(360.0),
            ));
        }
    }
    sensors
}
