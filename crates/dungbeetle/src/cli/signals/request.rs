//! Remembers whether, and when, the work was asked to stop.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// `timeout` and other wrappers pass one signal on twice, faster than anyone can type.
const ECHO: Duration = Duration::from_millis(30);

static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();

/// Returns whether a signal has asked the work to stop.
pub fn stop_is_requested() -> bool {
    FIRST_REQUEST.get().is_some()
}

pub(super) fn request_stop() {
    FIRST_REQUEST.get_or_init(Instant::now);
}

/// Returns whether a key that is pressed now comes after an earlier request.
pub(super) fn is_repeat() -> bool {
    FIRST_REQUEST
        .get()
        .is_some_and(|first| first.elapsed() > ECHO)
}
