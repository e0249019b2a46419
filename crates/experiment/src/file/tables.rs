//! Listing, merging and setting the keys of an experiment while it is still a TOML table.

use toml::{Table, Value};

use crate::robot_model::make_way;

const MAX_KEY_DEPTH: usize = 16;

/// Returns a table's keys, as in `search.budget`, each with its value.
pub(super) fn keys_of(table: &Table) -> Vec<(String, &Value)> {
    table
        .iter()
        .flat_map(|(name, section)| keys_of_section(name, section))
        .collect()
}

/// Returns the keys of one section, or the section itself if it is not a table.
pub(super) fn keys_of_section<'a>(name: &str, section: &'a Value) -> Vec<(String, &'a Value)> {
    match section {
        Value::Table(keys) => keys
            .iter()
            .map(|(key, value)| (format!("{name}.{key}"), value))
            .collect(),
        value => vec![(name.into(), value)],
    }
}

/// Merges sections key by key. A key's value is replaced whole, except that each variable is like a
/// section.
pub(super) fn merge(base: &mut Table, overlay: &Table) {
    // The names in an inherited `infuse` belong to the instances that are being replaced.
    if overlay.contains_key("instances")
        && let Some(Value::Table(search)) = base.get_mut("search")
    {
        search.retain(|key, value| key != "infuse" || !value.is_array());
    }
    for (name, value) in overlay {
        if let (Some(Value::Table(section)), Value::Table(keys)) = (base.get_mut(name), value) {
            if name == "robot" {
                make_way(section, keys);
            }
            for (key, value) in keys {
                match section.get_mut(key) {
                    Some(variables) if name == "episode" && key == "variables" => {
                        merge_deeply(variables, value)
                    }
                    _ => {
                        section.insert(key.clone(), value.clone());
                    }
                }
            }
        } else {
            base.insert(name.clone(), value.clone());
        }
    }
}

fn merge_deeply(base: &mut Value, overlay: &Value) {
    match (base, overlay) {
        (Value::Table(base), Value::Table(overlay)) => {
            for (key, value) in overlay {
                merge_deeply(base.entry(key).or_insert_with(|| value.clone()), value);
            }
        }
        (base, _) => *base = overlay.clone(),
    }
}

/// Returns the table with a value at `path`, or why there is no such place.
pub(super) fn with_value(
    mut table: Table,
    path: &[String],
    value: &Value,
) -> Result<Table, String> {
    if let [name] = path
        && !value.is_table()
    {
        merge(
            &mut table,
            &Table::from_iter([(name.clone(), value.clone())]),
        );
        return Ok(table);
    }
    if let [section, key, ..] = path
        && section == "robot"
        && let Some(Value::Table(robot)) = table.get_mut("robot")
    {
        make_way(robot, &Table::from_iter([(key.clone(), value.clone())]));
    }
    let mut root = Value::Table(table);
    *reach(&mut root, path)? = value.clone();
    let Value::Table(table) = root else {
        unreachable!("the root stays a table")
    };
    Ok(table)
}

/// Returns the value at a path, made if need be. A number in the path is a position in a list.
pub(super) fn reach<'a>(
    mut value: &'a mut Value,
    path: &[String],
) -> Result<&'a mut Value, String> {
    if path.len() > MAX_KEY_DEPTH {
        return Err("no key is this deep".into());
    }
    for key in path {
        if !value.is_array() && !value.is_table() {
            *value = Table::new().into();
        }
        value = match value {
            Value::Array(list) => {
                let count = list.len();
                let item = key
                    .parse()
                    .ok()
                    .and_then(|index: usize| list.get_mut(index));
                item.ok_or(format!(
                    "`{key}` is not a position in this list of {count}, counted from 0"
                ))?
            }
            Value::Table(table) => table.entry(key).or_insert(Table::new().into()),
            _ => unreachable!("it was just made a table"),
        };
    }
    Ok(value)
}
