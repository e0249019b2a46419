//! A pseudo-terminal that serves one client after another, as a robot's serial port does.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, QueueSelector};

use super::clients::Clients;

const LONGEST_COMMAND: usize = 256;
const LONGEST_WAIT: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 50_000_000,
};

pub(super) struct PseudoTerminal {
    ours: OwnedFd,
    /// Our own copy of the clients' end, which keeps the terminal alive between them.
    theirs: OwnedFd,
    path: String,
    /// `None` where the system does not tell who comes and goes.
    clients: Option<Clients>,
    unfinished: Vec<u8>,
}

impl PseudoTerminal {
    pub fn open() -> io::Result<Self> {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let path = pty::ptsname(&ours, Vec::new())?
            .to_string_lossy()
            .into_owned();
        let theirs = rustix::fs::open(
            &path,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        let mut settings = termios::tcgetattr(&theirs)?;
        settings.make_raw();
        termios::tcsetattr(&theirs, OptionalActions::Now, &settings)?;
        rustix::io::ioctl_fionbio(&ours, true)?;
        let clients = Clients::watch(&path).ok();
        Ok(Self {
            ours,
            theirs,
            path,
            clients,
            unfinished: Vec::new(),
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Waits a moment for input, and returns the lines that it completes.
    pub fn commands(&mut self) -> io::Result<Vec<String>> {
        self.wait()?;
        // A client that is killed cannot give up its exclusive use, which would shut out everyone
        // but root.
        termios::ioctl_tiocnxcl(&self.theirs)?;
        let mut chunk = [0; LONGEST_COMMAND];
        let length = match rustix::io::read(&self.ours, &mut chunk) {
            Err(Errno::AGAIN | Errno::INTR) => 0,
            read => read?,
        };
        // Clients are counted after reading, so if none is left, the bytes are from one that has
        // gone.
        let change = self
            .clients
            .as_mut()
            .map(Clients::update)
            .unwrap_or_default();
        if change.last_left {
            termios::tcflush(&self.theirs, QueueSelector::IFlush)?;
        }
        if change.first_came {
            self.unfinished.clear();
        }
        let mut commands = Vec::new();
        for &byte in &chunk[..length] {
            if byte == b'\n' || byte == b'\r' {
                commands.push(String::from_utf8_lossy(&self.unfinished).into_owned());
                self.unfinished.clear();
            } else if self.unfinished.len() < LONGEST_COMMAND {
                self.unfinished.push(byte);
            }
        }
        Ok(commands)
    }

    /// As on a real line, a reply that nobody reads is lost.
    pub fn reply(&self, text: &str) {
        if !self.clients.as_ref().is_some_and(Clients::have_all_left) {
            rustix::io::write(&self.ours, format!("{text}\r\n").as_bytes()).ok();
        }
    }

    fn wait(&self) -> io::Result<()> {
        let sources = [
            Some(self.ours.as_fd()),
            self.clients.as_ref().map(AsFd::as_fd),
        ];
        let mut sources: Vec<_> = sources
            .iter()
            .flatten()
            .map(|source| PollFd::new(source, PollFlags::IN))
            .collect();
        match poll(&mut sources, Some(&LONGEST_WAIT)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(cause) => Err(cause.into()),
        }
    }
}
