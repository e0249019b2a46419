//! Selects the readings that a controller takes.

use dungbeetle_sim::{Channel, Robot, Sense};

/// Returns the readings of the kinds of sensor and of the variables that `inputs` names, each with
/// its index among the robot's readings.
pub(super) fn chosen_channels(robot: &Robot, inputs: &[String]) -> Vec<(usize, Channel)> {
    let is_chosen = |(_, channel): &(usize, Channel)| {
        let name = match channel.sense {
            Sense::Variable => &robot.variables[channel.index],
            sense => sense.name(),
        };
        inputs.iter().any(|input| input == name)
    };
    robot
        .channel_list()
        .into_iter()
        .enumerate()
        .filter(is_chosen)
        .collect()
}
