//! A span's numbers in registers: each operation is that of `fearless_simd`, once for each of its
//! vectors.

use std::marker::PhantomData;
use std::ops::*;

use fearless_simd::prelude::*;
use fearless_simd::{ExtractToken, f32x16, i32x16, mask32x16, u32x16};

use super::count::{LANES, VECTOR, VECTORS};
use super::span::Span;

/// One value for each lane of a span. Only the first [`Span::VECTORS`] vectors are in use, and the
/// compiler drops the rest.
#[derive(Clone, Copy)]
pub struct Wide<S, T> {
    vectors: [T; VECTORS],
    span: PhantomData<S>,
}

/// One number per lane.
pub type Floats<S> = Wide<S, f32x16<<S as ExtractToken>::S>>;
/// One word per lane.
pub type Bits<S> = Wide<S, u32x16<<S as ExtractToken>::S>>;
/// One truth value per lane.
pub type Mask<S> = Wide<S, mask32x16<<S as ExtractToken>::S>>;

/// Computes each vector of a [`Wide`]. A closure could be left out of line, and so without its
/// instruction set.
macro_rules! wide {
    ($index:ident => $vector:expr) => {{
        let $index = 0;
        let mut vectors = [$vector; VECTORS];
        if S::VECTORS > 1 {
            let $index = 1;
            vectors[$index] = $vector;
        }
        Wide {
            vectors,
            span: PhantomData,
        }
    }};
}

/// The second or third operand of a method: either [`Floats`], or one `f32` for all lanes.
pub trait Operand<S: Span>: Copy {
    fn vector(self, simd: S::S, index: usize) -> f32x16<S::S>;
}

impl<S: Span> Operand<S> for f32 {
    #[inline(always)]
    fn vector(self, simd: S::S, _: usize) -> f32x16<S::S> {
        f32x16::splat(simd, self)
    }
}

impl<S: Span> Operand<S> for Floats<S> {
    #[inline(always)]
    fn vector(self, _: S::S, index: usize) -> f32x16<S::S> {
        self.vectors[index]
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident,)*) => {$(
        impl<S: Span, T: Copy + $operator<Output = T>> $operator for Wide<S, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                wide!(index => self.vectors[index].$method(other.vectors[index]))
            }
        }
    )*};
}

macro_rules! scalar_operators {
    ($($operator:ident $method:ident $scalar:ty,)*) => {$(
        impl<S: Span, T: Copy + $operator<$scalar, Output = T>> $operator<$scalar> for Wide<S, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $scalar) -> Self {
                wide!(index => self.vectors[index].$method(other))
            }
        }
    )*};
}

macro_rules! assignments {
    ($($assignment:ident $assign:ident $operator:ident $method:ident,)*) => {$(
        impl<S: Span, T: Copy + $operator<Output = T>> $assignment for Wide<S, T> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    )*};
}

macro_rules! methods {
    ($($method:ident($($operand:ident),*) -> $output:ident,)*) => {$(
        #[doc = concat!("Applies `", stringify!($method), "` in each lane.")]
        #[inline(always)]
        pub fn $method(self, $($operand: impl Operand<S>),*) -> $output<S> {
            wide!(index => self.vectors[index].$method($($operand.vector(self.vectors[0].simd, index)),*))
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor, BitXor bitxor,);
scalar_operators!(Add add f32, Sub sub f32, Mul mul f32, Add add u32, Mul mul u32, BitOr bitor u32, Shl shl u32, Shr shr u32,);
assignments!(AddAssign add_assign Add add, MulAssign mul_assign Mul mul, BitOrAssign bitor_assign BitOr bitor,);

impl<S: Span> Neg for Floats<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        wide!(index => -self.vectors[index])
    }
}

impl<S: Span> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        wide!(index => !self.vectors[index])
    }
}

impl<S: Span, T: Copy> Wide<S, T> {
    /// Loads the span's part of an array.
    #[inline(always)]
    pub fn load<E: Copy>(span: S, lanes: &[E; LANES]) -> Self
    where
        T: SimdBase<S::S, Element = E>,
    {
        wide!(index => T::from_slice(span.token(), &lanes[(span.first() + index) * VECTOR..][..VECTOR]))
    }

