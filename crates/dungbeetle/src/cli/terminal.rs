//! The progress bar, and the messages that appear above it.

use std::io::Write;
use std::time::Instant;

use dungbeetle_report::numbers;
use dungbeetle_task::error::Result;
use dungbeetle_task::monitor::{Monitor, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::Output;
use super::signals;

/// The length of the bar, which sets how finely it shows progress.
const TICKS: u64 = 100_000;

/// The command's monitor. It shows progress and warnings, and passes on requests to stop.
pub struct Terminal {
    bar: ProgressBar,
    started: Instant,
}

impl Terminal {
    pub fn new(output: Output) -> Self {
        let style = ProgressStyle::with_template(
            "{bar:30.cyan/blue} {percent:>3}%  {eta} left  {wide_msg}",
        )
        .expect("the template is valid");
        let bar = if output.quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(TICKS).with_style(style)
        };
        Self {
            bar,
            started: Instant::now(),
        }
    }

    /// Returns a terminal that shows warnings but no progress.
    pub fn without_progress() -> Self {
        Self::new(Output {
            json: false,
            quiet: true,
        })
    }

    /// From now on Ctrl-C, SIGTERM and SIGHUP ask the work to stop, and do not kill it. A second
    /// Ctrl-C does.
    pub fn catching_signals(self) -> Result<Self> {
        signals::catch().map(|()| self)
    }

    /// Prints a message on standard error, even when progress is not shown.
    pub fn say(&self, message: &str) {
        self.bar
            .suspend(|| writeln!(std::io::stderr(), "{message}").ok());
    }

    /// Removes the progress bar.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Monitor for Terminal {
    fn progress(&self, progress: Progress) {
        let Progress {
            finished,
            runs,
            share,
            steps,
            best,
        } = progress;
        let rate = numbers::steps(Some(steps as f64 / self.started.elapsed().as_secs_f64()));
        let standing = if runs == 1 {
            format!("best {}", numbers::fitness(best))
        } else {
            format!("{finished} of {runs} runs")
        };
        self.bar.set_message(format!(
            "{standing}, {} steps, {rate} a second",
            numbers::steps(Some(steps as f64))
        ));
        self.bar.set_position((share * TICKS as f64) as u64);
    }

    fn warn(&self, message: &str) {
        self.say(&format!("warning: {message}"));
    }

    fn wants_to_stop(&self) -> bool {
        signals::stop_is_requested()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}
