//! One command and its reply, within a time limit and a number of tries.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use serialport::{ClearBuffer, SerialPort};

use super::Dialect;
use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_millis(500);
const TRIES: usize = 3;
const LONGEST_REPLY: usize = 256;

pub(super) struct Line {
    name: String,
    port: Box<dyn SerialPort>,
    received: Vec<u8>,
    /// Replies that were given up on, and may still come.
    overdue: usize,
    pub retries: u64,
}

impl Line {
    pub fn open(name: &str, dialect: &Dialect, baud: u32) -> Result<Self> {
        let port = serialport::new(name, baud).stop_bits(dialect.stop_bits).timeout(PATIENCE).open();
        let port = port.map_err(|cause| {
            Error::Failure(format!(
                "cannot open {name} as a serial port: {cause}. Check the cable, the device's name and your right to use it"
            ))
        })?;
        port.clear(ClearBuffer::All).ok();
        Ok(Self { name: name.into(), port, received: Vec::new(), overdue: 0, retries: 0 })
    }

    /// Sends a command, and returns the `count` numbers of its reply.
    pub fn exchange(&mut self, command: &str, count: usize) -> Result<Vec<i32>> {
        let mut fault = String::new();
        for _ in 0..TRIES {
            fault = match self.attempt(command, count) {
                Ok(Ok(values)) => return Ok(values),
                Ok(Err(reply)) => format!("it answered {reply:?}"),
                Err(cause) if cause.kind() == ErrorKind::TimedOut => {
                    self.overdue = (self.overdue + 1).min(TRIES);
                    format!("no whole reply came within {} ms", PATIENCE.as_millis())
                }
                Err(cause) => {
                    return Err(Error::Failure(format!("lost the line to the robot on {}: {cause}", self.name)));
                }
            };
            self.retries += 1;
            self.received.clear();
            self.port.clear(ClearBuffer::Input).ok();
        }
        Err(Error::Failure(format!(
            "the robot on {} failed `{command}` {TRIES} times: {fault}. Check its battery, the cable and --baud",
            self.name
        )))
    }

    /// The inner error is a reply that is not the right one.
    fn attempt(&mut self, command: &str, count: usize) -> io::Result<Result<Vec<i32>, String>> {
        self.port.set_timeout(PATIENCE)?;
        self.port.write_all(format!("{command}\n").as_bytes())?;
        let (deadline, letter) = (Instant::now() + PATIENCE, command[..1].to_ascii_lowercase());
        loop {
            let reply = self.next_line(deadline)?;
            let mut fields = reply.split(',').map(str::trim);
            let answers = fields.next().unwrap_or_default();
            match fields.map(str::parse).collect::<Result<Vec<i32>, _>>() {
                Ok(values) if answers == letter && values.len() == count => return Ok(Ok(values)),
                Ok(_) if answers != letter && ["d", "n", "o"].contains(&answers) && self.overdue > 0 => {
                    self.overdue -= 1
                }
                _ => {
                    // The right reply may be just behind the rubbish.
                    self.overdue = (self.overdue + 1).min(TRIES);
                    return Ok(Err(reply));
                }
            }
        }
    }

    fn next_line(&mut self, deadline: Instant) -> io::Result<String> {
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
            let end = self.received.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            if let Some(end) = end.or((self.received.len() > LONGEST_REPLY).then_some(LONGEST_REPLY)) {
                let line: Vec<_> = self.received.drain(..=end).collect();
                match String::from_utf8_lossy(&line).trim() {
                    "" => continue,
                    line => return Ok(line.into()),
                }
            }
            self.port.set_timeout(left)?;
            let mut chunk = [0; LONGEST_REPLY];
            match self.port.read(&mut chunk) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(length) => self.received.extend(&chunk[..length]),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
    }
}
