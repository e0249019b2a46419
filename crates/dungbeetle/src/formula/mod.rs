//! The formulas of an episode: parsed, compiled to straight-line lane code, and evaluated.

mod code;
mod compile;
mod evaluate;
mod parse;

use std::ops::Range;

pub use code::Formulas;
pub(crate) use compile::Compiler;
pub use evaluate::Evaluator;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FormulaError {
    /// In bytes.
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
}

impl FormulaError {
    fn new(span: &Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), help: help.into() }
    }
}
