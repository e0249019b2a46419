use dungbeetle_evolve::program::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::toys::{act, language};

fn random_programs(count: usize) -> impl Iterator<Item = Program> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    (0..count).map(move |_| language().ramped_tree(6, TreeLimits::default(), &mut random))
}

/// The meaning of a program, by plain recursion: it takes situations until they run out.
fn interpret(
    program: &Program,
    node: usize,
    situations: &[u32],
    actions: &mut Vec<u16>,
    usage: &mut [u32],
) {
    let Some(situation) = situations.get(actions.len()) else {
        return;
    };
    usage[node] += 1;
    let children: Vec<_> = program.children(node).collect();
    match language().primitive(&program.nodes()[node]).role {
        Role::Condition { bit } => interpret(
            program,
            children[usize::from(situation >> bit & 1 == 0)],
            situations,
            actions,
            usage,
        ),
        Role::Terminal { .. } => actions.push(program.nodes()[node].symbol),
        _ => children
            .into_iter()
            .for_each(|child| interpret(program, child, situations, actions, usage)),
    }
}

#[test]
fn usage_matches_an_example_worked_by_hand() {
    let program = language().parse("(if-a x (prog3 y (if-b z x) y))").unwrap();
    // Step 1 takes x. Steps 2 to 4 run the prog3, whatever a is by then. Steps 5 and 6 get halfway
    // through it again.
    let (actions, usage) = act(&program, &[1, 0, 3, 1, 2, 0]);
    assert_eq!(
        actions
            .iter()
            .map(|&symbol| language().primitives[usize::from(symbol)].name.clone())
            .collect::<String>(),
        "xyzyyx"
    );
    assert_eq!(usage, [3, 1, 2, 2, 2, 1, 1, 1]);
}

#[test]
fn the_machine_agrees_with_plain_recursion_and_simplifying_changes_no_action() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut removed = 0;
    for program in random_programs(500) {
        let situations: Vec<u32> = (0..300).map(|_| random.random_range(0..8)).collect();
        let mut actions = Vec::new();
        let mut usage = vec![0; program.nodes().len()];
        while actions.len() < situations.len() {
            interpret(&program, 0, &situations, &mut actions, &mut usage);
        }
        let simple = language().simplified(&program);
        assert_eq!(act(&simple, &situations).0, actions);
        assert_eq!(
            language().behaviour(&simple),
            language().behaviour(&program)
        );
        assert_eq!(act(&program, &situations), (actions, usage));
        removed += program.nodes().len() - simple.nodes().len();
    }
    assert!(removed > 1000);
}

#[test]
fn programs_share_a_behaviour_just_when_they_act_alike() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let situations: Vec<u32> = (0..500).map(|_| random.random_range(0..8)).collect();
    let programs = (0..400).map(|_| language().ramped_tree(3, TreeLimits::default(), &mut random));
    let both: Vec<_> = programs
        .map(|program| (language().behaviour(&program), act(&program, &situations).0))
        .collect();
    for (place, one) in both.iter().enumerate() {
        assert!(
            both[..place]
                .iter()
                .all(|other| (one.0 == other.0) == (one.1 == other.1)),
            "program {place}"
        );
    }
}

#[test]
fn simplifying_drops_only_what_cannot_matter() {
    let kept = [
        "(if-a (if-b (if-c x y) y) y)",
        "(if-a (prog3 x (if-a y z) x) z)",
        "(if-a (prog3 x x x) y)",
    ];
    let shortened = [
        ("(if-a (if-a x y) (if-b z z))", "(if-a x z)"),
        ("(if-a (prog3 (if-a x y) y y) z)", "(if-a (prog3 x y y) z)"),
        ("(prog3 x x x)", "x"),
    ];
    for (text, expected) in kept.map(|text| (text, text)).into_iter().chain(shortened) {
        assert_eq!(
            language().print(&language().simplified(&language().parse(text).unwrap())),
            expected
        );
    }
}

#[test]
fn functions_evaluate_only_the_arguments_that_they_ask_for() {
    let names = [
        ("or", Role::Function { arity: 2 }),
        ("no", Role::Terminal { constants: 0 }),
        ("yes", Role::Terminal { constants: 0 }),
    ];
    let program = Language {
        primitives: names.map(|(name, role)| Primitive::new(name, role)).into(),
    }
    .parse("(or (or no yes) no)")
    .unwrap();
    let mut usage = [0; 5];
    assert!(
        program.evaluate(&mut usage, &|node, argument| if node.symbol == 0 {
            argument(0) || argument(1)
        } else {
            node.symbol == 2
        })
    );
    assert_eq!(usage, [1, 1, 1, 1, 0]);
}

