//! JSON with a format version and a checksum, so that damage is noticed and never read as a result.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::files::{FORMAT, newer_format};

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u32,
    crc32: u32,
    #[serde(borrow)]
    data: &'a RawValue,
}

pub enum Unreadable {
    Damaged(String),
    TooNew(String),
}

pub fn seal(value: &impl Serialize) -> Vec<u8> {
    let data = serde_json::value::to_raw_value(value).expect("stored types are plain data");
    let envelope = Envelope { format: FORMAT, crc32: crc32fast::hash(data.get().as_bytes()), data: &data };
    serde_json::to_vec(&envelope).expect("an envelope is plain data")
}

pub fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Unreadable> {
    let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
    let envelope: Envelope = serde_json::from_slice(bytes).map_err(damaged)?;
    if let Some(why) = newer_format(envelope.format) {
        return Err(Unreadable::TooNew(why));
    }
    if crc32fast::hash(envelope.data.get().as_bytes()) != envelope.crc32 {
        return Err(Unreadable::Damaged("its checksum does not match".into()));
    }
    serde_json::from_str(envelope.data.get()).map_err(damaged)
}
