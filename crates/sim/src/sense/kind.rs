//! What every kind of sensor implements.

use std::ops::Range;

use super::channel::Channel;
use super::rays::View;
use crate::check::Checked;
use crate::lanes::Span;
use crate::neighbours::Neighbours;
use crate::noise::Noise;
use crate::robot::Robot;
use crate::scenes::Grounds;
use crate::state::State;
use crate::variation::DrawnVariation;
use crate::world::BoxShape;

/// One kind of sensor. A value holds all of a robot's sensors of that kind, compiled for lane code.
pub(crate) trait SensorKind {
    /// The keys of an experiment that matter only if something reads this kind.
    const KEYS: &[&str];

    /// Describes each reading that `robot` has of this kind.
    fn channels(robot: &Robot) -> Vec<Channel>;

    /// Checks the keys of `robot` that belong to this kind.
    fn check(robot: &Robot) -> Checked;

    /// Whether any of this kind's noise terms is above 0, before `robot.noise` scales them.
    fn has_noise(robot: &Robot) -> bool;

    /// Compiles the sensors. Their readings go to the positions `channels` of [`State::readings`].
    fn new(robot: &Robot, channels: Range<usize>) -> Self;

    /// The distance in mm from the robot's centre beyond which no ray of this kind hits anything.
    fn ray_reach(&self) -> f32 {
        0.0
    }

    /// Writes this kind's readings. It must be `#[inline(always)]`, like all lane code.
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State);
}

/// What a sensor may use besides the [`State`].
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub view: &'a View,
    pub near: &'a Neighbours,
    pub box_shape: Option<BoxShape>,
    pub grounds: &'a Grounds,
    pub noise: &'a Noise,
    pub drawn: &'a DrawnVariation,
    /// Whether anything uses the readings of the light sensors.
    pub senses_light: bool,
}
