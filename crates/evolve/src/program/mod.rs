//! Program trees over any set of functions and terminals.

mod behaviour;
mod crossover;
mod grow;
mod machine;
mod simplify;
mod text;

use std::ops::Range;

pub use crossover::{Crossover, Parent};
pub use grow::TreeLimits;
pub use machine::Machine;
use serde::{Deserialize, Serialize};
pub use text::{MAX_DEPTH, MAX_NODES, ParseError};

/// What a primitive does with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Runs its first argument if this bit of the situation is set, and else its second.
    Condition { bit: u8 },
    /// Runs its arguments in turn, as `prog3` does.
    Sequence { arity: u8 },
    /// Means whatever [`Program::evaluate`]'s caller makes of it.
    Function { arity: u8 },
    /// A leaf, written with up to two numbers, as in `(wheels 10 -4)`.
    Terminal { constants: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    pub name: String,
    pub role: Role,
    /// Whether random trees use it. The others can still be read from text.
    pub evolved: bool,
}

impl Primitive {
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        Self { name: name.into(), role, evolved: !matches!(role, Role::Terminal { constants: 1.. }) }
    }

    pub fn arity(&self) -> usize {
        match self.role {
            Role::Condition { .. } => 2,
            Role::Sequence { arity } | Role::Function { arity } => arity.into(),
            Role::Terminal { .. } => 0,
        }
    }
}

/// The primitives that programs are made of. At least one terminal must be evolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Language {
    pub primitives: Vec<Primitive>,
}

impl Language {
    /// For an agent that looks at up to 32 conditions and takes one action a step.
    pub fn reactive(conditions: &[impl AsRef<str>], actions: &[impl AsRef<str>]) -> Self {
        let conditions =
            conditions.iter().zip(0..).map(|(name, bit)| Primitive::new(name.as_ref(), Role::Condition { bit }));
        let actions = actions.iter().map(|name| Primitive::new(name.as_ref(), Role::Terminal { constants: 0 }));
        Self {
            primitives: conditions
                .chain([Primitive::new("prog3", Role::Sequence { arity: 3 })])
                .chain(actions)
                .collect(),
        }
    }

    pub fn primitive(&self, node: &Node) -> &Primitive {
        &self.primitives[usize::from(node.symbol)]
    }

    pub fn node(&self, symbol: usize) -> Node {
        Node { symbol: symbol as u16, arity: self.primitives[symbol].arity() as u8, constants: [0.0; 2] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// An index into the language's primitives.
    pub symbol: u16,
    pub arity: u8,
    pub constants: [f32; 2],
}

/// A tree in prefix order, so that every subtree is a slice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Program {
    nodes: Vec<Node>,
}

impl Program {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn subtree(&self, root: usize) -> Range<usize> {
        let (mut end, mut open) = (root, 1);
        while open > 0 {
            open = open + usize::from(self.nodes[end].arity) - 1;
            end += 1;
        }
        root..end
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.nodes[parent].arity).scan(None, move |last: &mut Option<usize>, _| {
            *last = Some(last.map_or(parent + 1, |last| self.subtree(last).end));
            *last
        })
    }

    /// Of each node; the root's is 1.
    pub fn depths(&self) -> Vec<usize> {
        let mut waiting = vec![1];
        let depth = |node: &Node| {
            let depth = waiting.pop().expect("a program is a whole tree");
            waiting.extend(std::iter::repeat_n(depth + 1, node.arity.into()));
            depth
        };
        self.nodes.iter().map(depth).collect()
    }

    pub fn depth(&self) -> usize {
        self.depths().into_iter().max().unwrap_or(0)
    }

    /// A copy with the subtree at `root` replaced by another whole subtree.
    pub fn grafted(&self, root: usize, subtree: &[Node]) -> Self {
        let cut = self.subtree(root);
        Self { nodes: [&self.nodes[..cut.start], subtree, &self.nodes[cut.end..]].concat() }
    }

    /// Computes the program's value lazily, and adds 1 to `usage` for each node that runs.
    ///
    /// `apply` gets a node, and a function that evaluates that node's `k`th argument on demand.
    pub fn evaluate<T>(&self, usage: &mut [u32], apply: &impl Fn(&Node, &mut dyn FnMut(usize) -> T) -> T) -> T {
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
            self.evaluate_from(self.children(root).nth(argument).expect("the node has that argument"), usage, apply)
        })
    }
}
