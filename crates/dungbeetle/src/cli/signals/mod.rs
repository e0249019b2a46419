//! What Ctrl-C and its relatives do. The first asks the work to stop, and a second Ctrl-C ends the process at once.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use dungbeetle_task::error::{Error, Result};

/// `timeout` and other wrappers pass one signal on twice, faster than anyone can type.
const ECHO: Duration = Duration::from_millis(30);

static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();

/// Starts to listen, on a thread of its own. Calling it again changes nothing.
pub fn catch() -> Result<()> {
    static CAUGHT: OnceLock<Result<()>> = OnceLock::new();
    let listen = || {
        system::listen().map_err(|cause| Error::Failure(format!("cannot catch signals: {cause}")))
    };
    CAUGHT.get_or_init(listen).clone()
}

pub fn stop_is_requested() -> bool {
    FIRST_REQUEST.get().is_some()
}

fn request_stop() {
    FIRST_REQUEST.get_or_init(Instant::now);
}

/// Whether a key that is pressed now comes after an earlier request.
fn is_repeat() -> bool {
    FIRST_REQUEST
        .get()
        .is_some_and(|first| first.elapsed() > ECHO)
}
