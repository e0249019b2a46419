//! Locks that keep processes which share a folder out of each other's way.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host;
use dungbeetle_task::monitor::Monitor;
use same_file::Handle;

const POLL_EVERY: Duration = Duration::from_millis(20);
/// A wait longer than this many polls is mentioned.
const SILENT_POLLS: u32 = 100;

/// A lock on a file, which is held until it is dropped.
#[derive(Debug)]
pub(crate) struct Lock {
    path: PathBuf,
    file: Handle,
}

impl Lock {
    /// Takes the lock, or returns `None` if another process is in the way.
    pub fn try_take(path: &Path, shared: bool) -> Result<Option<Self>> {
        let file = fs::create_dir_all(host::folder_of(path))
            .and_then(|()| {
                File::options()
                    .read(true)
                    .append(true)
                    .create(true)
                    .open(path)
            })
            .and_then(Handle::from_file)
            .map_err(|cause| Error::cannot_write(path, cause))?;
        let taken = if shared {
            file.as_file().try_lock_shared()
        } else {
            file.as_file().try_lock()
        };
        // Some cluster file systems have no locks. Atomic writes of equal bytes are safe without
        // them.
        if matches!(taken, Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        Ok(Some(Self {
            path: path.into(),
            file,
        }))
    }

    /// Waits until it can take the lock exclusively, or until the monitor asks to stop.
    pub fn wait_for(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let mut polls = 0;
        loop {
            if let Some(lock) = Self::try_take(path, false)? {
                return Ok(lock);
            }
            polls += 1;
            if polls == SILENT_POLLS {
                monitor.warn(&format!(
                    "waiting for another process, which holds {}",
                    path.display()
                ));
            }
            monitor.check_interrupt()?;
            std::thread::sleep(POLL_EVERY);
        }
    }

    /// Returns false once the lock's file has been removed, even if there is a new one of that
    /// name.
    pub fn is_in_place(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|found| found == self.file)
    }
}

/// Closing the file is not enough, since a forked process keeps it open.
impl Drop for Lock {
    fn drop(&mut self) {
        self.file.as_file().unlock().ok();
    }
}
