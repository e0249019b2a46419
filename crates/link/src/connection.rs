//! How to reach a robot, and whether its protocol suits a task.

use dungbeetle_sim::Sense;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::task::Task;

use super::dialect::{Dialect, SENSORS};

/// The settings of the serial line to a robot.
#[derive(Clone, Debug)]
pub struct Connection {
    /// The serial device, such as `/dev/ttyUSB0` or `COM3`.
    pub port: String,
    /// The protocol. The default is the one that suits the task's robot.
    pub dialect: Option<&'static Dialect>,
    /// The baud rate. The default is the protocol's.
    pub baud: Option<u32>,
    /// Whether to skip the wait for each control period, as suits an emulator in lock-step.
    pub lock_step: bool,
}

impl Connection {
    /// Returns the dialect and the baud rate, or refuses a task that the protocol cannot serve. It
    /// does not touch the port.
    pub fn check(&self, task: &Task) -> Result<(&'static Dialect, u32)> {
        let dialect = self.dialect_for(task);
        let robot = &task.robot;
        let baud = self.baud.unwrap_or(dialect.bauds[dialect.bauds.len() - 1]);
        let unread = [Sense::Laser, Sense::Bumper, Sense::Compass, Sense::Ground]
            .into_iter()
            .find(|&sense| task.reads(sense));
        if let Some(sense) = unread {
            return Err(Error::Input(format!(
                "this task reads `{}` sensors, and the serial protocol has only `ir` and `lux`",
                sense.name()
            )));
        }
        let reads_variables = task.design.reads_any(robot.channels(Sense::Variable));
        if let Some(term) = task
            .formulas
            .simulated_term_in_variables()
            .filter(|_| reads_variables)
        {
            return Err(Error::Input(format!(
                "the controller reads variables, and one of them needs `{term}`, which only a simulator knows"
            )));
        }
        if !dialect.bauds.contains(&baud) {
            return Err(Error::Input(format!(
                "a {} does not take {baud} baud, only {:?}. --protocol names another robot",
                dialect.name, dialect.bauds
            )));
        }
        if !robot.whole_speeds || robot.max_speed > dialect.speed_limit {
            return Err(Error::Input(format!(
                "a {} takes whole speeds up to {}: set `robot.whole_speeds` and `robot.max_speed` \
                 to suit",
                dialect.name, dialect.speed_limit
            )));
        }
        if robot.ir.len() != SENSORS
            || task.reads(Sense::Light) && robot.sensors(Sense::Light).len() != SENSORS
        {
            return Err(Error::Input(format!(
                "a {} has {SENSORS} sensors of each kind, and this task's robot has not",
                dialect.name
            )));
        }
        Ok((dialect, baud))
    }

    /// Returns what the person beside the robot should be told before it is connected.
    pub fn advice(&self, task: &Task) -> Option<&'static str> {
        let calibration = "The robot now calibrates its proximity sensors. If anything is within \
                           10 cm of it, press Ctrl-C, move it clear and start again.";
        self.dialect_for(task).calibrate.map(|_| calibration)
    }

    fn dialect_for(&self, task: &Task) -> &'static Dialect {
        self.dialect.unwrap_or(Dialect::of(&task.robot))
    }
}