#[test]
fn cuts_follow_each_crossovers_distribution() {
    const DRAWS: usize = 40_000;
    let usage: [&[u32]; 2] = [&[40, 0, 10, 0, 30], &[50, 50, 0, 5]];
    let weights = [
        (Crossover::Random, (|_, _| 1.0) as fn(f64, f64) -> f64),
        (Crossover::H1, |a, b| (a - b).powi(2)),
        (Crossover::H2, |a, b| {
            0.5 * (1.0 - a - b).powi(2) + 0.5 * a * b
        }),
        (Crossover::H3, |a, b| {
            ((1.0 - a - b).powi(2) - 0.5 * a * b).max(0.0)
        }),
        (Crossover::Marking, |a, b| f64::from(a > 0.0 && b > 0.0)),
        (Crossover::Used, |a, b| (a * b).sqrt()),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for (crossover, weight) in weights {
        let mut counts = [0.0; 20];
        (0..DRAWS)
            .map(|_| crossover.cuts(usage, 50, &mut random))
            .for_each(|[first, second]| counts[4 * first + second] += 1.0);
        let weights: Vec<_> = (0..20)
            .map(|pair| {
                weight(
                    f64::from(usage[0][pair / 4]) / 50.0,
                    f64::from(usage[1][pair % 4]) / 50.0,
                )
            })
            .collect();
        let expected = weights
            .iter()
            .map(|weight| DRAWS as f64 * weight / weights.iter().sum::<f64>());
        let chi_squared: f64 = counts
            .iter()
            .zip(expected)
            .map(|(count, expected)| (count - expected).powi(2) / expected.max(1e-9))
            .sum();
        // The 99.9th percentile for 19 degrees of freedom.
        assert!(chi_squared < 43.8, "{crossover:?}: {chi_squared}");
    }
    let all_zero: Vec<_> = (0..100)
        .map(|_| Crossover::H1.cuts([&[3, 3], &[3, 3]], 3, &mut random))
        .collect();
    assert!(
        [[0, 0], [0, 1], [1, 0], [1, 1]]
            .iter()
            .all(|pair| all_zero.contains(pair))
    );
}

#[test]
fn no_operator_breaks_the_limits_and_every_result_reads_back() {
    let limits = TreeLimits {
        max_nodes: 14,
        max_depth: 4,
    };
    let language = language();
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut pair = [0; 2].map(|_| language.ramped_tree(9, limits, &mut random));
    let mut largest = 0;
    for round in 0..3000 {
        let usage = pair
            .each_ref()
            .map(|program| vec![1; program.nodes().len()]);
        pair = Crossover::Random
            .apply(
                [0, 1].map(|own| Parent {
                    program: &pair[own],
                    usage: &usage[own],
                }),
                1,
                limits,
                &mut random,
            )
            .0;
        let root = random.random_range(0..pair[0].nodes().len());
        pair[0] = if round % 9 == 0 {
            language.ramped_tree(9, limits, &mut random)
        } else {
            language.mutated(&pair[0], root, limits, &mut random)
        };
        for program in &pair {
            let text = language.print(program);
            let opened =
                |end: usize| text[..end].matches('(').count() - text[..end].matches(')').count();
            let depth = (0..text.len()).map(opened).max();
            assert!(text.split(' ').count() <= 14 && depth < Some(4), "{text}");
            assert_eq!(&language.parse(&text).unwrap(), program);
            largest = largest.max(program.nodes().len());
        }
    }
    assert_eq!(largest, 14);
}

#[test]
fn a_malformed_program_is_refused_with_its_position() {
    let deep = "(if-a x ".repeat(100_000);
    let cases = [
        ("", 0, "expected a program"),
        ("(if-a x)", 7, "takes 2 arguments"),
        ("(if-a x y z)", 10, "expected `)`"),
        (" (if-a x y", 1, "never closed"),
        ("(if-a x é)", 8, "unknown name `é`"),
        ("x y", 2, "after the end"),
        ("prog3", 0, "write (prog3 ...)"),
        (&deep, 8 * MAX_DEPTH - 2, "200 levels"),
    ];
    for (text, place, message) in cases {
        let error = language().parse(text).unwrap_err();
        assert!(
            error.span.start == place && error.message.contains(message),
            "{error:?}"
        );
    }
    assert_eq!(
        language().parse("; a comment\r\n( IF-A (x) ; another\r\n y )\r\n"),
        language().parse("(if-a x y)")
    );
}
