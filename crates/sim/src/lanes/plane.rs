//! Points and directions, one per lane.

use std::ops::{Add, Mul, Neg, Sub};

use super::operations::{Lanes, splat, store_where};
use super::span::Span;
use super::wide::{Floats, Mask};

/// One point or direction per lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Points {
    /// The x of each lane.
    pub x: Lanes,
    /// The y of each lane.
    pub y: Lanes,
}

impl Points {
    /// Returns one lane's point.
    pub fn get(&self, lane: usize) -> [f32; 2] {
        [self.x[lane], self.y[lane]]
    }

    /// Overwrites one lane's point.
    pub fn set(&mut self, lane: usize, [x, y]: [f32; 2]) {
        self.x[lane] = x;
        self.y[lane] = y;
    }

    #[inline(always)]
    pub(crate) fn load<S: Span>(&self, span: S) -> Vec2<S> {
        Vec2 {
            x: self.x.load(span),
            y: self.y.load(span),
        }
    }

    #[inline(always)]
    pub(crate) fn store<S: Span>(&mut self, span: S, value: Vec2<S>) {
        self.x.store(span, value.x);
        self.y.store(span, value.y);
    }

    #[inline(always)]
    pub(crate) fn store_where<S: Span>(&mut self, span: S, mask: Mask<S>, value: Vec2<S>) {
        store_where(span, &mut self.x, mask, value.x);
        store_where(span, &mut self.y, mask, value.y);
    }
}

/// One point or direction per lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Vec2<S: Span> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Span> Vec2<S> {
    #[inline(always)]
    pub fn splat(span: S, point: &[f32; 2]) -> Self {
        Self {
            x: splat(span, point[0]),
            y: splat(span, point[1]),
        }
    }

    /// Returns `self + other * factor`.
    #[inline(always)]
    pub fn plus(self, other: Self, factor: Floats<S>) -> Self {
        Self {
            x: other.x.mul_add_precise(factor, self.x),
            y: other.y.mul_add_precise(factor, self.y),
        }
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

    /// Returns the vector turned 90 degrees counter-clockwise.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self {
            x: -self.y,
            y: self.x,
        }
    }

    /// Returns the vector turned by the angle of the unit vector `by`.
    #[inline(always)]
    pub fn turned(self, by: Self) -> Self {
        Self {
            x: self.x.mul_sub_precise(by.x, self.y * by.y),
            y: self.x.mul_add_precise(by.y, self.y * by.x),
        }
    }

    /// Returns the vector in the frame whose x axis is the unit vector `heading`.
    #[inline(always)]
    pub fn seen_from(self, heading: Self) -> Self {
        Self {
            x: heading.dot(self),
            y: heading.cross(self),
        }
    }

    /// Takes one Newton step toward length 1, so that rounding errors do not add up in a heading.
    #[inline(always)]
    pub fn renormalised(self) -> Self {
        self * self.length_squared().mul_add_precise(-0.5, 1.5)
    }

    /// Returns `self` where `mask` holds, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn when(self, mask: Mask<S>, otherwise: Self) -> Self {
        Self {
            x: mask.select(self.x, otherwise.x),
            y: mask.select(self.y, otherwise.y),
        }
    }

    /// The unit vector at an angle of up to about half a radian, by Taylor's series.
    #[inline(always)]
    pub fn at_small_angle(radians: Floats<S>) -> Self {
        let square = radians * radians;
        Self {
            x: square
                .mul_add_precise(-1.0 / 720.0, 1.0 / 24.0)
                .mul_add_precise(square, -0.5)
                .mul_add_precise(square, 1.0),
            y: square
                .mul_add_precise(1.0 / 120.0, -1.0 / 6.0)
                .mul_add_precise(square * radians, radians),
        }
    }
}

impl<S: Span> Add for Vec2<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            x: self.x + other.x,
            y: self.y + other.y,
        }
    }
}

impl<S: Span> Sub for Vec2<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
        }
    }
}

impl<S: Span> Neg for Vec2<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self {
            x: -self.x,
            y: -self.y,
        }
    }
}

impl<S: Span> Mul<Floats<S>> for Vec2<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self {
            x: self.x * factor,
            y: self.y * factor,
        }
    }
}
