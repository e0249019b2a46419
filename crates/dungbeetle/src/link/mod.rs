//! Real robots, over a serial line, and a simulated one that answers like them.

mod dialect;
#[cfg(unix)]
mod emulator;
mod learning;
mod line;
mod robot;

pub use dialect::Dialect;
#[cfg(unix)]
pub use emulator::Emulator;
pub use learning::{Lesson, Operator};
pub use robot::{Connection, Period, SerialRobot};
