//! An experiment as the user wrote it: a chain of files joined by `extends`, then each `--set`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::invalid::Invalid;
use super::presets::{PRESETS, Preset};
use crate::diagnostic::Source;
use crate::error::{Error, Result, suggestion};
use crate::format_1;
use crate::host::{Host, MAX_TEXT_BYTES};
use crate::robot_model::make_way;

pub const MAX_EXTENDS: usize = 32;

#[derive(Clone, Debug)]
enum Change {
    Merge(Table),
    Set(Vec<String>, Value),
}

/// Who gave a layer's keys, which decides what happens to one that has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    /// A preset, a file that another extends, or dungbeetle itself. Such a key lapses quietly.
    Other,
    /// The file that the user named. Such a key is pointed out.
    File,
    /// `--set`, or Python's settings. Such a key is refused.
    Setting,
}

#[derive(Clone, Debug)]
struct Layer {
    author: Author,
    source: Source,
    /// What its relative paths start from.
    folder: PathBuf,
    change: Change,
}

/// Later layers override earlier ones.
#[derive(Clone, Debug)]
pub struct Layers {
    layers: Vec<Layer>,
    pub(super) host: Arc<dyn Host>,
}

impl Layers {
    /// From a preset's name or the path of a TOML file.
    pub fn open(host: Arc<dyn Host>, name: impl AsRef<Path>) -> Result<Self> {
        let (source, folder) = find(&*host, name.as_ref(), Path::new(""))?;
        let mut layers = Self::from_source(host, source, folder)?;
        if preset(name.as_ref()).is_some() {
            layers.last().author = Author::Other;
        }
        Ok(layers)
    }

    /// From the experiment in a champion file, which is of today's format.
    pub fn from_table(host: Arc<dyn Host>, name: String, table: Table) -> Self {
        let source = Source {
            name,
            text: table.to_string(),
        };
        let layer = Layer {
            author: Author::Other,
            source,
            folder: PathBuf::new(),
            change: Change::Merge(table),
        };
        Self {
            layers: vec![layer],
            host,
        }
    }

    fn last(&mut self) -> &mut Layer {
        self.layers.last_mut().expect("there is a layer")
    }

    /// From TOML text, whose relative paths start from `folder`.
    pub fn from_source(
        host: Arc<dyn Host>,
        mut source: Source,
        mut folder: PathBuf,
    ) -> Result<Self> {
        let mut layers = Vec::<Layer>::new();
        loop {
            let mut table: Table = toml::from_str(&source.text).map_err(|error| {
                source.error(
                    error.span().unwrap_or(0..0),
                    &format!("this is not valid TOML: {}", error.message().trim()),
                    "",
                )
            })?;
            if table.get("format") == Some(&Value::Integer(1)) {
                format_1::migrate(&mut table);
            }
            let extends = table.remove("extends");
            let fault = |message: &str, help: &str| {
                source.error(span_of(&source.text, &["extends".into()]).0, message, help)
            };
            let parent = match extends {
                None => None,
                Some(Value::String(name)) => Some(
                    find(&*host, Path::new(&name), &folder)
                        .map_err(|error| fault(&error.to_string(), ""))?,
                ),
                Some(_) => {
                    return Err(fault(
                        "`extends` must be text",
                        "name one preset or file, in quotes",
                    ));
                }
            };
            if let Some((parent, parent_folder)) = &parent {
                let same = |text: &str, folder: &Path| {
                    text == parent.text
                        && host.canonical(&folder.join("."))
                            == host.canonical(&parent_folder.join("."))
                };
                if same(&source.text, &folder)
                    || layers
                        .iter()
                        .any(|layer| same(&layer.source.text, &layer.folder))
                {
                    return Err(fault(
                        &format!("`extends` makes a cycle through {}", parent.name),
                        "remove it from one of the files",
                    ));
                }
                if layers.len() == MAX_EXTENDS {
                    return Err(fault(
                        "this chain of `extends` is too long",
                        &format!("the limit is {MAX_EXTENDS}"),
                    ));
                }
            }
            let author = if layers.is_empty() {
                Author::File
            } else {
                Author::Other
            };
            layers.insert(
                0,
                Layer {
                    author,
                    source,
                    folder,
                    change: Change::Merge(table),
                },
            );
            match parent {
                Some(parent) => (source, folder) = parent,
                None => return Ok(Self { layers, host }),
            }
        }
    }

    /// Applies each `KEY=VALUE`: a dotted key, and a TOML value or a bare word.
    pub fn with(mut self, assignments: &[impl AsRef<str>]) -> Result<Self> {
        assignments
            .iter()
            .try_for_each(|assignment| self.set(assignment.as_ref()))?;
        Ok(self)
    }

