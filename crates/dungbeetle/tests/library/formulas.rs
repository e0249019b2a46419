use dungbeetle_task::replay;
use dungbeetle_task::replay::Replay;

use crate::{program, task, try_task};

fn replay(fitness: &str) -> Replay {
    let task = task(
        "light-pushing",
        &[
            &format!("episode.fitness='{fitness}'"),
            "instances.0.goal=[100, 200]",
            "instances.1.goal=[9, 9]",
        ],
    );
    replay::record(
        &task,
        &program(&task, "(prog3 forward (wheels 9 4) (wheels 5 10))"),
        &[0],
        3,
    )
    .remove(0)
}

#[test]
fn arithmetic_has_the_usual_precedence() {
    let cases = [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("-2^2", -4.0),
        ("1\u{a0}+\t2", 3.0),
        ("2^3^2", 512.0),
        ("2 ** -1 * 3", 1.5),
        ("8 - 3 - 2 + 16 / 4 / 2", 5.0),
        ("not 1 > 2 and 3 <= 3", 1.0),
        ("1 or 0 and 0", 1.0),
        ("(2 != 2) + (2 == 2) + (1 >= 2) + (not 7)", 1.0),
        ("abs(-3) + sqrt(16) + min(3, 1, 2) + max(.5, 1e1)", 18.0),
        ("x(light) + y(start(robot)) + step", 550.0 + 150.0 + 60.0),
    ];
    for (formula, expected) in cases {
        assert_eq!(replay(formula).fitness, Some(expected), "{formula}");
    }
    assert!(replay("min(0 / 0, 1)").fitness.is_none() && replay("max(1, 0 / 0)").fitness.is_none());
}

#[test]
fn names_mean_what_the_replay_shows() {
    let frames = replay("0").frames;
    let apart = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    // Step k sees the state after it, and the command that was given before it.
    let sum = |term: &dyn Fn(usize) -> f32| (1..=60).map(term).sum::<f32>();
    let cases = [
        (
            "distance(box, start(box))",
            apart(
                frames[60].placement.box_pose.at,
                frames[0].placement.box_pose.at,
            ),
        ),
        (
            "sum(left * step - right)",
            sum(&|k| frames[k - 1].wheels[0] * k as f32 - frames[k - 1].wheels[1]),
        ),
        (
            "mean(max(ir) - lux[2])",
            sum(&|k| {
                frames[k].readings[..8].iter().copied().fold(0.0, f32::max) - frames[k].readings[10]
            }) / 60.0,
        ),
        (
            "sum(pushing)",
            sum(&|k| {
                (frames[k].placement.box_pose.at != frames[k - 1].placement.box_pose.at).into()
            }),
        ),
        (
            "sum(distance(robot, start(robot))) + start(ir[2])",
            sum(&|k| apart(frames[k].placement.robot.at, frames[0].placement.robot.at))
                + frames[0].readings[2],
        ),
        (
            "distance(robot, goal)",
            apart(frames[60].placement.robot.at, [100.0, 200.0]),
        ),
    ];
    for (formula, expected) in cases {
        assert!(
            expected != 0.0
                && (replay(formula).fitness.unwrap() as f32 / expected - 1.0).abs() < 1e-5,
            "{formula}"
        );
    }
}

#[test]
fn a_broken_formula_is_refused_with_a_remedy() {
    let (nested, long) = ("(".repeat(100_000), "-".repeat(100_000) + "1");
    let cases = [
        ("", "ends too soon"),
        ("1 +", "ends too soon"),
        ("(1 + 2", "expected `)`"),
        ("2 left", "an operator"),
        ("left = 1", "`==`"),
        ("distnace(robot, box)", "did you mean `distance`"),
        ("distance(robto, box)", "did you mean `robot`"),
        ("robot + 1", "x(...)"),
        ("ir", "ir[2]"),
        ("ir[8]", "the last is ir[7]"),
        ("laser[0]", "no `laser` sensors"),
        ("x(light)", "no light"),
        ("x(goal)", "has no `goal`"),
        ("start(mean(left))", "cannot stand inside"),
        ("1 < left < 3", "cannot be chained"),
        ("max(left)", "use highest or lowest"),
        (&nested, "limit is 64"),
        (&long, "limit is 1000"),
    ];
    for (formula, remedy) in cases {
        let error = try_task("box-pushing", &[&format!("episode.fitness='{formula}'")])
            .unwrap_err()
            .to_string();
        assert!(error.contains(remedy), "{formula:.40}: {error:.400}");
    }
    assert_eq!(replay(&format!("{}1", "-".repeat(998))).fitness, Some(1.0));
}
