//! Rays grouped so that they can share their work.

use crate::geometry::{Point, direction, distance, narrow};

/// Side rays lie within this angle of their fan's axis.
const WIDEST_DEGREES: f64 = 70.0;
/// Things are looked at this far beyond a range, so that rounding hides none within it.
const MARGIN_MM: f64 = 0.5;

/// A ray as the robot's description gives it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    pub origin: Point,
    pub degrees: f64,
    pub range: f64,
}

/// One ray or three from one origin. In its own frame the first is the x axis, and another runs along (1, slope).
#[derive(Debug)]
pub(super) struct Fan<const N: usize> {
    /// Each ray's place in the list that it came from.
    pub beams: [usize; N],
    pub origin: [f32; 2],
    pub axis: [f32; 2],
    /// Whether its frame is the robot's.
    pub is_central: bool,
    pub slopes: [f32; N],
    pub cosines: [f32; N],
    pub squared_lengths: [f32; N],
    pub range: f32,
    /// The outward normal of a half-plane that holds all the rays, as does its mirror image.
    pub side: [f32; 2],
}

#[derive(Debug, Default)]
pub(super) struct Fans {
    pub triples: Vec<Fan<3>>,
    pub singles: Vec<Fan<1>>,
    /// Nothing farther than this from the robot's centre affects a reading.
    pub reach: f32,
}

fn turn(from: &Beam, to: &Beam) -> f64 {
    libm::remainder(to.degrees - from.degrees, 360.0)
}

impl<const N: usize> Fan<N> {
    fn new(all: &[Beam], beams: [usize; N]) -> Self {
        let first = all[beams[0]];
        let turns = beams.map(|beam| turn(&first, &all[beam]));
        // The margin keeps rounding from hiding a hit at the very edge, and a lone ray from seeing behind itself.
        let width = turns.iter().fold(20.0, |width, turn| (turn.abs() + 1.0).max(width));
        Self {
            beams,
            origin: narrow(first.origin),
            axis: narrow(direction(first.degrees)),
            is_central: first.origin == [0.0; 2] && first.degrees == 0.0,
            slopes: turns.map(direction).map(|[x, y]| (y / x) as f32),
            cosines: turns.map(|turn| direction(turn)[0] as f32),
            squared_lengths: turns.map(direction).map(|[x, _]| (1.0 / (x * x)) as f32),
            range: beams.iter().map(|&beam| all[beam].range).fold(0.0, f64::max) as f32 + MARGIN_MM as f32,
            side: narrow(direction(width + 90.0)),
        }
    }
}

impl Fans {
    pub fn new(beams: &[Beam]) -> Self {
        let reach =
            beams.iter().map(|beam| distance(beam.origin, [0.0; 2]) + beam.range + MARGIN_MM).fold(0.0, f64::max);
        let (mut fans, mut next) = (Self { reach: reach as f32, ..Self::default() }, 0);
        while next < beams.len() {
            let fits = |[axis, sides @ ..]: &[usize; 3]| {
                let beside = |side: &Beam| {
                    side.origin == beams[*axis].origin && turn(&beams[*axis], side).abs() <= WIDEST_DEGREES
                };
                next + 3 <= beams.len() && sides.iter().all(|&side| beside(&beams[side]))
            };
            match [[0, 1, 2], [1, 0, 2], [2, 0, 1]].map(|order| order.map(|place| next + place)).into_iter().find(fits)
            {
                Some(three) => fans.triples.push(Fan::new(beams, three)),
                None => fans.singles.push(Fan::new(beams, [next])),
            }
            next = 3 * fans.triples.len() + fans.singles.len();
        }
        fans
    }
}
