//! The primitive set: the functions and terminals that programs are made of.

use serde::{Deserialize, Serialize};

use super::tree::Node;

/// What a primitive does with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Runs its first argument if this bit of the situation is set, and else its second.
    Condition {
        /// The position of the bit, below 32.
        bit: u8,
    },
    /// Runs its arguments in turn, as `prog3` does.
    Sequence {
        /// The number of arguments.
        arity: u8,
    },
    /// Means whatever the caller of [`Program::evaluate`](super::Program::evaluate) makes of it.
    Function {
        /// The number of arguments.
        arity: u8,
    },
    /// A leaf, written with up to two numbers, as in `(wheels 10 -4)`.
    Terminal {
        /// How many numbers it is written with.
        constants: u8,
    },
}

/// A function or a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    /// Its name in the text of a program.
    pub name: String,
    /// What it does with its arguments.
    pub role: Role,
    /// Whether random trees use it. The others can still be read from text.
    pub evolved: bool,
}

impl Primitive {
    /// Makes a primitive, which random trees use unless it is a terminal with constants.
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        Self {
            name: name.into(),
            role,
            evolved: !matches!(role, Role::Terminal { constants: 1.. }),
        }
    }

    /// Returns the number of its arguments.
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
    /// The primitives, in the order of their [symbols](Node::symbol).
    pub primitives: Vec<Primitive>,
}

impl Language {
    /// Makes the language of an agent that tests up to 32 conditions and takes one action a step.
    pub fn reactive(conditions: &[impl AsRef<str>], actions: &[impl AsRef<str>]) -> Self {
        let mut primitives = Vec::new();
        for (name, bit) in conditions.iter().zip(0..) {
            primitives.push(Primitive::new(name.as_ref(), Role::Condition { bit }));
        }
        primitives.push(Primitive::new("prog3", Role::Sequence { arity: 3 }));
        for name in actions {
            primitives.push(Primitive::new(
                name.as_ref(),
                Role::Terminal { constants: 0 },
            ));
        }
        Self { primitives }
    }

    /// Returns the primitive that a node uses.
    pub fn primitive(&self, node: &Node) -> &Primitive {
        &self.primitives[usize::from(node.symbol)]
    }

    /// Makes a node of the primitive with this index.
    pub fn node(&self, symbol: usize) -> Node {
        Node {
            symbol: symbol as u16,
            arity: self.primitives[symbol].arity() as u8,
            constants: [0.0; 2],
        }
    }
}
