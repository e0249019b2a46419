//! The built-in experiments. Each is an ordinary experiment file whose first line says what it is.

use std::path::Path;

/// A built-in experiment.
pub struct Preset {
    /// The name by which commands and `extends` know it.
    pub name: &'static str,
    /// Its TOML file.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(Preset {
            name: $name,
            text: include_str!(concat!("../../presets/", $name, ".toml")),
        }),*]
    };
}

/// All built-in experiments.
pub const PRESETS: &[Preset] = presets![
    "box-pushing",
    "obstacle-avoidance",
    "light-pushing",
    "maze",
    "hard-maze",
    "looping-maze",
    "homing",
    "t-maze",
    "line-following",
    "infusion-study",
    "avoidance-study",
    "light-pushing-study",
    "search-study"
];

impl Preset {
    /// Returns the preset of this name, in upper or lower case.
    pub(super) fn named(name: &Path) -> Option<&'static Self> {
        PRESETS
            .iter()
            .find(|preset| name.as_os_str().eq_ignore_ascii_case(preset.name))
    }

    /// Returns its first line, which says what it is.
    pub fn summary(&self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("# ")
    }
}
