//! The versions that stored files carry.

/// The layout of every file that we store. Later versions must go on reading this one.
pub const FORMAT: u32 = 2;
/// The version of everything that decides a result: the simulator, the formulas and the searches.
/// A test pins it.
pub const NUMERICS: u32 = 3;
/// The numerics that made every run of format 1.
pub const NUMERICS_OF_FORMAT_1: u32 = 1;

/// Says why a file of this format cannot be read, if it is newer than ours.
pub(crate) fn newer_format(format: u32) -> Option<String> {
    (format > FORMAT).then(|| {
        format!(
            "it has format {format}, and this version of dungbeetle reads up to format {FORMAT}"
        )
    })
}
