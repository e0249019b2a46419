//! Fans: groups of rays from one origin, which share the work of being cast.

use crate::geometry::{Point, direction, distance, narrow};
use crate::motion::MAX_OVERLAP_MM;

/// Side rays lie within this angle of their fan's axis.
const WIDEST_DEGREES: f64 = 70.0;
/// Obstacles are looked at this far beyond a range, so that rounding hides none within it.
const MARGIN_MM: f64 = 0.5;
/// Culling takes a fan to be this much wider than it is, so that rounding hides no hit at its edge.
const MARGIN_DEGREES: f64 = 1.0;
/// Culling takes a fan to spread at least this far, so that it also drops what is behind one ray.
const NARROWEST_DEGREES: f64 = 20.0;
/// A ray starts at least this far inside the rim, which is more than the body can overlap a wall.
const RIM_INSET_MM: f64 = 1.2 * MAX_OVERLAP_MM as f64;

/// Moves a ray's origin in from the rim, so that it is never on the far side of a wall.
pub(super) fn inside_rim(at: Point, radius: f64) -> Point {
    let scale = ((radius - RIM_INSET_MM) / distance(at, [0.0; 2])).min(1.0);
    at.map(|part| part * scale)
}

/// A ray's origin, direction and range in the robot's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    pub origin: Point,
    pub degrees: f64,
    pub range: f64,
}

/// One ray or three from one origin. In the fan's own frame the first ray is the x axis, and each
/// other runs along (1, slope).
#[derive(Debug)]
pub(super) struct Fan<const N: usize> {
    /// Each ray's place in the list that it came from.
    pub beams: [usize; N],
    pub origin: [f32; 2],
    /// The unit vector along the first ray, in the robot's frame.
    pub axis: [f32; 2],
    /// Whether the fan's frame is the robot's.
    pub is_central: bool,
    pub slopes: [f32; N],
    /// The cosine of each ray's angle to the axis.
    pub cosines: [f32; N],
    /// The squared length of each ray's (1, slope).
    pub squared_lengths: [f32; N],
    pub range: f32,
    /// The outward normal of a half-plane that holds all the rays. So does its mirror image about
    /// the axis, and a disc outside either is culled.
    pub side: [f32; 2],
}

/// A list of rays, grouped into fans.
#[derive(Debug, Default)]
pub(super) struct Fans {
    pub triples: Vec<Fan<3>>,
    pub singles: Vec<Fan<1>>,
    /// Nothing farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

/// The angle from one beam to another, from -180 to 180 degrees.
fn turn(from: &Beam, to: &Beam) -> f64 {
    libm::remainder(to.degrees - from.degrees, 360.0)
}

impl<const N: usize> Fan<N> {
    fn new(all: &[Beam], beams: [usize; N]) -> Self {
        let first = all[beams[0]];
        let turns = beams.map(|beam| turn(&first, &all[beam]));
        let width = turns
            .iter()
            .map(|turn| turn.abs() + MARGIN_DEGREES)
            .fold(NARROWEST_DEGREES, f64::max);
        Self {
            beams,
            origin: narrow(first.origin),
            axis: narrow(direction(first.degrees)),
            is_central: first.origin == [0.0; 2] && first.degrees == 0.0,
            slopes: turns.map(direction).map(|[x, y]| (y / x) as f32),
            cosines: turns.map(|turn| direction(turn)[0] as f32),
            squared_lengths: turns.map(direction).map(|[x, _]| (1.0 / (x * x)) as f32),
            range: beams
                .iter()
                .map(|&beam| all[beam].range)
                .fold(0.0, f64::max) as f32
                + MARGIN_MM as f32,
            side: narrow(direction(width + 90.0)),
        }
    }
}

impl Fans {
    pub fn new(beams: &[Beam]) -> Self {
        let reach = beams
            .iter()
            .map(|beam| distance(beam.origin, [0.0; 2]) + beam.range + MARGIN_MM)
            .fold(0.0, f64::max);
        let mut fans = Self {
            reach: reach as f32,
            ..Self::default()
        };
        let mut next = 0;
        while next < beams.len() {
            if let Some(triple) = triple_at(beams, next) {
                fans.triples.push(Fan::new(beams, triple));
                next += 3;
            } else {
                fans.singles.push(Fan::new(beams, [next]));
                next += 1;
            }
        }
        fans
    }
}

/// Returns the three beams from `first` on, with the axis in front, if they can form one fan.
fn triple_at(beams: &[Beam], first: usize) -> Option<[usize; 3]> {
    if first + 3 > beams.len() {
        return None;
    }
    let is_beside = |axis: &Beam, side: &Beam| {
        side.origin == axis.origin && turn(axis, side).abs() <= WIDEST_DEGREES
    };
    [[0, 1, 2], [1, 0, 2], [2, 0, 1]]
        .map(|order| order.map(|place| first + place))
        .into_iter()
        .find(|[axis, sides @ ..]| {
            sides
                .iter()
                .all(|&side| is_beside(&beams[*axis], &beams[side]))
        })
}
