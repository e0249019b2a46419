//! Finding and parsing what the user wrote: presets, files and the values of `--set`.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::presets::{PRESETS, Preset};
use super::span::span_of;
use crate::diagnostic::Source;
use crate::format_1;
use dungbeetle_task::error::{Error, Result, suggestion};
use dungbeetle_task::host::{Host, MAX_TEXT_BYTES};

/// Reads a preset or a file. Returns its text, and the folder that its relative paths start from.
pub(super) fn find(host: &dyn Host, name: &Path, folder: &Path) -> Result<(Source, PathBuf)> {
    if let Some(preset) = Preset::named(name) {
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

/// Parses an experiment file, and migrates it if it is of format 1.
pub(super) fn parse(source: &Source) -> Result<Table> {
    let mut table: Table = toml::from_str(&source.text).map_err(|error| {
        let message = format!("this is not valid TOML: {}", error.message().trim());
        source.error(error.span().unwrap_or(0..0), &message, "")
    })?;
    if table.get("format") == Some(&Value::Integer(1)) {
        format_1::migrate(&mut table);
    }
    Ok(table)
}

/// Reads the preset or the file that `child` extends.
pub(super) fn find_parent(
    host: &dyn Host,
    child: &Source,
    folder: &Path,
    name: Value,
) -> Result<(Source, PathBuf)> {
    let Value::String(name) = name else {
        return Err(extends_error(
            child,
            "`extends` must be text",
            "name one preset or file, in quotes",
        ));
    };
    find(host, Path::new(&name), folder)
        .map_err(|error| extends_error(child, &error.to_string(), ""))
}

/// Returns an error that points at the `extends` of a file.
pub(super) fn extends_error(source: &Source, message: &str, help: &str) -> Error {
    let (span, _) = span_of(&source.text, &["extends".into()]);
    source.error(span, message, help)
}

/// Parses the value of a `--set`, which is TOML, a bare word, or a list of bare words.
pub(super) fn parse_setting(text: &str) -> Value {
    if let Ok(value) = text.parse() {
        return value;
    }
    // A shell strips the quotes from ["a","b"] and leaves bare words in brackets.
    match text
        .strip_prefix('[')
        .and_then(|text| text.strip_suffix(']'))
    {
        Some(words) if !words.contains(['[', '{', '"']) => {
            words.split(',').map(str::trim).collect::<Vec<_>>().into()
        }
        _ => text.into(),
    }
}
