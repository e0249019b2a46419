//! The task on which a stored controller is scored, replayed or exported.

use std::sync::Arc;

use super::instances::StartCheck;
use super::layers::Layers;
use crate::champion::ControllerFile;
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::Host;
use dungbeetle_task::task::Task;

/// Returns the task to run a controller on, and its genome for that task. The task is that of
/// `experiment`, or else the controller's own, with `KEY=VALUE` settings applied. The controller
/// keeps its own design either way.
pub fn task_for(
    file: &ControllerFile,
    host: Arc<dyn Host>,
    experiment: Option<Layers>,
    settings: &[impl AsRef<str>],
) -> Result<(Task, Genome)> {
    let origin = format!("the experiment in {}", file.name());
    let mut layers = match (experiment, file.champion()) {
        (Some(layers), _) => layers.first_arm()?,
        (None, Some(champion)) => {
            Layers::from_table(host, origin.clone(), champion.experiment.clone())
        }
        (None, None) => {
            let help = "name one with `--experiment`, such as `--experiment obstacle-avoidance`";
            return Err(Error::Input(format!(
                "{} is a program without an experiment: {help}",
                file.name()
            )));
        }
    };
    match file.controller_section() {
        Some(section) => layers.set_from(&origin, "controller", section.clone()),
        None if file.champion().is_some() => layers.set_from(&origin, "controller.kind", "network"),
        None => layers.set_from(&origin, "controller.kind", "program"),
    }
    let task = layers.with(settings)?.task(StartCheck::Checked)?;
    let genome = file.genome(&task.design)?;
    Ok((task, genome))
}
