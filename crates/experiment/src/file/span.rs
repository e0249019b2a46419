//! Finding a key in TOML text, so that an error can point at it.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

/// Follows `path` as far as the text has it. Returns the bytes of the last key found and of its
/// value, and that value if it is a string.
pub(super) fn span_of(text: &str, path: &[String]) -> (Range<usize>, Option<String>) {
    let Ok(root) = DeTable::parse(text) else {
        return (0..0, None);
    };
    let root = DeValue::Table(root.into_inner());
    let mut span = 0..0;
    let mut value = &root;
    for key in path {
        let found = match value {
            DeValue::Table(table) => table
                .get_key_value(key.as_str())
                .map(|(key, item)| (key.span(), item)),
            DeValue::Array(list) => key
                .parse()
                .ok()
                .and_then(|index: usize| list.get(index))
                .map(|item| (item.span(), item)),
            _ => None,
        };
        let Some((key_span, item)) = found else { break };
        span = key_span.start.min(item.span().start)..key_span.end.max(item.span().end);
        value = item.get_ref();
    }
    (span, value.as_str().map(String::from))
}
