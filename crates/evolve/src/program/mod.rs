//! Program trees over any set of functions and terminals.

mod behaviour;
mod crossover;
mod grow;
mod language;
mod machine;
mod simplify;
mod text;
mod tree;

pub use crossover::{Crossover, Parent};
pub use grow::TreeLimits;
pub use language::{Language, Primitive, Role};
pub use machine::Machine;
pub use text::{MAX_DEPTH, MAX_NODES, ParseError};
pub use tree::{Node, Program};
