//! The options of the commands that talk to a robot. The doc comments are the `--help` text.

use std::path::PathBuf;

use clap::Args;
use dungbeetle_link::{Connection, Dialect};
use dungbeetle_task::error::suggestion;

use super::shared_arguments::{ControllerArguments, ExperimentArguments};

fn dialect(name: &str) -> Result<&'static Dialect, String> {
    Dialect::named(name).ok_or_else(|| suggestion(name, Dialect::ALL.map(|dialect| dialect.name)))
}

#[derive(Args)]
pub struct Line {
    /// khepera, khepera-2 or e-puck [default: the one named like `robot.model`, else khepera]
    #[arg(
        long,
        value_name = "ROBOT",
        value_parser = dialect,
        requires = "port",
        help_heading = "Real robot"
    )]
    protocol: Option<&'static Dialect>,
    /// The rate that is set on the robot [default: 38400 for khepera, 57600 for khepera-2, 115200
    /// for e-puck]
    #[arg(
        long,
        value_name = "RATE",
        requires = "port",
        help_heading = "Real robot"
    )]
    baud: Option<u32>,
    /// Do not wait for the control period. Only for `emulate --lock-step`
    #[arg(long, requires = "port", help_heading = "Real robot")]
    lock_step: bool,
}

impl Line {
    pub fn connection(&self, port: &str) -> Connection {
        Connection {
            port: port.into(),
            dialect: self.protocol,
            baud: self.baud,
            lock_step: self.lock_step,
        }
    }
}

#[derive(Args)]
pub struct Drive {
    #[command(flatten)]
    pub controller: ControllerArguments,
    /// The robot's serial port
    #[arg(long, value_name = "DEVICE", help_heading = "Real robot")]
    pub port: String,
    #[command(flatten)]
    pub line: Line,
    /// How many control steps to drive for [default: one episode]
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,
    /// The CSV file that every reading and command is added to [default: a new one in runs/]
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
}

#[derive(Args)]
pub struct Emulate {
    #[command(flatten)]
    pub experiment: ExperimentArguments,
    /// Where the robot starts [default: the first training instance]
    #[arg(long, value_name = "NAME")]
    pub instance: Option<String>,
    /// Decides the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// khepera, khepera-2 or e-puck [default: the one named like `robot.model`, else khepera]
    #[arg(long, value_name = "ROBOT", value_parser = dialect)]
    pub protocol: Option<&'static Dialect>,
    /// Take one step of the experiment at each speed command, in place of running in real time
    #[arg(long)]
    pub lock_step: bool,
}
