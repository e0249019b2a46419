//! Random trees, and subtree mutation.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::{Language, Node, Program};

/// No operator makes a tree beyond these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeLimits {
    pub max_nodes: usize,
    /// A lone terminal has depth 1.
    pub max_depth: usize,
}

impl Default for TreeLimits {
    fn default() -> Self {
        Self { max_nodes: 63, max_depth: 8 }
    }
}

impl TreeLimits {
    pub fn admit(&self, program: &Program) -> bool {
        program.nodes.len() <= self.max_nodes && program.depth() <= self.max_depth
    }
}

impl Language {
    /// A random evolved primitive whose arity passes the test, if there is one.
    fn random_node(&self, fits: impl Fn(usize) -> bool, random: &mut impl Rng) -> Option<Node> {
        let candidates =
            || self.primitives.iter().enumerate().filter(|(_, primitive)| primitive.evolved && fits(primitive.arity()));
        let count = candidates().count();
        candidates().nth(random.random_range(0..count.max(1))).map(|(symbol, _)| self.node(symbol))
    }

    /// Koza's two methods: a `full` tree branches wherever the limits let it, and a grown one at random.
    pub fn random_tree(&self, limits: TreeLimits, full: bool, random: &mut impl Rng) -> Program {
        let (mut nodes, mut waiting) = (Vec::new(), vec![1]);
        while let Some(depth) = waiting.pop() {
            let room = if depth < limits.max_depth {
                limits.max_nodes.saturating_sub(nodes.len() + waiting.len() + 1)
            } else {
                0
            };
            let node = self.random_node(|arity| arity <= room && (arity > 0 || !full), random);
            let node =
                node.or_else(|| self.random_node(|arity| arity == 0, random)).expect("a language has a terminal");
            waiting.extend(std::iter::repeat_n(depth + 1, node.arity.into()));
            nodes.push(node);
        }
        Program { nodes }
    }

    /// Ramped half-and-half: full or grown, with a depth from 2 to `depth`.
    pub fn ramped_tree(&self, depth: usize, limits: TreeLimits, random: &mut impl Rng) -> Program {
        let max_depth = random.random_range(2..=depth.max(2)).min(limits.max_depth);
        self.random_tree(TreeLimits { max_depth, ..limits }, random.random_bool(0.5), random)
    }

    /// Replaces the subtree at `root` by a grown one, at most three levels deep, that fits the limits.
    pub fn mutated(&self, program: &Program, root: usize, limits: TreeLimits, random: &mut impl Rng) -> Program {
        let room = TreeLimits {
            max_nodes: limits.max_nodes.saturating_sub(program.nodes.len() - program.subtree(root).len()),
            max_depth: (limits.max_depth + 1).saturating_sub(program.depths()[root]).min(3),
        };
        program.grafted(root, &self.random_tree(room, false, random).nodes)
    }
}
