//! JSON with a format version and a checksum, so that damage is noticed and never read as a result.

use std::io::{self, BufWriter, Write};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::version::{FORMAT, newer_format};

/// A sealed file whose content has not been parsed yet.
#[derive(Deserialize)]
pub struct Envelope<'a> {
    /// The version of the file format.
    pub format: u32,
    crc32: u32,
    #[serde(borrow)]
    data: &'a RawValue,
}

/// Why a sealed file cannot be read.
pub enum Unreadable {
    /// The file is cut short or altered.
    Damaged(String),
    /// Another version of dungbeetle wrote the file.
    TooNew(String),
}

struct Checksummed<'a> {
    out: &'a mut dyn Write,
    hasher: crc32fast::Hasher,
}

impl Write for Checksummed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.out.write(bytes)?;
        self.hasher.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Writes a value with its version and checksum. The checksum comes last, so that a large search is
/// never in memory a second time as text.
pub fn seal_into(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write!(out, r#"{{"format":{FORMAT},"data":"#)?;
    let mut data = BufWriter::new(Checksummed {
        out,
        hasher: crc32fast::Hasher::new(),
    });
    serde_json::to_writer(&mut data, value)?;
    let Checksummed { out, hasher } = data.into_inner().map_err(io::IntoInnerError::into_error)?;
    write!(out, r#","crc32":{}}}"#, hasher.finalize())
}

/// Returns the bytes that [`seal_into`] would write.
pub fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    seal_into(&mut bytes, value).expect("stored types are plain data");
    bytes
}

fn damaged(error: serde_json::Error) -> Unreadable {
    Unreadable::Damaged(error.to_string())
}

impl<'a> Envelope<'a> {
    /// Checks a file's version and checksum.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let envelope: Self = serde_json::from_slice(bytes).map_err(damaged)?;
        if let Some(why) = newer_format(envelope.format) {
            return Err(Unreadable::TooNew(why));
        }
        if crc32fast::hash(envelope.data.get().as_bytes()) != envelope.crc32 {
            return Err(Unreadable::Damaged("its checksum does not match".into()));
        }
        Ok(envelope)
    }

    /// Parses the content. It passed its checksum, so if this fails, another version wrote it.
    pub fn content<T: Deserialize<'a>>(&self) -> Result<T, Unreadable> {
        serde_json::from_str(self.data.get()).map_err(|error| {
            Unreadable::TooNew(format!("another version of dungbeetle wrote it ({error})"))
        })
    }
}
