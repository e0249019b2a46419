//! From layers of keys to a checked experiment, in which every key that the user gave has an effect.

use std::collections::BTreeSet;
use std::sync::Arc;

use dungbeetle_evolve::Objective;
use dungbeetle_sim::InstructionSet;
use toml::{Table, Value};

use super::arm::Arm;
use super::checked::Experiment;
use super::instances::StartCheck;
use super::invalid::{Checked, Invalid, typed};
use super::layers::{Author, Layers, keys_of};
use super::limits;
use super::spec::Spec;
use super::unused::{self, Purpose, Unused};
use super::variants::{Outline, Variant, split_arms};
use crate::error::Result;
use crate::instance::Split;
use crate::task::Task;
use crate::version::NUMERICS;

impl Layers {
    /// An experiment that is to be run.
    pub fn experiment(&self) -> Result<Experiment> {
        let outline = self.outline()?;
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
            let mut arms = experiment.arms.iter();
            self.for_each(&outline.variants, |_| {
                arms.next().map_or(Ok(()), limits::check_arm)
            })?;
        }
        self.check_settings(&outline.variants, &unused)?;
        if !self.has_stored_arms() {
            self.check_arms(&outline.variants, &experiment.arms, &unused)?;
        }
        let of_tasks: BTreeSet<_> = experiment
            .arms
            .iter()
            .flat_map(|arm| arm.task.notes.clone())
            .collect();
        experiment.notes = of_tasks
            .into_iter()
            .chain(self.notes(&outline.variants, &unused))
            .collect();
        drop(outline);
        limits::check_stored_size(&experiment)?;
        Ok(experiment)
    }

    /// The experiment of a folder, which must open even if it could not be started today.
    pub fn stored_experiment(&self) -> Result<Experiment> {
        self.resolve(&self.outline()?)
    }

    /// The first arm's task, for scoring and replaying. Its search is not looked at.
    pub fn task(&self, fit: StartCheck) -> Result<Task> {
        let mut variant = self.outline()?.variants.swap_remove(0);
        variant.table.remove("search");
        let instruction_set = self.host.instruction_set()?;
        let build = || {
            let mut spec: Spec = typed("", variant.table.clone().into())?;
            let task = spec.resolve_task(
                &*self.host,
                self.folder(&variant.key("world.map")),
                fit,
                instruction_set,
            )?;
            Ok((spec, task))
        };
        let (spec, task) = build().map_err(|invalid| self.explain(&variant.blame(invalid)))?;
        if fit == StartCheck::Checked {
            self.refuse_settings(&["search", "study"], "by `dungbeetle run`")?;
            let unused = Unused::new(&variant.table, &spec, &task, Purpose::Controller);
            self.check_settings(&[variant], &[unused])?;
        }
        Ok(task)
    }

    /// Refuses a setting of any of these keys or sections, which a command has no use for.
    pub fn refuse_settings(&self, keys: &[&str], users: &str) -> Result<()> {
        for (key, value) in self.keys_by(Author::Setting) {
            let section = key.split('.').next().unwrap_or_default();
            if (keys.contains(&key.as_str()) || keys.contains(&section)) && !unused::is_empty(value)
            {
                return Err(self.explain(&unused::refusal(&key, users)));
            }
        }
        Ok(())
    }

    /// Makes the first arm's keys the experiment's own, so that later settings override them.
    pub fn first_arm(mut self) -> Result<Self> {
        if let Some((_, own)) = self.outline()?.variants.swap_remove(0).own {
            self.adopt_arm(own);
        }
        Ok(self)
    }

    fn outline(&self) -> Result<Outline> {
        self.refuse_settings(&["format", "numerics"], "only in a stored file")?;
        split_arms(self.merged()?).map_err(|invalid| self.explain(&invalid))
    }

    fn for_each(
        &self,
        variants: &[Variant],
        mut check: impl FnMut(&Variant) -> Checked,
    ) -> Result<()> {
        variants.iter().try_for_each(|variant| {
            check(variant).map_err(|invalid| self.explain(&variant.blame(invalid)))
        })
    }

    fn resolve(
        &self,
        Outline {
            study,
            numerics,
            variants,
        }: &Outline,
    ) -> Result<Experiment> {
        let instruction_set = self.host.instruction_set()?;
        let mut arms = Vec::new();
        self.for_each(variants, |variant| {
            arms.push(self.arm(variant, variants, &arms, instruction_set)?);
            Ok(())
        })?;
        Ok(Experiment {
            arms,
            study: study.clone(),
            numerics: *numerics,
            notes: Vec::new(),
            host: self.host.clone(),
        })
    }

    /// `earlier` are the arms of the first of `variants`.
    fn arm(
        &self,
        variant: &Variant,
        variants: &[Variant],
        earlier: &[Arm],
        instruction_set: InstructionSet,
    ) -> Checked<Arm> {
        let is_twin = |other: &Variant| {
            let mut sections = variant.table.keys().chain(other.table.keys());
            sections
                .all(|name| name == "search" || variant.table.get(name) == other.table.get(name))
        };
        let twin = earlier
            .iter()
            .zip(variants)
            .find(|(_, other)| is_twin(other));
        let mut spec: Spec = typed("", variant.table.clone().into())?;
        let task: Arc<Task> = match twin {
            Some((twin, _)) => {
                spec = Spec {
                    search: spec.search,
                    ..twin.spec.clone()
                };
                twin.task.clone()
            }
            None => spec
                .resolve_task(
                    &*self.host,
                    self.folder(&variant.key("world.map")),
                    StartCheck::Checked,
                    instruction_set,
                )?
                .into(),
        };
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

    /// Refuses a setting that has an effect in no arm.
    fn check_settings(&self, variants: &[Variant], unused: &[Unused]) -> Result<()> {
        for (key, value) in self.keys_by(Author::Setting) {
            if let Some(users) =
                users_if_unused(&key, variants, unused, |unused| unused.users(&key, value))
            {
                return Err(self.explain(&unused::refusal(&key, users)));
            }
        }
        Ok(())
    }

    /// Points out the keys of the user's file that have an effect in no arm.
    fn notes(&self, variants: &[Variant], unused: &[Unused]) -> Vec<String> {
        // A stored file lists idle keys too, and nobody chose them.
        let test = if self.is_stored() {
            Unused::foreign
        } else {
            Unused::users
        };
        let note = |(key, value): (String, &Value)| {
            let users =
                users_if_unused(&key, variants, unused, |unused| test(unused, &key, value))?;
            Some(format!("`{key}` has no effect here. It is used {users}"))
        };
        self.keys_by(Author::File)
            .into_iter()
            .filter_map(note)
            .collect()
    }

    /// Refuses an arm's own key that has no effect, and arms that would make the same champions.
    fn check_arms(&self, variants: &[Variant], arms: &[Arm], unused: &[Unused]) -> Result<()> {
        let mut trainings = Vec::<Table>::new();
        for ((variant, arm), unused) in variants.iter().zip(arms).zip(unused) {
            let Some((position, own)) = &variant.own else {
                continue;
            };
            for (key, value) in keys_of(own) {
                if let Some(users) = unused.users(&key, value) {
                    return Err(self.explain(&variant.blame(unused::refusal(&key, users))));
                }
            }
            let training = training(arm, unused);
            let is_alike = |(other, its_training): &(&Arm, &Table)| {
                other.baseline == arm.baseline
                    && **its_training == training
                    && starts(other).eq(starts(arm))
            };
            if let Some((other, _)) = arms.iter().zip(&trainings).find(is_alike) {
                let message = format!(
                    "arms `{}` and `{}` would train in exactly the same way",
                    other.name, arm.name
                );
                let help =
                    "let one of them set a key to another value than the other has, or remove it";
                return Err(self.explain(&Invalid::new(
                    &format!("study.arms.{position}"),
                    message,
                    help,
                )));
            }
            trainings.push(training);
        }
        Ok(())
    }
}

