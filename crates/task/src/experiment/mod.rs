//! From the user's files to a checked experiment. Every fault is found here, before any work.

mod arm;
mod checked;
mod controller;
mod episode;
mod instances;
mod invalid;
mod layers;
mod limits;
mod methods;
mod planning;
mod presets;
mod resolve;
mod robot;
mod schema;
mod search;
mod spec;
mod stored;
mod stored_controller;
mod unused;
mod values;
mod variants;
mod world;

pub use arm::Arm;
pub use checked::Experiment;
pub use controller::{ControllerSpec, Kind};
pub use instances::StartCheck;
pub use layers::Layers;
pub use presets::{PRESETS, Preset};
pub use schema::schema;
pub use spec::{ArmSpec, Spec, StudySpec};
pub use stored::is_whole;
pub use stored_controller::task_for;
pub use variants::DEFAULT_ARM;
