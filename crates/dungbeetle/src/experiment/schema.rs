//! The JSON Schema of an experiment file, for editors.

use serde_json::Value;

use super::spec::Spec;

pub fn schema() -> Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Spec>().to_value();
    // With `extends`, or a robot's model, any section and any of its keys may be missing.
    for pointer in ["", "/definitions/EpisodeSpec", "/definitions/Robot"] {
        schema.pointer_mut(pointer).and_then(Value::as_object_mut).map(|table| table.shift_remove("required"));
    }
    schema["title"] = "dungbeetle experiment".into();
    schema
}
