//! Pictures. All are drawn as SVG, and PNG and GIF are rendered from that.

mod archive;
mod canvas;
mod charts;
mod diagrams;
mod floor;
mod network;
mod overview;
mod raster;
pub mod scene;
mod scenery;
mod view;

pub use archive::archives;
pub use canvas::Canvas;
pub use charts::{Curve, Row, curves, distribution, heat_map};
pub use diagrams::controller;
pub use overview::{hardness_map, preview, sensor_shape};
pub use raster::{gif, png, rgb_frame};
pub use scene::trajectories;
pub use scenery::sceneries;
pub use view::View;
