use dungbeetle_sim::*;

use crate::scenes::{SHAPES, Scene, equipped, exact, wall};

fn snapshot(simulator: &Simulator, lane: usize) -> (Placement, Vec<f32>) {
    let state = simulator.state();
    (
        state.placement(lane),
        state
            .readings
            .iter()
            .chain([&state.bumped, &state.pushing])
            .map(|lanes| lanes[lane])
            .collect(),
    )
}

#[test]
fn an_episode_is_the_same_alone_in_another_lane_on_another_instruction_set() {
    let sets = InstructionSet::available();
    println!(
        "compares {:?}",
        sets.iter().map(|set| set.name()).collect::<Vec<_>>()
    );
    for seed in 0..4 * ROBOT_MODELS.len() {
        let robot = equipped(seed / 4);
        let mut scene = Scene::new(seed as u64, SHAPES[seed % 4]);
        let mut batch = scene.simulator(&robot, 100.0);
        let mut alone: Vec<_> = (0..LANES)
            .map(|lane| {
                let instruction_set = sets[lane % sets.len()];
                let mut simulator =
                    Simulator::new(Model::new(&scene.world, &robot, 100.0, instruction_set).into());
                simulator.place(5, &batch.state().placement(lane), lane as u64);
                simulator
            })
            .collect();
        for step in 0..200 {
            let wheels = scene.wheels();
            batch.drive(&wheels);
            batch.sense();
            for (lane, simulator) in alone.iter_mut().enumerate() {
                simulator.drive(&Wheels::splat(wheels.left[lane], wheels.right[lane]));
                simulator.sense();
                assert_eq!(
                    snapshot(simulator, 5),
                    snapshot(&batch, lane),
                    "seed {seed}, step {step}, lane {lane}"
                );
            }
        }
    }
}

/// What a robot reads and where it gets to in one step: alone, and beside another.
fn alone_and_beside(
    world: &World,
    robot: &Robot,
    own: Pose,
    other: Pose,
) -> [(Placement, Vec<f32>); 2] {
    [&[own][..], &[own, other]].map(|poses| {
        let mut simulator = crate::scenes::simulator(world, robot, 62.5);
        (0..LANES).for_each(|lane| {
            simulator.place(lane, &Placement::of_robot(poses[lane % poses.len()]), 0)
        });
        simulator.sense();
        simulator.drive(&Wheels::splat(10.0, 10.0));
        snapshot(&simulator, 0)
    })
}

#[test]
fn a_large_post_stops_a_robot_whatever_else_is_near() {
    let posts = vec![Post {
        at: [3000.0, 3000.0],
        radius: 2000.0,
        friction: 0.0,
    }];
    for wall_at in [3028.0, 3040.0, 3070.0] {
        let walls = vec![wall(&[[500.0, wall_at], [990.0, wall_at]], 0.0)];
        let world = World {
            posts: posts.clone(),
            walls,
            ..World::empty([6000.0, 6000.0])
        };
        let poses = [[967.6, 3000.0], [967.6, wall_at - 28.0]].map(|at| Pose::new(at, 0.0));
        for (end, readings) in alone_and_beside(&world, &exact("khepera"), poses[0], poses[1]) {
            assert!(
                (end.robot.at[0] - 972.5).abs() < 0.01 && readings[readings.len() - 2] == 1.0,
                "{end:?}"
            );
        }
    }
}

#[test]
fn readings_at_the_edge_of_their_reach_do_not_depend_on_a_neighbour() {
    let lasers = vec![Laser {
        at: [0.0; 2],
        direction: 0.0,
        range: 30_000.0,
    }];
    let bumpers = vec![Bumper {
        direction: 0.0,
        width: 360.0,
    }];
    let robot = Robot {
        lasers,
        bumpers,
        ..exact("khepera")
    };
    for index in 0..200 {
        let nudge = f64::from(index) / 200.0;
        let posts = vec![Post {
            at: [30_111.0 + 3.0 * nudge, 500.0],
            radius: 10.0,
            friction: 0.0,
        }];
        let walls = vec![wall(
            &[[100.0 * nudge, 528.0 - 1e-4 * nudge], [900.0, 528.0]],
            0.0,
        )];
        let world = World {
            posts,
            walls,
            ..World::empty([40_000.0, 1000.0])
        };
        let [alone, beside] = alone_and_beside(
            &world,
            &robot,
            Pose::new([100.0, 500.0], 0.0),
            Pose::new([200.0, 500.3], 0.0),
        );
        assert_eq!(alone, beside);
        assert_eq!(alone.1[robot.channels(Sense::Laser).start], 30_000.0);
    }
}
