//! What a search tells behaviours apart by, and the values that can take.

use std::collections::BTreeMap;

use dungbeetle_evolve::{Batch, Outcome};
use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{Placement, World};

use crate::formula::{Extent, Limits};
use crate::regions::Regions;
use crate::rollout::EpisodeResult;
use crate::search::Measure;
use crate::task::Task;

const END_POSITIONS: [&str; 4] = ["x(robot)", "y(robot)", "x(box)", "y(box)"];

/// Which numbers describe an episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// The task's `episode.measures`.
    Measures,
    /// Where the robot ended, and the box if there is one.
    EndPositions,
}

impl Behaviour {
    /// Returns what a search for diversity uses on this task.
    pub fn for_archive(task: &Task) -> Self {
        if task.measures.is_empty() {
            Self::EndPositions
        } else {
            Self::Measures
        }
    }

    /// Returns the formula of each number.
    pub fn names(self, task: &Task) -> Vec<&str> {
        match self {
            Self::Measures => task.measures.iter().map(String::as_str).collect(),
            Self::EndPositions => END_POSITIONS[..end_positions(task)].into(),
        }
    }

    /// Returns the numbers of one episode.
    pub fn of(self, task: &Task, result: &EpisodeResult) -> Vec<f32> {
        match self {
            Self::Measures => result.measures.clone(),
            Self::EndPositions => {
                let positions = [result.end.robot.at, result.end.box_pose.at];
                positions.as_flattened()[..end_positions(task)].into()
            }
        }
    }

    /// Returns what a search is told of an episode, with these numbers if its batch needs them.
    pub fn outcome<G>(self, task: &Task, batch: &Batch<G>, mut result: EpisodeResult) -> Outcome {
        if batch.needs_measures {
            result.outcome.measures = self.of(task, &result);
        }
        result.outcome
    }

    /// Describes each number.
    pub fn measures(self, task: &Task) -> Vec<Measure> {
        let reach = reach(task);
        let [low, high] = reach;
        let limits = match self {
            Self::Measures => extent(task, reach).of_measures(&task.formulas),
            Self::EndPositions => [0, 1, 0, 1]
                .map(|axis| Limits::between(low[axis], high[axis]))
                .into(),
        };
        let measure = |(name, limits): (&str, Limits)| Measure {
            name: name.into(),
            range: limits.range(),
            is_flag: limits.is_flag,
        };
        self.names(task)
            .into_iter()
            .zip(limits)
            .map(measure)
            .collect()
    }
}

fn end_positions(task: &Task) -> usize {
    if task.box_shape().is_some() { 4 } else { 2 }
}

fn extent(task: &Task, reach: [Point; 2]) -> Extent<'_> {
    let of_starts = |place: fn(&Placement) -> [f32; 2]| {
        bounds(
            task.instances
                .iter()
                .map(|instance| place(&instance.placement).map(f64::from)),
        )
    };
    Extent {
        robot: &task.robot,
        frame: task.model.frame(),
        steps: task.steps,
        reach,
        robot_starts: of_starts(|start| start.robot.at),
        box_starts: of_starts(|start| start.box_pose.at),
        goals: of_starts(|start| start.goal),
    }
}

/// Returns the corners of a rectangle that holds everywhere that the robot's body can get to.
fn reach(task: &Task) -> [Point; 2] {
    match &task.worlds[..] {
        [world] => reach_in(world, task),
        worlds => bounds(worlds.iter().flat_map(World::free_bounds)),
    }
}

fn reach_in(world: &World, task: &Task) -> [Point; 2] {
    let whole = world.free_bounds();
    let radius = task.robot.radius;
    let Ok(regions) = Regions::new(world, radius) else {
        return whole;
    };
    let starts = task
        .instances
        .iter()
        .map(|instance| regions.beside(instance.placement.robot.at.map(f64::from)));
    let Some(found) = starts.collect::<Option<BTreeMap<_, _>>>() else {
        return whole;
    };
    let [low, high] = bounds(found.into_iter().flat_map(|found| regions.bounds(found)));
    [
        [0, 1].map(|axis| (low[axis] - radius).floor().max(whole[0][axis])),
        [0, 1].map(|axis| (high[axis] + radius).ceil().min(whole[1][axis])),
    ]
}
