//! The whole experiment file as data, and the checks that turn it into a task.

use std::path::Path;

use dungbeetle_sim::{InstructionSet, Model, Robot, RobotVariation, Sense};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Table;

use super::controller::ControllerSpec;
use super::episode::EpisodeSpec;
use super::instances::{Importer, InstanceSpec, Layouts, Rules, StartCheck};
use super::invalid::{Checked, at_most};
use super::robot;
use super::search::SearchSpec;
use super::values::{Name, OrFalse};
use super::world::WorldSpec;
use crate::robot_model::COPIED;
use dungbeetle_task::host::Host;
use dungbeetle_task::instance::Split;
use dungbeetle_task::task::Task;

const MAX_SURVEYED_CELLS: usize = 20_000_000;

/// A dungbeetle experiment. Lengths are in millimetres and angles in degrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub struct Spec {
    /// A preset or a file to start from. Sections merge key by key, and a key's value is replaced
    /// whole.
    #[serde(default, skip_serializing)]
    pub extends: Option<String>,
    /// The version of the file's format. Stored experiments have it.
    #[serde(default, skip_serializing)]
    pub format: Option<u32>,
    /// The version of the simulator and the searches that made a folder's runs. Stored experiments
    /// have it.
    #[serde(default, skip_serializing)]
    pub numerics: Option<u32>,
    pub world: WorldSpec,
    #[schemars(with = "Robot")]
    pub robot: Table,
    #[serde(default, skip_serializing_if = "is_default")]
    pub variation: RobotVariation,
    #[serde(default)]
    pub instances: Vec<InstanceSpec>,
    pub episode: EpisodeSpec,
    #[serde(default)]
    pub controller: ControllerSpec,
    #[serde(default)]
    pub search: SearchSpec,
    #[serde(default, skip_serializing)]
    pub study: StudySpec,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Several runs, and the comparison of their results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StudySpec {
    /// Runs of each arm; {default} by default.
    pub seeds: u64,
    /// {default} by default.
    pub first_seed: u64,
    /// Of the final scoring, per instance; {default} by default. They are outside the budget.
    pub trials: u32,
    /// The training fitness for "steps to target". By default it is the baseline's mean, if there
    /// are several seeds and an arm to compare with it, and the task has no `episode.success`.
    pub target: Option<f64>,
    /// Whether the runs are a real robot's. `run --port` sets it, and the simulator refuses such an
    /// experiment.
    #[serde(skip_serializing_if = "is_default")]
    pub on_robot: bool,
    /// The variants to compare. The first is the baseline, and every champion is scored on its
    /// task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arms: Vec<ArmSpec>,
}

impl Default for StudySpec {
    fn default() -> Self {
        Self {
            seeds: 1,
            first_seed: 0,
            trials: 100,
            target: None,
            on_robot: false,
            arms: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArmSpec {
    /// Appears in every table.
    pub name: Name,
    /// For a study over several tasks, the name of this arm's. The first arm of each task is its
    /// baseline.
    pub task: Option<Name>,
    /// The keys that this arm changes, as in `{ search.method = "ga" }`.
    #[serde(default)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub set: Table,
}

impl Spec {
    /// Checks everything but the search, and fills in its defaults. `folder_of` gives the folder
    /// that a key's relative path starts from.
    pub(super) fn resolve_task<'a>(
        &mut self,
        host: &'a dyn Host,
        folder_of: &'a dyn Fn(&str) -> &'a Path,
        start_check: StartCheck,
        instruction_set: InstructionSet,
    ) -> Checked<Task> {
        if let Some(OrFalse::False(_)) = self.world.box_spec {
            self.world.box_spec = None;
            for instance in &mut self.instances {
                instance.box_start = None;
            }
        }
        let mut robot = robot::resolve(&mut self.robot)?;
        robot::check_variation(&self.variation, &robot)?;
        robot.variables = self.episode.variable_names()?;
        self.world.fill_in();
        let importer = Importer {
            host,
            folder_of,
            robot_radius: robot.radius,
        };
        let imported = importer.import(&mut self.world, &mut self.instances)?;
        let layouts = Layouts::new(&self.world, &self.instances, &imported)?;
        let samples = layouts.samples();
        let (mut formulas, frame) = self.episode.resolve(&samples, &robot)?;
        let design = self
            .controller
            .resolve(host, &samples, &robot, self.episode.step_ms)?;
        let goal_reader = if robot.compass {
            Some("the compass")
        } else {
            formulas.reads_goal().then_some("a formula")
        };
        let placed = layouts.place(Rules {
            start_check,
            robot_radius: robot.radius,
            goal_reader,
        })?;
        let (worlds, instances) = (placed.worlds, placed.instances);
        let cells = formulas.cells_to_survey(&worlds);
        at_most(
            "episode",
            cells,
            MAX_SURVEYED_CELLS,
            "cells for `coverage` in the worlds of all instances",
        )?;
        formulas.fill_in_scenes(&worlds, &instances, frame, robot.radius);
        let model = Model::of_scenes(
            &worlds,
            &robot,
            frame,
            self.episode.step_ms,
            instruction_set,
        )
        .with_variation(&self.variation);
        let light = robot.channels(Sense::Light);
        let splits = Split::ALL.map(|split| {
            (0..instances.len())
                .filter(|&index| instances[index].split == split)
                .collect()
        });
        let gives_goal = self
            .instances
            .iter()
            .any(|instance| instance.goal.is_some());
        Ok(Task {
            model: model.into(),
            splits,
            has_goal: goal_reader.is_some() || gives_goal,
            needs_light: formulas.reads_any(light.clone()) || design.reads_any(light),
            noisy: robot.is_noisy() || self.variation != RobotVariation::default(),
            worlds,
            notes: [imported.notes, placed.notes].concat(),
            pictures: imported.pictures,
            robot,
            instances,
            steps: self.episode.steps,
            step_ms: self.episode.step_ms,
            reset: self.episode.reset,
            measures: self.episode.measures.clone(),
            formulas,
            design,
        })
    }

    /// Whether a controller would score the same in both.
    pub(crate) fn has_task_of(&self, other: &Self) -> bool {
        let has_same_robot = self.robot.len() == other.robot.len()
            && self
                .robot
                .iter()
                .all(|(key, value)| key == COPIED || other.robot.get(key) == Some(value));
        // No score depends on `reset`.
        let episode = EpisodeSpec {
            reset: other.episode.reset,
            ..self.episode.clone()
        };
        self.world == other.world
            && self.variation == other.variation
            && self.instances == other.instances
            && has_same_robot
            && episode == other.episode
    }

    /// Returns every key that decides a result.
    pub fn identity(&self) -> Table {
        let mut table = self.to_table();
        if let Some(robot) = table["robot"].as_table_mut() {
            robot.remove(COPIED);
        }
        table
    }

    /// Returns every section but `[study]`.
    pub fn to_table(&self) -> Table {
        Table::try_from(self).expect("an experiment is a table")
    }
}
