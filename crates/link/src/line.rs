//! The conversation with a robot: a command and its reply, within a time limit and a number of
//! tries.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::monitor::Monitor;

use super::brake;
use super::dialect::{Dialect, HALT, SENSORS};
use super::port::Port;

const REPLY_TIMEOUT: Duration = Duration::from_millis(500);
const TRIES: usize = 3;
/// How long after a wrong line the right one is still expected. A line takes up to 50 ms at 9,600
/// baud.
const AFTER_RUBBISH: Duration = Duration::from_millis(70);
/// For the first reply, since Bluetooth takes seconds to connect, and for a calibration.
const LONG_TIMEOUT: Duration = Duration::from_secs(10);
/// The e-puck prints this word when it starts.
const BANNER: &str = "WELCOME";

/// An open serial line to a robot that has answered.
pub(super) struct Line<'a> {
    name: String,
    dialect: &'static Dialect,
    monitor: &'a dyn Monitor,
    port: Port,
    is_calibrated: bool,
    has_warned_of_readings: bool,
    pub retries: u64,
}

/// What a right reply holds.
#[derive(Clone, Copy)]
enum Reply {
    Empty,
    Readings { largest: i32 },
}

/// What was wrong with one try.
enum Fault {
    Silence,
    Rubbish(String),
    Impossible { reading: i32, largest: i32 },
}

type Attempt = std::result::Result<Vec<i32>, Fault>;

impl<'a> Line<'a> {
    /// Returns once the robot has answered, stands still, and has calibrated its sensors if it
    /// needs to.
    pub fn open(
        name: &str,
        dialect: &'static Dialect,
        baud: u32,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let port = Port::open(name, dialect, baud).map_err(|cause| {
            Error::Failure(format!(
                "cannot open {name} as a serial port: {cause}. Check the cable, the device's name \
                 and your right to use it"
            ))
        })?;
        let mut line = Self {
            name: name.into(),
            dialect,
            monitor,
            port,
            is_calibrated: false,
            has_warned_of_readings: false,
            retries: 0,
        };
        line.greet(baud)?;
        if let Some(command) = dialect.calibrate {
            line.calibrate(command)?;
        }
        Ok(line)
    }

    pub fn set_speeds(&mut self, left: i32, right: i32) -> Result<()> {
        self.exchange(&format!("D,{left},{right}"), Reply::Empty)
            .map(drop)
    }

    /// Returns one reading for each sensor. A reply with any outside 0 to `largest` is a failed
    /// try.
    pub fn read(&mut self, command: &str, largest: i32) -> Result<Vec<i32>> {
        self.exchange(command, Reply::Readings { largest })
    }

    /// Tells the robot to stop until it confirms, whatever it prints first.
    fn greet(&mut self, baud: u32) -> Result<()> {
        let deadline = Instant::now() + LONG_TIMEOUT;
        let Err(mut fault) = self.attempt(HALT, Reply::Empty, REPLY_TIMEOUT)? else {
            return Ok(());
        };
        while Instant::now() < deadline {
            self.check_interrupt()?;
            match self.attempt(HALT, Reply::Empty, REPLY_TIMEOUT)? {
                Ok(_) => return self.wait_for_quiet(),
                Err(Fault::Silence) => {}
                Err(other) => fault = other,
            }
        }
        let heard = if matches!(fault, Fault::Silence) {
            "no whole line came".into()
        } else {
            fault.to_string()
        };
        Err(Error::Failure(format!(
            "no {} answered `{HALT}` on {} within {} s: {heard}. Check that the robot is on, that \
             its switch or selector is set to the serial protocol, and that its rate is {baud} \
             baud. --baud must match the robot",
            self.dialect.name,
            self.name,
            LONG_TIMEOUT.as_secs()
        )))
    }

    /// A robot that was slow to connect may still be answering the earlier greetings.
    fn wait_for_quiet(&mut self) -> Result<()> {
        let deadline = Instant::now() + LONG_TIMEOUT;
        while self
            .next_line(deadline.min(Instant::now() + REPLY_TIMEOUT))?
            .is_some()
        {
            self.check_interrupt()?;
        }
        Ok(())
    }

