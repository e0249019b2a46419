//! Counts the programs that have the emulator's port open. Only Linux tells of them.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

pub(super) struct Clients {
    events: OwnedFd,
    /// Which of the watches is the port's.
    port: i32,
    count: usize,
    have_all_left: bool,
}

/// What has happened since the last update.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub first_came: bool,
    pub last_left: bool,
}

impl Clients {
    pub fn watch(path: &str) -> io::Result<Self> {
        let (events, port) = system::watch(path)?;
        Ok(Self {
            events,
            port,
            count: 0,
            have_all_left: false,
        })
    }

    pub fn update(&mut self) -> Change {
        let mut change = Change::default();
        for is_opening in system::openings_and_closings(&self.events, self.port) {
            change.first_came |= is_opening && self.count == 0;
            self.count = if is_opening {
                self.count + 1
            } else {
                self.count.saturating_sub(1)
            };
            self.have_all_left = self.count == 0;
            change.last_left |= self.have_all_left;
        }
        change
    }

    pub fn have_all_left(&self) -> bool {
        self.have_all_left
    }
}

/// It is readable when there is something to update.
impl AsFd for Clients {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.events.as_fd()
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::mem::MaybeUninit;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use super::{OwnedFd, io};

    const BUFFER_BYTES: usize = 4096;

    pub fn watch(path: &str) -> io::Result<(OwnedFd, i32)> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let wanted = WatchFlags::OPEN | WatchFlags::CLOSE;
        let port = inotify::add_watch(&events, path, wanted)?;
        // inotify merges equal events that follow each other. The folder's copy of each one keeps
        // them apart.
        inotify::add_watch(
            &events,
            dungbeetle_task::host::folder_of(path.as_ref()),
            wanted,
        )?;
        Ok((events, port))
    }

    /// In order, `true` for an opening and `false` for a closing.
    pub fn openings_and_closings(events: &OwnedFd, port: i32) -> Vec<bool> {
        let mut buffer = [MaybeUninit::uninit(); BUFFER_BYTES];
        let mut reader = inotify::Reader::new(events, &mut buffer);
        let mut found = Vec::new();
        while let Ok(event) = reader.next() {
            if event.wd() == port {
                found.push(event.events().contains(ReadFlags::OPEN));
            }
        }
        found
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{OwnedFd, io};

    pub fn watch(_: &str) -> io::Result<(OwnedFd, i32)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn openings_and_closings(_: &OwnedFd, _: i32) -> Vec<bool> {
        Vec::new()
    }
}
