//! From the user's files to a checked experiment. Every fault is found here, before any work.

mod arm;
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
mod robot_model;
mod schema;
mod search;
mod spec;
mod stored;
mod unused;
mod values;
mod variants;
mod world;

use dungbeetle_sim::InstructionSet;

pub use arm::Arm;
pub use controller::{ControllerSpec, Kind};
pub use instances::{Fit, Instance, Split};
pub use layers::Layers;
pub use presets::{PRESETS, Preset};
pub(crate) use robot_model::copy_model;
pub use schema::schema;
pub use spec::{ArmSpec, Spec, StudySpec};
pub(crate) use stored::is_whole;
pub use variants::DEFAULT_ARM;

use crate::error::{Error, Result, suggestion};

#[derive(Clone, Debug)]
pub struct Experiment {
    /// At least one. The first is a baseline.
    pub arms: Vec<Arm>,
    /// Without its arms.
    pub study: StudySpec,
    /// Of a stored experiment, the numerics that its folder's runs have.
    pub numerics: Option<u32>,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
}

/// The best instruction set that the processor has and `DUNGBEETLE_SIMD` allows.
pub fn instruction_set() -> Result<InstructionSet> {
    let Some(cap) = std::env::var_os("DUNGBEETLE_SIMD").filter(|cap| !cap.is_empty()) else {
        return Ok(InstructionSet::best());
    };
    let cap = cap.to_string_lossy().to_lowercase();
    InstructionSet::capped(&cap).ok_or_else(|| {
        Error::Input(format!("DUNGBEETLE_SIMD cannot be `{cap}`: {}", suggestion(&cap, InstructionSet::NAMES)))
    })
}

impl Experiment {
    /// From a preset's name or a file, and `KEY=VALUE` settings.
    pub fn load(name: impl AsRef<std::path::Path>, settings: &[impl AsRef<str>]) -> Result<Self> {
        Layers::open(name)?.with(settings)?.experiment()
    }

    pub fn seeds(&self) -> std::ops::Range<u64> {
        self.study.first_seed..self.study.first_seed + self.study.seeds
    }

    /// The positions of the arms, grouped so that the scores within a group are on one task.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = Vec::<Vec<usize>>::new();
        for (position, arm) in self.arms.iter().enumerate() {
            match groups.iter_mut().find(|group| group[0] == arm.baseline && arm.misfit.is_none()) {
                Some(group) => group.push(position),
                None => groups.push(vec![position]),
            }
        }
        groups
    }

    /// An arm's controller and search, in the task that its champions are scored on.
    pub fn scoring_spec(&self, arm: &Arm) -> Spec {
        if !arm.trains_elsewhere() {
            return arm.spec.clone();
        }
        let Spec { controller, search, .. } = &arm.spec;
        Spec { controller: controller.clone(), search: search.clone(), ..self.arms[arm.baseline].spec.clone() }
    }
}
