//! The kinematics of a differential drive. With the wheels' speeds in mm a step,
//!
//! ```text
//! distance = (left + right) / 2
//! turn     = (right - left) / wheel_base
//! ```
//!
//! The robot makes half of the turn, moves in a straight line, and makes the other half.
//!
//! A motor with a time constant τ approaches its command c by `τ dv/dt = c - v`. That is solved
//! exactly over the step, and the wheel runs at its mean speed.

use crate::lanes::{Floats, Lanes, Span, Vec2, bound, keep};
use crate::noise::{Noise, stream};
use crate::robot::Robot;
use crate::state::{State, Wheels};
use crate::variation::DrawnVariation;

/// Up to this angle, [`Vec2::at_small_angle`] is as exact as an `f32`.
const SMALL_RADIANS: f64 = 0.3;

/// Adding and subtracting this ends a decay at 0, and not in slow subnormal numbers.
const FLUSH_TO_ZERO: f32 = 1e-9;

/// The shares of a motor's distance from its command that are left.
#[derive(Clone, Copy, Debug)]
struct Lag {
    at_end_of_step: f32,
    on_average: f32,
}

impl Lag {
    fn new(time_constants_per_step: f64) -> Self {
        Self {
            at_end_of_step: libm::exp(-time_constants_per_step) as f32,
            on_average: (-libm::expm1(-time_constants_per_step) / time_constants_per_step) as f32,
        }
    }

    /// Moves a motor's speed toward a command, and returns its mean over the step.
    #[inline(always)]
    fn follow<S: Span>(self, span: S, command: Floats<S>, motor: &mut Lanes) -> Floats<S> {
        let distance = motor.load(span) - command;
        let at_end = command + distance * self.at_end_of_step;
        motor.store(span, (at_end + FLUSH_TO_ZERO) - FLUSH_TO_ZERO);
        command + distance * self.on_average
    }
}

#[derive(Debug)]
pub(crate) struct DifferentialDrive {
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
    halts_on_contact: bool,
    lag: Option<Lag>,
}

impl DifferentialDrive {
    pub fn new(robot: &Robot, step_ms: f64) -> Self {
        let mm_per_unit = robot.speed_unit * step_ms / 1000.0;
        let mut largest_angle = robot.max_travel_mm(step_ms) / robot.wheel_base
            * (1.0 + robot.noise * robot.turn_noise);
        let mut angle_per_unit = mm_per_unit / robot.wheel_base / 2.0;
        let mut doublings = 0;
        while largest_angle > SMALL_RADIANS {
            largest_angle /= 2.0;
            angle_per_unit /= 2.0;
            doublings += 1;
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
            halts_on_contact: robot.halts_on_contact,
            lag: (robot.lag_ms > 0.0).then(|| Lag::new(step_ms / robot.lag_ms)),
        }
    }

    /// Turns the robot, which nothing can prevent as it is round, and returns the move that it
    /// attempts.
    #[inline(always)]
    pub fn steer<S: Span>(
        &self,
        span: S,
        wheels: &Wheels,
        drawn: Option<&DrawnVariation>,
        noise: &Noise,
        state: &mut State,
    ) -> Vec2<S> {
        let [left, right] = self.wheel_speeds(span, wheels, drawn, noise, state);
        let half_turn = self.half_turn(span, right - left, noise);
        let course = state.heading.load(span).turned(half_turn);
        state
            .heading
            .store(span, course.turned(half_turn).renormalised());
        let mut travel = course * ((left + right) * self.travel_per_unit);
        if self.travel_noise > 0.0 {
            let [for_x, for_y] = noise.pair(span, stream::TRAVEL);
            travel.x *= for_x * self.travel_noise + 1.0;
            travel.y *= for_y * self.travel_noise + 1.0;
        }
        travel
    }

    /// Records the commands, and returns the speeds at which the left and the right wheel really
    /// run.
    #[inline(always)]
    fn wheel_speeds<S: Span>(
        &self,
        span: S,
        wheels: &Wheels,
        drawn: Option<&DrawnVariation>,
        noise: &Noise,
        state: &mut State,
    ) -> [Floats<S>; 2] {
        let mut left = self.accepted(wheels.left.load(span));
        let mut right = self.accepted(wheels.right.load(span));
        let last_left = state.wheels.left.load(span);
        let last_right = state.wheels.right.load(span);
        state.wheels.left.store(span, left);
        state.wheels.right.store(span, right);
        if let Some(drawn) = drawn {
            let late = drawn.delayed.load(span).simd_gt(0.0);
            left = late.select(last_left, left);
            right = late.select(last_right, right);
        }
        if let Some(lag) = self.lag {
            left = lag.follow(span, left, &mut state.motors.left);
            right = lag.follow(span, right, &mut state.motors.right);
            state.mean_speeds.left.store(span, left);
            state.mean_speeds.right.store(span, right);
        }
        if let Some(drawn) = drawn {
            left *= drawn.wheel_gains.left.load(span);
            right *= drawn.wheel_gains.right.load(span);
        }
        if self.halts_on_contact {
            let free = state.bumped.load(span).simd_eq(0.0);
            left = keep(free, left);
            right = keep(free, right);
        }
        if self.wheel_noise > 0.0 {
            let [for_left, for_right] = noise.pair(span, stream::WHEELS);
            left *= for_left.mul_add_precise(self.wheel_noise, 1.0);
            right *= for_right.mul_add_precise(self.wheel_noise, 1.0);
        }
        [left, right]
    }

    /// Returns the unit vector at half the turn, when the right wheel is faster by `difference`.
    #[inline(always)]
    fn half_turn<S: Span>(&self, span: S, difference: Floats<S>, noise: &Noise) -> Vec2<S> {
        let mut angle = difference * self.angle_per_unit;
        if self.turn_noise > 0.0 {
            angle *= noise.pair(span, stream::TURN)[0] * self.turn_noise + 1.0;
        }
        let mut half_turn = Vec2::at_small_angle(angle);
        for _ in 0..self.doublings {
            half_turn = half_turn.turned(half_turn);
        }
        half_turn
    }

    /// Returns a command as the motors take it. NaN counts as 0.
    #[inline(always)]
    fn accepted<S: Span>(&self, command: Floats<S>) -> Floats<S> {
        let command = bound(
            keep(!command.is_nan(), command),
            command.filled(self.max_speed),
        );
        if self.whole_speeds {
            command.round_ties_even()
        } else {
            command
        }
    }
}
