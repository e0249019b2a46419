//! Crossover that chooses its cuts by how often each node ran.
//!
//! Katagami and Yamada, "Speedup of Evolutionary Behavior Learning with Crossover Depending on the
//! Usage Frequency of a Node", section 2.2.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grow::TreeLimits;
use super::tree::Program;

/// How a pair of nodes with usage rates `a` and `b`, each from 0 to 1, is weighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// Every pair alike.
    Random,
    /// (a - b)²: a busy node with an idle one.
    H1,
    /// (1 - a - b)² / 2 + ab / 2, as printed. It favours two busy nodes, but two idle ones half as
    /// much.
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
    /// The program.
    pub program: &'a Program,
    /// How often each of its nodes ran.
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

    /// Chooses a node of each parent by a roulette over all pairs, or uniformly if every weight is
    /// 0. A node's usage rate is its count divided by `largest_count`.
    pub fn cuts(self, usage: [&[u32]; 2], largest_count: u32, random: &mut impl Rng) -> [usize; 2] {
        // Nodes with equal counts have equal weights, so the roulette needs only one slot for each
        // pair of counts.
        let sorted = usage.map(sorted_by_count);
        let first_groups: Vec<_> = sorted[0].chunk_by(|a, b| a.count == b.count).collect();
        let second_groups: Vec<_> = sorted[1].chunk_by(|a, b| a.count == b.count).collect();
        let rate =
            |group: &[NodeUsage]| f64::from(group[0].count) / f64::from(largest_count.max(1));
        let mut weights = Vec::with_capacity(first_groups.len() * second_groups.len());
        for first in &first_groups {
            for second in &second_groups {
                let pairs = first.len() * second.len();
                weights.push(self.weight(rate(first), rate(second)) * pairs as f64);
            }
        }
        let Ok(roulette) = WeightedIndex::new(weights) else {
            return usage.map(|counts| random.random_range(0..counts.len()));
        };
        let slot = roulette.sample(random);
        let groups = [
            first_groups[slot / second_groups.len()],
            second_groups[slot % second_groups.len()],
        ];
        groups.map(|group| group[random.random_range(0..group.len())].node)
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
        let child = |receiver: usize, donor: usize| {
            let donor_program = parents[donor].program;
            let subtree = &donor_program.nodes[donor_program.subtree(cuts[donor])];
            let child = parents[receiver].program.grafted(cuts[receiver], subtree);
            if limits.admit(&child) {
                child
            } else {
                parents[receiver].program.clone()
            }
        };
        let was_executed = |parent: usize| u64::from(parents[parent].usage[cuts[parent]] > 0);
        (
            [child(0, 1), child(1, 0)],
            was_executed(0) + was_executed(1),
        )
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NodeUsage {
    count: u32,
    node: usize,
}

fn sorted_by_count(usage: &[u32]) -> Vec<NodeUsage> {
    let mut nodes: Vec<_> = usage
        .iter()
        .enumerate()
        .map(|(node, &count)| NodeUsage { count, node })
        .collect();
    nodes.sort_unstable();
    nodes
}
