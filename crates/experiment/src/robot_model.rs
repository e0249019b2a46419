//! A model's values, copied into a `[robot]` section so that correcting the model never changes a
//! stored experiment.
//!
//! The section remembers which values are copies. So a later `robot.model` still replaces just
//! those, and a later `robot.radius` still moves the model's sensors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

/// The key of `[robot]` that records which values are copies.
pub(crate) const COPIED: &str = "copied";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Copied {
    /// The model that the values came from.
    pub model: String,
    /// The keys that hold its values.
    pub keys: Vec<String>,
}

impl Copied {
    fn store(&self, section: &mut Table) {
        section.insert(COPIED.into(), Value::try_from(self).expect("it is a table"));
    }
}

/// Gives a section, which names a model, each value of `model` that it lacks.
pub(crate) fn copy_model(section: &mut Table, mut model: Table) {
    move_sensors(&mut model, section.get("radius"));
    model.retain(|key, _| !section.contains_key(key));
    let name = section
        .get("model")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .into();
    let copied = Copied {
        model: name,
        keys: model.keys().cloned().collect(),
    };
    section.extend(model);
    copied.store(section);
}

/// Prepares a section for the `keys` that a later file or setting is about to give it.
pub(crate) fn make_way(section: &mut Table, keys: &Table) {
    if keys.contains_key(COPIED) {
        section.clear();
        return;
    }
    let Some(mut copied) = section
        .get(COPIED)
        .and_then(|copied| copied.clone().try_into::<Copied>().ok())
    else {
        return;
    };
    if keys.contains_key("model") {
        section.retain(|key, _| key != COPIED && !copied.keys.iter().any(|copy| copy == key));
        return;
    }
    copied.keys.retain(|key| !keys.contains_key(key));
    if copied.keys.iter().any(|key| key == "ir") {
        move_sensors(section, keys.get("radius"));
    }
    copied.store(section);
}

/// Scales the positions of a model's sensors, so that they keep their places on a body of another
/// radius.
fn move_sensors(robot: &mut Table, radius: Option<&Value>) {
    let number = |value: &Value| value.clone().try_into::<f64>().ok();
    let Some(new_radius) = radius.and_then(number) else {
        return;
    };
    let Some(old_radius) = robot.get("radius").and_then(number) else {
        return;
    };
    let Some(Value::Array(mounts)) = robot.get_mut("ir") else {
        return;
    };
    for mount in mounts {
        let Some(Value::Array(position)) = mount.get_mut("at") else {
            continue;
        };
        for coordinate in position {
            if let Some(length) = number(coordinate) {
                *coordinate = (length * (new_radius / old_radius)).into();
            }
        }
    }
}