    fn set(&mut self, assignment: &str) -> Result<()> {
        let Some((key, text)) = assignment
            .split_once('=')
            .filter(|(key, _)| !key.trim().is_empty())
        else {
            return Err(Error::Input(format!(
                "`--set {assignment}` is not KEY=VALUE, as in `--set episode.steps=200`"
            )));
        };
        let text = text.trim();
        // A shell strips the quotes from ["a","b"] and leaves bare words in brackets.
        let words = text
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'))
            .filter(|words| !words.contains(['[', '{', '"']));
        let bare = || {
            words.map_or(text.into(), |words| {
                words.split(',').map(str::trim).collect::<Vec<_>>().into()
            })
        };
        self.push_value(
            format!("{key}={text}"),
            key.trim(),
            text.parse().unwrap_or_else(|_| bare()),
        );
        Ok(())
    }

    pub fn set_value(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        self.push_value(format!("{key}={value}"), key, value);
    }

    /// For a value that comes from `origin`, and not from the user.
    pub(crate) fn set_from(&mut self, origin: &str, key: &str, value: impl Into<Value>) {
        self.set_value(key, value);
        self.last().source.name = origin.into();
        self.last().author = Author::Other;
    }

    pub(super) fn adopt_arm(&mut self, keys: Table) {
        let folder = self.folder("study.arms").into();
        let source = Source {
            name: "the first arm".into(),
            text: keys.to_string(),
        };
        self.layers.push(Layer {
            author: Author::Other,
            source,
            folder,
            change: Change::Merge(keys),
        });
        self.set_from("the first arm", "study.arms", Vec::<Value>::new());
    }

    fn push_value(&mut self, text: String, key: &str, value: Value) {
        let change = Change::Set(key.split('.').map(String::from).collect(), value);
        let source = Source {
            name: "--set".into(),
            text,
        };
        self.layers.push(Layer {
            author: Author::Setting,
            source,
            folder: PathBuf::new(),
            change,
        });
    }

    /// The keys, as in `search.budget`, that an author gave, each with its value.
    pub(super) fn keys_by(&self, author: Author) -> Vec<(String, &Value)> {
        let mut keys = Vec::new();
        for layer in self.layers.iter().filter(|layer| layer.author == author) {
            match &layer.change {
                Change::Merge(table) => keys.extend(keys_of(table)),
                Change::Set(path, value) if path.len() == 1 => {
                    keys.extend(keys_of_section(&path[0], value))
                }
                Change::Set(path, value) => keys.push((path[..2].join("."), value)),
            }
        }
        keys
    }

    /// Whether the file that the user named is one that dungbeetle wrote, with every key filled in.
    pub(super) fn is_stored(&self) -> bool {
        self.keys_by(Author::File)
            .iter()
            .any(|(key, _)| key == "format")
    }

    /// Whether the arms come from such a file, or from one that extends it.
    pub(super) fn has_stored_arms(&self) -> bool {
        let layer = self.origin(&["study".into(), "arms".into()]);
        layer.is_some_and(
            |layer| matches!(&layer.change, Change::Merge(table) if table.contains_key("format")),
        )
    }

    pub(super) fn merged(&self) -> Result<Table> {
        let mut merged = Table::new();
        for layer in &self.layers {
            match &layer.change {
                Change::Merge(table) => merge(&mut merged, table),
                Change::Set(path, value) if path.len() == 1 && !value.is_table() => merge(
                    &mut merged,
                    &Table::from_iter([(path[0].clone(), value.clone())]),
                ),
                Change::Set(path, value) => {
                    if let ([section, key, ..], Some(Value::Table(robot))) =
                        (&path[..], merged.get_mut("robot"))
                        && section == "robot"
                    {
                        make_way(robot, &Table::from_iter([(key.clone(), value.clone())]));
                    }
                    let mut root = Value::Table(merged);
                    *reach(&mut root, path).map_err(|message| {
                        layer.source.error(0..layer.source.text.len(), &message, "")
                    })? = value.clone();
                    let Value::Table(root) = root else {
                        unreachable!("the root stays a table")
                    };
                    merged = root;
                }
            }
        }
        Ok(merged)
    }

    /// The last layer that gave a value to the section and key of `path`, or failing that to its section.
    fn origin(&self, path: &[String]) -> Option<&Layer> {
        let defines =
            |layer: &Layer, depth: usize| match (&layer.change, &path[..depth.min(path.len())]) {
                (Change::Set(key, _), _) => {
                    path.starts_with(key) || key.starts_with(path) && !path.is_empty()
                }
                (Change::Merge(table), [section, key]) => table
                    .get(section)
                    .is_some_and(|value| !value.is_table() || value.get(key).is_some()),
                (Change::Merge(table), [section]) => table.contains_key(section),
                (Change::Merge(_), _) => true,
            };
        (0..=2)
            .rev()
            .find_map(|depth| self.layers.iter().rfind(|layer| defines(layer, depth)))
    }

