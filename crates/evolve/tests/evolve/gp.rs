use dungbeetle_evolve::program::{Crossover, Program};
use dungbeetle_evolve::*;

use crate::suite::Subject;
use crate::toys::*;

#[test]
fn the_children_of_the_best_two_replace_the_worst_two() {
    let mut gp = Gp::new(
        GpSettings {
            population: 4,
            mutation: 0.0,
            ..GpSettings::default()
        },
        language(),
        scope(1, 0, 0),
    );
    let programs =
        ["x", "(if-a y y)", "(if-b z z)", "(if-c x x)"].map(|text| language().parse(text).unwrap());
    programs
        .iter()
        .for_each(|program| gp.infuse(program.clone()));
    let score = |program: &Program| {
        [0.0, 5.0, 9.0, 1.0][programs.iter().position(|known| known == program).unwrap()]
    };
    let play = |gp: &mut Gp| {
        let batch = gp.ask();
        gp.tell(&Program::problem(|program, _, _| score(program)).evaluate(&batch))
    };
    // Generation 0 is the first population, with nothing bred yet.
    assert!(play(&mut gp) && gp.population().eq(&programs) && gp.standing().mean == Some(3.75));
    play(&mut gp);
    let after: Vec<_> = gp.population().cloned().collect();
    assert_eq!(
        (&after[1..3], gp.champion().as_ref()),
        (&programs[1..3], Some(&programs[2]))
    );
    // Crossover only moves nodes, so together the children have just those of their parents.
    let symbols = |pair: [&Program; 2]| {
        let mut symbols: Vec<_> = pair
            .iter()
            .flat_map(|program| program.nodes())
            .map(|node| node.symbol)
            .collect();
        symbols.sort_unstable();
        symbols
    };
    assert_eq!(
        symbols([&after[0], &after[3]]),
        symbols([&programs[1], &programs[2]])
    );
}

#[test]
fn a_generation_is_twice_the_population_in_episodes_and_cuts_are_counted() {
    let executed = |crossover| {
        let gp = Gp::new(
            GpSettings {
                crossover,
                ..GpSettings::default()
            },
            language(),
            scope(1, 0, 0),
        );
        let mut run = Run::new(gp, limits(Some(2), None));
        run.solve(&mut Program::problem(|program, _, _| program.fitness(0)));
        assert_eq!(run.steps(), (50 + 2 * 100) * STEPS_PER_TRIAL);
        run.search().standing().extras.executed_cuts.unwrap()
    };
    assert_eq!(
        [Crossover::Marking, Crossover::Used].map(executed),
        [1.0; 2]
    );
    assert!(
        executed(Crossover::H3) < executed(Crossover::Random) && executed(Crossover::Random) < 0.95
    );
}

#[test]
fn racing_tries_no_behaviour_twice_and_sees_through_luck() {
    let mut newcomers = Vec::new();
    let mut luckiest = (f64::MIN, 0.0);
    let mut run = Run::new(
        RacingGp::new(RacingGpSettings::default(), language(), scope(1, 8000, 0)),
        limits(None, Some(8000)),
    );
    // The worse a program is, the wilder its luck, so the best single score is a bad program's.
    let champion = run.solve(&mut Program::problem(|program, _, seed| {
        newcomers.extend((!newcomers.contains(program)).then(|| program.clone()));
        let score = program.fitness(0) * (1.0 + 2.5 * noise(seed));
        luckiest = if score > luckiest.0 {
            (score, program.fitness(0))
        } else {
            luckiest
        };
        score
    }));
    let behaviours: std::collections::BTreeSet<_> = newcomers
        .iter()
        .map(|program| language().behaviour(program))
        .collect();
    assert!(behaviours.len() == newcomers.len() && newcomers.len() > 200);
    assert!(
        champion.unwrap().fitness(0) > luckiest.1 + 1.0,
        "{luckiest:?}"
    );
}

/// Infuses a program that scores 0 after a first mishap. Programs of one node score `of_one_move`.
fn champion_after_a_mishap(proven: &Program, of_one_move: f64) -> Program {
    let mut learner = RacingGp::new(RacingGpSettings::default(), language(), scope(1, 4000, 0));
    learner.infuse(proven.clone());
    let mut episodes = 0;
    let mut problem = Program::problem(|program, _, _| {
        episodes += 1;
        match program.nodes().len() {
            _ if episodes == 1 => -20.0,
            _ if program == proven => 0.0,
            1 => of_one_move,
            _ => -10.0,
        }
    });
    Run::new(learner, limits(None, Some(4000)))
        .solve(&mut problem)
        .unwrap()
}

#[test]
fn an_infused_program_survives_a_mishap_but_gives_way_to_a_better_one_of_one_move() {
    let proven = language().parse("(if-a x (if-b y z))").unwrap();
    assert_eq!(champion_after_a_mishap(&proven, -5.0), proven);
    assert_eq!(champion_after_a_mishap(&proven, 5.0).nodes().len(), 1);
}

#[test]
fn the_child_that_replaces_a_program_infused_twice_gets_no_extra_trials() {
    let mut learner = RacingGp::new(RacingGpSettings::default(), language(), scope(1, 4000, 0));
    (0..2).for_each(|_| learner.infuse(language().parse("(if-a x y)").unwrap()));
    let asked = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -100.0, -100.0].map(|fitness| {
        let program = learner.ask().genomes.remove(0);
        learner.tell(&[Outcome::new(fitness, 0).with_usage(act(&program, &[0, 1]).1)]);
        program
    });
    assert!(asked[5] == asked[0] && asked[6] != asked[0] && asked[7] != asked[6]);
}

#[test]
fn a_rival_that_shines_only_in_episodes_in_a_row_is_not_returned() {
    // One program in eight is a fraud: it scores best if it is left running, and worst after any
    // other program.
    let is_fraud = |program: &Program| language().behaviour(program).is_multiple_of(8);
    let returns_a_fraud = |seed: &u64, without: &[Ingredient]| {
        let settings = RacingGpSettings {
            without: without.into(),
            ..RacingGpSettings::default()
        };
        let learner = RacingGp::new(settings, language(), scope(1, 4000, *seed));
        let mut seen = Vec::new();
        let mut last = None;
        let champion = Run::new(learner, limits(None, Some(4000))).solve(&mut Program::problem(
            |program, _, _| {
                let is_back = seen.contains(program) && last.as_ref() != Some(program);
                seen.push(program.clone());
                last = Some(program.clone());
                match (is_fraud(program), is_back) {
                    (true, false) => 5.0,
                    (true, true) => -200.0,
                    (false, _) => program.fitness(0),
                }
            },
        ));
        is_fraud(&champion.unwrap())
    };
    let frauds = |without: &[Ingredient]| {
        (0..40)
            .filter(|seed| returns_a_fraud(seed, without))
            .count()
    };
    assert!(frauds(&[]) == 0 && frauds(&[Ingredient::FinalRace]) > 10);
}
