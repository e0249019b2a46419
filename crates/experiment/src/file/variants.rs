//! An experiment's arms as they were written, each merged with what all of them share.

use toml::{Table, Value};

use super::invalid::{Checked, Invalid, at_most, check_name, typed, within};
use super::spec::{ArmSpec, StudySpec};
use super::tables;
use crate::version::{NUMERICS_OF_FORMAT_1, newer_format};

/// The name of the only arm of an experiment that lists none.
pub(super) const DEFAULT_ARM: &str = "default";
const MAX_ARMS: usize = 1000;
const MAX_RUNS: u64 = 1_000_000;
const MAX_TRIALS: u32 = 1_000_000;
/// These belong to the whole experiment, so no arm may set them.
const SHARED_KEYS: [&str; 4] = ["study", "extends", "format", "numerics"];

/// An experiment that is split into its arms, none of which is resolved yet.
pub(super) struct Outline {
    /// The `[study]` section, without its arms.
    pub study: StudySpec,
    pub numerics: Option<u32>,
    pub variants: Vec<Variant>,
}

/// One arm before it is resolved.
pub(super) struct Variant {
    pub name: String,
    pub task: Option<String>,
    /// Its own keys, merged into the shared ones.
    pub table: Table,
    /// This is `None` in an experiment that lists no arms.
    pub own: Option<OwnKeys>,
}

/// The keys that an arm sets itself.
pub(super) struct OwnKeys {
    /// The arm's position in `study.arms`.
    pub position: usize,
    pub keys: Table,
}

pub(super) fn split_arms(mut base: Table) -> Checked<Outline> {
    let numerics = take_versions(&mut base)?;
    if base.contains_key("extends") {
        return Err(Invalid::new(
            "extends",
            "`extends` can only stand in a file",
            "name that file or preset as the experiment",
        ));
    }
    let mut study: StudySpec = typed("study", base.remove("study").unwrap_or(Table::new().into()))?;
    check_study(&study)?;
    let mut variants = Vec::new();
    for arm in std::mem::take(&mut study.arms) {
        variants.push(Variant::new(arm, &base, &variants)?);
    }
    if variants.is_empty() {
        variants.push(Variant {
            name: DEFAULT_ARM.into(),
            task: None,
            table: base,
            own: None,
        });
    }
    Ok(Outline {
        study,
        numerics,
        variants,
    })
}

/// Removes `format` and `numerics`, and returns the numerics of a stored experiment.
fn take_versions(base: &mut Table) -> Checked<Option<u32>> {
    let mut take = |key: &str| {
        base.remove(key)
            .map(|value| typed::<u32>(key, value))
            .transpose()
    };
    let format = take("format")?;
    if let Some(why) = format.and_then(newer_format) {
        return Err(Invalid::new(
            "format",
            format!("this experiment is too new: {why}"),
            "upgrade dungbeetle",
        ));
    }
    let numerics = take("numerics")?;
    if format == Some(1) {
        return Ok(Some(NUMERICS_OF_FORMAT_1));
    }
    Ok(numerics)
}

fn check_study(study: &StudySpec) -> Checked {
    at_most("study.arms", study.arms.len(), MAX_ARMS, "arms")?;
    let max_seeds = MAX_RUNS / study.arms.len().max(1) as u64;
    within("study.seeds", study.seeds, 1..=max_seeds)?;
    within("study.first_seed", study.first_seed, 0..=i64::MAX as u64)?;
    within("study.trials", study.trials, 1..=MAX_TRIALS)?;
    if let Some(target) = study.target {
        within("study.target", target, -1e30..=1e30)?;
    }
    Ok(())
}

/// Nests the keys of an arm's `set`, which stands at `key`. A key in quotes, such as
/// "search.method", means the same as without them.
fn nest_keys(key: &str, set: Table) -> Checked<Table> {
    let mut nested = Value::Table(Table::new());
    for (dotted, value) in set {
        let path: Vec<_> = dotted.split('.').map(String::from).collect();
        if path.iter().any(|part| part.parse::<usize>().is_ok()) {
            let message = format!("an arm cannot set one position of a list, as `{dotted}` does");
            return Err(Invalid::new(key, message, "give the whole list"));
        }
        let place = tables::reach(&mut nested, &path).map_err(|why| Invalid::new(key, why, ""))?;
        match (place, value) {
            (Value::Table(section), Value::Table(keys)) => section.extend(keys),
            (place, value) => *place = value,
        }
    }
    Ok(nested.try_into().expect("the root stays a table"))
}

impl Variant {
    /// Checks the arm that follows the `earlier` ones, and merges its keys into `base`.
    fn new(arm: ArmSpec, base: &Table, earlier: &[Variant]) -> Checked<Self> {
        let position = earlier.len();
        let key = format!("study.arms.{position}");
        let name = arm.name.0;
        check_name(&format!("{key}.name"), &name)?;
        let task = arm.task.map(|task| task.0);
        if let Some(task) = &task {
            check_name(&format!("{key}.task"), task)?;
        }
        if earlier.iter().any(|variant| variant.name == name) {
            return Err(Invalid::new(
                &format!("{key}.name"),
                format!("two arms are named `{name}`"),
                "rename one of them",
            ));
        }
        let keys = nest_keys(&format!("{key}.set"), arm.set)?;
        for shared in SHARED_KEYS {
            if keys.contains_key(shared) {
                return Err(Invalid::new(
                    &format!("{key}.set.{shared}"),
                    format!("an arm cannot set `{shared}`"),
                    "set it for the whole experiment",
                ));
            }
        }
        let mut table = base.clone();
        tables::merge(&mut table, &keys);
        Ok(Self {
            name,
            task,
            table,
            own: Some(OwnKeys { position, keys }),
        })
    }

    /// Makes the network a cascade if the method is NEAT, unless the arm says otherwise.
    pub fn fit_controller_to_method(&mut self) {
        let method = self
            .table
            .get("search")
            .and_then(|search| search.get("method"));
        if method.and_then(Value::as_str) != Some("neat") {
            return;
        }
        if let Value::Table(controller) = self
            .table
            .entry("controller")
            .or_insert(Table::new().into())
        {
            controller.entry("cascade").or_insert(true.into());
        }
    }

    pub fn differs_only_in_search(&self, other: &Self) -> bool {
        let mut sections = self.table.keys().chain(other.table.keys());
        sections.all(|name| name == "search" || self.table.get(name) == other.table.get(name))
    }

    /// Returns where a key stands, which is under this arm's `set` if it is there.
    pub fn key(&self, key: &str) -> String {
        self.blame(Invalid::new(key, "", "")).path.join(".")
    }

    /// Names this arm in a fault, and points the fault at the arm's `set` if the key is there.
    pub fn blame(&self, mut invalid: Invalid) -> Invalid {
        let Some(own) = &self.own else { return invalid };
        if own.contains(&invalid.path) {
            let position = own.position.to_string();
            let prefix = ["study", "arms", &position, "set"].map(String::from);
            invalid.path.splice(..0, prefix);
        }
        invalid.message = format!("{} (arm `{}`)", invalid.message, self.name);
        invalid
    }
}

impl OwnKeys {
    /// Whether the arm sets the section and the key that `path` starts with.
    fn contains(&self, path: &[String]) -> bool {
        let Some(section) = path.first().and_then(|name| self.keys.get(name)) else {
            return false;
        };
        !section.is_table() || path.get(1).is_none_or(|key| section.get(key).is_some())
    }
}
