//! Random trees, and subtree mutation.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::language::Language;
use super::tree::{Node, Program};

/// The depth of the shallowest trees of ramped half-and-half.
const SHALLOWEST_RAMP: usize = 2;
/// The depth of the deepest subtree that a mutation inserts.
const DEEPEST_MUTATION: usize = 3;

/// The largest trees that an operator may make.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeLimits {
    /// The most nodes in a tree.
    pub max_nodes: usize,
    /// The most levels in a tree. A lone terminal has depth 1.
    pub max_depth: usize,
}

impl Default for TreeLimits {
    fn default() -> Self {
        Self {
            max_nodes: 63,
            max_depth: 8,
        }
    }
}

impl TreeLimits {
    /// Returns whether a program is within the limits.
    pub fn admit(&self, program: &Program) -> bool {
        program.nodes.len() <= self.max_nodes && program.depth() <= self.max_depth
    }
}

impl Language {
    /// Returns a node of a random evolved primitive whose arity fits, if there is one.
    fn random_node(&self, fits: impl Fn(usize) -> bool, random: &mut impl Rng) -> Option<Node> {
        let candidates = || {
            self.primitives
                .iter()
                .enumerate()
                .filter(|(_, primitive)| primitive.evolved && fits(primitive.arity()))
        };
        let count = candidates().count();
        candidates()
            .nth(random.random_range(0..count.max(1)))
            .map(|(symbol, _)| self.node(symbol))
    }

    /// Makes a tree by one of Koza's two methods. A `full` tree branches wherever the limits let
    /// it, and a grown one branches at random.
    pub fn random_tree(&self, limits: TreeLimits, full: bool, random: &mut impl Rng) -> Program {
        let mut nodes = Vec::new();
        // The depths of the arguments that are still to be made.
        let mut waiting = vec![1];
        while let Some(depth) = waiting.pop() {
            let room = if depth < limits.max_depth {
                limits
                    .max_nodes
                    .saturating_sub(nodes.len() + waiting.len() + 1)
            } else {
                0
            };
            let node = self.random_node(|arity| arity <= room && (arity > 0 || !full), random);
            let node = node
                .or_else(|| self.random_node(|arity| arity == 0, random))
                .expect("a language has a terminal");
            waiting.extend(std::iter::repeat_n(depth + 1, node.arity.into()));
            nodes.push(node);
        }
        Program { nodes }
    }

    /// Makes a tree by ramped half-and-half: full or grown, with a depth from 2 to `depth`.
    pub fn ramped_tree(&self, depth: usize, limits: TreeLimits, random: &mut impl Rng) -> Program {
        let max_depth = random
            .random_range(SHALLOWEST_RAMP..=depth.max(SHALLOWEST_RAMP))
            .min(limits.max_depth);
        let full = random.random_bool(0.5);
        self.random_tree(
            TreeLimits {
                max_depth,
                ..limits
            },
            full,
            random,
        )
    }

    /// Replaces the subtree at `root` by a grown one that is at most three levels deep and fits the
    /// limits.
    pub fn mutated(
        &self,
        program: &Program,
        root: usize,
        limits: TreeLimits,
        random: &mut impl Rng,
    ) -> Program {
        let room = TreeLimits {
            max_nodes: limits
                .max_nodes
                .saturating_sub(program.nodes.len() - program.subtree(root).len()),
            max_depth: (limits.max_depth + 1)
                .saturating_sub(program.depths()[root])
                .min(DEEPEST_MUTATION),
        };
        program.grafted(root, &self.random_tree(room, false, random).nodes)
    }
}
