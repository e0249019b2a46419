//! What can go wrong, sorted by whose move it is.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of anything in dungbeetle that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. It prints as a message for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A key of an experiment is unknown, missing, out of range or without effect.
    #[error("{message}")]
    Key {
        /// The dotted key, such as `episode.steps`.
        key: String,
        /// The fault, where it stands, and the remedy.
        message: String,
    },
    /// A file that the user named cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// Why it cannot be read.
        cause: String,
    },
    /// A file cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why it cannot be written.
        cause: String,
    },
    /// Any other fault that the user can mend by changing a file or an argument.
    #[error("{0}")]
    Input(String),
    /// Any other failure, such as a robot that does not answer.
    #[error("{0}")]
    Failure(String),
    /// The work was stopped on request, with everything saved.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the user can mend it by changing a file or an argument.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Key { .. } | Self::Read { .. } | Self::Input(_))
    }

    /// Makes an [`Error::Read`].
    pub fn cannot_read(path: &Path, cause: impl Display) -> Self {
        Self::Read {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    /// Makes an [`Error::Write`].
    pub fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::Write {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

/// The remedy for a name that is not among `known`.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let closest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|closest| likeness(closest) > 0.8);
    match closest {
        Some(closest) => format!("did you mean `{closest}`?"),
        None if known.len() > LISTED => format!("use one of: {}, ...", known[..LISTED].join(", ")),
        None => format!("use one of: {}", known.join(", ")),
    }
}
