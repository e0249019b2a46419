//! The worlds that episodes take place in, each compiled into indexes of what stands in it.

use std::sync::Arc;

use fearless_simd_macros::simd;

use crate::frame::LocalFrame;
use crate::gates;
use crate::geometry::{Capsule, Segment};
use crate::ground::Ground;
use crate::lanes::{LANES, Lanes, Points, Span};
use crate::motion::Contact;
use crate::neighbours::{CapsuleIndex, SceneIndexes};
use crate::world::World;

/// A grid cell is at least this many steps wide. Smaller cells have shorter lists, but a robot
/// leaves them sooner.
const STEPS_PER_CELL: f64 = 8.0;

/// What the indexes must know of the robot.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    pub contact: &'a Contact,
    pub robot_radius: f64,
    pub max_travel: f64,
    pub of_rays: f32,
    pub of_light_sensors: f32,
}

/// For each kind of thing, its index in each scene.
#[derive(Debug)]
pub(crate) struct Scenes {
    pub walls: SceneIndexes,
    pub posts: SceneIndexes,
    pub lights: SceneIndexes,
    pub robot_gates: SceneIndexes,
    pub box_gates: SceneIndexes,
    pub grounds: Grounds,
}

/// The floor of each scene.
#[derive(Debug)]
pub(crate) struct Grounds(Vec<Arc<Ground>>);

/// Builds something for each world, or shares that of the world before if `is_same` holds for them.
fn for_each<T>(
    worlds: &[World],
    is_same: fn(&World, &World) -> bool,
    build: impl Fn(&World) -> T,
) -> Vec<Arc<T>> {
    let mut built = Vec::new();
    for alike in worlds.chunk_by(|a, b| (a.origin, a.size) == (b.origin, b.size) && is_same(a, b)) {
        built.extend(std::iter::repeat_n(Arc::new(build(&alike[0])), alike.len()));
    }
    built
}

impl Scenes {
    pub fn new(worlds: &[World], frame: LocalFrame, reach: Reach) -> Self {
        let in_frame = |mut capsules: Vec<Capsule>| {
            for Capsule { segment, .. } in &mut capsules {
                *segment = Segment {
                    from: frame.local(segment.from),
                    to: frame.local(segment.to),
                };
            }
            capsules
        };
        let area = |world: &World| [frame.local(world.origin), world.size];
        let index = |world: &World, capsules: &[Capsule], reach_mm: f32| {
            let reach_mm = f64::from(reach_mm);
            let cell = (STEPS_PER_CELL * reach.max_travel).max(reach_mm / 2.0);
            CapsuleIndex::new(capsules, area(world), reach_mm, cell)
        };
        let obstacle_reach = reach.of_rays.max(reach.contact.reach);
        let walls = |world: &World| index(world, &in_frame(world.wall_capsules()), obstacle_reach);
        let posts = |world: &World| index(world, &in_frame(world.post_capsules()), obstacle_reach);
        let lights = |world: &World| {
            index(
                world,
                &in_frame(world.light_capsules()),
                reach.of_light_sensors,
            )
        };
        let gates = |world: &World, radius: Option<f64>| {
            let find = |radius: f64| {
                let obstacles = in_frame([world.wall_capsules(), world.post_capsules()].concat());
                gates::find(
                    &obstacles,
                    area(world),
                    reach.contact.narrowest_jump(radius),
                    2.0 * radius,
                )
            };
            index(
                world,
                &radius.map(find).unwrap_or_default(),
                reach.contact.reach,
            )
        };
        let robot_gates = |world: &World| gates(world, Some(reach.robot_radius));
        let box_gates =
            |world: &World| gates(world, world.box_shape.map(|shape| shape.inner_radius()));
        let ground = |world: &World| Ground::new(world, frame, worlds.len());
        Self {
            walls: for_each(worlds, World::has_walls_of, walls).into(),
            posts: for_each(worlds, |a, b| a.posts == b.posts, posts).into(),
            lights: for_each(worlds, |a, b| a.lights == b.lights, lights).into(),
            robot_gates: for_each(worlds, World::has_obstacles_of, robot_gates).into(),
            box_gates: for_each(worlds, World::has_obstacles_of, box_gates).into(),
            grounds: Grounds(for_each(worlds, World::has_ground_of, ground)),
        }
    }
}

impl Grounds {
    /// Returns the shade at a point in each of the span's lanes, in that lane's scene.
    #[simd]
    pub fn shades<S: Span>(&self, span: S, scenes: &[u32; LANES], points: &Points) -> Lanes {
        let mut shades = Lanes::default();
        let lanes = span.lanes();
        let ground = |scene: u32| &self.0[scene as usize];
        let first = scenes[lanes.start];
        let differences = scenes[lanes.clone()]
            .iter()
            .fold(0, |bits, scene| bits | (scene ^ first));
        if differences == 0 {
            ground(first).shades(span, lanes, points, &mut shades);
            return shades;
        }
        let mut start = lanes.start;
        for alike in scenes[lanes].chunk_by(|&a, &b| Arc::ptr_eq(ground(a), ground(b))) {
            ground(alike[0]).shades(span, start..start + alike.len(), points, &mut shades);
            start += alike.len();
        }
        shades
    }
}
