//! A fault in a formula.

use std::ops::Range;

/// A fault in a formula.
#[derive(Clone, Debug, PartialEq)]
pub struct FormulaError {
    /// The bytes of the formula that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: String,
}

impl FormulaError {
    pub(super) fn new(
        span: &Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            help: help.into(),
        }
    }
}
