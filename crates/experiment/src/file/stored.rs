//! An experiment written out whole, and what it may differ in from one that is stored.

use dungbeetle_evolve::seed_from_name;
use serde_json::json;
use toml::{Table, Value};

use super::arm::Arm;
use super::checked::Experiment;
use super::spec::{ArmSpec, Spec, StudySpec};
use super::values::Name;
use super::variants::DEFAULT_ARM;
use crate::robot_model::COPIED;
use crate::version::{FORMAT, NUMERICS, NUMERICS_OF_FORMAT_1};

/// Starts the last line of a stored experiment.
const CHECKSUM: &str = "# checksum ";

/// A message shows a value of up to this many bytes whole.
const MAX_SHOWN_BYTES: usize = 100;
/// A longer value is cut to this many characters.
const SHORTENED_CHARS: usize = 90;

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
    /// Returns a file that runs this experiment again and needs no other. What the arms share
    /// stands once.
    pub fn to_toml(&self) -> String {
        let mut tables: Vec<_> = self.arms.iter().map(|arm| arm.spec.to_table()).collect();
        let shared = shared_keys(&tables);
        for table in &mut tables {
            remove_shared(table, &shared);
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
        let mut file = Table::new();
        file.insert("format".into(), FORMAT.into());
        file.insert("numerics".into(), self.numerics.unwrap_or(NUMERICS).into());
        file.extend(shared);
        file.insert("study".into(), study);
        with_checksum(&toml::to_string(&file).expect("a table is valid TOML"))
    }

    /// Returns a hash of everything that an arm's runs depend on, apart from their seeds and the
    /// numerics.
    ///
    /// Stored runs carry it. So a key that is added later, except to `[search]`, must be absent
    /// from a [`Spec`] that does without it.
    pub fn fingerprint(&self, arm: &Arm) -> String {
        let identity = |mut spec: Spec| {
            // Today's methods would fill in keys that the runs of other numerics never had.
            if self.numerics.is_some_and(|numerics| numerics != NUMERICS) {
                spec.search = arm.given_search.clone();
            }
            spec.identity()
        };
        let baseline = arm
            .trains_elsewhere()
            .then(|| identity(self.scoring_spec(arm)));
        let mut identity = json!([
            identity(arm.spec.clone()),
            baseline,
            self.study.trials,
            self.study.on_robot
        ]);
        identity.sort_all_objects();
        format!("{:016x}", seed_from_name(&identity.to_string()))
    }

    /// Describes the first way in which this is not `stored` with more seeds or more arms.
    pub fn conflict_with(&self, stored: &Self) -> Option<String> {
        for old in &stored.arms {
            if let Some(conflict) = self.arm_conflict(stored, old) {
                return Some(conflict);
            }
        }
        let old = stored.seeds();
        let new = self.seeds();
        if old.start < new.start || old.end > new.end {
            return Some(format!(
                "it has seeds {} to {}, and this one has seeds {} to {}, which must include those",
                old.start,
                old.end - 1,
                new.start,
                new.end - 1
            ));
        }
        let without_seeds = |study: &StudySpec| {
            Value::try_from(StudySpec {
                seeds: 1,
                first_seed: 0,
                ..study.clone()
            })
            .ok()
        };
        difference(
            "study",
            without_seeds(&stored.study).as_ref(),
            without_seeds(&self.study).as_ref(),
        )
    }

    /// Describes how `old`, an arm of `stored`, differs from the arm of that name here.
    fn arm_conflict(&self, stored: &Self, old: &Arm) -> Option<String> {
        let name = &old.name;
        let Some(new) = self.arms.iter().find(|arm| arm.name == *name) else {
            return Some(format!("it has an arm `{name}`, and this one has not"));
        };
        let mut old_spec = old.spec.clone();
        if stored.numerics == Some(NUMERICS_OF_FORMAT_1) && old.task.instances == new.task.instances
        {
            // Only the migration gave it one.
            old_spec.world.inside.clone_from(&new.spec.world.inside);
        }
        let old_keys = Value::Table(old_spec.identity());
        let new_keys = Value::Table(new.spec.identity());
        if let Some(difference) = difference("", Some(&old_keys), Some(&new_keys)) {
            if name == DEFAULT_ARM {
                return Some(difference);
            }
            return Some(format!("in arm `{name}`, {difference}"));
        }
        let there = &stored.arms[old.baseline].name;
        let here = &self.arms[new.baseline].name;
        if there != here {
            return Some(format!(
                "the baseline of arm `{name}` is `{there}` there and `{here}` here"
            ));
        }
        None
    }
}

/// Returns the keys that can stand once for all arms, given each arm's table.
fn shared_keys(tables: &[Table]) -> Table {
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
    if !shared.contains_key("instances")
        && let Some(Value::Table(search)) = shared.get_mut("search")
    {
        search.remove("infuse");
    }
    shared
}

/// Leaves only an arm's own keys in its table.
fn remove_shared(table: &mut Table, shared: &Table) {
    table.retain(|name, section| match (section, shared.get(name)) {
        (Value::Table(keys), Some(shared)) => {
            keys.retain(|key, _| shared.get(key).is_none());
            !keys.is_empty()
        }
        (_, shared) => shared.is_none(),
    });
}

/// Describes the first difference between two values at `key`.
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
        _ => Some(format!(
            "`{key}` is {} there and {} here",
            shown(old),
            shown(new)
        )),
    }
}

fn shown(value: Option<&Value>) -> String {
    let Some(value) = value else {
        return "not set".into();
    };
    let text = value.to_string();
    if text.len() > MAX_SHOWN_BYTES {
        return text.chars().take(SHORTENED_CHARS).collect::<String>() + "...";
    }
    text
}
