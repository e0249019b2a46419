//! Epsilon-lexicase selection, semi-dynamic (La Cava, Spector and Danai, 2016).
//!
//! Instances come in random order, and each keeps only the members within epsilon of the best that
//! are left. Epsilon is the median absolute deviation of the whole population on that instance.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::statistics::median;

/// Selects a member. `scores` has a row for each member, with its mean on each instance.
pub fn select(scores: &[&[f64]], random: &mut impl Rng) -> usize {
    let mut instances: Vec<_> = (0..scores[0].len()).collect();
    instances.shuffle(random);
    let mut pool: Vec<_> = (0..scores.len()).collect();
    for instance in instances {
        if pool.len() == 1 {
            break;
        }
        let column: Vec<_> = scores.iter().map(|row| row[instance]).collect();
        let epsilon = median_absolute_deviation(&column);
        let best = pool
            .iter()
            .map(|&member| column[member])
            .fold(f64::MIN, f64::max);
        pool.retain(|&member| column[member] >= best - epsilon);
    }
    *pool
        .choose(random)
        .expect("the best of a pool always stays")
}

fn median_absolute_deviation(values: &[f64]) -> f64 {
    let centre = median(values);
    let deviations: Vec<_> = values.iter().map(|value| (value - centre).abs()).collect();
    median(&deviations)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    #[test]
    fn it_picks_the_specialists_and_never_the_better_all_rounder() {
        // Epsilon is 2 on both instances, so only the fourth is within reach of the first.
        let scores: [&[f64]; 7] = [
            &[20.0, 0.0],
            &[0.0, 20.0],
            &[12.0, 12.0],
            &[19.0, 1.0],
            &[2.0, 2.0],
            &[1.0, 3.0],
            &[0.0, 0.0],
        ];
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut counts = [0; 7];
        (0..4000).for_each(|_| counts[super::select(&scores, &mut random)] += 1);
        assert!(
            counts
                .iter()
                .zip([1000, 2000, 0, 1000, 0, 0, 0])
                .all(|(count, expected)| i32::abs(count - expected) <= expected / 10),
            "{counts:?}"
        );
    }
}
