//! How many lanes there are.

/// How many episodes run side by side.
pub const LANES: usize = VECTORS * VECTOR;
/// How many lanes make a SIMD vector. Fewer episodes than that take just as long.
pub const VECTOR: usize = 16;
/// How many vectors make up all lanes.
pub const VECTORS: usize = 2;
