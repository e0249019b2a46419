//! A sensor's response to distance, in a form that needs no table look-up.

use crate::check::{Checked, InvalidValue, at_most, within};
use crate::geometry::narrow;
use crate::lanes::{Floats, Span, keep, splat};

/// A curve is a sum of pieces with this many points each, few enough to stay in registers.
const POINTS: usize = 5;

const MAX_RESPONSE_POINTS: usize = 256;
const MIN_POINT_SPACING_MM: f64 = 0.01;

type Piece = [[f32; 2]; POINTS];

/// Checks a response, which is a list of pairs of a distance and the reading there.
pub(super) fn check_response(key: &str, points: &[[f64; 2]]) -> Checked {
    at_most(
        key,
        points.len(),
        MAX_RESPONSE_POINTS,
        "points in a response",
    )?;
    for &[distance, reading] in points {
        within(key, distance, 0.0..=100_000.0)?;
        within(key, reading, 0.0..=1e6)?;
    }
    let rises = |pair: &[[f64; 2]]| pair[0][0] + MIN_POINT_SPACING_MM <= pair[1][0];
    if points.len() < 2 || !points.windows(2).all(rises) {
        let message = "a response needs two or more points with rising distances";
        return Err(InvalidValue::new(
            key,
            message,
            "list [distance, reading] pairs, nearest first",
        ));
    }
    Ok(())
}

/// Cuts a list of points into pieces, and fills the last one up with `padding`.
fn pieces(points: Vec<[f32; 2]>, padding: [f32; 2]) -> Vec<Piece> {
    points
        .chunks(POINTS)
        .map(|chunk| std::array::from_fn(|index| chunk.get(index).copied().unwrap_or(padding)))
        .collect()
}

/// A step function, in which each reading holds up to its distance.
#[derive(Clone, Debug)]
pub(crate) struct Stairs {
    /// Pairs of an inverse distance and what the piece adds from there inward, farthest first.
    pieces: Vec<Piece>,
}

impl Stairs {
    /// `points` are pairs of distance and reading, nearest first.
    pub fn new(points: &[[f64; 2]]) -> Self {
        let inward: Vec<_> = points.iter().rev().collect();
        let step = |(index, point): (usize, &&[f64; 2])| {
            // A piece adds only what the pieces farther out have not.
            let before = (index - index % POINTS)
                .checked_sub(1)
                .map_or(0.0, |last| inward[last][1]);
            [(1.0 / point[0]) as f32, (point[1] - before) as f32]
        };
        Self {
            pieces: pieces(
                inward.iter().enumerate().map(step).collect(),
                [f32::INFINITY, 0.0],
            ),
        }
    }

    /// Returns `sum` plus the reading at this inverse distance.
    #[inline(always)]
    pub fn add_to<S: Span>(&self, mut sum: Floats<S>, inverse_distance: Floats<S>) -> Floats<S> {
        for piece in &self.pieces {
            let mut reading = sum.filled(0.0);
            for step in piece {
                reading = inverse_distance
                    .simd_ge(step[0])
                    .select(sum.filled(step[1]), reading);
            }
            sum += reading;
        }
        sum
    }
}

/// A piecewise linear function, which is level before its first point and 0 after its last. Up to
/// the last point it equals `last reading + Σ bend · max(knot - distance, 0)`.
#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    /// For each point, its distance (the knot) and the change of slope there (the bend).
    bends: Vec<[f32; 2]>,
    /// The last point.
    end: [f32; 2],
}

impl Polyline {
    /// `points` are pairs of distance and reading, nearest first.
    pub fn new(points: &[[f64; 2]]) -> Self {
        let mut slopes = vec![0.0];
        slopes.extend(
            points
                .windows(2)
                .map(|pair| (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0])),
        );
        slopes.push(0.0);
        let bends = points
            .iter()
            .zip(slopes.windows(2))
            .map(|(point, slope)| [point[0] as f32, (slope[1] - slope[0]) as f32]);
        Self {
            bends: bends.collect(),
            end: points.last().map_or([0.0; 2], |&end| narrow(end)),
        }
    }

    #[inline(always)]
    pub fn at_distance<S: Span>(&self, span: S, distance: Floats<S>) -> Floats<S> {
        let mut reading = keep(distance.simd_le(self.end[0]), splat(span, self.end[1]));
        for bend in &self.bends {
            reading = (splat(span, bend[0]) - distance)
                .max(0.0)
                .mul_add_precise(bend[1], reading);
        }
        reading
    }
}
