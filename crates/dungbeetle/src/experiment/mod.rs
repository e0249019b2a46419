//! From the user's files to a checked experiment. Every fault is found here, before any work.

mod controller;
mod episode;
mod instances;
mod invalid;
mod layers;
mod methods;
mod planning;
mod presets;
mod robot;
mod schema;
mod search;
mod spec;
mod stored;
mod values;
mod world;

use std::sync::Arc;

use dungbeetle_sim::InstructionSet;
use toml::{Table, Value};

pub use controller::{ControllerSpec, Kind};
pub use instances::{Fit, Instance, Split};
use invalid::{Checked, Invalid, at_most, check_name, typed, within};
pub use layers::Layers;
pub use presets::{PRESETS, Preset};
pub use schema::schema;
pub use spec::{ArmSpec, Spec, StudySpec};

use crate::error::{Error, Result, suggestion};
use crate::plan::Plan;
use crate::task::Task;

/// The name of the only arm of an experiment that lists none.
pub const DEFAULT_ARM: &str = "default";
const MAX_RUNS: u64 = 1_000_000;

/// One variant of an experiment, checked and ready to run.
#[derive(Clone, Debug)]
pub struct Arm {
    pub name: String,
    /// With every default filled in, and nothing left in other files.
    pub spec: Spec,
    /// Shared by the arms that differ only in their search.
    pub task: Arc<Task>,
    pub plan: Plan,
}

impl Arm {
    /// Whether their scores are on one scale.
    pub fn is_scored_like(&self, other: &Arm) -> bool {
        let written = |arm: &Arm| arm.spec.episode.fitness.replace(char::is_whitespace, "");
        written(self) == written(other)
    }
}

#[derive(Clone, Debug)]
pub struct Experiment {
    /// At least one. The first is the baseline.
    pub arms: Vec<Arm>,
    /// Without its arms.
    pub study: StudySpec,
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
}

/// An arm as written: its name, its whole table, and the keys that it set itself.
struct Variant {
    name: String,
    table: Table,
    own: Option<(usize, Table)>,
}

impl Layers {
    pub fn experiment(&self) -> Result<Experiment> {
        let (study, variants) = self.variants()?;
        let instruction_set = instruction_set()?;
        let mut arms = Vec::<Arm>::new();
        let mut tasks = Vec::<(Table, usize)>::new();
        for variant in &variants {
            let mut without_search = variant.table.clone();
            without_search.remove("search");
            let twin = tasks.iter().find(|(table, _)| *table == without_search).map(|&(_, arm)| &arms[arm]);
            let build = || {
                let mut spec: Spec = typed("", variant.table.clone().into())?;
                let task = match twin {
                    Some(twin) => {
                        spec = Spec { search: spec.search, ..twin.spec.clone() };
                        twin.task.clone()
                    }
                    None => {
                        spec.resolve_task(self.folder(&variant.key("world.map")), Fit::Checked, instruction_set)?.into()
                    }
                };
                let plan =
                    spec.search.resolve(&task, &spec.controller, self.folder(&variant.key("search.infuse_files")))?;
                Ok(Arm { name: variant.name.clone(), spec, task, plan })
            };
            let arm = build().map_err(|invalid| self.explain(&variant.blame(invalid)))?;
            if twin.is_none() {
                tasks.push((without_search, arms.len()));
            }
            arms.push(arm);
        }
        Ok(Experiment { arms, study })
    }

    /// The first arm's task, for scoring and replaying. Its search is not looked at.
    pub fn task(&self, fit: Fit) -> Result<Task> {
        let (_, mut variants) = self.variants()?;
        let mut variant = variants.swap_remove(0);
        variant.table.remove("search");
        let instruction_set = instruction_set()?;
        let build = || {
            typed::<Spec>("", variant.table.clone().into())?.resolve_task(
                self.folder(&variant.key("world.map")),
                fit,
                instruction_set,
            )
        };
        build().map_err(|invalid| self.explain(&variant.blame(invalid)))
    }

    /// Makes the first arm's keys the experiment's own, so that later settings override them.
    pub fn first_arm(mut self) -> Result<Self> {
        if let Some((_, own)) = self.variants()?.1.swap_remove(0).own {
            self.adopt_arm(own);
        }
        Ok(self)
    }

    fn variants(&self) -> Result<(StudySpec, Vec<Variant>)> {
        split_arms(self.merged()?).map_err(|invalid| self.explain(&invalid))
    }
}

fn split_arms(mut base: Table) -> Checked<(StudySpec, Vec<Variant>)> {
    let format = base.remove("format").map(|format| typed("format", format)).transpose()?;
    if let Some(why) = format.and_then(crate::files::newer_format) {
        return Err(Invalid::new("format", format!("this experiment is too new: {why}"), "upgrade dungbeetle"));
    }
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
    within("study.seeds", study.seeds, 1..=MAX_RUNS / arms.len().max(1) as u64)?;
    within("study.first_seed", study.first_seed, 0..=i64::MAX as u64)?;
    within("study.trials", study.trials, 1..=1_000_000)?;
    study.target.map(|target| within("study.target", target, -1e30..=1e30)).transpose()?;
    if arms.is_empty() {
        return Ok((study, vec![Variant { name: DEFAULT_ARM.into(), table: base, own: None }]));
    }
    let mut variants = Vec::<Variant>::new();
    for (index, ArmSpec { name, set }) in arms.into_iter().enumerate() {
        let key = format!("study.arms.{index}");
        check_name(&format!("{key}.name"), &name.0)?;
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
            let place = layers::reach(&mut own, &path).map_err(|why| Invalid::new(&format!("{key}.set"), why, ""))?;
            match (place, value) {
                (Value::Table(section), Value::Table(keys)) => section.extend(keys),
                (place, value) => *place = value,
            }
        }
        let own: Table = own.try_into().expect("the root stays a table");
        if let Some(shared) = ["study", "extends", "format"].into_iter().find(|name| own.contains_key(*name)) {
            return Err(Invalid::new(
                &format!("{key}.set.{shared}"),
                format!("an arm cannot set `{shared}`"),
                "set it for the whole experiment",
            ));
        }
        let mut table = base.clone();
        layers::merge(&mut table, &own);
        variants.push(Variant { name: name.0, table, own: Some((index, own)) });
    }
    Ok((study, variants))
}

impl Variant {
    /// Where a key stands: under this arm's `set`, if it is there.
    fn key(&self, key: &str) -> String {
        self.blame(Invalid::new(key, "", "")).path.join(".")
    }

    fn blame(&self, mut invalid: Invalid) -> Invalid {
        let Some((index, own)) = &self.own else { return invalid };
        let section = invalid.path.first().and_then(|section| own.get(section));
        if section.is_some_and(|section| {
            !section.is_table() || invalid.path.get(1).is_none_or(|key| section.get(key).is_some())
        }) {
            invalid.path.splice(..0, ["study".into(), "arms".into(), index.to_string(), "set".into()]);
        }
        invalid.message = format!("{} (arm `{}`)", invalid.message, self.name);
        invalid
    }
}
