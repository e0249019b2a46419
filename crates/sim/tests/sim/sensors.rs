use dungbeetle_sim::*;
use rand::{RngExt, SeedableRng};

use crate::reference::{self, angle, at};
use crate::scenes::{Random, SHAPES, Scene, equipped, exact, simulator, wall};

#[test]
fn readings_agree_with_the_reference_in_random_worlds() {
    let mut compared = 0;
    let mut active = 0;
    let mut ambiguous = 0;
    for seed in 0..8 * ROBOT_MODELS.len() {
        let robot = Robot {
            noise: 0.0,
            ..equipped(seed / 8)
        };
        let mut scene = Scene::new(seed as u64, SHAPES[seed % 4]);
        let mut simulator = scene.simulator(&robot, 62.5);
        for step in 0..40 {
            simulator.drive(&scene.wheels());
            simulator.sense();
            for lane in (step % 4..LANES).step_by(4) {
                let now = simulator.state().placement(lane);
                let [x, y] = at(&now.robot);
                // A ray that grazes an edge or a step of the response may fall on either side of
                // it.
                let nudged = [
                    [0.0, 0.0],
                    [0.02, 0.0],
                    [-0.02, 0.0],
                    [0.0, 0.02],
                    [0.0, -0.02],
                ]
                .map(|[dx, dy]| {
                    reference::readings(
                        &scene.world,
                        &robot,
                        [x + dx, y + dy],
                        angle(&now.robot),
                        &now,
                    )
                });
                for (channel, reading) in simulator.state().readings.iter().enumerate() {
                    let low = nudged
                        .iter()
                        .map(|all| all[channel])
                        .fold(f64::MAX, f64::min);
                    let high = nudged
                        .iter()
                        .map(|all| all[channel])
                        .fold(f64::MIN, f64::max);
                    let reading = f64::from(reading[lane]);
                    let rounding = if channel < robot.channels(Sense::Laser).start {
                        0.6
                    } else {
                        0.004
                    };
                    assert!(
                        (low - rounding..=high + rounding).contains(&reading),
                        "seed {seed}, channel {channel}: {reading}, not {low} to {high}"
                    );
                    compared += 1;
                    active += usize::from(reading != 0.0 && reading != 500.0);
                    ambiguous += usize::from(high - low > 15.0);
                }
            }
        }
    }
    assert!(
        active > compared / 4 && ambiguous < compared / 100,
        "{active} active, {ambiguous} ambiguous of {compared}"
    );
}

/// The readings of a robot whose centre is `distance` short of the east wall.
fn facing_wall(robot: &Robot, distance: f64, heading: f64) -> Vec<f32> {
    let mut simulator = simulator(&World::empty([1000.0, 1000.0]), robot, 62.5);
    simulator.place(
        0,
        &Placement::of_robot(Pose::new([1000.0 - distance, 500.0], heading)),
        0,
    );
    simulator.sense();
    simulator
        .state()
        .readings
        .iter()
        .map(|reading| reading[0])
        .collect()
}

#[test]
fn khepera_sim2_reads_what_the_original_simulator_reads() {
    for (distance, expected) in [
        (5.0, 1023.0),
        (26.0, 1023.0),
        (30.0, 770.0),
        (37.0, 280.0),
        (43.0, 160.0),
        (57.0, 40.0),
        (59.0, 0.0),
    ] {
        assert_eq!(
            facing_wall(&exact("khepera-sim2"), 24.5 + distance, 0.0)[2],
            expected,
            "at {distance} mm"
        );
    }
}

#[test]
fn khepera_fits_the_hardware_at_and_between_the_measured_gaps() {
    let robot = exact("khepera");
    let measured = [
        [5.0, 1023.0],
        [9.0, 1023.0],
        [17.0, 1023.0],
        [21.0, 825.0],
        [25.0, 419.0],
        [33.0, 24.0],
        [37.0, 4.0],
    ];
    for (sensor, mount) in robot.ir.iter().enumerate() {
        let reading = |gap: f64, turn: f64| {
            f64::from(facing_wall(&robot, 27.5 + gap, turn - mount.direction)[sensor])
        };
        for gap in (5..=37).map(f64::from) {
            let expected = reference::interpolate(&measured, gap, false).unwrap();
            assert!(
                (reading(gap, 0.0) - expected).abs() < 100.0,
                "sensor {sensor} at {gap} mm"
            );
        }
        for (gap, expected) in [
            (5.0, 106.0),
            (9.0, 95.0),
            (13.0, 80.5),
            (17.0, 66.0),
            (21.0, 51.0),
            (25.0, 42.0),
        ] {
            let sweep: Vec<_> = (-90..90).map(|turn| reading(gap, turn.into())).collect();
            let peak = sweep.iter().copied().fold(0.0, f64::max);
            let width = sweep.iter().filter(|&&value| value > peak / 2.0).count() as f64;
            assert!(
                (width - expected).abs() < 15.0,
                "sensor {sensor} at {gap} mm is {width} degrees wide"
            );
        }
    }
}

