//! A study with a controller and a search of its own: `cargo run --release --example plugins`.

use dungbeetle::{Builder, Controller, Search, Split};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A Braitenberg vehicle: each wheel's speed is a bias plus a weighted sum of the readings.
struct Braitenberg;

impl Controller for Braitenberg {
    fn genes(&self, inputs: usize) -> usize {
        2 * (inputs + 1)
    }

    fn act(&self, genome: &[f32], inputs: &[f32], _memory: &mut [f32]) -> [f32; 2] {
        let (left, right) = genome.split_at(inputs.len() + 1);
        [left, right].map(|genes| {
            let products = genes[1..].iter().zip(inputs).map(|(weight, x)| weight * x);
            genes[0] + products.sum::<f32>()
        })
    }
}

/// A (1, 16) evolution strategy: the best of 16 mutants becomes the next parent.
struct Mutants {
    parent: Vec<f32>,
    children: Vec<Vec<f32>>,
    random: ChaCha8Rng,
}

impl Search for Mutants {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.children = vec![self.parent.clone(); 16];
        for gene in self.children.iter_mut().flatten() {
            *gene += self.random.random_range(-0.2..0.2);
        }
        self.children.clone()
    }

    fn tell(&mut self, fitness: &[f64]) {
        let best = (0..fitness.len()).max_by(|&a, &b| fitness[a].total_cmp(&fitness[b]));
        self.parent = self.children.swap_remove(best.unwrap());
    }

    fn champion(&self) -> Vec<f32> {
        self.parent.clone()
    }
}

fn main() -> dungbeetle::Result<()> {
    let mutants = |genes, seed| Mutants {
        parent: vec![0.0; genes],
        children: Vec::new(),
        random: ChaCha8Rng::seed_from_u64(seed),
    };
    let experiment = Builder::new()
        .size([700.0, 500.0])
        .post([350.0, 250.0], 60.0)
        .robot("khepera")
        .random_starts(Split::Train, 8)
        .random_starts(Split::Test, 30)
        .episode(200, "mean(left + right - abs(left - right) - 20 * bumped)")
        .controller("braitenberg", Braitenberg)
        .set("search.budget", 1_000_000)
        .seeds(8)
        .arm("auto", |arm| arm)
        .arm("mutants", |arm| arm.search("mutants", mutants))
        .build()?;
    for comparison in experiment.run("runs/plugins")?.comparisons {
        println!("{:?}: {}", comparison.split, comparison.verdict.words());
    }
    Ok(())
}
