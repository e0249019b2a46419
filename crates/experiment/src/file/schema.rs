//! The JSON Schema of an experiment file, for editors.

use std::sync::Arc;

use serde_json::{Value, json};

use super::layers::Layers;
use super::spec::Spec;
use crate::robot_model::{COPIED, Copied};
use dungbeetle_task::host::NoFiles;

/// An experiment that leaves every key at its default.
const BARE_EXPERIMENT: &str = r#"
world.size = [1000, 1000]
robot.model = "khepera"
instances = [{ robot = [500, 500, 0] }]
episode = { steps = 1, fitness = "0" }
"#;

/// The type that describes each section.
const SECTIONS: [(&str, &str); 5] = [
    ("WorldSpec", "world"),
    ("EpisodeSpec", "episode"),
    ("ControllerSpec", "controller"),
    ("SearchSpec", "search"),
    ("StudySpec", "study"),
];

/// In a key's description, each of these stands for the value that the key gets under those
/// settings. So no description can disagree with its default.
const PLACEHOLDERS: [(&str, &[&str]); 11] = [
    ("{default}", &[]),
    ("{program}", &["controller.kind=program"]),
    ("{gp}", &["controller.kind=program", "search.method=gp"]),
    ("{ga}", &["search.method=ga", "search.infuse=all"]),
    ("{cma-es}", &["search.method=cma-es"]),
    ("{open-es}", &["search.method=open-es"]),
    ("{novelty}", &["search.method=novelty"]),
    ("{map-elites}", &["search.method=map-elites"]),
    ("{cma-mae}", &["search.method=cma-mae"]),
    ("{neat}", &["search.method=neat"]),
    ("{hill-climb}", &["search.method=hill-climb"]),
];

/// Returns every key of the bare experiment under these settings.
fn resolved(settings: &[&str]) -> Value {
    let table = BARE_EXPERIMENT.parse().expect("it is valid TOML");
    let layers = Layers::from_table(Arc::new(NoFiles), String::new(), table).with(settings);
    let experiment = layers
        .and_then(|layers| layers.stored_experiment())
        .expect("it is a valid experiment");
    let mut keys = json!(experiment.arms[0].spec);
    keys["study"] = json!(experiment.study);
    keys
}

/// Writes a value as the manual does.
fn in_prose(value: &Value) -> String {
    match value {
        Value::String(word) => format!("`{word}`"),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(in_prose).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Bool(flag) => flag.to_string(),
        _ => panic!("a description names a default that its key does not have"),
    }
}

fn fill_in_defaults(schema: &mut Value) {
    for (placeholder, settings) in PLACEHOLDERS {
        let defaults = resolved(settings);
        for (definition, section) in SECTIONS {
            let properties = schema["definitions"][definition]["properties"].as_object_mut();
            for (key, property) in properties.expect("a section has keys") {
                if let Some(Value::String(description)) = property.get_mut("description")
                    && description.contains(placeholder)
                {
                    *description =
                        description.replace(placeholder, &in_prose(&defaults[section][key]));
                }
            }
        }
    }
}

/// Returns the JSON Schema of an experiment file.
pub fn schema() -> Value {
    let mut generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let copied = generator.subschema_for::<Copied>();
    let mut schema = generator.into_root_schema_for::<Spec>().to_value();
    // With `extends`, or a robot's model, any section and any of its keys may be missing.
    for pointer in ["", "/definitions/EpisodeSpec", "/definitions/Robot"] {
        if let Some(Value::Object(definition)) = schema.pointer_mut(pointer) {
            definition.shift_remove("required");
        }
    }
    schema["definitions"]["Robot"]["properties"][COPIED] = json!({
        "description": "Stored experiments have it. It says which of the values above were \
                        copied from the model.",
        "allOf": [copied],
    });
    fill_in_defaults(&mut schema);
    schema["title"] = "dungbeetle experiment".into();
    schema
}
