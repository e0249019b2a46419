//! An experiment written out whole, and what it may differ in from one that is stored.

use toml::{Table, Value};

use super::values::Name;
use super::{ArmSpec, DEFAULT_ARM, Experiment, StudySpec};
use crate::files::FORMAT;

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
        // An arm with its own instances does not inherit names of instances.
        if let (false, Some(Value::Table(search))) = (shared.contains_key("instances"), shared.get_mut("search")) {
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
        let mut arms: Vec<_> =
            self.arms.iter().zip(tables).map(|(arm, set)| ArmSpec { name: Name(arm.name.clone()), set }).collect();
        if matches!(&arms[..], [only] if only.name.0 == DEFAULT_ARM) {
            arms.clear();
        }
        let study = Value::try_from(StudySpec { arms, ..self.study.clone() }).expect("a study is a table");
        let file: Table =
            [("format".into(), FORMAT.into())].into_iter().chain(shared).chain([("study".into(), study)]).collect();
        toml::to_string(&file).expect("a table is valid TOML")
    }

    /// The first way in which this is not `stored` with more seeds or more arms.
    pub fn conflict_with(&self, stored: &Self) -> Option<String> {
        for old in &stored.arms {
            let Some(new) = self.arms.iter().find(|arm| arm.name == old.name) else {
                return Some(format!("it has an arm `{}`, and this one has not", old.name));
            };
            if let Some(difference) =
                difference("", Some(&old.spec.to_table().into()), Some(&new.spec.to_table().into()))
            {
                return Some(if old.name == DEFAULT_ARM {
                    difference
                } else {
                    format!("in arm `{}`, {difference}", old.name)
                });
            }
        }
        if stored.arms[0].name != self.arms[0].name {
            return Some(format!(
                "its baseline, the first arm, is `{}`, and here it is `{}`",
                stored.arms[0].name, self.arms[0].name
            ));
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
        let rest = |study: &StudySpec| Value::try_from(StudySpec { seeds: 1, first_seed: 0, ..study.clone() }).ok();
        difference("study", rest(&stored.study).as_ref(), rest(&self.study).as_ref())
    }
}

fn difference(key: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    let inner = |name: &dyn std::fmt::Display| format!("{key}.{name}").trim_start_matches('.').to_owned();
    match (old, new) {
        (Some(Value::Table(old)), Some(Value::Table(new))) => {
            old.keys().chain(new.keys()).find_map(|name| difference(&inner(name), old.get(name), new.get(name)))
        }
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
            Some(format!("`{key}` is {} there and {} here", shown(old), shown(new)))
        }
    }
}
