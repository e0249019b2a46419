//! What the tracing of all kinds of map shares.

/// Why a map cannot be used.
pub type Fault = String;

/// Rounds off the noise of arithmetic, and the sign of a zero.
pub fn to_micrometres(mm: f64) -> f64 {
    (mm * 1000.0).round() / 1000.0 + 0.0
}
