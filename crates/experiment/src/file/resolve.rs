//! From layers of keys to a checked experiment, in which every key that the user gave has an
//! effect.

use std::collections::BTreeSet;
use std::sync::Arc;

use dungbeetle_sim::InstructionSet;

use super::arm::Arm;
use super::checked::Experiment;
use super::idle::Purpose;
use super::instances::StartCheck;
use super::invalid::{Checked, typed};
use super::layers::Layers;
use super::limits;
use super::spec::Spec;
use super::unused::Unused;
use super::variants::{Outline, Variant, split_arms};
use crate::version::NUMERICS;
use dungbeetle_task::error::Result;
use dungbeetle_task::task::Task;

impl Layers {
    /// Resolves an experiment that is to be run, with every check.
    pub fn experiment(&self) -> Result<Experiment> {
        let outline = self.outline_to_search()?;
        self.for_each(&outline.variants, |variant| {
            limits::check_lists(&variant.table)
        })?;
        let mut experiment = self.resolve(&outline)?;
        let purpose = Purpose::Search {
            on_robot: experiment.study.on_robot,
        };
        let mut unused = Vec::new();
        for (variant, arm) in outline.variants.iter().zip(&experiment.arms) {
            unused.push(Unused::new(&variant.table, &arm.spec, &arm.task, purpose));
        }
        // A folder of other numerics can only be reported on, for which no limit matters.
        if experiment
            .numerics
            .is_none_or(|numerics| numerics == NUMERICS)
        {
            for (variant, arm) in outline.variants.iter().zip(&experiment.arms) {
                limits::check_arm(arm).map_err(|invalid| self.explain(&variant.blame(invalid)))?;
            }
        }
        self.check_settings(&outline.variants, &unused)?;
        if !self.has_stored_arms() {
            self.check_arms(&outline.variants, &experiment.arms, &unused)?;
        }
        let task_notes: BTreeSet<_> = experiment
            .arms
            .iter()
            .flat_map(|arm| arm.task.notes.clone())
            .collect();
        experiment.notes = task_notes
            .into_iter()
            .chain(self.notes(&outline.variants, &unused))
            .collect();
        // The tables can be large, and the next check writes the whole experiment out.
        drop(outline);
        limits::check_stored_size(&experiment)?;
        Ok(experiment)
    }

    /// Resolves the experiment of a folder, which must open even if it could not be started today.
    pub fn stored_experiment(&self) -> Result<Experiment> {
        self.resolve(&self.outline_to_search()?)
    }

    /// Resolves the first arm's task, for scoring and replaying. Its search is not looked at.
    pub fn task(&self, start_check: StartCheck) -> Result<Task> {
        let mut variant = self.outline()?.variants.swap_remove(0);
        variant.table.remove("search");
        let instruction_set = self.host.instruction_set()?;
        let build = || {
            let mut spec: Spec = typed("", variant.table.clone().into())?;
            let task = spec.resolve_task(
                &*self.host,
                &|key| self.folder(&variant.key(key)),
                start_check,
                instruction_set,
            )?;
            Ok((spec, task))
        };
        let (spec, task) = build().map_err(|invalid| self.explain(&variant.blame(invalid)))?;
        if start_check == StartCheck::Checked {
            self.refuse_settings(&["search", "study"], "by `dungbeetle run`")?;
            let unused = Unused::new(&variant.table, &spec, &task, Purpose::Controller);
            self.check_settings(&[variant], &[unused])?;
        }
        Ok(task)
    }

    /// Makes the first arm's keys the experiment's own, so that later settings override them.
    pub fn first_arm(mut self) -> Result<Self> {
        if let Some(own) = self.outline()?.variants.swap_remove(0).own {
            self.adopt_arm(own.keys);
        }
        Ok(self)
    }

    fn outline(&self) -> Result<Outline> {
        self.refuse_settings(&["format", "numerics"], "only in a stored file")?;
        split_arms(self.merged()?).map_err(|invalid| self.explain(&invalid))
    }

    fn outline_to_search(&self) -> Result<Outline> {
        let mut outline = self.outline()?;
        outline
            .variants
            .iter_mut()
            .for_each(Variant::fit_controller_to_method);
        Ok(outline)
    }

    /// Runs a check on each variant, and points at the line that caused the first fault.
    fn for_each(
        &self,
        variants: &[Variant],
        mut check: impl FnMut(&Variant) -> Checked,
    ) -> Result<()> {
        variants.iter().try_for_each(|variant| {
            check(variant).map_err(|invalid| self.explain(&variant.blame(invalid)))
        })
    }

    fn resolve(&self, outline: &Outline) -> Result<Experiment> {
        let variants = &outline.variants;
        let instruction_set = self.host.instruction_set()?;
        let mut arms = Vec::new();
        self.for_each(variants, |variant| {
            arms.push(self.arm(variant, variants, &arms, instruction_set)?);
            Ok(())
        })?;
        Ok(Experiment {
            arms,
            study: outline.study.clone(),
            numerics: outline.numerics,
            notes: Vec::new(),
            host: self.host.clone(),
        })
    }

    /// Resolves one arm. `earlier` holds the arms of the variants before it.
    fn arm(
        &self,
        variant: &Variant,
        variants: &[Variant],
        earlier: &[Arm],
        instruction_set: InstructionSet,
    ) -> Checked<Arm> {
        // Arms that differ only in their search share one task, which is built once.
        let twin = earlier
            .iter()
            .zip(variants)
            .find(|(_, other)| variant.differs_only_in_search(other));
        let mut spec: Spec = typed("", variant.table.clone().into())?;
        let task: Arc<Task> = match twin {
            Some((twin, _)) => {
                spec = Spec {
                    search: spec.search,
                    ..twin.spec.clone()
                };
                twin.task.clone()
            }
            None => Arc::new(spec.resolve_task(
                &*self.host,
                &|key| self.folder(&variant.key(key)),
                StartCheck::Checked,
                instruction_set,
            )?),
        };
        let given_search = spec.search.clone();
        let plan = spec.search.resolve(
            &*self.host,
            &task,
            &spec.controller,
            self.folder(&variant.key("search.infuse_files")),
        )?;
        let mut arm = Arm {
            name: variant.name.clone(),
            task_name: variant.task.clone(),
            spec,
            given_search,
            scoring_task: task.clone(),
            task,
            plan,
            baseline: earlier.len(),
            misfit: None,
        };
        if let Some(baseline) = earlier
            .iter()
            .position(|other| other.task_name == arm.task_name)
        {
            arm.compare_with(&*self.host, baseline, &earlier[baseline]);
        }
        Ok(arm)
    }
}
