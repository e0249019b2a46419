//! The checks that every key the user gave has an effect, and that no two arms are the same.

use dungbeetle_evolve::Objective;
use dungbeetle_sim::{Placement, World};
use toml::Table;

use super::arm::Arm;
use super::invalid::Invalid;
use super::layers::{Author, Layers};
use super::tables::keys_of;
use super::unused::{self, Unused};
use super::variants::Variant;
use dungbeetle_task::error::Result;
use dungbeetle_task::instance::Split;

impl Layers {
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

    /// Refuses a setting that has an effect in no arm.
    pub(super) fn check_settings(&self, variants: &[Variant], unused: &[Unused]) -> Result<()> {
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
    pub(super) fn notes(&self, variants: &[Variant], unused: &[Unused]) -> Vec<String> {
        // A stored file lists idle keys too, and nobody chose them.
        let test = if self.is_stored() {
            Unused::foreign
        } else {
            Unused::users
        };
        let mut notes = Vec::new();
        for (key, value) in self.keys_by(Author::File) {
            let users = users_if_unused(&key, variants, unused, |unused| test(unused, &key, value));
            if let Some(users) = users {
                notes.push(format!("`{key}` has no effect here. It is used {users}"));
            }
        }
        notes
    }

    /// Refuses an arm's own key that has no effect, and arms that would make the same champions.
    pub(super) fn check_arms(
        &self,
        variants: &[Variant],
        arms: &[Arm],
        unused: &[Unused],
    ) -> Result<()> {
        let mut trainings = Vec::<Table>::new();
        for ((variant, arm), unused) in variants.iter().zip(arms).zip(unused) {
            let Some(own) = &variant.own else {
                continue;
            };
            for (key, value) in keys_of(&own.keys) {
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
                    &format!("study.arms.{}", own.position),
                    message,
                    help,
                )));
            }
            trainings.push(training);
        }
        Ok(())
    }
}

/// Returns what would use a key that all arms share, if none of them does.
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

/// Returns the keys that decide an arm's champions, apart from its starts. Values that mean the
/// same are written in the same way.
fn training(arm: &Arm, unused: &Unused) -> Table {
    let mut spec = arm.spec.clone();
    spec.instances.clear();
    if spec.search.archive.is_none() {
        spec.episode.measures.clear();
    }
    spec.episode.success = None;
    for formula in spec.episode.formulas_mut() {
        formula.retain(|letter| !letter.is_whitespace());
    }
    // The starts themselves are compared.
    spec.world.inside = None;
    if let Some(inputs) = &mut spec.controller.inputs {
        inputs.sort();
    }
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

fn starts(arm: &Arm) -> impl Iterator<Item = (Placement, &World)> {
    arm.task.split(Split::Train).iter().map(|&index| {
        let placement = arm.task.instances[index].placement;
        (
            Placement {
                scene: 0,
                ..placement
            },
            arm.task.world_of(&placement),
        )
    })
}
