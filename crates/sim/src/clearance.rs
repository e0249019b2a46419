//! The check that a start is clear of everything.

use crate::bands::Bands;
use crate::geometry::{Point, Segment, bounds, distance, encloses, polygon_contains, polygon_edges};
use crate::grid::Grid;
use crate::nearby::Thing;
use crate::state::Pose;
use crate::world::{BoxShape, World};

/// Tells whether a body fits at a place.
pub struct Clearance<'a> {
    world: &'a World,
    things: Vec<Thing>,
    grid: Grid,
    block_bounds: Vec<[Point; 2]>,
    block_bands: Bands,
    floor_edges: Vec<Segment>,
    floor_bands: Bands,
}

impl<'a> Clearance<'a> {
    /// Bodies that overlap by less than this only touch.
    pub const SLACK_MM: f64 = 0.01;

    /// For bodies that reach up to `reach_mm` from their centre.
    pub fn new(world: &'a World, reach_mm: f64) -> Self {
        let things = [world.straight_things(), world.round_things()].concat();
        let reaches: Vec<_> = things.iter().map(|thing| (thing.segment, reach_mm + thing.radius)).collect();
        let grid = Grid::new(world.origin, world.size, 4.0 * reach_mm, &reaches);
        let block_bounds: Vec<_> = world.blocks.iter().map(|block| bounds(block.points.iter().copied())).collect();
        let block_bands = Bands::new(block_bounds.iter().map(|[low, high]| [low[1], high[1]]));
        let floor_edges: Vec<_> = world.floor.iter().flat_map(|ring| polygon_edges(ring)).collect();
        let floor_bands = Bands::new(floor_edges.iter().map(|edge| [edge.from[1], edge.to[1]]));
        Self { world, things, grid, block_bounds, block_bands, floor_edges, floor_bands }
    }

    /// What is wrong with the place, to follow "the robot" or "the box". `None` if the body fits.
    pub fn obstruction(&self, shape: BoxShape, pose: &Pose) -> Option<&'static str> {
        let centre = pose.at.map(f64::from);
        if !self.world.contains(centre) {
            return Some("is outside the world");
        }
        let floor_edges = self.floor_bands.near(centre[1]).map(|index| self.floor_edges[index]);
        if !self.world.floor.is_empty() && !encloses(floor_edges, centre) {
            return Some("is not in the map's known free space");
        }
        let covers = |block: usize| {
            let [low, high] = self.block_bounds[block];
            (0..2).all(|axis| (low[axis]..=high[axis]).contains(&centre[axis]))
                && polygon_contains(&self.world.blocks[block].points, centre)
        };
        if self.block_bands.near(centre[1]).any(covers) {
            return Some("is inside a block");
        }
        let hit = self.near(centre).find(|thing| shape.gap_to(pose, &thing.segment) < thing.radius - Self::SLACK_MM)?;
        Some(if hit.radius > 0.0 { "overlaps a post" } else { "overlaps a wall" })
    }

    /// Whether a line touches nothing. It may be up to twice as long as the bodies reach.
    pub fn is_clear(&self, line: &Segment) -> bool {
        self.near(line.from).chain(self.near(line.to)).all(|thing| {
            let [a, b] = line.nearest_points(&thing.segment);
            distance(a, b) > thing.radius + Self::SLACK_MM
        })
    }

    fn near(&self, point: Point) -> impl Iterator<Item = &Thing> {
        self.grid.near(point).iter().map(|&index| &self.things[index as usize])
    }
}
