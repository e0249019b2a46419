//! What can go wrong, sorted by whose move it is.

use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The user can fix it by changing a file or an argument.
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Failure(String),
    /// Stopped on request, with everything saved.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub fn cannot_read(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::Failure(format!("cannot write {}: {cause}", path.display()))
    }
}

/// The remedy for a name that is not among `known`.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let closest =
        known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|closest| likeness(closest) > 0.8);
    match closest {
        Some(closest) => format!("did you mean `{closest}`?"),
        None if known.len() > LISTED => format!("use one of: {}, ...", known[..LISTED].join(", ")),
        None => format!("use one of: {}", known.join(", ")),
    }
}
