//! An experiment written out whole, and what it may differ in from one that is stored.

use dungbeetle_evolve::seed_from_name;
use serde_json::json;
use toml::{Table, Value};

use super::arm::Arm;
use super::checked::Experiment;
use super::spec::{ArmSpec, StudySpec};
use super::values::Name;
use super::variants::DEFAULT_ARM;
use crate::robot_model::COPIED;
use crate::version::{FORMAT, NUMERICS, NUMERICS_OF_FORMAT_1};

/// Starts the last line of a stored experiment.
const CHECKSUM: &str = "# checksum ";

fn with_checksum(text: &str) -> String {
    format!("{text}{CHECKSUM}{:08x}\n", crc32fast::hash(text.as_bytes()))
}

/// Whether a stored experiment is as it was written, and has been neither cut short nor edited.
pub fn is_whole(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rsplit_once(CHECKSUM)
        .is_some_and(|(body, _)| with_checksum(body).trim_end() == text.trim_end())
}

impl Experiment {
    /// A file that runs this experiment again and needs no other. What the arms share stands once.
    pub fn to_toml(&self) -> String {
        let mut tables: Vec<_> = self.arms.iter().map(|arm| arm.spec.to_table()).collect();
        let mut shared = tables[0].clone();
        for table in &tables[1..] {
            shared.retain(|name, section| match (section, table.get(name)) {
                (Value::Table(keys), Some(other)) => {
                    keys.retain(|key, value| other.get(key) == Some(value));
                    true
                }
                (section, other) => other == Some(section),
            });
        }
        // A stored robot is one whole, so robots that hold copies of different things share
        // nothing.
        let copied = |table: &Table| table["robot"].get(COPIED).cloned();
        if tables
            .iter()
            .any(|table| copied(table) != copied(&tables[0]))
        {
            shared.remove("robot");
        }
        // An arm with its own instances does not inherit names of instances.
        if let (false, Some(Value::Table(search))) =
            (shared.contains_key("instances"), shared.get_mut("search"))
        {
            search.remove("infuse");
        }
        for table in &mut tables {
            table.retain(|name, section| match (section, shared.get(name)) {
                (Value::Table(keys), Some(shared)) => {
                    keys.retain(|key, _| shared.get(key).is_none());
                    !keys.is_empty()
                }
                (_, shared) => shared.is_none(),
            });
        }
        let mut arms: Vec<_> = self
            .arms
            .iter()
            .zip(tables)
            .map(|(arm, set)| ArmSpec {
                name: Name(arm.name.clone()),
                task: arm.task_name.clone().map(Name),
                set,
            })
            .collect();
        if matches!(&arms[..], [only] if only.name.0 == DEFAULT_ARM) {
            arms.clear();
        }
        let study = Value::try_from(StudySpec {
            arms,
            ..self.study.clone()
        })
        .expect("a study is a table");
        let versions = [
            ("format".into(), FORMAT.into()),
            ("numerics".into(), self.numerics.unwrap_or(NUMERICS).into()),
        ];
        let file: Table = versions
            .into_iter()
            .chain(shared)
            .chain([("study".into(), study)])
            .collect();
        with_checksum(&toml::to_string(&file).expect("a table is valid TOML"))
    }

    /// A hash of everything that an arm's runs depend on, apart from their seeds and the numerics.
    ///
    /// Stored runs carry it. So a key that is added later must be absent from a [`super::Spec`]
    /// that does without it.
    pub fn fingerprint(&self, arm: &Arm) -> String {
        let baseline = arm
            .trains_elsewhere()
            .then(|| self.scoring_spec(arm).identity());
        let mut identity = json!([
            arm.spec.identity(),
            baseline,
            self.study.trials,
            self.study.on_robot
        ]);
        identity.sort_all_objects();
        format!("{:016x}", seed_from_name(&identity.to_string()))
    }

    /// The first way in which this is not `stored` with more seeds or more arms.
    pub fn conflict_with(&self, stored: &Self) -> Option<String> {
        for old in &stored.arms {
            let Some(new) = self.arms.iter().find(|arm| arm.name == old.name) else {
                return Some(format!(
                    "it has an arm `{}`, and this one has not",
                    old.name
                ));
            };
            let mut spec = old.spec.clone();
            if stored.numerics == Some(NUMERICS_OF_FORMAT_1)
                && old.task.instances == new.task.instances
            {
                // Only the migration gave it one.
                spec.world.inside.clone_from(&new.spec.world.inside);
            }
            if let Some(difference) = difference(
                "",
                Some(&spec.identity().into()),
                Some(&new.spec.identity().into()),
            ) {
                return Some(if old.name == DEFAULT_ARM {
                    difference
                } else {
                    format!("in arm `{}`, {difference}", old.name)
                });
            }
            let (there, here) = (
                &stored.arms[old.baseline].name,
                &self.arms[new.baseline].name,
            );
            if there != here {
                return Some(format!(
                    "the baseline of arm `{}` is `{there}` there and `{here}` here",
                    old.name
                ));
            }
        }
        let (old, new) = (stored.seeds(), self.seeds());
        if old.start < new.start || old.end > new.end {
            return Some(format!(
                "it has seeds {} to {}, and this one has seeds {} to {}, which must include those",
                old.start,
                old.end - 1,
                new.start,
                new.end - 1
            ));
        }
        let rest = |study: &StudySpec| {
            Value::try_from(StudySpec {
                seeds: 1,
                first_seed: 0,
                ..study.clone()
            })
            .ok()
        };
        difference(
            "study",
            rest(&stored.study).as_ref(),
            rest(&self.study).as_ref(),
        )
    }
}

fn difference(key: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    let inner =
        |name: &dyn std::fmt::Display| format!("{key}.{name}").trim_start_matches('.').to_owned();
    match (old, new) {
        (Some(Value::Table(old)), Some(Value::Table(new))) => old
            .keys()
            .chain(new.keys())
            .find_map(|name| difference(&inner(name), old.get(name), new.get(name))),
        (Some(Value::Array(old)), Some(Value::Array(new)))
            if old.len() == new.len() && old.iter().any(Value::is_table) =>
        {
            old.iter()
                .zip(new)
                .enumerate()
                .find_map(|(index, (old, new))| difference(&inner(&index), Some(old), Some(new)))
        }
        _ if old == new => None,
        _ => {
            let shown = |value: Option<&Value>| match value.map(Value::to_string) {
                None => "not set".into(),
                Some(text) if text.len() > 100 => text.chars().take(90).collect::<String>() + "...",
                Some(text) => text,
            };
            Some(format!(
                "`{key}` is {} there and {} here",
                shown(old),
                shown(new)
            ))
        }
    }
}
