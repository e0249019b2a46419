//! What the core asks of the program around it.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dungbeetle_sim::InstructionSet;

use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::map::{Map, MapOptions};
use crate::search::SearchFactory;

/// The largest text file that is read.
pub const MAX_TEXT_BYTES: u64 = 12 << 20;
/// The most pixels that a picture of the floor may have.
pub const MAX_GROUND_PIXELS: usize = 16_000_000;

const NO_FILES: &str = "there are no files here";

/// Supplies the files and the plug-ins that an experiment names. By default there are none.
pub trait Host: Debug + Send + Sync {
    /// Returns a file's text, and refuses a file of more than `limit` bytes.
    fn read_text(&self, path: &Path, _limit: u64) -> Result<String> {
        Err(Error::cannot_read(path, NO_FILES))
    }

    /// Returns the one true path of a file or folder, or `None` if it does not exist.
    fn canonical(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether the path is a folder's.
    fn is_folder(&self, _path: &Path) -> bool {
        false
    }

    /// Reads a map file, or says why it cannot be used.
    fn load_map(&self, _path: &Path, _options: &MapOptions) -> Result<Map, String> {
        Err(NO_FILES.into())
    }

    /// Reads a picture in shades of grey, or says why it cannot be used. It returns the number of
    /// pixels in a row, and the pixels row by row from the top.
    fn load_greys(&self, _path: &Path) -> Result<(usize, Vec<u8>), String> {
        Err(NO_FILES.into())
    }

    /// Returns the controller that was plugged in under this name.
    fn controller(&self, _name: &str) -> Option<Arc<dyn Controller>> {
        None
    }

    /// Returns the search that was plugged in under this name.
    fn search(&self, _name: &str) -> Option<SearchFactory> {
        None
    }

    /// Returns the instruction set to simulate with.
    fn instruction_set(&self) -> Result<InstructionSet> {
        Ok(InstructionSet::best())
    }
}

/// A host for presets, and for experiments that name no file.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Host for NoFiles {}

/// Returns a path's extension in lower case. It is empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Returns the folder that holds a file, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
