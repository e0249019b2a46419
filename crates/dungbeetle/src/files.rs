//! Reading users' files, and writing ours so that a crash never leaves half of one.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// The version of every file that we store. Later versions must go on reading this one.
pub const FORMAT: u32 = 1;
/// The version of everything that decides a result: the simulator, the formulas and the searches. A test pins it.
pub const NUMERICS: u32 = 1;
pub const MAX_TEXT_BYTES: u64 = 12 << 20;
/// Starts the name of a file that is still being written.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";

/// UTF-8, or what a byte-order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::cannot_read(path, cause))? as u64 > MAX_TEXT_BYTES {
        return Err(Error::cannot_read(path, format!("it is larger than the limit of {} MB", MAX_TEXT_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text.split('\u{FFFD}').next().unwrap_or_default().split('\n').count();
            Err(Error::cannot_read(path, format!("line {line} is not UTF-8 text. Save the file as UTF-8")))
        }
    }
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| out.write_all(contents.as_ref()))
}

/// Writes beside the file, syncs, and renames.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        std::fs::create_dir_all(folder_of(path))?;
        // Created like any other file, since a temporary one would be private to its owner.
        let create = |path: &Path| File::create_new(path);
        let partial = tempfile::Builder::new().prefix(PARTIAL_PREFIX).make_in(folder_of(path), create)?;
        let mut out = BufWriter::new(partial.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_all()?;
        partial.persist(path)?;
        io::Result::Ok(())
    };
    attempt().map_err(|cause| Error::cannot_write(path, cause))
}

pub(crate) fn newer_format(format: u32) -> Option<String> {
    (format > FORMAT)
        .then(|| format!("it has format {format}, and this version of dungbeetle reads up to format {FORMAT}"))
}
