//! Gives compiled formulas the numbers that differ from scene to scene.

use std::collections::BTreeSet;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{LocalFrame, PatchShape, World};

use super::code::{Fixture, Formulas, SceneValue};
use super::coverage::CellGrid;
use crate::instance::Instance;
use crate::regions::Regions;

impl Fixture {
    pub(super) fn count(self, world: &World) -> usize {
        match self {
            Self::Light => world.lights.len(),
            Self::Post => world.posts.len(),
            Self::Patch => world.patches.len(),
        }
    }

    /// Returns where one is. Of patches, only a disc has a place.
    pub(super) fn place(self, world: &World, index: usize) -> Option<Point> {
        match self {
            Self::Light => world.lights.get(index).copied(),
            Self::Post => Some(world.posts.get(index)?.at),
            Self::Patch => match world.patches.get(index)?.shape {
                PatchShape::Disc { at, .. } => Some(at),
                _ => None,
            },
        }
    }
}

impl Formulas {
    /// Returns how many cells must be looked at for [`Self::fill_in_scenes`].
    pub fn cells_to_survey(&self, worlds: &[World]) -> usize {
        let cells: usize = self.cell_grids.iter().map(CellGrid::cells).sum();
        cells * worlds.chunk_by(World::has_obstacles_of).count()
    }

    /// Looks up what the formulas need of each scene. It must be called before they are run.
    pub fn fill_in_scenes(
        &mut self,
        worlds: &[World],
        instances: &[Instance],
        frame: LocalFrame,
        robot_radius: f64,
    ) {
        let column = |&value: &SceneValue| match value {
            SceneValue::Place {
                fixture,
                index,
                axis,
            } => {
                let place = |world| {
                    fixture
                        .place(world, index)
                        .expect("the compiler has checked it")
                };
                worlds
                    .iter()
                    .map(|world| frame.local(place(world))[axis] as f32)
                    .collect()
            }
            SceneValue::ReachableCells(grid) => {
                reachable_cells(&self.cell_grids[grid], worlds, instances, robot_radius)
            }
        };
        self.scene_table = self.scene_values.iter().map(column).collect();
    }
}

/// Counts for each scene the cells that the robot can get to from the starts among its obstacles.
fn reachable_cells(
    grid: &CellGrid,
    worlds: &[World],
    instances: &[Instance],
    robot_radius: f64,
) -> Vec<f32> {
    let mut counts = Vec::with_capacity(worlds.len());
    for alike in worlds.chunk_by(World::has_obstacles_of) {
        let scenes = counts.len()..counts.len() + alike.len();
        let count = Regions::new(&alike[0], robot_radius).map_or(grid.cells(), |regions| {
            let starts = instances
                .iter()
                .map(|instance| instance.placement)
                .filter(|start| scenes.contains(&(start.scene as usize)));
            let found = starts.filter_map(|start| regions.beside(start.robot.at.map(f64::from)));
            let reached: BTreeSet<_> = found.map(|(region, _)| region).collect();
            grid.count_reachable(|point| {
                regions
                    .at(point)
                    .is_some_and(|region| reached.contains(&region))
            })
        });
        counts.resize(scenes.end, count.max(1) as f32);
    }
    counts
}
