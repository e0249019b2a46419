//! The check that a start is clear of everything.

use crate::bands::Bands;
use crate::geometry::{
    Capsule, Point, Segment, bounds, distance, encloses, polygon_contains, polygon_edges,
    square_corners,
};
use crate::grid::Grid;
use crate::state::Pose;
use crate::world::{BoxShape, World};

/// A grid cell is this many times as wide as a body reaches.
const REACHES_PER_CELL: f64 = 4.0;

/// Tells whether a body fits at a place.
pub struct Clearance<'a> {
    world: &'a World,
    obstacles: Vec<Capsule>,
    grid: Grid,
    block_bounds: Vec<[Point; 2]>,
    block_bands: Bands,
    free_space_edges: Vec<Segment>,
    free_space_bands: Bands,
}

impl<'a> Clearance<'a> {
    /// Bodies that overlap by less than this only touch.
    pub const SLACK_MM: f64 = 0.01;

    /// Indexes a world for bodies that reach up to `reach_mm` from their centre.
    pub fn new(world: &'a World, reach_mm: f64) -> Self {
        let obstacles = [world.wall_capsules(), world.post_capsules()].concat();
        let reaches: Vec<_> = obstacles
            .iter()
            .map(|obstacle| (obstacle.segment, reach_mm + obstacle.radius))
            .collect();
        let grid = Grid::new(
            world.origin,
            world.size,
            REACHES_PER_CELL * reach_mm,
            &reaches,
        );
        let block_bounds: Vec<_> = world
            .blocks
            .iter()
            .map(|block| bounds(block.points.iter().copied()))
            .collect();
        let block_bands = Bands::new(block_bounds.iter().map(|[low, high]| [low[1], high[1]]));
        let free_space_edges: Vec<_> = world
            .free_space
            .iter()
            .flat_map(|ring| polygon_edges(ring))
            .collect();
        let free_space_bands = Bands::new(
            free_space_edges
                .iter()
                .map(|edge| [edge.from[1], edge.to[1]]),
        );
        Self {
            world,
            obstacles,
            grid,
            block_bounds,
            block_bands,
            free_space_edges,
            free_space_bands,
        }
    }

    /// Returns why a body does not fit at `pose`, or `None` if it fits. The words can follow "the
    /// robot" or "the box", as in "overlaps a wall".
    pub fn obstruction(&self, shape: BoxShape, pose: &Pose) -> Option<&'static str> {
        let centre = pose.at.map(f64::from);
        if !self.world.contains(centre) {
            return Some("is outside the world");
        }
        let free_space_edges = self
            .free_space_bands
            .near(centre[1])
            .map(|index| self.free_space_edges[index]);
        if !self.world.free_space.is_empty() && !encloses(free_space_edges, centre) {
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
        let hit = self.near(centre).find(|obstacle| {
            shape.gap_to(pose, &obstacle.segment) < obstacle.radius - Self::SLACK_MM
        })?;
        Some(if hit.radius > 0.0 {
            "overlaps a post"
        } else {
            "overlaps a wall"
        })
    }

    /// Whether a line touches nothing. It may be up to twice as long as the bodies reach.
    pub fn is_clear(&self, line: &Segment) -> bool {
        self.near(line.from)
            .chain(self.near(line.to))
            .all(|obstacle| {
                let [a, b] = line.nearest_points(&obstacle.segment);
                distance(a, b) > obstacle.radius + Self::SLACK_MM
            })
    }

    fn near(&self, point: Point) -> impl Iterator<Item = &Capsule> {
        self.grid
            .near(point)
            .iter()
            .map(|&index| &self.obstacles[index as usize])
    }
}

impl BoxShape {
    /// Returns the gap between this shape at `pose` and a segment. It is 0 or less if they overlap.
    pub fn gap_to(self, pose: &Pose, segment: &Segment) -> f64 {
        let centre = pose.at.map(f64::from);
        match self {
            Self::Round { radius } => segment.distance_to(centre) - radius,
            Self::Square { side } => {
                // A slightly smaller square tells touching from overlapping.
                let corners = square_corners(
                    centre,
                    pose.heading.map(f64::from),
                    side - 2.0 * Clearance::SLACK_MM,
                );
                if polygon_contains(&corners, segment.from)
                    || polygon_edges(&corners).any(|edge| edge.crosses(segment))
                {
                    return f64::NEG_INFINITY;
                }
                let gaps = polygon_edges(&corners).flat_map(|edge| {
                    [
                        segment.distance_to(edge.from),
                        edge.distance_to(segment.from),
                        edge.distance_to(segment.to),
                    ]
                });
                gaps.fold(f64::INFINITY, f64::min) - Clearance::SLACK_MM
            }
        }
    }
}
