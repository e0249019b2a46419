//! The formulas of an episode: parsed, compiled to straight-line lane code, and evaluated.

mod code;
mod compile;
mod error;
mod evaluate;
mod names;
mod parse;

pub use code::Formulas;
pub(crate) use compile::Compiler;
pub(crate) use error::FormulaError;
pub(crate) use evaluate::Evaluator;
