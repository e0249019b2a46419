//! Crossover that chooses its cuts by how often each node ran.
//!
//! Katagami and Yamada, "Speedup of Evolutionary Behavior Learning with Crossover Depending on the Usage
//! Frequency of a Node", section 2.2.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Program, TreeLimits};

/// How a pair of nodes with usage rates `a` and `b`, each from 0 to 1, is weighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// Every pair alike.
    Random,
    /// (a - b)²: a busy node with an idle one.
    H1,
    /// (1 - a - b)² / 2 + ab / 2, as printed. It favours two busy nodes, but two idle ones half as much.
    H2,
    /// (1 - a - b)² - ab / 2, or 0 where that is negative: two idle nodes.
    H3,
    /// Every pair of nodes that ran, alike.
    Marking,
    /// √(ab): what the paper's text says of H2.
    Used,
}

/// A program, with how often each of its nodes ran.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub program: &'a Program,
    pub usage: &'a [u32],
}

impl Crossover {
    fn weight(self, a: f64, b: f64) -> f64 {
        let idle = (1.0 - a - b) * (1.0 - a - b);
        match self {
            Self::Random => 1.0,
            Self::H1 => (a - b) * (a - b),
            Self::H2 => 0.5 * idle + 0.5 * a * b,
            Self::H3 => (idle - 0.5 * a * b).max(0.0),
            Self::Marking => f64::from(a * b > 0.0),
            Self::Used => (a * b).sqrt(),
        }
    }

    /// A roulette over all pairs of nodes; uniform if every weight is 0. A rate is a count over `largest_count`.
    pub fn cuts(self, usage: [&[u32]; 2], largest_count: u32, random: &mut impl Rng) -> [usize; 2] {
        // Nodes with equal counts have equal weights, so the wheel needs one slot per pair of counts.
        let sorted = usage.map(|counts| {
            let mut sorted: Vec<_> = counts.iter().copied().zip(0..).collect();
            sorted.sort_unstable();
            sorted
        });
        let [first, second] = sorted.each_ref().map(|sorted| sorted.chunk_by(|a, b| a.0 == b.0).collect::<Vec<_>>());
        let rate = |group: &[(u32, usize)]| f64::from(group[0].0) / f64::from(largest_count.max(1));
        let weights = first
            .iter()
            .flat_map(|a| second.iter().map(|b| self.weight(rate(a), rate(b)) * (a.len() * b.len()) as f64));
        match WeightedIndex::new(weights).map(|wheel| wheel.sample(random)) {
            Ok(slot) => [first[slot / second.len()], second[slot % second.len()]]
                .map(|group| group[random.random_range(0..group.len())].1),
            Err(_) => usage.map(|counts| random.random_range(0..counts.len())),
        }
    }

    /// Swaps two subtrees, and says how many of the two cuts fell on a node that had run.
    /// A child that would break the limits is a copy of its parent.
    pub fn apply(
        self,
        parents: [Parent; 2],
        largest_count: u32,
        limits: TreeLimits,
        random: &mut impl Rng,
    ) -> ([Program; 2], u64) {
        let cuts = self.cuts(parents.map(|parent| parent.usage), largest_count, random);
        let children = [0, 1].map(|own| {
            let (receiver, donor) = (parents[own].program, parents[1 - own].program);
            let child = receiver.grafted(cuts[own], &donor.nodes[donor.subtree(cuts[1 - own])]);
            if limits.admit(&child) { child } else { receiver.clone() }
        });
        (children, (0..2).map(|own| u64::from(parents[own].usage[cuts[own]] > 0)).sum())
    }
}
