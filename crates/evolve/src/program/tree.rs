//! A program tree, stored as the list of its nodes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One use of a primitive in a program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// An index into the language's primitives.
    pub symbol: u16,
    /// The number of its arguments.
    pub arity: u8,
    /// The numbers that a terminal is written with. Unused ones are 0.
    pub constants: [f32; 2],
}

/// A tree in prefix order, so that every subtree is a slice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Program {
    pub(super) nodes: Vec<Node>,
}

impl Program {
    /// Returns the nodes in prefix order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Returns the indices of a node and of all its descendants.
    pub fn subtree(&self, root: usize) -> Range<usize> {
        let mut end = root;
        let mut open = 1;
        while open > 0 {
            open = open + usize::from(self.nodes[end].arity) - 1;
            end += 1;
        }
        root..end
    }

    /// Returns the index of each of a node's arguments.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + '_ {
        let mut child = parent + 1;
        (0..self.nodes[parent].arity).map(move |argument| {
            if argument > 0 {
                child = self.subtree(child).end;
            }
            child
        })
    }

    /// Returns the depth of each node. The root has depth 1.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = Vec::with_capacity(self.nodes.len());
        // The depths of the arguments that are still to come.
        let mut waiting = vec![1];
        for node in &self.nodes {
            let depth = waiting.pop().expect("a program is a whole tree");
            waiting.extend(std::iter::repeat_n(depth + 1, node.arity.into()));
            depths.push(depth);
        }
        depths
    }

    /// Returns the depth of the deepest node.
    pub fn depth(&self) -> usize {
        self.depths().into_iter().max().unwrap_or(0)
    }

    /// Returns a copy with the subtree at `root` replaced by another whole subtree.
    pub fn grafted(&self, root: usize, subtree: &[Node]) -> Self {
        let cut = self.subtree(root);
        Self {
            nodes: [&self.nodes[..cut.start], subtree, &self.nodes[cut.end..]].concat(),
        }
    }

    /// Computes the program's value lazily, and adds 1 to `usage` for each node that runs.
    ///
    /// `apply` gets a node, and a function that evaluates that node's `k`th argument on demand.
    pub fn evaluate<T>(
        &self,
        usage: &mut [u32],
        apply: &impl Fn(&Node, &mut dyn FnMut(usize) -> T) -> T,
    ) -> T {
        self.evaluate_from(0, usage, apply)
    }

    fn evaluate_from<T>(
        &self,
        root: usize,
        usage: &mut [u32],
        apply: &impl Fn(&Node, &mut dyn FnMut(usize) -> T) -> T,
    ) -> T {
        usage[root] += 1;
        apply(&self.nodes[root], &mut |argument| {
            self.evaluate_from(
                self.children(root)
                    .nth(argument)
                    .expect("the node has that argument"),
                usage,
                apply,
            )
        })
    }
}
