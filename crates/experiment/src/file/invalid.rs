//! A fault in an experiment, named by its key. [`super::Layers`] finds the file and the line.

use std::ops::{Range, RangeInclusive};

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use dungbeetle_task::error::{Error, suggestion};

const MAX_NAME_CHARS: usize = 200;

/// The result of a check.
pub(crate) type Checked<T = ()> = Result<T, Invalid>;

/// A fault in the value of one key.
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
    /// Makes a fault of a dotted key, such as `world.walls.0.points`.
    pub fn new(key: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            path: key.split_terminator('.').map(String::from).collect(),
            message: message.into(),
            help: help.into(),
            part: None,
        }
    }

    /// Makes the fault of naming a controller or a search that this program does not have.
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

/// Refuses more than `limit` of some things.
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
    if name.trim().is_empty()
        || name.chars().count() > MAX_NAME_CHARS
        || name.chars().any(char::is_control)
    {
        return Err(Invalid::new(
            key,
            format!("{name:?} cannot be a name"),
            format!("use 1 to {MAX_NAME_CHARS} characters on one line"),
        ));
    }
    Ok(())
}

/// Reads the value found at `key`, and puts serde's complaints into a user's words.
pub(crate) fn typed<T: DeserializeOwned>(key: &str, value: toml::Value) -> Checked<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut invalid = Invalid::new(key, "", "");
        for segment in error.path() {
            match segment {
                Segment::Seq { index } => invalid.path.push(index.to_string()),
                Segment::Map { key } => invalid.path.push(key.clone()),
                _ => {}
            }
        }
        let place = invalid.path.join(".");
        Invalid {
            path: invalid.path,
            ..reword(&place, error.inner().message().trim())
        }
    })
}

/// Rewords a complaint of serde's about the value at `place`.
fn reword(place: &str, complaint: &str) -> Invalid {
    // Serde puts the offending name in backticks, and then the names that it knows.
    let quoted: Vec<_> = complaint.split('`').skip(1).step_by(2).collect();
    match quoted[..] {
        [name, ref known @ ..] if complaint.starts_with("unknown field") => {
            let help = suggestion(name, known.iter().copied());
            // Within a value that can take several forms, the path stops short of the key.
            let key = match place.strip_suffix(name) {
                Some(path) if path.is_empty() || path.ends_with('.') => place.into(),
                _ => format!("{place}.{name}"),
            };
            Invalid::new(place, format!("unknown key `{key}`"), help)
        }
        [name, ref known @ ..] if complaint.starts_with("unknown variant") => {
            let help = suggestion(name, known.iter().copied());
            Invalid::new(place, format!("`{place}` cannot be `{name}`"), help)
        }
        [name] if complaint.starts_with("missing field") => {
            let key = format!("{place}.{name}");
            let message = format!("`{}` is missing", key.trim_start_matches('.'));
            let help = "add it. `dungbeetle init box-pushing` prints a whole example";
            Invalid::new(place, message, help)
        }
        _ => wrong_value(place, complaint),
    }
}

/// Rewords a complaint such as "invalid type: string, expected f64".
fn wrong_value(place: &str, complaint: &str) -> Invalid {
    let (found, wanted) = complaint.split_once("expected ").unwrap_or((complaint, ""));
    let found = found
        .trim_end_matches(", ")
        .replace("invalid type: ", "")
        .replace("invalid value: ", "");
    let message = if found.is_empty() {
        format!("wrong value for `{place}`")
    } else {
        format!("wrong value for `{place}`: {found}")
    };
    let wanted = match wanted {
        "" => return Invalid::new(place, message, ""),
        "f64" | "f32" => "a number",
        "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "a boolean" => "true or false",
        "a sequence" => "a list in [square brackets]",
        "a string" | "string only" | "string or table" => "text in \"quotes\"",
        wanted if wanted.starts_with("struct ") => "a table, as in { key = value }",
        wanted => wanted,
    };
    Invalid::new(place, message, format!("write {wanted}"))
}

/// Converts a fault that no file or line can be named for.
impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Key {
            key: invalid.path.join("."),
            message: format!("{}: {}", invalid.message, invalid.help),
        }
    }
}
