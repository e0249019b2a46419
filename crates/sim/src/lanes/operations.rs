//! Lanes in memory, and the small operations that all lane code shares.

use std::ops::{Deref, DerefMut};

use super::count::LANES;
use super::span::Span;
use super::wide::{Floats, Mask};

/// One number per lane, in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Puts the same number in every lane.
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Loads the span's lanes into registers.
    #[inline(always)]
    pub fn load<S: Span>(&self, span: S) -> Floats<S> {
        Floats::load(span, &self.0)
    }

    /// Overwrites the span's lanes.
    #[inline(always)]
    pub fn store<S: Span>(&mut self, span: S, value: Floats<S>) {
        value.store(span, &mut self.0);
    }
}

impl Default for Lanes {
    fn default() -> Self {
        Self::splat(0.0)
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Puts the same number in every lane of a span.
#[inline(always)]
pub fn splat<S: Span>(span: S, value: f32) -> Floats<S> {
    Floats::splat(span, value)
}

/// Stores the same value in each of `all`.
#[inline(always)]
pub(crate) fn fill<S: Span>(span: S, all: &mut [Lanes], value: Floats<S>) {
    for lanes in all {
        lanes.store(span, value);
    }
}

/// Returns `value` where `mask` holds, and 0 elsewhere.
#[inline(always)]
pub(crate) fn keep<S: Span>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, value.filled(0.0))
}

/// Stores `value` where `mask` holds. Written as a plain select it would compile to a masked store,
/// which takes dozens of cycles on AMD processors. A -0 becomes 0.
#[inline(always)]
pub fn store_where<S: Span>(span: S, lanes: &mut Lanes, mask: Mask<S>, value: Floats<S>) {
    lanes.store(span, keep(mask, value) + keep(!mask, lanes.load(span)));
}

/// Returns 1 where `mask` holds, and 0 elsewhere.
#[inline(always)]
pub fn flag<S: Span>(span: S, mask: Mask<S>) -> Floats<S> {
    keep(mask, splat(span, 1.0))
}

/// Limits `value` to `-limit..=limit`. It must not be NaN, on which processors disagree.
#[inline(always)]
pub fn bound<S: Span>(value: Floats<S>, limit: Floats<S>) -> Floats<S> {
    value.max(-limit).min(limit)
}

/// The lanes named by the bits of a mask, lowest first.
pub fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
