//! The description of a world: its walls, blocks, posts, lights, floor and box.

use std::sync::Arc;

use crate::geometry::{Capsule, Point, Segment, bounds, polygon_edges};
use crate::ground::{GroundPicture, Patch};

/// A rectangle enclosed by walls, and what stands in it.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// The bottom left corner.
    pub origin: Point,
    /// The width and the height in mm.
    pub size: Point,
    /// The coefficient of friction of the border and of the outlines of `free_space`.
    pub border_friction: f64,
    /// Polylines without thickness.
    pub walls: Vec<Outline>,
    /// Solid polygons.
    pub blocks: Vec<Outline>,
    /// Closed outlines of the free space, by the even-odd rule. With none, the whole rectangle is
    /// free.
    pub free_space: Vec<Vec<Point>>,
    /// Solid discs.
    pub posts: Vec<Post>,
    /// Lights hang above the world: nothing collides with them and nothing shades them.
    pub lights: Vec<Point>,
    /// Paint on the floor. A later patch covers an earlier one.
    pub patches: Vec<Patch>,
    /// The picture that lies under the patches. Without one, the floor is white.
    pub ground: Option<Arc<GroundPicture>>,
    /// The shape of the box that the robot can push, if there is one.
    pub box_shape: Option<BoxShape>,
}

/// The shape and the friction of a wall or a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// The corners, in order.
    pub points: Vec<Point>,
    /// Coulomb's coefficient: a push within `atan(friction)` of the surface's normal jams.
    pub friction: f64,
}

/// A round obstacle that cannot be moved.
#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    /// The centre.
    pub at: Point,
    /// The radius in mm.
    pub radius: f64,
    /// The coefficient of friction, as for an [`Outline`].
    pub friction: f64,
}

/// The shape of the box that the robot can push.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxShape {
    /// A disc.
    Round {
        /// The radius in mm.
        radius: f64,
    },
    /// A square, which turns when it is pushed off-centre.
    Square {
        /// The length of a side in mm.
        side: f64,
    },
}

impl BoxShape {
    /// Returns the radius of the largest circle inside the shape.
    #[inline]
    pub fn inner_radius(self) -> f64 {
        match self {
            Self::Round { radius } => radius,
            Self::Square { side } => side / 2.0,
        }
    }

    /// Returns the radius of the smallest circle around the shape.
    #[inline]
    pub fn outer_radius(self) -> f64 {
        match self {
            Self::Round { radius } => radius,
            Self::Square { side } => side / std::f64::consts::SQRT_2,
        }
    }
}

impl World {
    /// Creates a world with nothing but a frictionless border, and its origin at (0, 0).
    pub fn empty(size: Point) -> Self {
        Self {
            origin: [0.0, 0.0],
            size,
            border_friction: 0.0,
            walls: Vec::new(),
            blocks: Vec::new(),
            free_space: Vec::new(),
            posts: Vec::new(),
            lights: Vec::new(),
            patches: Vec::new(),
            ground: None,
            box_shape: None,
        }
    }

    /// Every straight piece that stops the robot, the border included.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.wall_capsules()
            .into_iter()
            .map(|capsule| capsule.segment)
    }

    /// The lowest and the highest corner of the rectangle around the free space.
    pub fn free_bounds(&self) -> [Point; 2] {
        let corners = [
            self.origin,
            [self.origin[0] + self.size[0], self.origin[1] + self.size[1]],
        ];
        if self.free_space.is_empty() {
            corners
        } else {
            bounds(self.free_space.iter().flatten().copied())
        }
    }

    /// Whether a point is inside the world's rectangle or on its border.
    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|axis| {
            (self.origin[axis]..=self.origin[axis] + self.size[axis]).contains(&point[axis])
        })
    }

    /// Whether anything is on its floor, which is otherwise white.
    pub fn is_painted(&self) -> bool {
        !self.patches.is_empty() || self.ground.is_some()
    }

    /// Whether both have the same border, walls, blocks and free space.
    pub fn has_walls_of(&self, other: &Self) -> bool {
        (self.origin, self.size, self.border_friction)
            == (other.origin, other.size, other.border_friction)
            && self.walls == other.walls
            && self.blocks == other.blocks
            && self.free_space == other.free_space
    }

    /// Whether the same things stop a robot in both.
    pub fn has_obstacles_of(&self, other: &Self) -> bool {
        self.posts == other.posts && self.has_walls_of(other)
    }

    /// Whether both have the same patches, and share their picture.
    pub fn has_ground_of(&self, other: &Self) -> bool {
        let picture = |world: &Self| world.ground.as_ref().map(Arc::as_ptr);
        self.patches == other.patches && picture(self) == picture(other)
    }

    pub(crate) fn wall_capsules(&self) -> Vec<Capsule> {
        let [left, bottom] = self.origin;
        let [width, height] = self.size;
        let border = [
            [left, bottom],
            [left + width, bottom],
            [left + width, bottom + height],
            [left, bottom + height],
        ];
        let mut capsules = Vec::new();
        let mut add = |points: &[Point], edges: usize, friction: f64| {
            let edges = polygon_edges(points)
                .take(edges)
                .filter(|edge| edge.length() > 0.0);
            capsules.extend(edges.map(|segment| Capsule {
                segment,
                radius: 0.0,
                friction,
            }));
        };
        add(&border, 4, self.border_friction);
        self.walls.iter().for_each(|wall| {
            add(
                &wall.points,
                wall.points.len().saturating_sub(1),
                wall.friction,
            )
        });
        self.blocks
            .iter()
            .for_each(|block| add(&block.points, block.points.len(), block.friction));
        self.free_space
            .iter()
            .for_each(|ring| add(ring, ring.len(), self.border_friction));
        capsules
    }

    pub(crate) fn light_capsules(&self) -> Vec<Capsule> {
        self.lights
            .iter()
            .map(|&at| Capsule::round(at, 0.0, 0.0))
            .collect()
    }

    pub(crate) fn post_capsules(&self) -> Vec<Capsule> {
        self.posts
            .iter()
            .map(|post| Capsule::round(post.at, post.radius, post.friction))
            .collect()
    }
}
