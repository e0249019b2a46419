//! Controllers on disk: a `champion.json`, which carries its experiment, or a program as text.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::controller::{Design, Genome, StoredController};
use crate::diagnostic::Source;
use crate::error::{Error, Result, suggestion};
use crate::host::{Host, MAX_TEXT_BYTES};
use crate::version::{NUMERICS_OF_FORMAT_1, newer_format};
use crate::{format_1, host};

/// A champion holds its weights beside an experiment that may itself be at the limit.
const MAX_BYTES: u64 = 3 * MAX_TEXT_BYTES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Champion {
    pub format: u32,
    /// Of the run that made it.
    #[serde(default = "numerics_of_format_1")]
    pub numerics: u32,
    /// Whether it is only the best so far of a run that has not ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    pub arm: String,
    pub seed: u64,
    /// The mean over the training instances, on fresh noise. `None` if that is not finite, or not yet measured.
    pub fitness: Option<f64>,
    /// What its run cost.
    pub steps: u64,
    pub controller: StoredController,
    pub experiment: toml::Table,
}

fn numerics_of_format_1() -> u32 {
    NUMERICS_OF_FORMAT_1
}

impl Champion {
    /// Returns the text of its file.
    pub fn to_json(&self) -> String {
        // One line a key: the weights and a map's outlines would take thousands if they were laid out.
        let text = serde_json::to_string(self).expect("a champion is plain data");
        let mut keys: Vec<(String, Box<RawValue>)> = serde_json::from_str::<BTreeMap<_, _>>(&text)
            .expect("it was just written")
            .into_iter()
            .collect();
        keys.sort_by_key(|(key, value)| (value.get().starts_with('{'), key.clone()));
        let lines: Vec<_> = keys
            .iter()
            .map(|(key, value)| format!("  \"{key}\": {value}"))
            .collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }
}

pub struct ControllerFile {
    source: Source,
    /// `None` for a program as text.
    champion: Option<Champion>,
}

impl ControllerFile {
    /// A study's folder stands for its champion.
    pub fn open(host: &dyn Host, path: &Path) -> Result<Self> {
        let path = &if host.is_folder(path) {
            path.join("champion.json")
        } else {
            path.into()
        };
        Self::from_source(Source {
            name: path.display().to_string(),
            text: host.read_text(path, MAX_BYTES)?,
        })
    }

    /// For a champion that has no file of its own. Messages call it by `name`.
    pub fn of_champion(name: String, champion: Champion) -> Self {
        Self {
            source: Source {
                name,
                text: String::new(),
            },
            champion: Some(champion),
        }
    }

    /// Returns what messages call it.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// `None` for a program as text.
    pub fn champion(&self) -> Option<&Champion> {
        self.champion.as_ref()
    }

    pub fn from_source(source: Source) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = Path::new(&source.name);
        if host::extension(path) != "json" && !source.text.trim_start().starts_with('{') {
            return Ok(Self {
                source,
                champion: None,
            });
        }
        let unreadable =
            |cause| Error::cannot_read(path, format!("it is not a whole champion file: {cause}"));
        if let Some(why) = newer_format(
            serde_json::from_str::<Versioned>(&source.text)
                .map_err(unreadable)?
                .format,
        ) {
            return Err(Error::cannot_read(path, why));
        }
        let mut champion: Champion = serde_json::from_str(&source.text).map_err(unreadable)?;
        if champion.format == 1 {
            format_1::migrate(&mut champion.experiment);
        }
        Ok(Self {
            champion: Some(champion),
            source,
        })
    }

    /// For another experiment, where the weights must mean what they meant in their own run.
    pub fn genome_for(&self, design: &Design, spec: &impl Serialize) -> Result<Genome> {
        let genome = self.genome(design)?;
        let own = self
            .champion
            .as_ref()
            .and_then(|champion| champion.experiment.get("controller"));
        let wanted = toml::Table::try_from(spec).expect("a controller is a table");
        let differs = |(key, value): &(&String, &toml::Value)| {
            own.and_then(|own| own.get(key))
                .is_some_and(|own| own != *value)
        };
        match wanted
            .iter()
            .find(differs)
            .filter(|_| matches!(genome, Genome::Network(_)))
        {
            Some((key, value)) => Err(Error::Input(format!(
                "the network in {} differs from this experiment's, whose `controller.{key}` is {value}",
                self.source.name
            ))),
            None => Ok(genome),
        }
    }

    /// Returns its genome under a design, or says why it does not fit.
    pub fn genome(&self, design: &Design) -> Result<Genome> {
        let unfit = |why| Error::Input(format!("{} does not fit: {why}", self.source.name));
        match (&self.champion, design) {
            (Some(champion), _) => design.genome(&champion.controller).map_err(unfit),
            (None, Design::Network(_) | Design::Plugin(_)) => design
                .genome(&StoredController::Program {
                    program: String::new(),
                })
                .map_err(unfit),
            (None, Design::Program(design)) => design
                .language
                .parse(&self.source.text)
                .map(Genome::Program)
                .map_err(|error| {
                    let names = design
                        .language
                        .primitives
                        .iter()
                        .map(|primitive| primitive.name.as_str());
                    self.source.error(
                        error.span,
                        &error.message,
                        &error
                            .unknown_name
                            .map(|name| suggestion(&name, names))
                            .unwrap_or_default(),
                    )
                }),
        }
    }
}
