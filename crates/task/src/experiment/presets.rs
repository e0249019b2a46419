//! The built-in experiments. Each is an ordinary experiment file whose first line says what it is.

pub struct Preset {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../presets/", $name, ".toml")) }),*]
    };
}

pub const PRESETS: &[Preset] = presets![
    "box-pushing",
    "obstacle-avoidance",
    "light-pushing",
    "maze",
    "infusion-study",
    "avoidance-study",
    "light-pushing-study",
    "search-study"
];

impl Preset {
    pub fn summary(&self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("# ")
    }
}
