//! Which lanes one pass of lane code covers, and on which instructions.
//!
//! A step is mostly one long chain of operations that each wait for the last. Where there are
//! registers enough, a pass takes several vectors through that chain side by side, so that the
//! processor always has something to do.

use std::ops::Range;

use fearless_simd::{ExtractToken, Level, Simd};

use super::count::{VECTOR, VECTORS};

/// One or more neighbouring SIMD vectors of lanes, and their instruction set. Lane code is generic
/// over this, and [`each_span!`](crate::each_span) calls it.
pub trait Span: Copy + ExtractToken {
    /// How many SIMD vectors the span covers.
    const VECTORS: usize;
    /// Whether a fused multiply-add is a call to its emulation, and not inline code.
    const CALLS_MUL_ADD: bool;

    /// Returns the index of the span's first SIMD vector.
    fn first(self) -> usize;

    /// Returns the lanes that the span covers.
    #[inline(always)]
    fn lanes(self) -> Range<usize> {
        self.first() * VECTOR..(self.first() + Self::VECTORS) * VECTOR
    }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Vectors<S, const COUNT: usize, const CALLS_MUL_ADD: bool> {
    pub simd: S,
    pub first: usize,
}

impl<S: Simd, const COUNT: usize, const CALLS: bool> ExtractToken for Vectors<S, COUNT, CALLS> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd, const COUNT: usize, const CALLS: bool> Span for Vectors<S, COUNT, CALLS> {
    const VECTORS: usize = COUNT;
    const CALLS_MUL_ADD: bool = CALLS;

    #[inline(always)]
    fn first(self) -> usize {
        // This shows the compiler that every index is in range.
        self.first & (VECTORS - COUNT)
    }
}

/// Runs lane code on spans that cover the lanes whose bits are set.
///
/// It is called as `each_span!(instruction_set, lanes, span => …)`.
///
/// AVX2 has too few registers for the longer span, except in code that mostly waits or branches.
/// Such code asks for it by adding `, long = true`.
#[macro_export]
macro_rules! each_span {
    ($instruction_set:expr, $lanes:expr, $span:ident => $work:expr $(, long = $long:expr)?) => {{
        use $crate::lanes::span::{Vectors, support::*};
        let lanes: u64 = $lanes;
        // Only AVX2 looks at `long`, and this keeps it from being unused on other targets.
        $(let _: bool = $long;)?
        match $instruction_set.level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) if in_both_vectors(lanes) => $crate::each_span!(@run simd, VECTORS, false, lanes, $span => $work),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => $crate::each_span!(@run simd, 1, false, lanes, $span => $work),
            $(
                #[cfg(target_arch = "x86_64")]
                Level::Avx2(simd) if $long && in_both_vectors(lanes) => {
                    $crate::each_span!(@run simd, VECTORS, false, lanes, $span => $work)
                }
            )?
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => $crate::each_span!(@run simd, 1, false, lanes, $span => $work),
            // Speed hardly matters here, and this way the tests run the longer span on processors
            // without AVX-512.
            #[cfg(target_arch = "x86_64")]
            level => $crate::each_span!(@run level.as_sse2().expect("x86-64 has SSE2"), VECTORS, true, lanes, $span => $work),
            #[cfg(not(target_arch = "x86_64"))]
            level => dispatch!(level, simd => $crate::each_span!(@run simd, 1, false, lanes, $span => $work)),
        }
    }};
    // `$count` and `$calls` become `Span::VECTORS` and `Span::CALLS_MUL_ADD`.
    (@run $simd:expr, $count:expr, $calls:literal, $lanes:ident, $span:ident => $work:expr) => {{
        let simd = $simd;
        simd.vectorize(
            #[inline(always)]
            || {
                for first in (0..VECTORS).step_by($count) {
                    if $lanes >> (first * VECTOR) << (64 - $count * VECTOR) != 0 {
                        let $span = Vectors::<_, { $count }, $calls> { simd, first };
                        $work;
                    }
                }
            },
        )
    }};
}

#[doc(hidden)]
pub mod support {
    pub use fearless_simd::{Level, Simd, dispatch};

    pub use crate::lanes::{VECTOR, VECTORS};

    #[inline(always)]
    pub fn in_both_vectors(lanes: u64) -> bool {
        lanes >> VECTOR != 0 && lanes << (64 - VECTOR) != 0
    }
}

/// The vector instructions that lane code runs on. It changes the speed, never a result.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Level);

impl InstructionSet {
    /// The names that [`Self::capped`] takes.
    pub const NAMES: [&str; 4] = ["fallback", "neon", "avx2", "avx512"];

    /// Returns the best set that this processor has.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Returns the best set that this processor has up to the named one, or `None` if the name is
    /// unknown. `fallback` is what every processor of the family has, such as SSE2.
    pub fn capped(name: &str) -> Option<Self> {
        let best = Level::new();
        Some(Self(match name {
            "fallback" | "neon" => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            "avx2" => best.as_avx2().map_or(best, Level::Avx2),
            name if Self::NAMES.contains(&name) => best,
            _ => return None,
        }))
    }

    /// Returns each different set that this processor has.
    pub fn available() -> Vec<Self> {
        let mut sets: Vec<_> = Self::NAMES.into_iter().filter_map(Self::capped).collect();
        sets.dedup_by_key(|set| set.name());
        sets
    }

    /// Returns the set's name, which is one of [`Self::NAMES`].
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "fallback",
        }
    }

    #[doc(hidden)]
    pub fn level(self) -> Level {
        self.0
    }
}
