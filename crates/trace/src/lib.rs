//! Turns the pixels of a map into outlines in millimetres.
//!
//! These loops run over every pixel, so they are kept apart from the readers of map files, which
//! are optimised less.
//!
//! This crate serves the others of the project. Programs should use the `dungbeetle` crate.

mod common;
mod ink;
mod outline;
mod tones;
mod window;

pub use common::{Fault, to_micrometres};
pub use ink::trace;
pub use outline::Raster;
pub use tones::{greys, levels};
