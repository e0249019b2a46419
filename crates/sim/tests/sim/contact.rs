use dungbeetle_sim::*;

use crate::reference::{self, Solid, angle, apart, at};
use crate::scenes::{SHAPES, Scene, exact, simulator, wall, with_box};

#[test]
fn each_step_agrees_with_the_reference_in_random_worlds() {
    let robot = exact("khepera-sim2");
    let mut steps = 0;
    let mut contacts = 0;
    let mut disagreements = 0;
    for seed in 0..20 {
        let mut scene = Scene::new(seed, SHAPES[seed as usize % 2]);
        let mut simulator = scene.simulator(&robot, 62.5);
        for _ in 0..80 {
            let before = simulator.state().clone();
            let wheels = scene.wheels();
            simulator.drive(&wheels);
            for lane in 0..LANES {
                let command = [wheels.left[lane], wheels.right[lane]].map(f64::from);
                let (centre, heading, box_centre) =
                    reference::step(&scene.world, &robot, &before.placement(lane), command);
                let after = simulator.state().placement(lane);
                assert!((angle(&after.robot) - heading).sin().abs() < 1e-5);
                steps += 1;
                contacts += usize::from(
                    simulator.state().bumped[lane] + simulator.state().pushing[lane] > 0.0,
                );
                disagreements += usize::from(
                    apart(at(&after.robot), centre).max(apart(at(&after.box_pose), box_centre))
                        > 0.02,
                );
            }
        }
    }
    // Rounding decides a stall when an overlap is right at the limit.
    assert!(
        contacts > steps / 3 && disagreements <= steps / 2000,
        "{disagreements} of {steps} differ, {contacts} touch"
    );
}

fn crosses(solids: &[Solid], from: [f64; 2], to: [f64; 2]) -> bool {
    let course = (to[1] - from[1]).atan2(to[0] - from[0]);
    solids.iter().any(|solid| {
        solid
            .hit(from, course)
            .is_some_and(|distance| distance < apart(from, to))
    })
}

fn assert_no_overlap(world: &World, radius: f64, now: &Placement) {
    let solids = reference::fixed(world);
    let outline = reference::box_solids(world, &now.box_pose, 0.5);
    assert!(
        solids
            .iter()
            .all(|solid| solid.gap(at(&now.robot)) > radius - 0.5),
        "the robot is in a wall: {now:?}"
    );
    assert!(
        outline.iter().all(|side| side.gap(at(&now.robot)) > radius),
        "the robot is in the box: {now:?}"
    );
    for side in &outline {
        for solid in &solids {
            let gap = side
                .ends
                .iter()
                .map(|&end| solid.gap(end) - side.radius)
                .fold(f64::MAX, f64::min);
            let gap = solid
                .ends
                .iter()
                .map(|&end| side.gap(end) - solid.radius)
                .fold(gap, f64::min);
            assert!(
                gap > 0.0 && !crosses(&[*solid], side.ends[0], side.ends[1]),
                "the box is in a wall: {now:?}"
            );
        }
    }
}

#[test]
fn nothing_overlaps_or_passes_through_at_any_speed() {
    let robot = Robot::model("khepera-sim2").unwrap();
    for seed in 0..36 {
        let step_ms = [62.5, 150.0, 900.0][seed % 3];
        let mut scene = Scene::new(100 + seed as u64, SHAPES[seed % 4]);
        let solids = reference::fixed(&scene.world);
        let mut simulator = scene.simulator(&robot, step_ms);
        for _ in 0..100 {
            let before = simulator.state().clone();
            simulator.drive(&scene.wheels());
            for lane in 0..LANES {
                let before = before.placement(lane);
                let now = simulator.state().placement(lane);
                assert_no_overlap(&scene.world, robot.radius, &now);
                // A long step may slide round a corner, so its chord proves nothing.
                assert!(step_ms > 200.0 || !crosses(&solids, at(&before.robot), at(&now.robot)));
                assert!(
                    step_ms > 100.0
                        || scene.world.box_shape.is_none()
                        || !crosses(&solids, at(&before.box_pose), at(&now.box_pose))
                );
                assert!(scene.world.contains(at(&now.robot)));
            }
        }
    }
}

fn drive(world: &World, start: Placement, commands: &[(f32, f32, usize)]) -> (Placement, State) {
    let mut simulator = simulator(world, &exact("khepera-sim2"), 62.5);
    simulator.place(0, &start, 0);
    for &(left, right, steps) in commands {
        for _ in 0..steps {
            simulator.drive(&Wheels::splat(left, right));
            assert_no_overlap(world, 27.5, &simulator.state().placement(0));
        }
    }
    (simulator.state().placement(0), simulator.state().clone())
}

