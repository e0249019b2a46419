//! Controllers on disk: a `champion.json`, which carries its experiment, or a program as text.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::diagnostic::Source;
use crate::format_1;
use crate::version::{NUMERICS_OF_FORMAT_1, newer_format};
use dungbeetle_task::controller::{Design, Genome, ProgramDesign, StoredController};
use dungbeetle_task::error::{Error, Result, suggestion};
use dungbeetle_task::host::{self, Host, MAX_TEXT_BYTES};

/// A champion holds its weights beside an experiment that may itself be at the limit.
const MAX_BYTES: u64 = 3 * MAX_TEXT_BYTES;

/// The best controller of a run, with the experiment that it was evolved in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Champion {
    /// The version of the file's format.
    pub format: u32,
    /// The version of the simulator and the searches that made it.
    #[serde(default = "numerics_of_format_1")]
    pub numerics: u32,
    /// Whether it is only the best so far of a run that has not ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// The name of its run's arm.
    pub arm: String,
    /// The seed of its run.
    pub seed: u64,
    /// The mean over the training instances, on fresh noise. It is `None` if that is not finite, or
    /// not yet measured.
    pub fitness: Option<f64>,
    /// The control steps that its run spent.
    pub steps: u64,
    /// Its weights or its program.
    pub controller: StoredController,
    /// Its arm's experiment, with every default filled in.
    pub experiment: toml::Table,
}

fn numerics_of_format_1() -> u32 {
    NUMERICS_OF_FORMAT_1
}

impl Champion {
    /// Returns the text of its file.
    pub fn to_json(&self) -> String {
        // One line a key: the weights and a map's outlines would take thousands if they were laid
        // out.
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

/// A champion file or the text of a program, not yet fitted to a design.
pub struct ControllerFile {
    source: Source,
    /// This is `None` for a program as text.
    champion: Option<Champion>,
}

impl ControllerFile {
    /// Reads a controller from a file, or the champion of a study from its folder.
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

    /// Wraps a champion that has no file of its own. Messages call it by `name`.
    pub fn from_champion(name: String, champion: Champion) -> Self {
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

    /// Returns its champion, or `None` for a program as text.
    pub fn champion(&self) -> Option<&Champion> {
        self.champion.as_ref()
    }

    /// Reads a champion if the source is JSON, and otherwise keeps it as the text of a program.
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
        let versioned: Versioned = serde_json::from_str(&source.text).map_err(unreadable)?;
        if let Some(why) = newer_format(versioned.format) {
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

    /// Returns its genome for another experiment, whose `[controller]` section is `spec`. A network
    /// is refused unless its weights mean there what they meant in their own run.
    pub fn genome_for(&self, design: &Design, spec: &impl Serialize) -> Result<Genome> {
        let genome = self.genome(design)?;
        let (Genome::Network(_), Some(own_spec)) = (&genome, self.controller_section()) else {
            return Ok(genome);
        };
        let wanted = toml::Table::try_from(spec).expect("a controller is a table");
        let own_keys = own_spec.as_table().into_iter().flat_map(toml::Table::keys);
        for key in wanted.keys().chain(own_keys) {
            if own_spec.get(key) != wanted.get(key) {
                let value = wanted
                    .get(key)
                    .map_or("not set".into(), ToString::to_string);
                return Err(Error::Input(format!(
                    "the network in {} differs from this experiment's, whose `controller.{key}` \
                     is {value}",
                    self.source.name
                )));
            }
        }
        Ok(genome)
    }

    /// Returns the `[controller]` section of a champion's own experiment.
    pub(crate) fn controller_section(&self) -> Option<&toml::Value> {
        self.champion.as_ref()?.experiment.get("controller")
    }

    /// Returns its genome under a design, or says why it does not fit.
    pub fn genome(&self, design: &Design) -> Result<Genome> {
        let unfit = |why| Error::Input(format!("{} does not fit: {why}", self.source.name));
        match (&self.champion, design) {
            (Some(champion), _) => design.genome(&champion.controller).map_err(unfit),
            (None, Design::Network(_) | Design::Plugin(_)) => {
                // The design refuses any program, and words the reason.
                let any_program = StoredController::Program {
                    program: String::new(),
                };
                design.genome(&any_program).map_err(unfit)
            }
            (None, Design::Program(design)) => self.parse_program(design),
        }
    }

    fn parse_program(&self, design: &ProgramDesign) -> Result<Genome> {
        let language = &design.language;
        let program = language.parse(&self.source.text).map_err(|error| {
            let names = language
                .primitives
                .iter()
                .map(|primitive| primitive.name.as_str());
            let help = match error.unknown_name {
                Some(name) => suggestion(&name, names),
                None => String::new(),
            };
            self.source.error(error.span, &error.message, &help)
        })?;
        Ok(Genome::Program(program))
    }
}
