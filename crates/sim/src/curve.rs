//! A sensor's response to distance, in a form that needs no table look-up.

use fearless_simd::prelude::*;

use crate::lanes::{Floats, splat};

#[derive(Clone, Debug)]
pub(crate) enum Curve {
    /// Pairs of a nearness (1 / distance) and the reading from there inward, farthest first.
    Stepped(Vec<[f32; 2]>),
    Linear(Polyline),
}

impl Curve {
    /// `points` are pairs of distance and reading, nearest first.
    pub fn new(points: &[[f64; 2]], stepped: bool) -> Self {
        if stepped {
            Self::Stepped(
                points.iter().rev().map(|&[distance, reading]| [(1.0 / distance) as f32, reading as f32]).collect(),
            )
        } else {
            Self::Linear(Polyline::new(points))
        }
    }

    /// `nearness` is 1 / distance, and 0 for nothing in sight.
    #[inline(always)]
    pub fn at_nearness<S: Simd>(&self, simd: S, nearness: Floats<S>) -> Floats<S> {
        match self {
            Self::Stepped(steps) => {
                let mut reading = splat(simd, 0.0);
                for &[threshold, value] in steps {
                    reading = nearness.simd_ge(threshold).select(splat(simd, value), reading);
                }
                reading
            }
            Self::Linear(line) => line.at_distance(simd, splat(simd, 1.0) / (nearness + 1e-20)),
        }
    }
}

/// Level before its first point and 0 after its last: `last + Σ bend · max(knot - distance, 0)`.
#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    bends: Vec<[f32; 2]>,
    end: [f32; 2],
}

impl Polyline {
    pub fn new(points: &[[f64; 2]]) -> Self {
        let mut slopes = vec![0.0];
        slopes.extend(points.windows(2).map(|pair| (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0])));
        slopes.push(0.0);
        let bends =
            points.iter().zip(slopes.windows(2)).map(|(point, slope)| [point[0] as f32, (slope[1] - slope[0]) as f32]);
        Self { bends: bends.collect(), end: points.last().map_or([0.0; 2], |&end| crate::geometry::narrow(end)) }
    }

    #[inline(always)]
    pub fn at_distance<S: Simd>(&self, simd: S, distance: Floats<S>) -> Floats<S> {
        let mut reading = crate::lanes::keep(distance.simd_le(self.end[0]), splat(simd, self.end[1]));
        for &[knot, bend] in &self.bends {
            reading += (splat(simd, knot) - distance).max(0.0) * bend;
        }
        reading
    }
}
