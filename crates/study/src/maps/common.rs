//! What the readers of all map formats share.

/// Why a file cannot be used.
pub type Fault = String;

/// Rounds off the noise of arithmetic, and the sign of a zero.
pub(super) fn to_micrometres(mm: f64) -> f64 {
    (mm * 1000.0).round() / 1000.0 + 0.0
}

/// Returns the lines, numbered from 1, whichever line ending they use.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
