//! Stops every connected robot from any thread, for when the process is about to end or be
//! suspended.
//!
//! Signals belong to the whole process, so the list of robots does too.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use serialport::SerialPort;

use super::dialect::HALT;

/// A robot that is in the middle of a reply may miss the first stop.
const STOPS: usize = 2;
/// Long enough for a reply at 9,600 baud.
const AFTER_A_STOP: Duration = Duration::from_millis(50);
const WRITE_TIMEOUT: Duration = Duration::from_millis(500);

type SharedPort = Mutex<Box<dyn SerialPort>>;

/// Whoever sends a command holds this lock, so that none can follow the brake's.
static PORTS: Mutex<Vec<Weak<SharedPort>>> = Mutex::new(Vec::new());
static USES: AtomicU64 = AtomicU64::new(0);

/// The way to send commands to one robot. The brake reaches that robot for as long as this lives.
pub(super) struct Sender(Arc<SharedPort>);

impl Sender {
    pub fn new(port: Box<dyn SerialPort>) -> Self {
        let port = Arc::new(Mutex::new(port));
        let mut ports = lock(&PORTS);
        ports.retain(|port| port.strong_count() > 0);
        ports.push(Arc::downgrade(&port));
        Self(port)
    }

    /// Waits while the brake is held.
    pub fn send(&self, command: &str) -> io::Result<()> {
        let _turn = lock(&PORTS);
        write_line(&self.0, command)
    }
}

/// Whether any robot is connected.
pub fn has_robots() -> bool {
    lock(&PORTS).iter().any(|port| port.strong_count() > 0)
}

/// Tells every robot to stop, and lets no other command out until `action` returns.
pub fn hold_during(action: impl FnOnce()) {
    let ports = lock(&PORTS);
    USES.fetch_add(1, Ordering::SeqCst);
    for port in ports.iter().filter_map(Weak::upgrade) {
        for _ in 0..STOPS {
            write_line(&port, HALT).ok();
            std::thread::sleep(AFTER_A_STOP);
        }
    }
    action();
}

/// How often the brake has been held. Time measured across a change of this includes a suspension.
pub(super) fn uses() -> u64 {
    USES.load(Ordering::SeqCst)
}

fn write_line(port: &SharedPort, command: &str) -> io::Result<()> {
    let mut port = lock(port);
    // On Windows the reader's timeout is also the writer's, so it is set each time.
    port.set_timeout(WRITE_TIMEOUT)?;
    port.write_all(format!("{command}\n").as_bytes())
}

/// A robot must be stopped after a panic too.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
