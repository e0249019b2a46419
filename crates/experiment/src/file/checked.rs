//! An experiment that has passed every check.

use std::sync::Arc;

use super::arm::Arm;
use super::spec::{Spec, StudySpec};
use dungbeetle_task::host::Host;

/// Some arms, and the seeds to run each of them from.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// There is at least one arm, and the first is a baseline.
    pub arms: Vec<Arm>,
    /// The `[study]` section, without its arms.
    pub study: StudySpec,
    /// The version of the numerics that its folder's runs have, if it is a stored experiment.
    pub numerics: Option<u32>,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
    /// The host that it was read through.
    pub host: Arc<dyn Host>,
}

impl Experiment {
    /// Returns the seeds that each arm is run from.
    pub fn seeds(&self) -> std::ops::Range<u64> {
        self.study.first_seed..self.study.first_seed + self.study.seeds
    }

    /// Returns the positions of the arms, grouped so that the scores within a group are on one
    /// task.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = Vec::<Vec<usize>>::new();
        for (position, arm) in self.arms.iter().enumerate() {
            match groups
                .iter_mut()
                .find(|group| group[0] == arm.baseline && arm.misfit.is_none())
            {
                Some(group) => group.push(position),
                None => groups.push(vec![position]),
            }
        }
        groups
    }

    /// Returns an arm's controller and search, in the task that its champions are scored on.
    pub fn scoring_spec(&self, arm: &Arm) -> Spec {
        if !arm.trains_elsewhere() {
            return arm.spec.clone();
        }
        let Spec {
            controller, search, ..
        } = &arm.spec;
        Spec {
            controller: controller.clone(),
            search: search.clone(),
            ..self.arms[arm.baseline].spec.clone()
        }
    }
}
