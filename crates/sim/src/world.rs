//! The arena as its author describes it, and the check that a start is clear of it.

use crate::geometry::{Point, Segment, polygon_contains, polygon_edges, square_corners};
use crate::grid::Grid;
use crate::nearby::Thing;
use crate::state::Pose;

/// A rectangle enclosed by walls, and what stands in it.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// The bottom left corner.
    pub origin: Point,
    pub size: Point,
    pub border_friction: f64,
    /// Polylines without thickness.
    pub walls: Vec<Outline>,
    /// Solid polygons.
    pub blocks: Vec<Outline>,
    pub posts: Vec<Post>,
    /// Lamps hang above the arena: nothing collides with them and nothing shades them.
    pub lamps: Vec<Point>,
    pub pushable: Option<BoxShape>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub points: Vec<Point>,
    /// Coulomb's coefficient: a push within `atan(friction)` of the surface's normal jams.
    pub friction: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    pub at: Point,
    pub radius: f64,
    pub friction: f64,
}

/// The shape of the pushable box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxShape {
    Round { radius: f64 },
    Square { side: f64 },
}

impl BoxShape {
    pub fn inner_radius(self) -> f64 {
        match self {
            Self::Round { radius } => radius,
            Self::Square { side } => side / 2.0,
        }
    }

    pub fn outer_radius(self) -> f64 {
        match self {
            Self::Round { radius } => radius,
            Self::Square { side } => side / std::f64::consts::SQRT_2,
        }
    }

    /// The gap between this shape at `pose` and a segment; negative or zero where they overlap.
    pub fn gap_to(self, pose: &Pose, segment: &Segment) -> f64 {
        let centre = pose.at.map(f64::from);
        match self {
            Self::Round { radius } => segment.distance_to(centre) - radius,
            Self::Square { side } => {
                // A square a hair smaller tells touching from overlapping.
                let corners = square_corners(centre, pose.heading.map(f64::from), side - 2.0 * Clearance::SLACK_MM);
                if polygon_contains(&corners, segment.from) || polygon_edges(&corners).any(|edge| edge.crosses(segment))
                {
                    return f64::NEG_INFINITY;
                }
                let gaps = polygon_edges(&corners).flat_map(|edge| {
                    [segment.distance_to(edge.from), edge.distance_to(segment.from), edge.distance_to(segment.to)]
                });
                gaps.fold(f64::INFINITY, f64::min) - Clearance::SLACK_MM
            }
        }
    }
}

impl World {
    pub fn empty(size: Point) -> Self {
        Self {
            origin: [0.0, 0.0],
            size,
            border_friction: 0.0,
            walls: Vec::new(),
            blocks: Vec::new(),
            posts: Vec::new(),
            lamps: Vec::new(),
            pushable: None,
        }
    }

    /// Every straight piece that stops the robot, the border included.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.straight_things().into_iter().map(|thing| thing.segment)
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|axis| (self.origin[axis]..=self.origin[axis] + self.size[axis]).contains(&point[axis]))
    }

    pub(crate) fn straight_things(&self) -> Vec<Thing> {
        let ([left, bottom], [width, height]) = (self.origin, self.size);
        let border = [[left, bottom], [left + width, bottom], [left + width, bottom + height], [left, bottom + height]];
        let mut things = Vec::new();
        let mut add = |points: &[Point], edges: usize, friction: f64| {
            let edges = polygon_edges(points).take(edges).filter(|edge| edge.length() > 0.0);
            things.extend(edges.map(|segment| Thing { segment, radius: 0.0, friction }));
        };
        add(&border, 4, self.border_friction);
        self.walls.iter().for_each(|wall| add(&wall.points, wall.points.len().saturating_sub(1), wall.friction));
        self.blocks.iter().for_each(|block| add(&block.points, block.points.len(), block.friction));
        things
    }

    pub(crate) fn round_things(&self) -> Vec<Thing> {
        self.posts.iter().map(|post| Thing::round(post.at, post.radius, post.friction)).collect()
    }
}

/// Tells whether a body fits at a place.
pub struct Clearance<'a> {
    world: &'a World,
    things: Vec<Thing>,
    grid: Grid,
    block_bounds: Vec<[Point; 2]>,
}

impl<'a> Clearance<'a> {
    /// Bodies that overlap by less than this only touch.
    pub const SLACK_MM: f64 = 0.01;

    /// For bodies that reach up to `reach_mm` from their centre.
    pub fn new(world: &'a World, reach_mm: f64) -> Self {
        let things = [world.straight_things(), world.round_things()].concat();
        let reaches: Vec<_> = things.iter().map(|thing| (thing.segment, reach_mm + thing.radius)).collect();
        let grid = Grid::new(world.origin, world.size, 4.0 * reach_mm, &reaches);
        let bounds = |block: &Outline| {
            let extreme = |pick: fn(f64, f64) -> f64| {
                [0, 1].map(|axis| block.points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
            };
            [extreme(f64::min), extreme(f64::max)]
        };
        Self { world, things, grid, block_bounds: world.blocks.iter().map(bounds).collect() }
    }

    /// What is wrong with the place, to follow "the robot" or "the box". `None` if the body fits.
    pub fn obstruction(&self, shape: BoxShape, pose: &Pose) -> Option<&'static str> {
        let centre = pose.at.map(f64::from);
        if !self.world.contains(centre) {
            return Some("is outside the world");
        }
        let encloses = |(block, [low, high]): (&Outline, &[Point; 2])| {
            (0..2).all(|axis| (low[axis]..=high[axis]).contains(&centre[axis]))
                && polygon_contains(&block.points, centre)
        };
        if self.world.blocks.iter().zip(&self.block_bounds).any(encloses) {
            return Some("is inside a block");
        }
        let mut near = self.grid.near(centre).iter().map(|&index| &self.things[index as usize]);
        let hit = near.find(|thing| shape.gap_to(pose, &thing.segment) < thing.radius - Self::SLACK_MM)?;
        Some(if hit.radius > 0.0 { "overlaps a post" } else { "overlaps a wall" })
    }
}
