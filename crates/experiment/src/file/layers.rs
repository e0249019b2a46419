//! An experiment as the user wrote it: a chain of files joined by `extends`, then each `--set`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use super::invalid::Invalid;
use super::presets::Preset;
use super::sources::{extends_error, find, find_parent, parse, parse_setting};
use super::span::span_of;
use super::tables::{self, keys_of, keys_of_section};
use crate::diagnostic::Source;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::Host;

const MAX_EXTENDS: usize = 32;

#[derive(Clone, Debug)]
enum Change {
    /// Merges in the sections of a file.
    Merge(Table),
    /// Gives a value to one path of keys.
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

/// One file or one setting.
#[derive(Clone, Debug)]
struct Layer {
    author: Author,
    source: Source,
    /// The folder that its relative paths start from.
    folder: PathBuf,
    change: Change,
}

impl Layer {
    /// Whether it gives a value to `path`. A file need only have the first `depth` keys of it.
    fn defines(&self, path: &[String], depth: usize) -> bool {
        let table = match &self.change {
            Change::Set(key, _) => {
                return path.starts_with(key) || (key.starts_with(path) && !path.is_empty());
            }
            Change::Merge(table) => table,
        };
        match &path[..depth.min(path.len())] {
            [section, key] => table
                .get(section)
                .is_some_and(|value| !value.is_table() || value.get(key).is_some()),
            [section] => table.contains_key(section),
            _ => true,
        }
    }
}

/// The files and settings that make up an experiment. Later layers override earlier ones.
#[derive(Clone, Debug)]
pub struct Layers {
    layers: Vec<Layer>,
    pub(super) host: Arc<dyn Host>,
}

impl Layers {
    /// Opens a preset by its name, or a TOML file by its path.
    pub fn open(host: Arc<dyn Host>, name: impl AsRef<Path>) -> Result<Self> {
        let (source, folder) = find(&*host, name.as_ref(), Path::new(""))?;
        let mut layers = Self::from_source(host, source, folder)?;
        if Preset::named(name.as_ref()).is_some() {
            layers.last().author = Author::Other;
        }
        Ok(layers)
    }

    /// Takes the experiment in a champion file, which must already be of today's format.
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

    /// Parses TOML text, whose relative paths start from `folder`, and the files that it extends.
    pub fn from_source(
        host: Arc<dyn Host>,
        mut source: Source,
        mut folder: PathBuf,
    ) -> Result<Self> {
        // The chain is followed from the user's file up to the first that extends nothing.
        let mut layers = Vec::<Layer>::new();
        loop {
            let mut table = parse(&source)?;
            let parent = match table.remove("extends") {
                Some(name) => Some(find_parent(&*host, &source, &folder, name)?),
                None => None,
            };
            layers.push(Layer {
                author: if layers.is_empty() {
                    Author::File
                } else {
                    Author::Other
                },
                source,
                folder,
                change: Change::Merge(table),
            });
            let Some(parent) = parent else { break };
            (source, folder) = parent;
            check_chain(&*host, &layers, &source, &folder)?;
        }
        layers.reverse();
        Ok(Self { layers, host })
    }

    /// Applies each `KEY=VALUE`: a dotted key, and a TOML value or a bare word.
    pub fn with(mut self, assignments: &[impl AsRef<str>]) -> Result<Self> {
        for assignment in assignments {
            self.set(assignment.as_ref())?;
        }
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
        self.push_value(format!("{key}={text}"), key.trim(), parse_setting(text));
        Ok(())
    }

    /// Sets a dotted key, as `--set` does.
    pub fn set_value(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        self.push_value(format!("{key}={value}"), key, value);
    }

    /// Sets a dotted key to a value that comes from `origin`, and not from the user.
    pub(crate) fn set_from(&mut self, origin: &str, key: &str, value: impl Into<Value>) {
        self.set_value(key, value);
        self.last().source.name = origin.into();
        self.last().author = Author::Other;
    }

    /// Applies the keys of the first arm to the whole experiment, and removes all arms.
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

    /// Returns the keys, as in `search.budget`, that an author gave, each with its value.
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

    /// Applies all layers in order, and returns the resulting table.
    pub(super) fn merged(&self) -> Result<Table> {
        let mut merged = Table::new();
        for layer in &self.layers {
            match &layer.change {
                Change::Merge(table) => tables::merge(&mut merged, table),
                Change::Set(path, value) => {
                    let whole_text = 0..layer.source.text.len();
                    merged = tables::with_value(merged, path, value)
                        .map_err(|why| layer.source.error(whole_text, &why, ""))?;
                }
            }
        }
        Ok(merged)
    }

    /// Returns the last layer that gave a value to the section and key of `path`, or failing that
    /// to its section.
    fn origin(&self, path: &[String]) -> Option<&Layer> {
        for depth in [2, 1, 0] {
            if let Some(layer) = self.layers.iter().rfind(|layer| layer.defines(path, depth)) {
                return Some(layer);
            }
        }
        None
    }

    /// Returns the folder that a relative path, given under `key`, starts from.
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
        // Escapes and line breaks can make a string differ from its source. Then the whole value is
        // marked.
        if let Some(part) = &invalid.part
            && let Some(text) = text
            && let Some(offset) = source.text[span.clone()].rfind(&text)
        {
            let start = span.start + offset;
            span = start + part.start..start + part.end;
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

/// Refuses the parent of the last file of `chain` if it closes a cycle or is one too many.
fn check_chain(host: &dyn Host, chain: &[Layer], parent: &Source, folder: &Path) -> Result<()> {
    let child = &chain.last().expect("there is a layer").source;
    let canonical = |folder: &Path| host.canonical(&folder.join("."));
    let is_parent = |layer: &Layer| {
        layer.source.text == parent.text && canonical(&layer.folder) == canonical(folder)
    };
    if chain.iter().any(is_parent) {
        let message = format!("`extends` makes a cycle through {}", parent.name);
        return Err(extends_error(
            child,
            &message,
            "remove it from one of the files",
        ));
    }
    if chain.len() > MAX_EXTENDS {
        let help = format!("the limit is {MAX_EXTENDS}");
        return Err(extends_error(
            child,
            "this chain of `extends` is too long",
            &help,
        ));
    }
    Ok(())
}
