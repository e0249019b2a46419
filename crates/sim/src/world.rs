//! The arena as its author describes it.

use crate::clearance::Clearance;
use crate::geometry::{Point, Segment, bounds, polygon_contains, polygon_edges, square_corners};
use crate::nearby::Thing;
use crate::state::Pose;

/// A rectangle enclosed by walls, and what stands in it.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// The bottom left corner.
    pub origin: Point,
    pub size: Point,
    /// Of the border, and of the floor's outlines.
    pub border_friction: f64,
    /// Polylines without thickness.
    pub walls: Vec<Outline>,
    /// Solid polygons.
    pub blocks: Vec<Outline>,
    /// Closed outlines of the free space, by the even-odd rule. With none, the whole rectangle is free.
    pub floor: Vec<Vec<Point>>,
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
    #[inline]
    pub fn inner_radius(self) -> f64 {
        match self {
            Self::Round { radius } => radius,
            Self::Square { side } => side / 2.0,
        }
    }

    #[inline]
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
            floor: Vec::new(),
            posts: Vec::new(),
            lamps: Vec::new(),
            pushable: None,
        }
    }

    /// Every straight piece that stops the robot, the border included.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.straight_things().into_iter().map(|thing| thing.segment)
    }

    /// The lowest and the highest corner of the rectangle around the free space.
    pub fn free_bounds(&self) -> [Point; 2] {
        let corners = [self.origin, [self.origin[0] + self.size[0], self.origin[1] + self.size[1]]];
        if self.floor.is_empty() { corners } else { bounds(self.floor.iter().flatten().copied()) }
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
        self.floor.iter().for_each(|ring| add(ring, ring.len(), self.border_friction));
        things
    }

    pub(crate) fn round_things(&self) -> Vec<Thing> {
        self.posts.iter().map(|post| Thing::round(post.at, post.radius, post.friction)).collect()
    }
}
