//! The error for a description that cannot be simulated, and the checks that several share.

use std::fmt;
use std::ops::RangeInclusive;

/// A value in a [`Robot`](crate::Robot) or a [`RobotVariation`](crate::RobotVariation) that is not
/// allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidValue {
    /// The value's dotted key in an experiment file, such as `robot.lasers.0.range`.
    pub key: String,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: String,
}

impl InvalidValue {
    pub(crate) fn new(key: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            message: message.into(),
            help: help.into(),
        }
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; {}", self.message, self.help)
    }
}

impl std::error::Error for InvalidValue {}

pub(crate) type Checked = Result<(), InvalidValue>;

/// Refuses a value that is outside the range or is NaN.
pub(crate) fn within(key: &str, value: f64, range: RangeInclusive<f64>) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    let help = format!("use a value from {} to {}", range.start(), range.end());
    Err(InvalidValue::new(
        key,
        format!("`{key}` cannot be {value}"),
        help,
    ))
}

/// Refuses a list of more than `limit` items. `items` names them in the message.
pub(crate) fn at_most(key: &str, count: usize, limit: usize, items: &str) -> Checked {
    if count <= limit {
        return Ok(());
    }
    Err(InvalidValue::new(
        key,
        format!("{count} {items} are too many"),
        format!("the limit is {limit}"),
    ))
}
