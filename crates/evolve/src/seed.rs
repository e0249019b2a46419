//! Independent seeds from one seed, the same on every platform.

/// Derives an independent seed for the part of a job that `labels` name.
pub fn derive_seed(seed: u64, labels: &[u64]) -> u64 {
    labels
        .iter()
        .fold(scramble(seed), |state, &label| scramble(state ^ label))
}

/// Hashes a name into a seed, or into a label for [`derive_seed`].
pub const fn seed_from_name(name: &str) -> u64 {
    let mut state = 0;
    let mut bytes = name.as_bytes();
    while let [byte, rest @ ..] = bytes {
        state = scramble(state ^ *byte as u64);
        bytes = rest;
    }
    state
}

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
const fn scramble(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}
