//! The gaps between obstacles that the robot cannot pass.
//!
//! Only a gap on the edge of the free space can divide it. So a quadtree drops each square that one
//! obstacle closes to the robot, and compares the few obstacles that reach into each of the others.

use std::collections::HashSet;
use std::f64::consts::SQRT_2;

use dungbeetle_sim::World;
use dungbeetle_sim::geometry::{Point, Segment, distance};

/// The world has so many obstacles on top of each other that its regions would take minutes to
/// find.
#[derive(Clone, Copy, Debug)]
pub struct Tangled;

/// A square with more obstacles than this is split.
const MAX_OBSTACLES_PER_SQUARE: usize = 10;
/// A square is not split if its half side is below this share of an obstacle's reach.
const MIN_SQUARE_SHARE: f64 = 1.0 / 512.0;
/// Beyond either of these limits a world is [`Tangled`].
const MAX_COMPARISONS: usize = 600_000_000;
const MAX_GAPS: usize = 3_000_000;

/// A wall or a post. The robot's centre cannot come within `reach` of the segment.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Obstacle {
    pub segment: Segment,
    pub reach: f64,
}

/// Removes the obstacles that are drawn twice.
pub(super) fn distinct(mut obstacles: Vec<Obstacle>) -> Vec<Obstacle> {
    obstacles.sort_by_key(|obstacle| {
        let Segment { from, to } = obstacle.segment;
        [from[1], from[0], to[1], to[0], obstacle.reach].map(f64::to_bits)
    });
    obstacles.dedup();
    obstacles
}

/// Returns pairs of obstacles that the robot cannot pass between, in ascending order. Among them
/// are all that meet on the edge of the free space.
pub(super) fn too_narrow(world: &World, obstacles: &[Obstacle]) -> Result<Vec<[u32; 2]>, Tangled> {
    let mut search = GapSearch {
        obstacles,
        gaps: HashSet::new(),
        comparisons: 0,
    };
    let half_side = world.size[0].max(world.size[1]) / 2.0;
    let all: Vec<_> = (0..obstacles.len() as u32).collect();
    search.visit(world.origin.map(|low| low + half_side), half_side, &all)?;
    let mut gaps: Vec<_> = search.gaps.into_iter().collect();
    gaps.sort_unstable();
    Ok(gaps)
}

struct GapSearch<'a> {
    obstacles: &'a [Obstacle],
    gaps: HashSet<[u32; 2]>,
    comparisons: usize,
}

impl GapSearch<'_> {
    fn visit(&mut self, centre: Point, half_side: f64, candidates: &[u32]) -> Result<(), Tangled> {
        self.spend(candidates.len())?;
        let half_diagonal = half_side * SQRT_2;
        let mut near = Vec::new();
        let mut least_reach = f64::MAX;
        for &index in candidates {
            let Obstacle { segment, reach } = self.obstacles[index as usize];
            let room = segment.distance_to(centre) - reach;
            if room < -half_diagonal {
                return Ok(());
            }
            if room <= half_diagonal {
                near.push(index);
                least_reach = least_reach.min(reach);
            }
        }
        if near.len() <= MAX_OBSTACLES_PER_SQUARE || half_side < MIN_SQUARE_SHARE * least_reach {
            return self.compare(&near);
        }
        let quarter = half_side / 2.0;
        for [x, y] in [
            [-quarter, -quarter],
            [quarter, -quarter],
            [-quarter, quarter],
            [quarter, quarter],
        ] {
            self.visit([centre[0] + x, centre[1] + y], quarter, &near)?;
        }
        Ok(())
    }

    fn compare(&mut self, near: &[u32]) -> Result<(), Tangled> {
        for (position, &second) in near.iter().enumerate() {
            // A pair takes four distances.
            self.spend(4 * position)?;
            for &first in &near[..position] {
                let [a, b] = [first, second].map(|index| self.obstacles[index as usize]);
                let [on_a, on_b] = a.segment.nearest_points(&b.segment);
                if distance(on_a, on_b) < a.reach + b.reach {
                    self.gaps.insert([first, second]);
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, comparisons: usize) -> Result<(), Tangled> {
        self.comparisons += comparisons;
        if self.comparisons > MAX_COMPARISONS || self.gaps.len() > MAX_GAPS {
            Err(Tangled)
        } else {
            Ok(())
        }
    }
}
