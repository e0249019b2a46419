//! What the readers of all map formats share.

pub use dungbeetle_trace::{Fault, to_micrometres};

/// Returns the lines, numbered from 1, whichever line ending they use.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
