//! The host that has this machine's files and environment.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dungbeetle_experiment::{Experiment, Layers};
use dungbeetle_sim::InstructionSet;
use dungbeetle_task::controller::Controller;
use dungbeetle_task::error::{Error, Result, suggestion};
use dungbeetle_task::host::Host;
use dungbeetle_task::map::{Map, MapOptions};
use dungbeetle_task::search::SearchFactory;

use crate::{files, maps};

/// Reads files from the disk, and `DUNGBEETLE_SIMD` from the environment.
#[derive(Clone, Default)]
pub struct Disk {
    /// The controllers that have been plugged in, by name.
    pub controllers: BTreeMap<String, Arc<dyn Controller>>,
    /// The searches that have been plugged in, by name.
    pub searches: BTreeMap<String, SearchFactory>,
}

impl fmt::Debug for Disk {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Disk")
    }
}

impl Disk {
    /// Returns it in the form that an experiment keeps.
    pub fn host() -> Arc<dyn Host> {
        Arc::new(Self::default())
    }

    /// Opens a preset or an experiment's file.
    pub fn open(name: impl AsRef<Path>) -> Result<Layers> {
        Layers::open(Self::host(), name)
    }

    /// Opens a preset or an experiment's file, applies `KEY=VALUE` settings, and checks the result.
    pub fn load(name: impl AsRef<Path>, settings: &[impl AsRef<str>]) -> Result<Experiment> {
        Self::open(name)?.with(settings)?.experiment()
    }
}

impl Host for Disk {
    fn read_text(&self, path: &Path, limit: u64) -> Result<String> {
        files::read_text_within(path, limit)
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        // A pipe, such as the shell's `<(...)`, exists but has no canonical path.
        path.canonicalize()
            .ok()
            .or_else(|| path.exists().then(|| path.into()))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn load_map(&self, path: &Path, options: &MapOptions) -> Result<Map, String> {
        maps::load(path, options)
    }

    fn load_greys(&self, path: &Path) -> Result<(usize, Vec<u8>), String> {
        maps::load_greys(path)
    }

    fn controller(&self, name: &str) -> Option<Arc<dyn Controller>> {
        self.controllers.get(name).cloned()
    }

    fn search(&self, name: &str) -> Option<SearchFactory> {
        self.searches.get(name).cloned()
    }

    /// The best instruction set that the processor has and `DUNGBEETLE_SIMD` allows.
    fn instruction_set(&self) -> Result<InstructionSet> {
        let Some(cap) = std::env::var_os("DUNGBEETLE_SIMD").filter(|cap| !cap.is_empty()) else {
            return Ok(InstructionSet::best());
        };
        let cap = cap.to_string_lossy().to_lowercase();
        InstructionSet::capped(&cap).ok_or_else(|| {
            Error::Input(format!(
                "DUNGBEETLE_SIMD cannot be `{cap}`: {}",
                suggestion(&cap, InstructionSet::NAMES)
            ))
        })
    }
}
