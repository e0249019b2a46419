//! The JSON Schema of an experiment file, for editors.

use serde_json::{Value, json};

use super::spec::Spec;
use crate::robot_model::{COPIED, Copied};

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
    schema["title"] = "dungbeetle experiment".into();
    schema
}
