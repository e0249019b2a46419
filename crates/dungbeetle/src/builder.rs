//! Describes an experiment in Rust.

use std::path::PathBuf;
use std::sync::Arc;

use dungbeetle_experiment::Layers;
use dungbeetle_experiment::diagnostic::Source;
use dungbeetle_study::Disk;
use dungbeetle_task::controller::Controller;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::search::{Search, SearchFactory};
use serde::Serialize;
use serde_json::json;
use toml::{Table, Value};

use crate::experiment::Experiment;

/// Describes an experiment, key by key. Nothing is checked until [`build`](Self::build).
///
/// The common keys have methods, and [`set`](Self::set) reaches every key of the experiment file.
/// The methods that add to a list replace the list of a preset or file that is extended.
///
/// ```
/// use dungbeetle::{Builder, Error};
///
/// let study = Builder::extending("maze")
///     .seeds(10)
///     .arm("default", |arm| arm)
///     .arm("cma-es", |arm| arm.set("search.method", "cma-es"))
///     .build();
/// assert!(study.is_ok());
///
/// let fault = Builder::extending("maze").set("episode.steps", 0).build();
/// assert!(matches!(fault, Err(Error::Key { key, .. }) if key == "episode.steps"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    extends: Option<PathBuf>,
    /// The values by their dotted keys, in the order in which they were first given.
    keys: Table,
    /// The first value that no key can hold.
    fault: Option<Error>,
    host: Disk,
}

impl Builder {
    /// Starts from nothing. A size, a robot, a start and an episode must follow.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from a preset, such as `box-pushing`, or from an experiment's file.
    pub fn extending(preset_or_file: impl Into<PathBuf>) -> Self {
        Self {
            extends: Some(preset_or_file.into()),
            ..Self::default()
        }
    }

    /// Sets the width and the height of the world, which walls enclose.
    pub fn size(self, size: [f64; 2]) -> Self {
        self.set("world.size", size)
    }

    /// Adds a wall without thickness through these points.
    pub fn wall(self, points: &[[f64; 2]]) -> Self {
        self.push("world.walls", json!({ "points": points }))
    }

    /// Adds a solid disc.
    pub fn post(self, at: [f64; 2], radius: f64) -> Self {
        self.push("world.posts", json!({ "at": at, "radius": radius }))
    }

    /// Adds a light.
    pub fn light(self, at: [f64; 2]) -> Self {
        self.push("world.lights", json!({ "at": at }))
    }

    /// Chooses a built-in robot, such as `khepera` or `e-puck`.
    pub fn robot(self, model: &str) -> Self {
        self.set("robot.model", model)
    }

    /// Adds an instance in which the robot starts at this x, y and heading.
    pub fn start(self, split: Split, pose: [f64; 3]) -> Self {
        self.push("instances", json!({ "split": split, "robot": pose }))
    }

    /// Adds instances whose starts are drawn at random, and are the same in every run.
    pub fn random_starts(self, split: Split, count: usize) -> Self {
        self.push("instances", json!({ "split": split, "count": count }))
    }

    /// Sets the control steps of an episode, and the formula that scores it. Higher is better.
    pub fn episode(self, steps: u32, fitness: &str) -> Self {
        self.set("episode.steps", steps)
            .set("episode.fitness", fitness)
    }

    /// Sets how many runs each arm gets.
    pub fn seeds(self, count: u32) -> Self {
        self.set("study.seeds", count)
    }

    /// Evolves a controller of your own in place of the network.
    ///
    /// A folder knows the controller only by its name, so choose a new one when you change it.
    pub fn controller(mut self, name: &str, controller: impl Controller + 'static) -> Self {
        self.host
            .controllers
            .insert(name.into(), Arc::new(controller));
        self.set("controller.plugin", name)
    }

    /// Searches with a method of your own. `start` takes the length of a genome and a seed.
    ///
    /// A folder knows the search only by its name, so choose a new one when you change it.
    pub fn search<S: Search + 'static>(
        mut self,
        name: &str,
        start: impl Fn(usize, u64) -> S + Send + Sync + 'static,
    ) -> Self {
        self.host
            .searches
            .insert(name.into(), SearchFactory::new(start));
        self.set("search.method", "auto").set("search.plugin", name)
    }

    /// Adds an arm, with the keys that `change` sets. The first arm is the baseline.
    pub fn arm(mut self, name: &str, change: impl FnOnce(Self) -> Self) -> Self {
        let arm = change(Self::new());
        let controllers = arm
            .host
            .controllers
            .keys()
            .filter(|name| self.host.controllers.contains_key(*name));
        let searches = arm
            .host
            .searches
            .keys()
            .filter(|name| self.host.searches.contains_key(*name));
        let clash = controllers.chain(searches).next().map(|plugin| Error::Key {
            key: "study.arms".into(),
            message: format!(
                "arm `{name}` plugs in a second `{plugin}`: give it another name, \
                 or plug it in once for all arms"
            ),
        });
        self.fault = self.fault.or(arm.fault).or(clash);
        self.host.controllers.extend(arm.host.controllers);
        self.host.searches.extend(arm.host.searches);
        self.push("study.arms", json!({ "name": name, "set": arm.keys }))
    }

    /// Sets any key of the experiment file, as in `set("search.budget", 1_000_000)`.
    pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
        if let Some(value) = self.convert(key, value) {
            self.keys.insert(key.into(), value);
        }
        self
    }

    /// Checks every key, and refuses one that would have no effect.
    pub fn build(self) -> Result<Experiment> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let host = Arc::new(self.host);
        let mut layers = match self.extends {
            Some(name) => Layers::open(host, name)?,
            None => {
                let nothing = Source {
                    name: "the experiment".into(),
                    text: String::new(),
                };
                Layers::from_source(host, nothing, PathBuf::new())?
            }
        };
        for (key, value) in self.keys {
            layers.set_value(&key, value);
        }
        layers.experiment().map(Experiment)
    }

    fn push(mut self, key: &str, item: impl Serialize) -> Self {
        let item = self.convert(key, item);
        if let Value::Array(list) = self.keys.entry(key).or_insert(Value::Array(Vec::new())) {
            list.extend(item);
        }
        self
    }

    fn convert(&mut self, key: &str, value: impl Serialize) -> Option<Value> {
        let fault = |why| Error::Key {
            key: key.into(),
            message: format!("wrong value for `{key}`: {why}"),
        };
        Value::try_from(value)
            .map_err(|why| self.fault.get_or_insert(fault(why)))
            .ok()
    }
}
