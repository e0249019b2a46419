//! A task, compiled once and never changed: everything that an episode needs but its controller's
//! genome.

use std::sync::Arc;

use dungbeetle_evolve::network::Topology;
use dungbeetle_sim::{BoxShape, Model, Placement, Robot, Sense, Simulator, World};

use crate::controller::Design;
use crate::error::{Error, Result, suggestion};
use crate::formula::Formulas;
use crate::instance::{Instance, Split};
use crate::search::{Genomes, SearchProblem};

/// Which infra-red readings the formulas see, where the variation makes the sensors differ from the
/// model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readings {
    /// What sound sensors would read, so that a score cannot gain from a broken one.
    Intact,
    /// What the robot itself reads, which is all that a learner on a real robot could know.
    OnBoard,
}

/// A world, a robot, the instances, the formulas and the controller's design.
#[derive(Clone, Debug)]
pub struct Task {
    /// The world of each scene. Instances that have nothing of their own share one.
    pub worlds: Vec<World>,
    /// The image files that the worlds were read from.
    pub pictures: Vec<std::path::PathBuf>,
    /// What the user should know of how the map was read and where starts were drawn.
    pub notes: Vec<String>,
    /// The robot's body and sensors.
    pub robot: Robot,
    /// The world and the robot, prepared for the simulator.
    pub model: Arc<Model>,
    /// The training and test instances.
    pub instances: Vec<Instance>,
    /// For each split, the indices of its instances.
    pub splits: [Vec<usize>; 2],
    /// Whether the task has a goal position.
    pub has_goal: bool,
    /// Whether the controller or a formula reads the light sensors.
    pub needs_light: bool,
    /// Whether an episode depends on its seed.
    pub noisy: bool,
    /// The greatest number of control steps in an episode.
    pub steps: u32,
    /// The length of a control step, in milliseconds.
    pub step_ms: f64,
    /// Whether the robot is put back at a start for each episode of an on-line search.
    pub reset: bool,
    /// The text of each measure's formula.
    pub measures: Vec<String>,
    /// The compiled fitness, end condition and measures.
    pub formulas: Formulas,
    /// How a genome becomes a controller.
    pub design: Design,
}

impl Task {
    /// Returns the world in which an episode with this placement takes place.
    pub fn world_of(&self, placement: &Placement) -> &World {
        &self.worlds[placement.scene as usize]
    }

    /// Returns the shape of the box, which is the same in every scene.
    pub fn box_shape(&self) -> Option<BoxShape> {
        self.worlds[0].box_shape
    }

    /// Returns the indices of a split's instances.
    pub fn split(&self, split: Split) -> &[usize] {
        &self.splits[split as usize]
    }

    /// Returns the index of every instance.
    pub fn all_instances(&self) -> Vec<usize> {
        (0..self.instances.len()).collect()
    }

    /// Returns the index of the instance with this name.
    pub fn instance_named(&self, name: &str) -> Result<usize> {
        let names = || self.instances.iter().map(|instance| instance.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            Error::Input(format!(
                "there is no instance `{name}`: {}",
                suggestion(name, names())
            ))
        })
    }

    /// Returns what a search must know of this task.
    pub fn search_problem(&self) -> SearchProblem {
        SearchProblem {
            instances: self
                .split(Split::Train)
                .iter()
                .map(|&index| self.instances[index].name.clone())
                .collect(),
            steps_per_trial: self.steps.into(),
            noisy: self.noisy,
            measures: Vec::new(),
            genomes: match &self.design {
                Design::Network(design) => Genomes::Networks(design.topology.clone()),
                Design::Plugin(design) => Genomes::Networks(Topology::flat(design.genes)),
                Design::Program(design) => Genomes::Programs(design.language.clone()),
            },
        }
    }

    /// Returns whether the controller or a formula reads this kind of sensor.
    pub fn reads(&self, sense: Sense) -> bool {
        self.formulas.reads_any(self.robot.channels(sense))
            || self.design.reads_any(self.robot.channels(sense))
    }

    /// Returns the same task for another controller.
    pub fn with_design(self, design: Design) -> Self {
        let task = Self { design, ..self };
        Self {
            needs_light: task.reads(Sense::Light),
            ..task
        }
    }

    /// Returns the readings that the formulas see during a search. A search for programs models one
    /// that runs on the robot, so it gets the robot's own readings.
    pub fn readings_in_search(&self) -> Readings {
        if matches!(self.design, Design::Program(_)) {
            Readings::OnBoard
        } else {
            Readings::Intact
        }
    }

    pub(crate) fn simulator(&self, readings: Readings) -> Simulator {
        let simulator = Simulator::new(self.model.clone());
        let needs_intact = readings == Readings::Intact
            && self
                .formulas
                .reads_any(self.robot.channels(Sense::Infrared));
        if needs_intact {
            simulator.with_intact_ir()
        } else {
            simulator
        }
    }

    /// Returns a simulator that skips the light sensors if nothing reads them.
    pub(crate) fn lean_simulator(&self, readings: Readings) -> Simulator {
        let simulator = self.simulator(readings);
        if self.needs_light {
            simulator
        } else {
            simulator.without_light()
        }
    }
}

/// Returns at most `limit` of `items`, evenly spaced.
pub fn evenly<T: Copy>(items: &[T], limit: usize) -> Vec<T> {
    dungbeetle_evolve::evenly_spaced(items.len(), limit)
        .map(|index| items[index])
        .collect()
}
