use dungbeetle_sim::*;

use crate::scenes::exact;

/// Two steps at full speed from 37 mm before a wall: the first readings, and the pose after each
/// step.
fn episode(variation: &RobotVariation, seed: u64) -> (Vec<f32>, [Pose; 2]) {
    let model = Model::new(
        &World::empty([120.0, 110.0]),
        &exact("khepera-sim2"),
        62.5,
        InstructionSet::best(),
    );
    let mut simulator = Simulator::new(model.with_variation(variation).into());
    simulator.place(3, &Placement::of_robot(Pose::new([58.5, 55.0], 0.0)), seed);
    simulator.sense();
    let readings = simulator.state().readings[..8]
        .iter()
        .map(|lanes| lanes[3])
        .collect();
    let poses = [0; 2].map(|_| {
        simulator.drive(&Wheels::splat(10.0, 10.0));
        simulator.state().placement(3).robot
    });
    (readings, poses)
}

#[test]
fn a_fixed_mismatch_has_its_exact_effect() {
    let (readings, poses) = episode(
        &RobotVariation {
            wheel_bias: Some(Interval::Fixed(0.1)),
            ir_gains: vec![1.0, 1.0, 0.5],
            dead_ir: vec![3],
            ..RobotVariation::default()
        },
        0,
    );
    assert_eq!(readings[2..4], [140.0, 0.0]);
    assert!((poses[0].degrees().to_radians() - (11.0 - 9.0) / 100.0).abs() < 1e-6);
    let (_, poses) = episode(
        &RobotVariation {
            delay_chance: 1.0,
            ..RobotVariation::default()
        },
        0,
    );
    assert_eq!(poses.map(|pose| pose.at[0]), [58.5, 63.5]);
}

#[test]
fn draws_follow_their_ranges_and_chances() {
    let variation = RobotVariation {
        ir_gain: Some(Interval::Between([0.5, 1.5])),
        dead_ir_chance: 0.5,
        delay_chance: 0.25,
        ..RobotVariation::default()
    };
    let episodes: Vec<_> = (0..1000).map(|seed| episode(&variation, seed)).collect();
    let count = |test: fn(&(Vec<f32>, [Pose; 2])) -> bool| {
        episodes.iter().filter(|episode| test(episode)).count()
    };
    assert!((450..550).contains(&count(|(readings, _)| readings.contains(&0.0))));
    assert!((210..290).contains(&count(|(_, poses)| poses[0].at[0] == 58.5)));
    assert!((420..520).contains(&count(|(readings, _)| readings[2] > 280.0)));
    assert_eq!(
        count(|(readings, _)| readings[2] != 0.0 && !(140.0..=420.0).contains(&readings[2])),
        0
    );
    assert!(count(|(readings, _)| readings[2] == readings[3]) < 20);
}

#[test]
fn a_robot_that_halts_on_contact_never_moves_again() {
    let robot = Robot {
        halts_on_contact: true,
        ..exact("khepera-sim2")
    };
    let mut simulator = crate::scenes::simulator(&World::empty([120.0, 120.0]), &robot, 62.5);
    simulator.place(0, &Placement::of_robot(Pose::new([60.0, 60.0], 0.0)), 0);
    for command in [[10.0; 9], [-10.0; 9]].concat() {
        simulator.drive(&Wheels::splat(command, command));
    }
    assert_eq!(
        (
            simulator.state().placement(0).robot.at,
            simulator.state().bumped[0]
        ),
        ([92.5, 60.0], 1.0)
    );
}
