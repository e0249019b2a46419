//! The simulator's rules again: scalar, in `f64`, in the world's frame, with angles, and with no
//! index.

use dungbeetle_sim::{BoxShape, Channel, Placement, Pose, Ray, Robot, Sense, World};

pub type Point = [f64; 2];

pub fn at(pose: &Pose) -> Point {
    pose.at.map(f64::from)
}

pub fn angle(pose: &Pose) -> f64 {
    f64::from(pose.heading[1]).atan2(pose.heading[0].into())
}

pub fn toward(from: Point, radians: f64, length: f64) -> Point {
    [
        from[0] + length * radians.cos(),
        from[1] + length * radians.sin(),
    ]
}

pub fn apart(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn bearing(from: Point, to: Point) -> f64 {
    (to[1] - from[1]).atan2(to[0] - from[0])
}

/// A wall, or a post if it has a radius.
#[derive(Clone, Copy)]
pub struct Solid {
    pub ends: [Point; 2],
    pub radius: f64,
    pub friction: f64,
}

impl Solid {
    pub fn nearest(&self, point: Point) -> Point {
        let [a, b] = self.ends;
        let along = apart(a, point) * (bearing(a, point) - bearing(a, b)).cos();
        toward(a, bearing(a, b), along.clamp(0.0, apart(a, b)))
    }

    pub fn gap(&self, point: Point) -> f64 {
        apart(point, self.nearest(point)) - self.radius
    }

    /// How far a ray goes before it hits.
    pub fn hit(&self, origin: Point, radians: f64) -> Option<f64> {
        let [[x0, y0], [x1, y1]] = self
            .ends
            .map(|end| toward([0.0; 2], bearing(origin, end) - radians, apart(origin, end)));
        let distance = if self.radius > 0.0 {
            x0 - (self.radius.powi(2) - y0 * y0).sqrt()
        } else if y0 * y1 <= 0.0 {
            x0 + (x1 - x0) * y0 / (y0 - y1)
        } else {
            return None;
        };
        (distance >= 0.0).then_some(distance)
    }
}

fn chain(points: &[Point], closed: bool, friction: f64) -> Vec<Solid> {
    let count = points.len() - usize::from(!closed);
    (0..count)
        .map(|index| Solid {
            ends: [points[index], points[(index + 1) % points.len()]],
            radius: 0.0,
            friction,
        })
        .collect()
}

pub fn fixed(world: &World) -> Vec<Solid> {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let border = corners.map(|corner: Point| {
        [0, 1].map(|axis| world.origin[axis] + corner[axis] * world.size[axis])
    });
    let mut solids = chain(&border, true, world.border_friction);
    solids.extend(
        world
            .walls
            .iter()
            .flat_map(|wall| chain(&wall.points, false, wall.friction)),
    );
    solids.extend(
        world
            .blocks
            .iter()
            .flat_map(|block| chain(&block.points, true, block.friction)),
    );
    solids.extend(world.posts.iter().map(|post| Solid {
        ends: [post.at; 2],
        radius: post.radius,
        friction: post.friction,
    }));
    solids
}

/// The box, made smaller all round by `shrink`.
pub fn box_solids(world: &World, pose: &Pose, shrink: f64) -> Vec<Solid> {
    match world.box_shape {
        None => Vec::new(),
        Some(BoxShape::Round { radius }) => vec![Solid {
            ends: [at(pose); 2],
            radius: radius - shrink,
            friction: 0.0,
        }],
        Some(BoxShape::Square { side }) => {
            let corner = |degrees: f64| {
                toward(
                    at(pose),
                    angle(pose) + degrees.to_radians(),
                    (side - 2.0 * shrink) / 2f64.sqrt(),
                )
            };
            chain(&[45.0, 135.0, 225.0, 315.0].map(corner), true, 0.0)
        }
    }
}

pub fn interpolate(points: &[[f64; 2]], distance: f64, stepped: bool) -> Option<f64> {
    let index = points.iter().position(|point| distance <= point[0])?;
    let [d0, v0] = points[index.saturating_sub(1)];
    let [d1, v1] = points[index];
    Some(if stepped || index == 0 {
        v1
    } else {
        v0 + (v1 - v0) * (distance - d0) / (d1 - d0)
    })
}

/// Every reading without noise, for a robot at `centre`.
pub fn readings(
    world: &World,
    robot: &Robot,
    centre: Point,
    heading: f64,
    now: &Placement,
) -> Vec<f64> {
    let solids = [fixed(world), box_solids(world, &now.box_pose, 0.0)].concat();
    let read = |channel: &Channel| {
        let (around, out) = (bearing([0.0; 2], channel.at), apart([0.0; 2], channel.at));
        let origin = toward(centre, heading + around, out.min(robot.radius - 0.3));
        let facing = heading + channel.direction.to_radians();
        let cast = |radians: f64| {
            solids
                .iter()
                .filter_map(|solid| solid.hit(origin, radians))
                .fold(f64::INFINITY, f64::min)
        };
        let off_axis = |from: Point, to: Point| (bearing(from, to) - facing).cos().acos();
        match channel.sense {
            Sense::Infrared => {
                let forward = out * (around - channel.direction.to_radians()).cos();
                let inset = if robot.ir_from_rim {
                    robot.radius - forward
                } else {
                    0.0
                };
                let response = |ray: &Ray| {
                    interpolate(
                        &ray.response,
                        cast(facing + ray.angle.to_radians()) - inset,
                        ray.stepped,
                    )
                };
                robot
                    .ir_rays
                    .iter()
                    .filter_map(response)
                    .sum::<f64>()
                    .min(robot.ir_max)
            }
            Sense::Light => {
                let brightness = world.lights.iter().filter_map(|&light| {
                    let head_on =
                        500.0 - interpolate(&robot.lux_response, apart(origin, light), false)?;
                    (off_axis(origin, light) < 60f64.to_radians())
                        .then(|| head_on * (1.5 * off_axis(origin, light)).cos())
                });
                (500.0 - brightness.sum::<f64>()).max(50.0)
            }
            Sense::Laser => cast(facing).min(channel.idle),
            Sense::Bumper => {
                // Only the box's nearest side counts.
                let nearest_side = box_solids(world, &now.box_pose, 0.0)
                    .into_iter()
                    .min_by(|a, b| a.gap(centre).total_cmp(&b.gap(centre)));
                let mut touched = fixed(world)
                    .into_iter()
                    .chain(nearest_side)
                    .filter(|solid| solid.gap(centre) < robot.radius + 0.5);
                touched
                    .any(|solid| {
                        off_axis(centre, solid.nearest(centre))
                            <= (channel.width / 2.0).to_radians()
                    })
                    .into()
            }
            Sense::Ground | Sense::Variable => unreachable!("these robots have none"),
            Sense::Compass => off_axis(centre, now.goal.map(f64::from)).cos(),
        }
    };
    robot.channel_list().iter().map(read).collect()
}

/// Puts a disc that moved from `from` to `to` back outside the solid that it is deepest in, up to
/// three times.
fn slide(solids: &[Solid], radius: f64, from: Point, mut to: Point) -> Point {
    for ignored in [0.0, 0.02, 0.02] {
        let solid = solids
            .iter()
            .min_by(|a, b| a.gap(to).total_cmp(&b.gap(to)))
            .unwrap();
        let depth = radius - solid.gap(to);
        if depth > ignored {
            let outward = bearing(solid.nearest(to), to);
            let slip = apart(from, to) * (bearing(from, to) - outward).sin();
            let held = slip.abs().min(solid.friction * depth).copysign(slip);
            to = toward(
                toward(to, outward, depth),
                outward + std::f64::consts::FRAC_PI_2,
                -held,
            );
        }
    }
    to
}

/// One step of 62.5 ms without noise: the robot's centre, its heading, and the round box's centre.
pub fn step(
    world: &World,
    robot: &Robot,
    before: &Placement,
    [left, right]: [f64; 2],
) -> (Point, f64, Point) {
    let solids = fixed(world);
    let turn = (right - left) * 0.5 / robot.wheel_base;
    let from = at(&before.robot);
    let box_from = at(&before.box_pose);
    let mut to = slide(
        &solids,
        robot.radius,
        from,
        toward(
            from,
            angle(&before.robot) + turn / 2.0,
            (left + right) / 4.0,
        ),
    );
    let mut box_to = box_from;
    let overlaps =
        |centre: Point, radius: f64| solids.iter().any(|solid| solid.gap(centre) < radius - 0.25);
    let mut stalled = overlaps(to, robot.radius) || apart(from, to) > 5.75;
    if let Some(BoxShape::Round { radius }) = world.box_shape
        && apart(to, box_from) < robot.radius + radius
    {
        let touching = robot.radius + radius;
        box_to = slide(
            &solids,
            radius,
            box_from,
            toward(to, bearing(to, box_from), touching),
        );
        let depth = touching - apart(to, box_to);
        if depth > 1e-9 {
            let approach = (bearing(from, to) - bearing(to, box_to)).cos().max(1e-9);
            to = toward(
                to,
                bearing(to, from),
                (depth / approach).min(apart(from, to)),
            );
        }
        stalled |= overlaps(box_to, radius)
            || apart(to, box_to) < touching - 0.25
            || apart(box_from, box_to) > 5.75;
    }
    let heading = angle(&before.robot) + turn;
    if stalled || overlaps(to, robot.radius) || apart(from, to) > 5.75 {
        (from, heading, box_from)
    } else {
        (to, heading, box_to)
    }
}
