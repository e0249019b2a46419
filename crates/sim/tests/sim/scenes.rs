//! Seeded random worlds and drives.

use dungbeetle_sim::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub type Random = ChaCha8Rng;

pub fn exact(model: &str) -> Robot {
    Robot {
        noise: 0.0,
        ..Robot::model(model).unwrap()
    }
}

/// A built-in robot with every other kind of sensor added.
pub fn equipped(model: usize) -> Robot {
    let lasers = [([0.0, 0.0], -45.0), ([0.0, 0.0], 130.0), ([10.0, 5.0], 0.0)];
    Robot {
        lasers: lasers
            .map(|(at, direction)| Laser {
                at,
                direction,
                range: 200.0,
            })
            .to_vec(),
        laser_noise: 0.02,
        bumpers: [40.0, -100.0]
            .map(|direction| Bumper {
                direction,
                width: 110.0,
            })
            .to_vec(),
        compass: true,
        ..Robot::model(ROBOT_MODELS[model].0).unwrap()
    }
}

pub fn wall(points: &[[f64; 2]], friction: f64) -> Outline {
    Outline {
        points: points.to_vec(),
        friction,
    }
}

pub fn simulator(world: &World, robot: &Robot, step_ms: f64) -> Simulator {
    Simulator::new(Model::new(world, robot, step_ms, InstructionSet::best()).into())
}

pub fn with_box(robot: [f64; 3], box_pose: [f64; 3]) -> Placement {
    let pose = |[x, y, degrees]: [f64; 3]| Pose::new([x, y], degrees);
    Placement {
        box_pose: pose(box_pose),
        ..Placement::of_robot(pose(robot))
    }
}

pub struct Scene {
    pub world: World,
    pub random: Random,
}

impl Scene {
    /// A crowded world with walls at all angles, sharp corners, blocks, posts and lights.
    pub fn new(seed: u64, box_shape: Option<BoxShape>) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let origin = [
            random.random_range(-900.0..900.0),
            random.random_range(-900.0..900.0),
        ];
        let mut world = World {
            origin,
            box_shape,
            border_friction: 0.4,
            ..World::empty([700.0, 600.0])
        };
        for index in 0..13 {
            let centre = [
                origin[0] + random.random_range(0.0..700.0),
                origin[1] + random.random_range(0.0..600.0),
            ];
            let friction = [0.0, 0.3, 2.0][random.random_range(0..3)];
            let spread = if index < 4 { 220.0 } else { 70.0 };
            let points =
                [0; 3].map(|_| centre.map(|part| part + random.random_range(-spread..spread)));
            match index {
                0..4 => world.walls.push(wall(&points, friction)),
                4..6 => world.blocks.push(wall(&points, friction)),
                6..10 => world.posts.push(Post {
                    at: centre,
                    radius: random.random_range(2.0..30.0),
                    friction,
                }),
                _ => world.lights.push(centre),
            }
        }
        Self { world, random }
    }

    /// A free start, with the box a little ahead of the robot.
    pub fn start(&mut self, robot: &Robot) -> Placement {
        let clearance = Clearance::new(&self.world, 100.0);
        loop {
            let [x, y] = [0, 1].map(|axis| {
                self.world.origin[axis] + self.random.random_range(0.0..self.world.size[axis])
            });
            let heading: f64 = self.random.random_range(0.0..360.0);
            let (sin, cos) = (heading + self.random.random_range(-20.0..20.0))
                .to_radians()
                .sin_cos();
            let away = robot.radius
                + self.world.box_shape.map_or(0.0, BoxShape::outer_radius)
                + self.random.random_range(0.0..20.0);
            let start = with_box(
                [x, y, heading],
                [
                    x + away * cos,
                    y + away * sin,
                    self.random.random_range(0.0..90.0),
                ],
            );
            if clearance
                .obstruction(
                    BoxShape::Round {
                        radius: robot.radius,
                    },
                    &start.robot,
                )
                .is_none()
                && self
                    .world
                    .box_shape
                    .is_none_or(|shape| clearance.obstruction(shape, &start.box_pose).is_none())
            {
                return start;
            }
        }
    }

    /// A simulator with a different start in each lane.
    pub fn simulator(&mut self, robot: &Robot, step_ms: f64) -> Simulator {
        let mut simulator = simulator(&self.world, robot, step_ms);
        (0..LANES).for_each(|lane| simulator.place(lane, &self.start(robot), lane as u64));
        simulator
    }

    /// Mostly full speed ahead, so that things get rammed.
    pub fn wheels(&mut self) -> Wheels {
        let mut command = || {
            Lanes([0; LANES].map(|_| {
                if self.random.random_bool(0.7) {
                    10.0
                } else {
                    self.random.random_range(-10..=10) as f32
                }
            }))
        };
        Wheels {
            left: command(),
            right: command(),
        }
    }
}

pub const SHAPES: [Option<BoxShape>; 4] = [
    None,
    Some(BoxShape::Round { radius: 20.0 }),
    Some(BoxShape::Round { radius: 4.0 }),
    Some(BoxShape::Square { side: 50.0 }),
];