/// What would use a key that all arms share, if none of them does.
fn users_if_unused(
    key: &str,
    variants: &[Variant],
    unused: &[Unused],
    users: impl Fn(&Unused) -> Option<&'static str>,
) -> Option<&'static str> {
    let mut found = "by the arms that do not set it themselves, and here all of them do";
    for (variant, unused) in variants.iter().zip(unused) {
        if variant.key(key) == key {
            found = users(unused)?;
        }
    }
    Some(found)
}

/// What decides an arm's champions, apart from its starts.
fn training(arm: &Arm, unused: &Unused) -> Table {
    let mut spec = arm.spec.clone();
    spec.instances.clear();
    spec.episode.measures.clear();
    spec.episode.success = None;
    spec.episode
        .formulas_mut()
        .for_each(|formula| formula.retain(|letter| !letter.is_whitespace()));
    // The starts themselves are compared.
    spec.world.inside = None;
    spec.controller
        .inputs
        .iter_mut()
        .for_each(|inputs| inputs.sort_by_key(|sense| sense.name()));
    if spec.search.objective == Some(Objective::WorstShare(1.0)) {
        spec.search.objective = Some(Objective::Mean);
    }
    let variation = &mut spec.variation;
    variation.wheel_bias.take_if(|bias| bias.ends() == [0.0; 2]);
    variation.ir_gain.take_if(|gain| gain.ends() == [1.0; 2]);
    if variation.ir_gains.iter().all(|&gain| gain == 1.0) {
        variation.ir_gains.clear();
    }
    let mut table = spec.identity();
    unused.strip(&mut table);
    table
}

fn starts(arm: &Arm) -> impl Iterator<Item = dungbeetle_sim::Placement> {
    arm.task
        .split(Split::Train)
        .iter()
        .map(|&index| arm.task.instances[index].placement)
}