    /// Overwrites the span's part of an array.
    #[inline(always)]
    pub fn store<E: Copy>(self, span: S, lanes: &mut [E; LANES])
    where
        T: SimdBase<S::S, Element = E>,
    {
        let _: Wide<S, ()> = wide!(index => {
            self.vectors[index].store_slice(&mut lanes[(span.first() + index) * VECTOR..][..VECTOR]);
        });
    }

    /// Puts the same value in every lane.
    #[inline(always)]
    pub fn splat<E: Copy>(span: S, value: E) -> Self
    where
        T: SimdBase<S::S, Element = E>,
    {
        Self {
            vectors: [T::splat(span.token(), value); VECTORS],
            span: PhantomData,
        }
    }
}

impl<S: Span> Floats<S> {
    /// Returns `value` in every lane, for code that has numbers at hand but not their span.
    #[inline(always)]
    pub fn filled(self, value: f32) -> Self {
        Self {
            vectors: [f32x16::splat(self.vectors[0].simd, value); VECTORS],
            ..self
        }
    }

    methods! {
        abs() -> Floats, sqrt() -> Floats, floor() -> Floats, round_ties_even() -> Floats, is_nan() -> Mask,
        min(other) -> Floats, max(other) -> Floats,
        simd_eq(other) -> Mask, simd_lt(other) -> Mask, simd_le(other) -> Mask,
        simd_gt(other) -> Mask, simd_ge(other) -> Mask,
    }

    /// Returns `self * factor + term`, rounded once.
    #[inline(always)]
    pub fn mul_add_precise(self, factor: impl Operand<S>, term: impl Operand<S>) -> Self {
        let simd = self.vectors[0].simd;
        if S::CALLS_MUL_ADD {
            wide!(index => emulated_mul_add(self.vectors[index], factor.vector(simd, index), term.vector(simd, index)))
        } else {
            wide!(index => self.vectors[index].mul_add_precise(factor.vector(simd, index), term.vector(simd, index)))
        }
    }

    /// Returns `self * factor - term`, rounded once.
    #[inline(always)]
    pub fn mul_sub_precise(self, factor: Self, term: Self) -> Self {
        if S::CALLS_MUL_ADD {
            self.mul_add_precise(factor, -term)
        } else {
            wide!(index => self.vectors[index].mul_sub_precise(factor.vectors[index], term.vectors[index]))
        }
    }
}

/// The emulation takes hundreds of instructions. Inlined at every use, it would take most of the
/// time that this crate needs to compile.
#[inline(never)]
fn emulated_mul_add<S: Simd>(value: f32x16<S>, factor: f32x16<S>, term: f32x16<S>) -> f32x16<S> {
    value.mul_add_precise(factor, term)
}

impl<S: Span> Bits<S> {
    /// Reads each word as a signed whole number, and converts it to a float.
    #[inline(always)]
    pub fn signed(self) -> Floats<S> {
        wide!(index => self.vectors[index].bitcast::<i32x16<S::S>>().to_float::<f32x16<S::S>>())
    }
}

impl<S: Span> Mask<S> {
    /// Returns a mask that holds in no lane.
    #[inline(always)]
    pub fn none(span: S) -> Self {
        Self {
            vectors: [mask32x16::splat(span.token(), false); VECTORS],
            span: PhantomData,
        }
    }

    /// Returns `set` where the mask holds, and `clear` elsewhere.
    #[inline(always)]
    pub fn select<T: SimdBase<S::S>>(self, set: Wide<S, T>, clear: Wide<S, T>) -> Wide<S, T>
    where
        mask32x16<S::S>: Select<T>,
    {
        wide!(index => self.vectors[index].select(set.vectors[index], clear.vectors[index]))
    }

    /// Whether the mask holds in any lane.
    #[inline(always)]
    pub fn any_true(self) -> bool {
        let mut any = self.vectors[0];
        let _: Wide<S, ()> = wide!(index => any |= self.vectors[index]);
        any.any_true()
    }

    /// Returns a bit for each lane where the mask holds. Bit `k` stands for lane `k` of all lanes,
    /// not of the span.
    #[inline(always)]
    pub fn to_bitmask(self, span: S) -> u64 {
        let mut bits = 0;
        let _: Wide<S, ()> =
            wide!(index => bits |= self.vectors[index].to_bitmask() << (index * VECTOR));
        bits << (span.first() * VECTOR)
    }
}
