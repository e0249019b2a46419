//! A world in which some lights, posts or patches are still to be drawn, and the drawing of them.

use std::sync::Arc;

use dungbeetle_evolve::seed_from_name;
use dungbeetle_sim::geometry::{Point, Segment, distance};
use dungbeetle_sim::{
    BoxShape, Clearance, GroundPicture, Interval, PatchShape, Placement, Pose, World,
};

use super::zone::{ATTEMPTS, Part, Zone};
use crate::file::invalid::{Checked, Invalid, at_most};
use crate::file::world::{Area, Inside, Spot, WorldSpec};

/// Each drawn post is compared with all the earlier ones.
const MAX_DRAWN_POSTS: usize = 1_000;

#[derive(Clone, Copy, PartialEq)]
enum Fixture {
    Light,
    Post,
    Patch,
}

/// A fixture whose place each instance draws.
struct Drawn {
    fixture: Fixture,
    /// Its position in the world's list of such fixtures.
    index: usize,
    zone: Zone,
}

pub(super) struct Layout {
    /// The world with every fixture, though those that are drawn are not yet in their places.
    pub whole: World,
    /// The world without the drawn posts. Starts are drawn first, so in this one.
    pub bare: World,
    pub inside: Option<Inside>,
    drawn: Vec<Drawn>,
}

/// A body that drawn posts keep clear of.
pub(super) type Body = (BoxShape, Pose);

impl Layout {
    pub fn new(spec: &WorldSpec, ground: Option<Arc<GroundPicture>>) -> Checked<Self> {
        let whole = spec.resolve(ground)?;
        let [low, high] = whole.free_bounds();
        let mut drawn = Vec::new();
        let mut add = |fixture, index, spot| {
            if let Some(Spot::Within(Area { x, y })) = spot {
                let anywhere = |axis: usize| Interval::Between([low[axis], high[axis]]);
                let zone = Zone([
                    x.unwrap_or(anywhere(0)),
                    y.unwrap_or(anywhere(1)),
                    Interval::Fixed(0.0),
                ]);
                drawn.push(Drawn {
                    fixture,
                    index,
                    zone,
                });
            }
        };
        for (index, light) in spec.lights.iter().enumerate() {
            add(Fixture::Light, index, Some(light.at));
        }
        for (index, post) in spec.posts.iter().enumerate() {
            add(Fixture::Post, index, Some(post.at));
        }
        for (index, patch) in spec.patches.iter().enumerate() {
            add(Fixture::Patch, index, patch.at);
        }
        let mut bare = whole.clone();
        let mut spots = spec.posts.iter().map(|post| post.at);
        bare.posts
            .retain(|_| matches!(spots.next(), Some(Spot::At(_))));
        at_most(
            "world.posts",
            whole.posts.len() - bare.posts.len(),
            MAX_DRAWN_POSTS,
            "drawn posts",
        )?;
        Ok(Self {
            whole,
            bare,
            inside: spec.inside,
            drawn,
        })
    }

    /// Whether each instance has a world of its own.
    pub fn varies(&self) -> bool {
        !self.drawn.is_empty()
    }

    /// Returns the number of segments, corners and fixtures in one of its worlds.
    pub fn parts(&self) -> usize {
        let world = &self.whole;
        let corners: usize = world
            .patches
            .iter()
            .map(|patch| patch.shape.points().len())
            .sum();
        world.segments().count() + world.posts.len() + world.lights.len() + corners
    }

    /// Indexes the obstacles for [`Self::draw`].
    pub fn clearance(&self) -> Clearance<'_> {
        let posts = self
            .drawn
            .iter()
            .filter(|drawn| drawn.fixture == Fixture::Post);
        let radii = posts.map(|drawn| self.whole.posts[drawn.index].radius);
        Clearance::new(&self.bare, radii.fold(1.0, f64::max))
    }

    /// Draws the world of the instance with this name. A post stays clear of obstacles and of the
    /// `bodies`, and a patch has its centre in the open. A light may hang anywhere.
    pub fn draw(&self, name: &str, clearance: &Clearance, bodies: &[Body]) -> Checked<World> {
        let seed = seed_from_name(name);
        let mut world = self.whole.clone();
        let mut posts: Vec<(Point, f64)> = Vec::new();
        for drawn in &self.drawn {
            let radius = match drawn.fixture {
                Fixture::Post => world.posts[drawn.index].radius,
                _ => 0.0,
            };
            let is_open = |pose: &Pose| {
                clearance
                    .obstruction(BoxShape::Round { radius }, pose)
                    .is_none()
            };
            let fits = |pose: &Pose| match drawn.fixture {
                Fixture::Light => true,
                Fixture::Patch => is_open(pose),
                Fixture::Post => {
                    is_open(pose) && is_clear_of(pose.at.map(f64::from), radius, bodies, &posts)
                }
            };
            let mut poses =
                (0..ATTEMPTS).map(|attempt| drawn.zone.draw(seed, drawn.stream(), attempt));
            let place = poses
                .find(fits)
                .ok_or_else(|| drawn.refusal(name))?
                .at
                .map(f64::from);
            match drawn.fixture {
                Fixture::Light => world.lights[drawn.index] = place,
                Fixture::Post => {
                    world.posts[drawn.index].at = place;
                    posts.push((place, radius));
                }
                Fixture::Patch => {
                    if let PatchShape::Disc { at, .. } = &mut world.patches[drawn.index].shape {
                        *at = place;
                    }
                }
            }
        }
        Ok(world)
    }
}

/// Returns the bodies of a placement. At the goal there must be room for the robot.
pub(super) fn bodies(
    placement: &Placement,
    world: &World,
    robot_radius: f64,
    has_goal: bool,
) -> Vec<Body> {
    let robot = BoxShape::Round {
        radius: robot_radius,
    };
    let goal = Pose::new(placement.goal.map(f64::from), 0.0);
    let bodies = [
        Some((robot, placement.robot)),
        world.box_shape.map(|shape| (shape, placement.box_pose)),
        has_goal.then_some((robot, goal)),
    ];
    bodies.into_iter().flatten().collect()
}

fn is_clear_of(centre: Point, radius: f64, bodies: &[Body], posts: &[(Point, f64)]) -> bool {
    let point = Segment {
        from: centre,
        to: centre,
    };
    bodies
        .iter()
        .all(|(shape, pose)| shape.gap_to(pose, &point) >= radius)
        && posts
            .iter()
            .all(|&(other, its_radius)| distance(centre, other) >= radius + its_radius)
}

impl Drawn {
    /// Returns the number of its random draws, which come after those of the instance's parts.
    fn stream(&self) -> u64 {
        const KINDS: usize = 3;
        (Part::ALL.len() + KINDS * self.index + self.fixture as usize) as u64
    }

    fn refusal(&self, instance: &str) -> Invalid {
        let (list, name) = match self.fixture {
            Fixture::Light => ("lights", "light"),
            Fixture::Post => ("posts", "post"),
            Fixture::Patch => ("patches", "patch"),
        };
        Invalid::new(
            &format!("world.{list}.{}.at", self.index),
            format!("found no free place for this {name} in instance `{instance}`"),
            "widen its ranges, or use fewer or smaller ones",
        )
    }
}
