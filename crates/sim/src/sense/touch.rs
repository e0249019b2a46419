//! Bumpers, which read 1 while anything touches their arc of the rim.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::geometry::{direction, narrow};
use crate::lanes::{Floats, Lanes, Mask, Vector, bound, flag, splat};
use crate::nearby::Surroundings;
use crate::robot::{Robot, Sense};
use crate::state::State;
use crate::world::BoxShape;

/// How far a bumper stands out from the body.
const TRAVEL_MM: f32 = 0.5;

#[derive(Debug)]
pub(crate) struct Bumpers {
    /// The middle of each arc, and the cosine of half its width.
    arcs: Vec<([f32; 2], f32)>,
    channels: std::ops::Range<usize>,
    reach: f32,
}

impl Bumpers {
    pub fn new(robot: &Robot) -> Self {
        // The margin makes a touch at the seam of two arcs press both, and not neither.
        let arcs = robot
            .bumpers
            .iter()
            .map(|arc| (narrow(direction(arc.direction)), direction(arc.width / 2.0)[0] as f32 - 1e-5));
        Self { arcs: arcs.collect(), channels: robot.channels(Sense::Bumper), reach: robot.radius as f32 + TRAVEL_MM }
    }

    pub fn is_empty(&self) -> bool {
        self.arcs.is_empty()
    }

    #[simd]
    pub fn read<S: Simd>(&self, simd: S, near: &Surroundings, pushable: Option<BoxShape>, state: &mut State) {
        let (position, heading) = (state.position.load(simd), state.heading.load(simd));
        let readings = &mut state.readings[self.channels.clone()];
        readings.fill(Lanes::default());
        for things in [near.walls.slots(), near.posts.slots()] {
            for thing in things {
                let touching = thing.within(simd, self.reach);
                if touching.any_true() {
                    self.press(simd, (-thing.offset_to(simd, position)).seen_from(heading), touching, readings);
                }
            }
        }
        let mut toward = state.box_position.load(simd) - position;
        let reach = match pushable {
            None => return,
            Some(BoxShape::Round { radius }) => self.reach + radius as f32,
            Some(BoxShape::Square { side }) => {
                let (axis, half) = (state.box_heading.load(simd), splat(simd, side as f32 / 2.0));
                let centre = toward.seen_from(axis);
                toward = toward - Vector { x: bound(centre.x, half), y: bound(centre.y, half) }.turned(axis);
                self.reach
            }
        };
        self.press(simd, toward.seen_from(heading), toward.length_squared().simd_lt(reach * reach), readings);
    }

    #[inline(always)]
    fn press<S: Simd>(&self, simd: S, toward: Vector<S>, touching: Mask<S>, readings: &mut [Lanes]) {
        let length: Floats<S> = toward.length_squared().sqrt();
        for (&(middle, cosine), reading) in self.arcs.iter().zip(readings) {
            let pressed = touching & toward.dot(Vector::splat(simd, middle)).simd_ge(length * cosine);
            reading.store(flag(simd, pressed).max(reading.load(simd)));
        }
    }
}
