//! Prints results as text or as JSON. The doc comments of the fields are the `--help` text.

use std::io::{ErrorKind, Write};

use clap::Args;
use dungbeetle_task::error::{Error, Result};
use serde::Serialize;

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// Show no progress
    #[arg(long, short, global = true, display_order = 100)]
    pub quiet: bool,
}

impl Output {
    /// Prints the result in the form that was asked for.
    pub fn print(self, data: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let result = if self.json {
            serde_json::to_string_pretty(data).expect("results are plain data")
        } else {
            text()
        };
        match writeln!(std::io::stdout(), "{}", result.trim_end()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::Failure(format!("cannot print the result: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Prints a remark on standard error, unless `--quiet` was given.
    pub fn note(self, message: &str) {
        if !self.quiet {
            writeln!(std::io::stderr(), "{message}").ok();
        }
    }
}
