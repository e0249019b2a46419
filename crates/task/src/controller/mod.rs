//! Controllers: readings in, wheel commands out, for many episodes at once.

mod design;
mod genome;
mod lanes;
mod network;
mod network_design;
mod plugin;
mod program;
mod sensors;

pub use design::Design;
pub use genome::{Genome, StoredController};
pub(crate) use lanes::LaneControllers;
pub use network_design::{Activation, Mirror, NetworkDesign, NetworkShape, mirror_images};
pub use plugin::{Controller, PluginDesign};
pub use program::{MAX_PROGRAM_VARIABLES, ProgramDesign, Thresholds, faces_front};
