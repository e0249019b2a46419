//! An experiment's arms as they were written, each merged with what all of them share.

use toml::{Table, Value};

use super::invalid::{Checked, Invalid, at_most, check_name, typed, within};
use super::layers;
use super::spec::{ArmSpec, StudySpec};
use crate::version::{NUMERICS_OF_FORMAT_1, newer_format};

/// The name of the only arm of an experiment that lists none.
pub const DEFAULT_ARM: &str = "default";
const MAX_RUNS: u64 = 1_000_000;

pub(super) struct Outline {
    /// Without its arms.
    pub study: StudySpec,
    pub numerics: Option<u32>,
    pub variants: Vec<Variant>,
}

pub(super) struct Variant {
    pub name: String,
    pub task: Option<String>,
    pub table: Table,
    /// Its position among the arms, and the keys that it set itself.
    pub own: Option<(usize, Table)>,
}

pub(super) fn split_arms(mut base: Table) -> Checked<Outline> {
    let format = base
        .remove("format")
        .map(|format| typed("format", format))
        .transpose()?;
    if let Some(why) = format.and_then(newer_format) {
        return Err(Invalid::new(
            "format",
            format!("this experiment is too new: {why}"),
            "upgrade dungbeetle",
        ));
    }
    let numerics = base
        .remove("numerics")
        .map(|numerics| typed("numerics", numerics))
        .transpose()?;
    let numerics = if format == Some(1) {
        Some(NUMERICS_OF_FORMAT_1)
    } else {
        numerics
    };
    if base.contains_key("extends") {
        return Err(Invalid::new(
            "extends",
            "`extends` can only stand in a file",
            "name that file or preset as the experiment",
        ));
    }
    let mut study: StudySpec = typed("study", base.remove("study").unwrap_or(Table::new().into()))?;
    let arms = std::mem::take(&mut study.arms);
    at_most("study.arms", arms.len(), 1000, "arms")?;
    within(
        "study.seeds",
        study.seeds,
        1..=MAX_RUNS / arms.len().max(1) as u64,
    )?;
    within("study.first_seed", study.first_seed, 0..=i64::MAX as u64)?;
    within("study.trials", study.trials, 1..=1_000_000)?;
    study
        .target
        .map(|target| within("study.target", target, -1e30..=1e30))
        .transpose()?;
    if arms.is_empty() {
        let variants = vec![Variant {
            name: DEFAULT_ARM.into(),
            task: None,
            table: base,
            own: None,
        }];
        return Ok(Outline {
            study,
            numerics,
            variants,
        });
    }
    let mut variants = Vec::<Variant>::new();
    for (index, ArmSpec { name, task, set }) in arms.into_iter().enumerate() {
        let key = format!("study.arms.{index}");
        check_name(&format!("{key}.name"), &name.0)?;
        let task = task.map(|task| task.0);
        task.iter()
            .try_for_each(|task| check_name(&format!("{key}.task"), task))?;
        if variants.iter().any(|variant| variant.name == name.0) {
            return Err(Invalid::new(
                &format!("{key}.name"),
                format!("two arms are named `{}`", name.0),
                "rename one of them",
            ));
        }
        // A key in quotes, such as "search.method", means the same as without them.
        let mut own = Value::Table(Table::new());
        for (dotted, value) in set {
            let path: Vec<_> = dotted.split('.').map(String::from).collect();
            if path.iter().any(|part| part.parse::<usize>().is_ok()) {
                let message =
                    format!("an arm cannot set one position of a list, as `{dotted}` does");
                return Err(Invalid::new(
                    &format!("{key}.set"),
                    message,
                    "give the whole list",
                ));
            }
            let place = layers::reach(&mut own, &path)
                .map_err(|why| Invalid::new(&format!("{key}.set"), why, ""))?;
            match (place, value) {
                (Value::Table(section), Value::Table(keys)) => section.extend(keys),
                (place, value) => *place = value,
            }
        }
        let own: Table = own.try_into().expect("the root stays a table");
        if let Some(shared) = ["study", "extends", "format", "numerics"]
            .into_iter()
            .find(|name| own.contains_key(*name))
        {
            return Err(Invalid::new(
                &format!("{key}.set.{shared}"),
                format!("an arm cannot set `{shared}`"),
                "set it for the whole experiment",
            ));
        }
        let mut table = base.clone();
        layers::merge(&mut table, &own);
        variants.push(Variant {
            name: name.0,
            task,
            table,
            own: Some((index, own)),
        });
    }
    Ok(Outline {
        study,
        numerics,
        variants,
    })
}

impl Variant {
    /// Where a key stands: under this arm's `set`, if it is there.
    pub fn key(&self, key: &str) -> String {
        self.blame(Invalid::new(key, "", "")).path.join(".")
    }

    pub fn blame(&self, mut invalid: Invalid) -> Invalid {
        let Some((index, own)) = &self.own else {
            return invalid;
        };
        let section = invalid.path.first().and_then(|section| own.get(section));
        if section.is_some_and(|section| {
            !section.is_table()
                || invalid
                    .path
                    .get(1)
                    .is_none_or(|key| section.get(key).is_some())
        }) {
            invalid.path.splice(
                ..0,
                [
                    "study".into(),
                    "arms".into(),
                    index.to_string(),
                    "set".into(),
                ],
            );
        }
        invalid.message = format!("{} (arm `{}`)", invalid.message, self.name);
        invalid
    }
}
