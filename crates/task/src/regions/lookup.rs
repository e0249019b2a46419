//! Finds the region of a point or of a box.

use dungbeetle_sim::geometry::{Point, Segment, direction};
use dungbeetle_sim::{BoxShape, Clearance, Pose, World};

use super::fences::{Fences, Region};
use super::gaps::{self, Obstacle, Tangled};

/// Places around a point are tried on this many circles, in this many directions.
const CIRCLES: u32 = 8;
const DIRECTIONS: u32 = 24;

/// A region, and a place in it where the robot fits.
pub type Found = (Region, Point);

/// The regions of one world, for one size of robot.
pub struct Regions<'a> {
    pub(super) world: &'a World,
    pub(super) radius: f64,
    pub(super) clearance: Clearance<'a>,
    pub(super) fences: Fences,
}

impl<'a> Regions<'a> {
    /// Finds the regions for a robot of this radius.
    pub fn new(world: &'a World, radius: f64) -> Result<Self, Tangled> {
        let reach = radius - Clearance::SLACK_MM;
        let walls = world.segments().map(|segment| Obstacle { segment, reach });
        let posts = world.posts.iter().map(|post| Obstacle {
            segment: Segment {
                from: post.at,
                to: post.at,
            },
            reach: reach + post.radius,
        });
        let obstacles = gaps::distinct(walls.chain(posts).collect());
        let fences = Fences::new(world, &obstacles, &gaps::too_narrow(world, &obstacles)?);
        Ok(Self {
            world,
            radius,
            clearance: Clearance::new(world, radius),
            fences,
        })
    }

    /// Returns the region of a point, or `None` where the robot does not fit.
    pub fn at(&self, point: Point) -> Option<Region> {
        let pose = Pose::new(point, 0.0);
        let body = BoxShape::Round {
            radius: self.radius,
        };
        let fits = self.clearance.obstruction(body, &pose).is_none();
        fits.then(|| self.fences.region(pose.at.map(f64::from)))
    }

    /// Returns the region of a point together with the point, if the robot fits there.
    pub fn find(&self, point: Point) -> Option<Found> {
        Some((self.at(point)?, point))
    }

    /// Returns the region of a point that may be too near a wall for the robot's centre. A point in
    /// a wall or a narrow niche has none.
    pub fn beside(&self, point: Point) -> Option<Found> {
        if let Some(found) = self.find(point) {
            return Some(found);
        }
        if self.obstruction(point).is_some() {
            return None;
        }
        let in_sight = |place: &Point| {
            self.clearance.is_clear(&Segment {
                from: point,
                to: *place,
            })
        };
        around(point, 2.0 * self.radius)
            .filter(in_sight)
            .find_map(|place| self.find(place))
    }

    /// Says why the point itself is not on the floor, in words that can follow its name.
    pub fn obstruction(&self, point: Point) -> Option<&'static str> {
        let dot = BoxShape::Round {
            radius: 2.0 * Clearance::SLACK_MM,
        };
        self.clearance.obstruction(dot, &Pose::new(point, 0.0))
    }

    /// Returns the region of a box that is clear of obstacles. It has none if the robot cannot
    /// touch it, or if it stands in a gap between two regions.
    pub fn of_box(&self, shape: BoxShape, centre: Point) -> Option<Found> {
        if let Some(found) = self.find(centre) {
            return Some(found);
        }
        // No wall can lie between two discs that overlap and are both clear.
        let places = around(centre, self.radius + shape.inner_radius());
        let mut touching = places.filter_map(|place| self.find(place));
        let nearest = touching.next()?;
        touching
            .all(|(region, _)| region == nearest.0)
            .then_some(nearest)
    }

    /// Returns the corners of a rectangle that holds the region.
    pub fn bounds(&self, (region, place): Found) -> [Point; 2] {
        let [low, high] = self.world.free_bounds();
        [low, high].map(|corner| {
            [0, 1].map(|axis| self.fences.end(region, axis, place[axis], corner[axis]))
        })
    }
}

/// Returns places up to `distance` from a point, nearest first.
fn around(point: Point, distance: f64) -> impl Iterator<Item = Point> {
    (1..=CIRCLES).flat_map(move |circle| {
        let length = distance * f64::from(circle) / f64::from(CIRCLES);
        (0..DIRECTIONS).map(move |turn| {
            let way = direction(360.0 * f64::from(turn) / f64::from(DIRECTIONS));
            [point[0] + length * way[0], point[1] + length * way[1]]
        })
    })
}
