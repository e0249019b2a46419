//! The formulas of an episode: parsed, compiled to straight-line lane code, and evaluated.

mod builder;
mod code;
mod compile;
mod coverage;
mod error;
mod evaluate;
mod limits;
mod names;
mod parse;
mod scenes;

pub use code::Formulas;
pub use compile::Compiler;
pub use error::FormulaError;
pub(crate) use evaluate::Evaluator;
pub use evaluate::LARGEST_VARIABLE_READING;
pub(crate) use limits::{Extent, Limits};
pub use names::is_reserved;
