use dungbeetle_sim::*;
use rand::{RngExt, SeedableRng};

use crate::scenes::{Random, exact, simulator, wall, with_box};

const MIDDLE: f64 = 500.0;

/// A barrier along x = 500, with one gap in its middle between two wall ends, posts or block
/// corners.
fn barrier(gap: f64, kind: usize, box_shape: Option<BoxShape>) -> World {
    let mut world = World {
        box_shape,
        ..World::empty([1000.0, 1000.0])
    };
    for (side, kind) in [(-1.0, kind % 3), (1.0, kind / 3 % 3)] {
        let at = |x: f64, beyond: f64| [MIDDLE + x, MIDDLE + side * (gap / 2.0 + beyond)];
        world.walls.push(wall(&[at(0.0, 0.0), at(0.0, 600.0)], 0.0));
        match kind {
            1 => world.posts.push(Post {
                at: at(0.0, 9.0),
                radius: 9.0,
                friction: 0.0,
            }),
            2 => world
                .blocks
                .push(wall(&[at(0.0, 0.0), at(-30.0, 80.0), at(30.0, 80.0)], 0.0)),
            _ => {}
        }
    }
    world
}

/// How many of the lanes get the robot, or else the box, to the other side by driving straight at
/// the gap.
fn passes(world: &World, robot: &Robot, step_ms: f64, random: &mut Random) -> usize {
    let mut simulator = simulator(world, robot, step_ms);
    let mut wheels = Wheels::default();
    for lane in 0..LANES {
        let x = random.random_range(330.0..370.0);
        simulator.place(
            lane,
            &with_box([x, MIDDLE, 0.0], [x + 70.0, MIDDLE, 0.0]),
            0,
        );
        wheels.left[lane] = if lane % 2 == 0 {
            10.0
        } else {
            random.random_range(5..10) as f32
        };
        wheels.right[lane] = wheels.left[lane];
    }
    (0..(6000.0 / step_ms) as usize).for_each(|_| simulator.drive(&wheels));
    let body = |end: Placement| {
        if world.box_shape.is_some() {
            end.box_pose
        } else {
            end.robot
        }
    };
    (0..LANES)
        .filter(|&lane| f64::from(body(simulator.state().placement(lane)).at[0]) > MIDDLE)
        .count()
}

#[test]
fn a_body_passes_a_gap_only_if_it_fits() {
    let mut random = Random::seed_from_u64(0);
    let bodies = [
        None,
        Some(BoxShape::Round { radius: 35.0 }),
        Some(BoxShape::Square { side: 64.0 }),
    ];
    for index in 0..270 {
        let robot = exact("khepera");
        let box_shape = bodies[index % 3];
        let width = 2.0 * box_shape.map_or(robot.radius, BoxShape::inner_radius);
        let step_ms = [20.0, 62.5, 150.0, 290.0, 1500.0][index % 5];
        let shortfall = 0.05 * 160f64.powf(random.random());
        let mut through = |gap: f64| {
            passes(
                &barrier(gap, index / 3, box_shape),
                &robot,
                step_ms,
                &mut random,
            )
        };
        assert_eq!(
            through(width - shortfall),
            0,
            "{box_shape:?}, {shortfall} mm short, steps of {step_ms} ms"
        );
        assert_eq!(
            through(width + 0.05),
            LANES,
            "{box_shape:?}, steps of {step_ms} ms"
        );
    }
}

#[test]
fn a_slow_robot_goes_as_far_wherever_it_is() {
    // A small world far from 0, and the far corner of a huge one.
    for (origin, side, start) in [
        (0.0, 2000.0, 500.0),
        (-480_000.0, 2000.0, -479_500.0),
        (0.0, 499_000.0, 490_000.0),
    ] {
        let world = World {
            origin: [origin; 2],
            ..World::empty([side; 2])
        };
        let mut simulator = simulator(&world, &exact("khepera"), 5.0);
        simulator.place(0, &Placement::of_robot(Pose::new([start; 2], 8.0)), 0);
        (0..2000).for_each(|_| simulator.drive(&Wheels::splat(1.0, 1.0)));
        let moved = simulator
            .state()
            .placement(0)
            .robot
            .at
            .map(|part| f64::from(part) - start);
        let (sin, cos) = 8f64.to_radians().sin_cos();
        assert!(
            (moved[0] - 80.0 * cos).abs() < 0.1 && (moved[1] - 80.0 * sin).abs() < 0.1,
            "{moved:?} from {start}"
        );
    }
}
