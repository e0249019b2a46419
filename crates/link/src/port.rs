//! A serial port that carries lines of text.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use serialport::{ClearBuffer, SerialPort};

use super::brake::Sender;
use super::dialect::Dialect;

const LONGEST_LINE: usize = 256;
/// Windows takes a timeout in whole milliseconds.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);

pub(super) struct Port {
    reader: Box<dyn SerialPort>,
    sender: Sender,
    received: Vec<u8>,
}

impl Port {
    pub fn open(name: &str, dialect: &Dialect, baud: u32) -> serialport::Result<Self> {
        // macOS refuses to give a pseudo-terminal a rate, and 0 makes serialport leave the rate
        // alone.
        let has_no_rate = cfg!(target_vendor = "apple")
            && std::fs::canonicalize(name).is_ok_and(|path| is_apple_pseudo_terminal(&path));
        let reader = serialport::new(name, if has_no_rate { 0 } else { baud })
            .stop_bits(dialect.stop_bits)
            .open()?;
        reader.clear(ClearBuffer::All).ok();
        let sender = Sender::new(reader.try_clone()?);
        Ok(Self {
            reader,
            sender,
            received: Vec::new(),
        })
    }

    /// Drops whatever has come so far, since it cannot be the reply, and sends the command.
    pub fn send(&mut self, command: &str) -> io::Result<()> {
        self.received.clear();
        self.reader.clear(ClearBuffer::Input).ok();
        self.sender.send(command)
    }

    /// The next line that is not empty, or `None` at the deadline.
    pub fn next_line(&mut self, deadline: Instant) -> io::Result<Option<String>> {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let end = self
                .received
                .iter()
                .position(|&byte| byte == b'\n' || byte == b'\r');
            let Some(end) = end.or((self.received.len() > LONGEST_LINE).then_some(LONGEST_LINE))
            else {
                self.receive(left)?;
                continue;
            };
            let line: Vec<_> = self.received.drain(..=end).collect();
            match String::from_utf8_lossy(&line).trim() {
                "" => {}
                line => return Ok(Some(line.into())),
            }
        }
        Ok(None)
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<()> {
        self.reader.set_timeout(timeout.max(SHORTEST_WAIT))?;
        let mut chunk = [0; LONGEST_LINE];
        match self.reader.read(&mut chunk) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(length) => self.received.extend(&chunk[..length]),
            Err(cause) if matches!(cause.kind(), ErrorKind::Interrupted | ErrorKind::TimedOut) => {}
            Err(cause) => return Err(cause),
        }
        Ok(())
    }
}

/// They are `/dev/ttys000` and so on, while real ports are `/dev/tty.NAME` and `/dev/cu.NAME`.
fn is_apple_pseudo_terminal(path: &Path) -> bool {
    let number = path
        .to_str()
        .and_then(|path| path.strip_prefix("/dev/ttys"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::is_apple_pseudo_terminal;

    #[test]
    fn only_a_pseudo_terminal_goes_without_a_rate_on_macos() {
        assert!(is_apple_pseudo_terminal(Path::new("/dev/ttys012")));
        for real in [
            "/dev/tty.usbserial-1410",
            "/dev/cu.e-puck_1234",
            "/dev/ttyS0",
        ] {
            assert!(!is_apple_pseudo_terminal(Path::new(real)), "{real}");
        }
    }
}
