//! Reading users' files, and writing ours so that a crash never leaves half of one.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::{MAX_TEXT_BYTES, folder_of};
use tempfile::TempPath;

/// Starts the name of a file that is still being written.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";
/// On Windows a virus scanner or an indexer may hold a new file for a moment. These are the waits
/// between tries.
const RENAME_WAITS_MS: [u64; 6] = [10, 30, 100, 300, 600, 1000];
/// Windows' `ERROR_SHARING_VIOLATION`, which has no `ErrorKind`.
const SHARING_VIOLATION: i32 = 32;

/// Reads a text file as UTF-8, or in the encoding that its byte-order mark names.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_TEXT_BYTES)
}

/// Reads a text file, and refuses one of more than `limit` bytes.
pub(crate) fn read_text_within(path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::cannot_read(path, cause))? as u64 > limit {
        return Err(Error::cannot_read(
            path,
            format!("it is larger than the limit of {} MB", limit >> 20),
        ));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text
                .split('\u{FFFD}')
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            Err(Error::cannot_read(
                path,
                format!("line {line} is not UTF-8 text. Save the file as UTF-8"),
            ))
        }
    }
}

/// Writes a file whole or not at all, and creates its folder if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| out.write_all(contents.as_ref()))
}

/// Works like [`write()`], but `fill` streams the contents.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut draft = Draft::new(path)?;
    fill(&mut draft).map_err(|cause| Error::cannot_write(path, cause))?;
    draft.commit()
}

/// A file that is being written beside its place. Unless it is committed, it leaves no trace.
pub(crate) struct Draft {
    pub path: PathBuf,
    out: BufWriter<File>,
    partial: TempPath,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        // Created like any other file, since a temporary one would be private to its owner.
        let create = |path: &Path| File::create_new(path);
        let made = std::fs::create_dir_all(folder_of(path)).and_then(|()| {
            tempfile::Builder::new()
                .prefix(PARTIAL_PREFIX)
                .make_in(folder_of(path), create)
        });
        let (file, partial) = made
            .map_err(|cause| Error::cannot_write(path, cause))?
            .into_parts();
        Ok(Self {
            path: path.into(),
            out: BufWriter::new(file),
            partial,
        })
    }

    /// Syncs it, and renames it into place.
    pub fn commit(self) -> Result<()> {
        let Self { path, out, partial } = self;
        let synced = out
            .into_inner()
            .map_err(io::Error::from)
            .and_then(|file| file.sync_all());
        synced
            .and_then(|()| retried_while_held(|| std::fs::rename(&partial, &path)))
            .map_err(|cause| Error::cannot_write(&path, cause))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Repeats a file operation for as long as another program holds the file, up to a limit.
fn retried_while_held(mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let is_held = |cause: &io::Error| {
        cause.kind() == ErrorKind::PermissionDenied
            || cfg!(windows) && cause.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for wait in RENAME_WAITS_MS {
        match attempt() {
            Err(cause) if is_held(&cause) => std::thread::sleep(Duration::from_millis(wait)),
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;

    #[test]
    fn a_rename_is_tried_again_only_while_the_file_is_held() {
        for (fault, expected) in [
            (ErrorKind::PermissionDenied, (true, 3)),
            (ErrorKind::NotFound, (false, 1)),
        ] {
            let mut tries = 0;
            let outcome = super::retried_while_held(|| {
                tries += 1;
                if tries < 3 { Err(fault.into()) } else { Ok(()) }
            });
            assert_eq!((outcome.is_ok(), tries), expected);
        }
    }
}