    fn calibrate(&mut self, command: char) -> Result<()> {
        let deadline = Instant::now() + LONG_TIMEOUT;
        for _ in 0..TRIES {
            self.send(&command.to_string())?;
            self.is_calibrated = self.calibration_ends(command, deadline)?;
            if self.is_calibrated {
                return Ok(());
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        self.monitor.warn(&format!(
            "the robot did not confirm `{command}`, so its proximity sensors may be uncalibrated \
             and read too high"
        ));
        Ok(())
    }

    /// Most firmware says that it is starting, and some seconds later that it has finished.
    fn calibration_ends(&mut self, command: char, deadline: Instant) -> Result<bool> {
        while Instant::now() < deadline {
            self.check_interrupt()?;
            let line = self
                .next_line(Instant::now() + REPLY_TIMEOUT)?
                .unwrap_or_default()
                .to_lowercase();
            let letter = line.split(',').next().unwrap_or_default();
            if letter == "z" {
                break;
            }
            if letter.eq_ignore_ascii_case(&command.to_string()) && !line.contains("start") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Sends a command until it gets a right reply, and returns that reply's values.
    fn exchange(&mut self, command: &str, reply: Reply) -> Result<Vec<i32>> {
        let mut tries = 1;
        loop {
            // The last try sits out a banner, however slowly it is printed.
            let after_rubbish = if tries < TRIES {
                AFTER_RUBBISH
            } else {
                REPLY_TIMEOUT
            };
            let brakings = brake::uses();
            let fault = match self.attempt(command, reply, after_rubbish)? {
                Ok(values) => return Ok(values),
                Err(fault) => fault,
            };
            // The robot is not to blame for time in which this process was suspended.
            if brake::uses() == brakings {
                tries += 1;
            }
            if tries > TRIES {
                return Err(self.failure(command, &fault));
            }
            if matches!(fault, Fault::Impossible { .. }) && !self.has_warned_of_readings {
                self.has_warned_of_readings = true;
                self.monitor
                    .warn(&format!("the robot is asked `{command}` again, as {fault}"));
            }
            if command != HALT {
                self.check_interrupt()?;
            }
            self.retries += 1;
        }
    }

    /// Sends a command once. The outer error is a lost line, and the inner one a failed try.
    fn attempt(&mut self, command: &str, reply: Reply, after_rubbish: Duration) -> Result<Attempt> {
        self.send(command)?;
        let letter = command[..1].to_ascii_lowercase();
        let latest = Instant::now() + REPLY_TIMEOUT;
        let mut deadline = latest;
        let mut fault = Fault::Silence;
        while let Some(line) = self.next_line(deadline)? {
            let mut fields = line.split(',').map(str::trim);
            let answers = fields.next().unwrap_or_default();
            let values: Option<Vec<i32>> = fields.map(|field| field.parse().ok()).collect();
            let is_late_reply = answers != letter && ["d", "n", "o"].contains(&answers);
            if answers == letter
                && let Some(values) = values
                && let Some(attempt) = self.check_values(values, reply)
            {
                return Ok(attempt);
            }
            deadline = if is_late_reply {
                latest
            } else {
                latest.min(Instant::now() + after_rubbish)
            };
            self.notice_restart(&line);
            fault = Fault::Rubbish(line);
        }
        Ok(Err(fault))
    }

    /// Checks a reply's values. Returns `None` if there are too many or too few.
    fn check_values(&self, mut values: Vec<i32>, reply: Reply) -> Option<Attempt> {
        match reply {
            Reply::Empty => values.is_empty().then_some(Ok(values)),
            Reply::Readings { largest } => {
                if !self.dialect.reading_counts.contains(&values.len()) {
                    return None;
                }
                values.truncate(SENSORS);
                for &reading in &values {
                    if !(0..=largest).contains(&reading) {
                        return Some(Err(Fault::Impossible { reading, largest }));
                    }
                }
                Some(Ok(values))
            }
        }
    }

    /// A weak battery restarts the robot. It may stand by a wall now, where calibrating would blind
    /// it.
    fn notice_restart(&mut self, line: &str) {
        if self.is_calibrated && line.contains(BANNER) {
            self.is_calibrated = false;
            self.monitor.warn(
                "the robot has restarted, and may have lost its calibration. Check its battery",
            );
        }
    }

    fn failure(&self, command: &str, fault: &Fault) -> Error {
        let advice = match fault {
            Fault::Impossible { .. } => {
                "Check the cable, and that `robot.model` or --protocol names this robot"
            }
            _ => "Check its battery and the cable",
        };
        Error::Failure(format!(
            "the robot on {} failed `{command}` {TRIES} times: {fault}. {advice}",
            self.name
        ))
    }

    fn check_interrupt(&self) -> Result<()> {
        if self.monitor.wants_to_stop() {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }

    fn send(&mut self, command: &str) -> Result<()> {
        match self.port.send(command) {
            // No reply will come, and that fails the try.
            Err(cause) if matches!(cause.kind(), ErrorKind::TimedOut | ErrorKind::WriteZero) => {
                Ok(())
            }
            sent => sent.map_err(|cause| self.lost(&cause)),
        }
    }

    fn next_line(&mut self, deadline: Instant) -> Result<Option<String>> {
        self.port
            .next_line(deadline)
            .map_err(|cause| self.lost(&cause))
    }

    fn lost(&self, cause: &io::Error) -> Error {
        Error::Failure(format!(
            "lost the line to the robot on {}: {cause}",
            self.name
        ))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Silence => write!(
                out,
                "no whole reply came within {} ms",
                REPLY_TIMEOUT.as_millis()
            ),
            Self::Rubbish(line) => write!(out, "it answered {line:?}"),
            Self::Impossible { reading, largest } => {
                write!(
                    out,
                    "it gave the impossible reading {reading}, where its sensors count from 0 to \
                     {largest}"
                )
            }
        }
    }
}