    /// The folder that a relative path, given under `key`, starts from.
    pub(super) fn folder(&self, key: &str) -> &Path {
        self.origin(&Invalid::new(key, "", "").path)
            .map_or(Path::new(""), |layer| &layer.folder)
    }

    /// Points at the line that caused a fault.
    pub(super) fn explain(&self, invalid: &Invalid) -> Error {
        let Some(Layer { source, change, .. }) = self.origin(&invalid.path) else {
            return invalid.clone().into();
        };
        let (mut span, text) = match change {
            Change::Merge(_) => span_of(&source.text, &invalid.path),
            Change::Set(_, value) => (0..source.text.len(), value.as_str().map(String::from)),
        };
        // Escapes and line breaks can make a string differ from its source. Then the whole value is marked.
        if let (Some(part), Some(offset)) = (
            &invalid.part,
            text.and_then(|text| source.text[span.clone()].rfind(&text)),
        ) {
            span = span.start + offset + part.start..span.start + offset + part.end;
        }
        let message = source
            .error(span, &invalid.message, &invalid.help)
            .to_string();
        Error::Key {
            key: invalid.path.join("."),
            message,
        }
    }
}

/// A table's keys, as in `search.budget`, each with its value.
pub(super) fn keys_of(table: &Table) -> Vec<(String, &Value)> {
    table
        .iter()
        .flat_map(|(name, section)| keys_of_section(name, section))
        .collect()
}

fn keys_of_section<'a>(name: &str, section: &'a Value) -> Vec<(String, &'a Value)> {
    match section {
        Value::Table(keys) => keys
            .iter()
            .map(|(key, value)| (format!("{name}.{key}"), value))
            .collect(),
        value => vec![(name.into(), value)],
    }
}

fn preset(name: &Path) -> Option<&'static Preset> {
    PRESETS
        .iter()
        .find(|preset| name.as_os_str().eq_ignore_ascii_case(preset.name))
}

fn find(host: &dyn Host, name: &Path, folder: &Path) -> Result<(Source, PathBuf)> {
    if let Some(preset) = preset(name) {
        return Ok((
            Source {
                name: format!("preset {}", preset.name),
                text: preset.text.into(),
            },
            PathBuf::new(),
        ));
    }
    let path = folder.join(name);
    if host.canonical(&path).is_none() && path.extension().is_none() {
        let help = suggestion(
            &name.to_string_lossy(),
            PRESETS.iter().map(|preset| preset.name),
        );
        return Err(Error::Input(format!(
            "there is no preset or file named `{}`: {help}",
            name.display()
        )));
    }
    let source = Source {
        name: path.display().to_string(),
        text: host.read_text(&path, MAX_TEXT_BYTES)?,
    };
    Ok((source, path.parent().unwrap_or(folder).into()))
}

/// Sections merge key by key, and a key's value is replaced whole.
pub(super) fn merge(base: &mut Table, overlay: &Table) {
    // The names in an inherited `infuse` belong to the instances that are being replaced.
    if let (true, Some(Value::Table(search))) =
        (overlay.contains_key("instances"), base.get_mut("search"))
    {
        search.retain(|key, value| key != "infuse" || !value.is_array());
    }
    for (name, value) in overlay {
        match (base.get_mut(name), value) {
            (Some(Value::Table(section)), Value::Table(keys)) => {
                if name == "robot" {
                    make_way(section, keys);
                }
                section.extend(keys.clone());
            }
            _ => drop(base.insert(name.clone(), value.clone())),
        }
    }
}

/// The value at a path, made if need be. A number in the path is a position in a list.
pub(super) fn reach<'a>(
    mut value: &'a mut Value,
    path: &[String],
) -> Result<&'a mut Value, String> {
    if path.len() > 16 {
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

/// Where the text has as much of the path as it has, and the string found there.
fn span_of(text: &str, path: &[String]) -> (Range<usize>, Option<String>) {
    let Ok(root) = DeTable::parse(text) else {
        return (0..0, None);
    };
    let root = DeValue::Table(root.into_inner());
    let (mut span, mut value) = (0..0, &root);
    for key in path {
        let found = match value {
            DeValue::Table(table) => table
                .get_key_value(key.as_str())
                .map(|(key, item)| (key.span(), item)),
            DeValue::Array(list) => key
                .parse()
                .ok()
                .and_then(|index: usize| list.get(index))
                .map(|item| (item.span(), item)),
            _ => None,
        };
        let Some((key_span, item)) = found else { break };
        (span, value) = (
            key_span.start.min(item.span().start)..key_span.end.max(item.span().end),
            item.get_ref(),
        );
    }
    (span, value.as_str().map(String::from))
}
