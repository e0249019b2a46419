//! Usage crossover on Koza's 11-multiplexer, with no robot: three address bits pick one of eight
//! data bits.
//!
//! `if`, `and` and `or` evaluate their arguments lazily, so some nodes run in many of the 2,048
//! cases and some in none.

use dungbeetle_evolve::program::{Crossover, Language, Primitive, Program, Role, TreeLimits};
use dungbeetle_evolve::{Batch, Gp, GpSettings, Limits, Outcome, Problem, Run, Scope};

const FUNCTIONS: [(&str, u8); 4] = [("if", 3), ("and", 2), ("or", 2), ("not", 1)];
const ADDRESS_BITS: u32 = 3;
const DATA_BITS: u32 = 1 << ADDRESS_BITS;
const CASES: u32 = 1 << (ADDRESS_BITS + DATA_BITS);
const SEEDS: u64 = 3;

struct Multiplexer;

fn score(program: &Program) -> Outcome {
    let mut usage = vec![0; program.nodes().len()];
    let is_right = |case: &u32| {
        let answer = program.evaluate(&mut usage, &|node, argument| match node.symbol {
            0 => {
                let branch = if argument(0) { 1 } else { 2 };
                argument(branch)
            }
            1 => argument(0) && argument(1),
            2 => argument(0) || argument(1),
            3 => !argument(0),
            terminal => case >> (usize::from(terminal) - FUNCTIONS.len()) & 1 == 1,
        });
        let address = case % DATA_BITS;
        answer == (case >> (ADDRESS_BITS + address) & 1 == 1)
    };
    let right = (0..CASES).filter(is_right).count();
    Outcome::new(right as f64, 1).with_usage(usage)
}

impl Problem for Multiplexer {
    type Genome = Program;

    fn evaluate(&mut self, batch: &Batch<Program>) -> Vec<Outcome> {
        batch
            .trials
            .iter()
            .map(|trial| score(&batch.genomes[trial.genome]))
            .collect()
    }
}

fn main() {
    let functions = FUNCTIONS.map(|(name, arity)| Primitive::new(name, Role::Function { arity }));
    let bits = (0..ADDRESS_BITS)
        .map(|bit| format!("a{bit}"))
        .chain((0..DATA_BITS).map(|bit| format!("d{bit}")));
    let language = Language {
        primitives: functions
            .into_iter()
            .chain(bits.map(|name| Primitive::new(name, Role::Terminal { constants: 0 })))
            .collect(),
    };
    let limits = Limits {
        generations: Some(20),
        budget: None,
        steps_per_trial: 1,
    };
    for crossover in [Crossover::Random, Crossover::H2, Crossover::Used] {
        let settings = GpSettings {
            population: 100,
            crossover,
            limits: TreeLimits {
                max_nodes: 100,
                max_depth: 10,
            },
            ..GpSettings::default()
        };
        let best = |seed| {
            Run::new(
                Gp::new(settings.clone(), language.clone(), Scope::new(1, seed)),
                limits,
            )
            .solve(&mut Multiplexer)
        };
        let right: Vec<_> = (0..SEEDS)
            .filter_map(best)
            .filter_map(|champion| score(&champion).fitness)
            .collect();
        println!("{crossover:?}: {right:?} of {CASES} cases right");
    }
}
