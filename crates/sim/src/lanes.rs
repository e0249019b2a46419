//! Sixteen numbers side by side, in memory and in registers.
//!
//! Results must have the same bits on every processor. So lane code uses only operations that
//! IEEE 754 rounds exactly: no approximate reciprocal, and a fused multiply-add only in its `_precise`
//! form, which is emulated where the processor lacks it. It may skip work when no lane needs it, but
//! only if doing that work would have changed nothing.

use std::ops::{Add, Deref, DerefMut, Mul, Neg, Sub};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*};

/// How many episodes run side by side.
pub const LANES: usize = 16;

/// One number per lane, in registers.
pub type Floats<S> = f32x16<S>;
/// One truth value per lane, in registers.
pub type Mask<S> = mask32x16<S>;

/// One number per lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Floats<S>) {
        value.store_array(&mut self.0);
    }
}

impl<S: Simd> From<Floats<S>> for Lanes {
    #[inline(always)]
    fn from(value: Floats<S>) -> Self {
        Self(value.to_array())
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

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// `value` where `mask` holds, and 0 elsewhere.
#[inline(always)]
pub fn keep<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, splat(value.simd, 0.0))
}

/// Stores `value` where `mask` holds. Written as a plain select it would compile to a masked store, which
/// takes dozens of cycles on AMD processors.
#[inline(always)]
pub(crate) fn store_where<S: Simd>(lanes: &mut Lanes, mask: Mask<S>, value: Floats<S>) {
    lanes.store(keep(mask, value) + keep(!mask, lanes.load(value.simd)));
}

/// 1 where `mask` holds, and 0 elsewhere.
#[inline(always)]
pub fn flag<S: Simd>(simd: S, mask: Mask<S>) -> Floats<S> {
    keep(mask, splat(simd, 1.0))
}

/// Limits `value` to `-limit..=limit`. It must not be NaN, on which processors disagree.
#[inline(always)]
pub fn bound<S: Simd>(value: Floats<S>, limit: Floats<S>) -> Floats<S> {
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

/// One point or direction per lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Points {
    pub x: Lanes,
    pub y: Lanes,
}

impl Points {
    pub fn get(&self, lane: usize) -> [f32; 2] {
        [self.x[lane], self.y[lane]]
    }

    pub fn set(&mut self, lane: usize, [x, y]: [f32; 2]) {
        (self.x[lane], self.y[lane]) = (x, y);
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector { x: self.x.load(simd), y: self.y.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Vector<S>) {
        self.x.store(value.x);
        self.y.store(value.y);
    }

    #[inline(always)]
    pub(crate) fn store_where<S: Simd>(&mut self, mask: Mask<S>, value: Vector<S>) {
        store_where(&mut self.x, mask, value.x);
        store_where(&mut self.y, mask, value.y);
    }
}

impl<S: Simd> From<Vector<S>> for Points {
    #[inline(always)]
    fn from(value: Vector<S>) -> Self {
        Self { x: value.x.into(), y: value.y.into() }
    }
}

/// One point or direction per lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y]: [f32; 2]) -> Self {
        Self { x: splat(simd, x), y: splat(simd, y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add_precise(other.x, self.y * other.y)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Floats<S> {
        self.x.mul_sub_precise(other.y, self.y * other.x)
    }

    #[inline(always)]
    pub fn length_squared(self) -> Floats<S> {
        self.dot(self)
    }

    /// Turned a quarter counter-clockwise.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Turned by the angle of the unit vector `by`.
    #[inline(always)]
    pub fn turned(self, by: Self) -> Self {
        Self { x: self.x.mul_sub_precise(by.x, self.y * by.y), y: self.x.mul_add_precise(by.y, self.y * by.x) }
    }

    /// As seen in the frame whose x axis is the unit vector `heading`.
    #[inline(always)]
    pub fn seen_from(self, heading: Self) -> Self {
        Self { x: heading.dot(self), y: heading.cross(self) }
    }

    /// One Newton step toward length 1, which stops rounding errors from adding up in a heading.
    #[inline(always)]
    pub fn renormalised(self) -> Self {
        self * (self.length_squared() * -0.5 + 1.5)
    }

    /// This where `mask` holds, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn when(self, mask: Mask<S>, otherwise: Self) -> Self {
        Self { x: mask.select(self.x, otherwise.x), y: mask.select(self.y, otherwise.y) }
    }

    /// The unit vector at an angle of up to about half a radian, by Taylor's series.
    #[inline(always)]
    pub fn at_small_angle(radians: Floats<S>) -> Self {
        let square = radians * radians;
        Self {
            x: ((square * (-1.0 / 720.0) + 1.0 / 24.0) * square - 0.5) * square + 1.0,
            y: ((square * (1.0 / 120.0) - 1.0 / 6.0) * square + 1.0) * radians,
        }
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The vector instructions that lane code runs on. It changes the speed, never a result.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Level);

impl InstructionSet {
    /// The names that [`Self::capped`] takes.
    pub const NAMES: [&str; 4] = ["fallback", "neon", "avx2", "avx512"];

    /// The best that this processor has.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// The best that this processor has, up to the named one. `fallback` is what every processor of its
    /// family has, such as SSE2. `None` if the name is unknown.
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

    /// What `fearless_simd::dispatch!` takes.
    pub fn level(self) -> Level {
        self.0
    }
}
