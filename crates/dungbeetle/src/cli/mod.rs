//! The command line. Results go to standard output, and progress to standard error.

mod arguments;
mod hardness;
mod inspect;
mod output;
mod robot;
mod robot_arguments;
mod score;
mod shared_arguments;
mod signals;
mod study;
mod tables;
mod terminal;

use std::ffi::OsString;
use std::io::Write;

use arguments::{Arguments, Command};
use clap::Parser;
use dungbeetle_task::error::{Error, Result};

/// Does what the `dungbeetle` command does with these arguments, of which the first is its name.
///
/// It returns the exit status: 0 for success, 2 for bad input, and 1 for any other failure.
///
/// ```
/// assert_eq!(dungbeetle::command_line(["dungbeetle", "check", "maze"]), 0);
/// assert_eq!(dungbeetle::command_line(["dungbeetle", "check", "nonesuch"]), 2);
/// ```
pub fn command_line(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let Err(error) = execute(arguments) else {
        return 0;
    };
    let advice = if error == Error::Interrupted {
        ". The work so far is saved: the same command goes on from here"
    } else {
        ""
    };
    writeln!(std::io::stderr(), "error: {error}{advice}").ok();
    if error.is_bad_input() { 2 } else { 1 }
}

fn execute(arguments: Arguments) -> Result<()> {
    let output = arguments.output;
    let threads = arguments.threads.map_or(0, usize::from);
    dungbeetle_study::thread_pool(threads)?.install(|| match arguments.command {
        Command::List => inspect::list(output),
        Command::Init { preset } => inspect::init(&preset, output),
        Command::Check(arguments) => inspect::check(&arguments, output),
        Command::Run(arguments) => study::run(&arguments, output),
        Command::Report(arguments) => study::report(&arguments, output),
        Command::Hardness(arguments) => hardness::hardness(&arguments, output),
        Command::Export(arguments) => robot::export(&arguments, output),
        Command::Drive(arguments) => robot::drive(&arguments, output),
        Command::Emulate(arguments) => robot::emulate(&arguments, output),
        Command::Schema => inspect::schema(output),
        Command::Eval(arguments) => score::eval(&arguments, output),
        Command::Replay(arguments) => score::replay(&arguments, output),
    })
}
