//! A fault in an experiment, named by its key. [`super::Layers`] finds the file and the line.

use std::ops::{Range, RangeInclusive};

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::error::{Error, suggestion};

pub(crate) type Checked<T = ()> = Result<T, Invalid>;

#[derive(Clone, Debug)]
pub(crate) struct Invalid {
    /// Keys and list positions, from the top of the file.
    pub path: Vec<String>,
    pub message: String,
    pub help: String,
    /// Narrows the fault to some bytes of a string.
    pub part: Option<Range<usize>>,
}

impl Invalid {
    /// `key` is dotted, as in `world.walls.0.points`.
    pub fn new(key: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            path: key.split_terminator('.').map(String::from).collect(),
            message: message.into(),
            help: help.into(),
            part: None,
        }
    }

    /// The experiment names a controller or a search that this program does not have.
    pub fn missing_plugin(key: &str, name: &str) -> Self {
        Self::new(
            key,
            format!("there is no plug-in `{name}`"),
            "only the Rust program that plugs it in can use it",
        )
    }
}

/// Refuses what is outside the range, NaN included.
pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Checked<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Invalid::new(
        key,
        format!("`{key}` cannot be {value}"),
        format!("use a value from {} to {}", range.start(), range.end()),
    ))
}

/// Takes a key from what was given, or its default, and records it in the resolved section.
macro_rules! take {
    ($resolved:ident, $given:ident . $key:ident, $default:expr) => {
        *$resolved.$key.insert($given.$key.unwrap_or($default))
    };
    ($resolved:ident, $given:ident . $key:ident, $default:expr, $range:expr) => {
        within(
            &format!("{}.{}", Self::SECTION, stringify!($key)),
            take!($resolved, $given.$key, $default),
            $range,
        )?
    };
}
pub(super) use take;

pub(crate) fn at_most(key: &str, count: usize, limit: usize, things: &str) -> Checked {
    if count <= limit {
        return Ok(());
    }
    Err(Invalid::new(
        key,
        format!("{count} {things} are too many"),
        format!("the limit is {limit}"),
    ))
}

/// Names go into tables and onto terminals, so they must be visible text.
pub(crate) fn check_name(key: &str, name: &str) -> Checked {
    if name.trim().is_empty() || name.chars().count() > 200 || name.chars().any(char::is_control) {
        return Err(Invalid::new(
            key,
            format!("{name:?} cannot be a name"),
            "use 1 to 200 characters on one line",
        ));
    }
    Ok(())
}

/// Reads the value found at `key`, and puts serde's complaints into a user's words.
pub(crate) fn typed<T: DeserializeOwned>(key: &str, value: toml::Value) -> Checked<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut invalid = Invalid::new(key, "", "");
        invalid
            .path
            .extend(error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(index.to_string()),
                Segment::Map { key } => Some(key.clone()),
                _ => None,
            }));
        let (complaint, place) = (error.inner().message().trim(), invalid.path.join("."));
        let quoted: Vec<_> = complaint.split('`').skip(1).step_by(2).collect();
        (invalid.message, invalid.help) = match quoted[..] {
            [name, ref known @ ..] if complaint.starts_with("unknown field") => (
                format!("unknown key `{place}`"),
                suggestion(name, known.iter().copied()),
            ),
            [name, ref known @ ..] if complaint.starts_with("unknown variant") => (
                format!("`{place}` cannot be `{name}`"),
                suggestion(name, known.iter().copied()),
            ),
            [name] if complaint.starts_with("missing field") => {
                let key = format!("{place}.{name}");
                (
                    format!("`{}` is missing", key.trim_start_matches('.')),
                    "add it. `dungbeetle init box-pushing` prints a whole example".into(),
                )
            }
            _ => {
                let (found, wanted) = complaint.split_once("expected ").unwrap_or((complaint, ""));
                let wanted = match wanted {
                    "f64" | "f32" => "a number",
                    "u32" | "u64" | "usize" => "a whole number, 0 or more",
                    "a boolean" => "true or false",
                    "a sequence" => "a list in [square brackets]",
                    "a string" | "string only" | "string or table" => "text in \"quotes\"",
                    wanted if wanted.starts_with("struct ") => "a table, as in { key = value }",
                    wanted => wanted,
                };
                let found = found
                    .trim_end_matches(", ")
                    .replace("invalid type: ", "")
                    .replace("invalid value: ", "");
                let found = if found.is_empty() {
                    found
                } else {
                    format!(": {found}")
                };
                (
                    format!("wrong value for `{place}`{found}"),
                    if wanted.is_empty() {
                        String::new()
                    } else {
                        format!("write {wanted}")
                    },
                )
            }
        };
        invalid
    })
}

/// For a fault that no file or line can be named for.
impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Key {
            key: invalid.path.join("."),
            message: format!("{}: {}", invalid.message, invalid.help),
        }
    }
}
