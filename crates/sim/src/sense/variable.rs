//! Readings that no sensor makes, such as a battery's charge. Whoever runs the simulator sets them.

use std::ops::Range;

use super::channel::{Channel, Sense, Stimulus};
use super::kind::{Inputs, SensorKind};
use crate::check::Checked;
use crate::lanes::Span;
use crate::robot::Robot;
use crate::state::State;

#[derive(Debug)]
pub(crate) struct Variables;

impl SensorKind for Variables {
    const KEYS: &[&str] = &[];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let channel = |index| Channel::new(Sense::Variable, Stimulus::Variable, index);
        (0..robot.variables.len()).map(channel).collect()
    }

    fn check(_: &Robot) -> Checked {
        Ok(())
    }

    fn has_noise(_: &Robot) -> bool {
        false
    }

    fn new(_: &Robot, _: Range<usize>) -> Self {
        Self
    }

    #[inline(always)]
    fn read<S: Span>(&self, _: S, _: Inputs, _: &mut State) {}
}
