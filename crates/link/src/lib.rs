//! Real robots, over a serial line, and a simulated one that answers like them.

pub mod brake;
mod connection;
mod dialect;
#[cfg(unix)]
mod emulator;
mod escape;
mod line;
mod port;
mod robot;

pub use connection::Connection;
pub use dialect::Dialect;
#[cfg(unix)]
pub use emulator::Emulator;
pub use escape::Escape;
pub use robot::{Period, SerialRobot};
