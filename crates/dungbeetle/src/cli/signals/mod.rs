//! What Ctrl-C and its relatives do. The first asks the work to stop, and a second Ctrl-C ends the
//! process at once.

mod request;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::OnceLock;

use dungbeetle_task::error::{Error, Result};

pub use self::request::stop_is_requested;

/// Starts to listen, on a thread of its own. Calling it again changes nothing.
pub fn catch() -> Result<()> {
    static CAUGHT: OnceLock<Result<()>> = OnceLock::new();
    let listen = || {
        system::listen().map_err(|cause| Error::Failure(format!("cannot catch signals: {cause}")))
    };
    CAUGHT.get_or_init(listen).clone()
}
