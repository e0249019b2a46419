//! From wheel commands to a move: half the turn, a straight line, then the other half of the turn.

mod contact;
mod disc;
mod square;

pub(crate) use contact::MAX_OVERLAP_MM;

use crate::frame::Frame;
use crate::lanes::{Floats, Span, Vector, bound, keep};
use crate::noise::{Noise, channel};
use crate::robot::Robot;
use crate::state::{State, Wheels};
use crate::variation::Quirks;
use crate::world::BoxShape;

/// Up to this angle, [`Vector::at_small_angle`] is as exact as an `f32`.
const SMALL_RADIANS: f64 = 0.3;

#[derive(Debug)]
pub(crate) struct Motion {
    max_speed: f32,
    whole_speeds: bool,
    /// Travel in mm is `(left + right) * travel_per_unit`.
    travel_per_unit: f32,
    /// Half the turn is `(right - left) * angle_per_unit`, doubled `doublings` times.
    angle_per_unit: f32,
    doublings: u32,
    wheel_noise: f32,
    travel_noise: f32,
    turn_noise: f32,
    pub contact: contact::Contact,
}

impl Motion {
    pub fn new(robot: &Robot, pushable: Option<BoxShape>, step_ms: f64, frame: Frame) -> Self {
        let mm_per_unit = robot.speed_unit * step_ms / 1000.0;
        let mut largest_angle =
            robot.max_travel_mm(step_ms) / robot.wheel_base * (1.0 + robot.noise * robot.turn_noise);
        let mut angle_per_unit = mm_per_unit / robot.wheel_base / 2.0;
        let mut doublings = 0;
        while largest_angle > SMALL_RADIANS {
            (largest_angle, angle_per_unit, doublings) = (largest_angle / 2.0, angle_per_unit / 2.0, doublings + 1);
        }
        Self {
            max_speed: robot.max_speed as f32,
            whole_speeds: robot.whole_speeds,
            travel_per_unit: (mm_per_unit / 2.0) as f32,
            angle_per_unit: angle_per_unit as f32,
            doublings,
            wheel_noise: (robot.noise * robot.wheel_noise) as f32,
            travel_noise: (robot.noise * robot.travel_noise) as f32,
            turn_noise: (robot.noise * robot.turn_noise) as f32,
            contact: contact::Contact::new(robot, pushable, robot.max_travel_mm(step_ms), frame),
        }
    }

    /// Turns the robot, which nothing can prevent as it is round, and returns the move that it attempts.
    #[inline(always)]
    pub fn steer<S: Span>(
        &self,
        span: S,
        wheels: &Wheels,
        quirks: Option<&Quirks>,
        noise: &Noise,
        state: &mut State,
    ) -> Vector<S> {
        let (mut left, mut right) = (self.accepted(wheels.left.load(span)), self.accepted(wheels.right.load(span)));
        let (last_left, last_right) = (state.wheels.left.load(span), state.wheels.right.load(span));
        state.wheels.left.store(span, left);
        state.wheels.right.store(span, right);
        if let Some(quirks) = quirks {
            let late = quirks.delayed.load(span).simd_gt(0.0);
            left = late.select(last_left, left) * quirks.wheel_gains.left.load(span);
            right = late.select(last_right, right) * quirks.wheel_gains.right.load(span);
        }
        if self.contact.halts {
            let free = state.bumped.load(span).simd_eq(0.0);
            (left, right) = (keep(free, left), keep(free, right));
        }
        if self.wheel_noise > 0.0 {
            let [for_left, for_right] = noise.pair(span, channel::WHEELS);
            left *= for_left.mul_add_precise(self.wheel_noise, 1.0);
            right *= for_right.mul_add_precise(self.wheel_noise, 1.0);
        }
        let mut angle = (right - left) * self.angle_per_unit;
        if self.turn_noise > 0.0 {
            angle *= noise.pair(span, channel::TURN)[0] * self.turn_noise + 1.0;
        }
        let mut half_turn = Vector::at_small_angle(angle);
        for _ in 0..self.doublings {
            half_turn = half_turn.turned(half_turn);
        }
        let course = state.heading.load(span).turned(half_turn);
        state.heading.store(span, course.turned(half_turn).renormalised());
        let mut travel = course * ((left + right) * self.travel_per_unit);
        if self.travel_noise > 0.0 {
            let [for_x, for_y] = noise.pair(span, channel::TRAVEL);
            travel.x *= for_x * self.travel_noise + 1.0;
            travel.y *= for_y * self.travel_noise + 1.0;
        }
        travel
    }

    #[inline(always)]
    fn accepted<S: Span>(&self, command: Floats<S>) -> Floats<S> {
        let command = bound(keep(!command.is_nan(), command), command.filled(self.max_speed));
        if self.whole_speeds { command.round_ties_even() } else { command }
    }
}