#[test]
fn noise_has_the_documented_ranges() {
    let robot = Robot::model("khepera-sim2").unwrap();
    let mut simulator = simulator(&World::empty([1000.0, 1000.0]), &robot, 62.5);
    let mut seen = [[f32::MAX, f32::MIN]; 5];
    for seed in 0..4000 {
        simulator.place(
            0,
            &Placement::of_robot(Pose::new([1000.0 - 24.5 - 37.0, 500.0], 0.0)),
            seed,
        );
        simulator.sense();
        simulator.drive(&Wheels::splat(0.0, 10.0));
        let state = simulator.state();
        let pose = simulator.state().placement(0).robot;
        let values = [
            state.readings[2][0],
            state.readings[6][0],
            state.readings[8][0],
            (pose.at[0] - 938.5) * 100.0,
            pose.heading[1].asin() * 1e4,
        ];
        seen.iter_mut()
            .zip(values)
            .for_each(|(range, value)| *range = [range[0].min(value), range[1].max(value)]);
    }
    let expected = [
        [252.0, 308.0],
        [0.0, 6.0],
        [475.0, 525.0],
        [225.0, 275.0],
        [950.0, 1050.0],
    ];
    for (seen, expected) in seen.iter().zip(expected) {
        assert!(
            (seen[0] - expected[0]).abs() < 0.9 && (seen[1] - expected[1]).abs() < 0.9,
            "{seen:?}, not {expected:?}"
        );
    }
}

#[test]
fn a_ray_does_not_slip_between_two_walls_or_see_a_wall_in_line_behind_it() {
    let walls = vec![
        wall(&[[570.0, 400.0], [555.0, 505.5], [570.0, 600.0]], 0.0),
        wall(&[[509.5, 430.0], [509.5, 470.0]], 0.0),
    ];
    let mut simulator = simulator(
        &World {
            walls,
            ..World::empty([1000.0, 1000.0])
        },
        &exact("khepera"),
        62.5,
    );
    simulator.place(0, &Placement::of_robot(Pose::new([500.0, 500.0], 0.0)), 0);
    simulator.sense();
    assert!(simulator.state().readings[2][0] > 200.0);
    assert_eq!(simulator.state().readings[0][0], 0.0);
}

#[test]
fn a_ray_aimed_at_a_corner_hits_it_wherever_the_world_lies() {
    let robot = Robot {
        lasers: vec![Laser {
            at: [0.0; 2],
            direction: 0.0,
            range: 900.0,
        }],
        ..exact("khepera")
    };
    let mut random = Random::seed_from_u64(0);
    for offset in [-1000.0, 0.0, 30_000.0, 495_000.0].repeat(50) {
        let mut near =
            |x: f64, y: f64| [x, y].map(|part| offset + part + random.random_range(-90.0..90.0));
        let corner = near(1000.0, 1000.0);
        let walls = vec![wall(
            &[near(1000.0, 100.0), corner, near(1000.0, 1200.0)],
            0.0,
        )];
        let world = World {
            walls,
            origin: [offset; 2],
            ..World::empty([2000.0, 2000.0])
        };
        let mut simulator = simulator(&world, &robot, 62.5);
        let distances: [_; LANES] = std::array::from_fn(|lane| {
            let [x, y] = near(500.0, 1000.0).map(|part| f64::from(part as f32));
            let heading = (corner[1] - y).atan2(corner[0] - x).to_degrees();
            simulator.place(lane, &Placement::of_robot(Pose::new([x, y], heading)), 0);
            reference::apart([x, y], corner)
        });
        simulator.sense();
        let readings = simulator.state().readings[robot.channels(Sense::Laser).start];
        assert!(
            readings
                .iter()
                .zip(distances)
                .all(|(&read, exact)| (f64::from(read) - exact).abs() < 0.5),
            "{corner:?}"
        );
    }
}

/// Checks each sensor, turned to face a wall squarely, against pairs of a gap from the body and a
/// reading.
fn assert_reads(model: &str, expected: &[(f64, f32)]) {
    let robot = exact(model);
    for (sensor, mount) in robot.ir.iter().enumerate() {
        for &(gap, expected) in expected {
            let reading = facing_wall(&robot, robot.radius + gap, -mount.direction)[sensor];
            assert!(
                (reading - expected).abs() <= 2.0,
                "sensor {sensor} reads {reading} at {gap} mm, not {expected}"
            );
        }
    }
}

#[test]
fn the_e_puck_follows_webots_calibration() {
    assert_reads(
        "e-puck",
        &[
            (0.1, 1986.0),
            (3.0, 1599.0),
            (5.0, 1293.0),
            (10.0, 557.0),
            (20.0, 294.0),
            (40.0, 135.0),
        ],
    );
}

#[test]
fn the_khepera_2_follows_its_manual_and_has_the_kheperas_sensors() {
    assert_reads("khepera-2", &[(20.0, 450.0), (40.0, 190.0), (100.0, 80.0)]);
    let directions = |model: &str| {
        exact(model)
            .channel_list()
            .iter()
            .map(|sensor| (sensor.sense, sensor.direction))
            .collect::<Vec<_>>()
    };
    assert_eq!(directions("khepera-2"), directions("khepera"));
}

#[test]
fn every_models_reading_rises_all_the_way_to_saturation_on_touching() {
    for (model, _) in ROBOT_MODELS {
        let robot = exact(model);
        let at_gap = |gap: f64| facing_wall(&robot, robot.radius + gap, -robot.ir[0].direction)[0];
        let readings: Vec<_> = (0..150).map(|gap| at_gap(gap.into())).collect();
        assert!(
            readings.is_sorted_by(|near, far| near >= far),
            "{model}: {readings:?}"
        );
        assert!(
            f64::from(readings[0]) > robot.ir_max - 2.0,
            "{model} reads {} on touching",
            readings[0]
        );
    }
}