#[test]
fn a_box_rammed_into_a_sharp_corner_stalls_the_robot() {
    for shape in &SHAPES[1..] {
        for half_width in [60.0, 150.0, 400.0] {
            let walls = vec![wall(
                &[
                    [100.0, 500.0 - half_width],
                    [700.0, 500.0],
                    [100.0, 500.0 + half_width],
                ],
                0.0,
            )];
            let world = World {
                walls,
                box_shape: *shape,
                ..World::empty([1000.0, 1000.0])
            };
            let start = with_box([150.0, 500.0, 0.0], [210.0, 500.0, 0.0]);
            let early = drive(&world, start, &[(10.0, 10.0, 300)]);
            let late = drive(&world, start, &[(10.0, 10.0, 600)]);
            assert!(
                apart(at(&early.0.robot), at(&late.0.robot)) < 0.01 && late.1.pushing[0] == 0.0
            );
            assert!(
                (300.0..700.0).contains(&late.0.box_pose.at[0]),
                "{shape:?} {half_width}: {:?}",
                late.0
            );
        }
    }
}

#[test]
fn a_push_jams_inside_the_friction_cone_and_slides_outside_it() {
    // atan(1) is 45 degrees from the wall's normal.
    let world = World {
        border_friction: 1.0,
        box_shape: SHAPES[1],
        ..World::empty([1000.0, 1000.0])
    };
    for (degrees, slides) in [(0.0f64, false), (40.0, false), (50.0, true), (80.0, true)] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let start = with_box(
            [
                980.0 - 47.5 * cos - 8.0 * f64::from(degrees > 79.0),
                500.0 - 47.5 * sin,
                degrees,
            ],
            [980.0, 500.0, 0.0],
        );
        assert_eq!(
            drive(&world, start, &[(10.0, 10.0, 2)]).0.box_pose.at[1] > 500.3,
            slides,
            "the box at {degrees}"
        );

        let (end, state) = drive(
            &world,
            with_box([972.5, 500.0, degrees], [100.0, 100.0, 0.0]),
            &[(10.0, 10.0, 10)],
        );
        assert!(
            (f64::from(end.robot.at[1]) - 500.0 - 50.0 * (sin - cos).max(0.0)).abs() < 0.01,
            "the robot at {degrees}"
        );
        assert_eq!(state.bumped[0], 1.0);
    }
}

#[test]
fn a_robot_that_touches_a_wall_can_turn_and_drive_away() {
    let world = World {
        border_friction: 5.0,
        ..World::empty([1000.0, 1000.0])
    };
    let start = Placement::of_robot(Pose::new([900.0, 900.0], 45.0));
    let (stuck, state) = drive(&world, start, &[(10.0, 10.0, 60)]);
    assert_eq!(state.bumped[0], 1.0);
    let (end, state) = drive(&world, stuck, &[(-10.0, 10.0, 16), (10.0, 10.0, 20)]);
    assert!(
        (apart(at(&end.robot), at(&stuck.robot)) - 100.0).abs() < 0.5 && state.bumped[0] == 0.0
    );
}

#[test]
fn a_square_box_turns_only_when_pushed_off_centre() {
    let world = World {
        box_shape: SHAPES[3],
        ..World::empty([1000.0, 1000.0])
    };
    let pushed = |offset: f64| {
        drive(
            &world,
            with_box([400.0, 500.0 + offset, 0.0], [452.5, 500.0, 0.0]),
            &[(1.0, 1.0, 1)],
        )
        .0
        .box_pose
    };
    assert_eq!(pushed(0.0), Pose::new([453.0, 500.0], 0.0));
    // 0.5 mm · 15 mm / (19.13² + 15²) mm², counter-clockwise when pushed right of its centre.
    assert!(
        (angle(&pushed(-15.0)) - 0.01269).abs() < 1e-4
            && (angle(&pushed(15.0)) + 0.01269).abs() < 1e-4
    );
}

#[test]
fn a_square_box_pushed_at_a_wall_comes_to_lie_flat_against_it() {
    let world = World {
        box_shape: SHAPES[3],
        ..World::empty([1000.0, 1000.0])
    };
    let (end, _) = drive(
        &world,
        with_box([905.0, 500.0, 0.0], [965.0, 500.0, 12.0]),
        &[(10.0, 10.0, 40)],
    );
    assert!(
        angle(&end.box_pose).abs() < 0.02 && end.box_pose.at[0] > 974.0,
        "{end:?}"
    );
}

#[test]
fn commands_are_limited_rounded_and_never_not_a_number() {
    let start = Placement::of_robot(Pose::new([500.0, 500.0], 0.0));
    for (command, travel) in [
        (1e9, 5.0),
        (f32::NEG_INFINITY, -5.0),
        (3.8, 2.0),
        (f32::NAN, 0.0),
    ] {
        assert_eq!(
            drive(
                &World::empty([1000.0, 1000.0]),
                start,
                &[(command, command, 1)]
            )
            .0
            .robot
            .at,
            [500.0 + travel, 500.0]
        );
    }
}
