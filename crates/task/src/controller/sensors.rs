//! Selects the sensors that a controller reads.

use dungbeetle_sim::{Channel, Robot, Sense};

/// Returns the sensors of these kinds, each with its index among the robot's readings.
pub(super) fn chosen_channels(robot: &Robot, senses: &[Sense]) -> Vec<(usize, Channel)> {
    robot
        .channel_list()
        .into_iter()
        .enumerate()
        .filter(|(_, channel)| senses.contains(&channel.sense))
        .collect()
}
