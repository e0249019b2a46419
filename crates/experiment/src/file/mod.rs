//! From the user's files to a checked experiment. Every fault is found here, before any work.
//!
//! [`Layers`] holds the files and settings as they were written. They are merged into one table,
//! which is split into one table per arm. Each of those is read as a [`Spec`], whose sections fill
//! in their defaults and build the task and the search plan of an [`Arm`]. Last, keys that have no
//! effect are refused or pointed out, and the arms make up an [`Experiment`].

mod archive;
mod arm;
mod checked;
mod controller;
mod effects;
mod episode;
mod idle;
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
mod sources;
mod span;
mod spec;
mod stored;
mod stored_controller;
mod tables;
mod unused;
mod values;
mod variants;
mod world;

pub use arm::Arm;
pub use checked::Experiment;
pub use controller::ControllerSpec;
pub use instances::StartCheck;
pub use layers::Layers;
pub use planning::plan_for_problem;
pub use presets::{PRESETS, Preset};
pub use schema::schema;
pub use spec::{Spec, StudySpec};
pub use stored::is_whole;
pub use stored_controller::task_for;
