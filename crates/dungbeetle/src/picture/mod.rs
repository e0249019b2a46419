//! Pictures, all drawn as SVG.

mod canvas;
mod scene;

pub use canvas::{Canvas, INK, MUTED, escape};
pub use scene::trajectories;
