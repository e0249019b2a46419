//! The formulas of an episode: parsed, compiled to straight-line lane code, and evaluated.

mod code;
mod compile;
mod error;
mod evaluate;
mod limits;
mod names;
mod parse;

pub use code::Formulas;
pub use compile::Compiler;
pub use error::FormulaError;
pub(crate) use evaluate::Evaluator;
pub(crate) use limits::{Extent, Limits};
