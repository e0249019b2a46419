//! The check that a start is clear of everything.

use crate::geometry::{Point, Segment, bounds, encloses, polygon_contains, polygon_edges};
use crate::grid::Grid;
use crate::nearby::Thing;
use crate::state::Pose;
use crate::world::{BoxShape, Outline, World};

/// The floor's edges are sorted into this many horizontal bands, so that a test meets few of them.
const BANDS: usize = 256;

/// Tells whether a body fits at a place.
pub struct Clearance<'a> {
    world: &'a World,
    things: Vec<Thing>,
    grid: Grid,
    block_bounds: Vec<[Point; 2]>,
    floor_bands: Vec<Vec<Segment>>,
}

impl<'a> Clearance<'a> {
    /// Bodies that overlap by less than this only touch.
    pub const SLACK_MM: f64 = 0.01;

    /// For bodies that reach up to `reach_mm` from their centre.
    pub fn new(world: &'a World, reach_mm: f64) -> Self {
        let things = [world.straight_things(), world.round_things()].concat();
        let reaches: Vec<_> = things.iter().map(|thing| (thing.segment, reach_mm + thing.radius)).collect();
        let grid = Grid::new(world.origin, world.size, 4.0 * reach_mm, &reaches);
        let block_bounds = world.blocks.iter().map(|block| bounds(block.points.iter().copied())).collect();
        let mut floor_bands = vec![Vec::new(); BANDS];
        for edge in world.floor.iter().flat_map(|ring| polygon_edges(ring)) {
            let [a, b] = [edge.from, edge.to].map(|end| band(world, end));
            floor_bands[a.min(b)..=a.max(b)].iter_mut().for_each(|edges| edges.push(edge));
        }
        Self { world, things, grid, block_bounds, floor_bands }
    }

    /// What is wrong with the place, to follow "the robot" or "the box". `None` if the body fits.
    pub fn obstruction(&self, shape: BoxShape, pose: &Pose) -> Option<&'static str> {
        let centre = pose.at.map(f64::from);
        if !self.world.contains(centre) {
            return Some("is outside the world");
        }
        if !self.world.floor.is_empty() && !encloses(self.floor_bands[band(self.world, centre)].iter().copied(), centre)
        {
            return Some("is not in the map's known free space");
        }
        let covers = |(block, [low, high]): (&Outline, &[Point; 2])| {
            (0..2).all(|axis| (low[axis]..=high[axis]).contains(&centre[axis]))
                && polygon_contains(&block.points, centre)
        };
        if self.world.blocks.iter().zip(&self.block_bounds).any(covers) {
            return Some("is inside a block");
        }
        let mut near = self.grid.near(centre).iter().map(|&index| &self.things[index as usize]);
        let hit = near.find(|thing| shape.gap_to(pose, &thing.segment) < thing.radius - Self::SLACK_MM)?;
        Some(if hit.radius > 0.0 { "overlaps a post" } else { "overlaps a wall" })
    }
}

fn band(world: &World, point: Point) -> usize {
    (((point[1] - world.origin[1]) / world.size[1] * BANDS as f64) as usize).min(BANDS - 1)
}
