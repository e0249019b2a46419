//! An SVG document under construction.

use std::borrow::Cow;
use std::fmt::Display;

pub const INK: &str = "#1f2933";
pub const MUTED: &str = "#66717e";

/// Users' text stays text, in an element or in an attribute.
pub fn escape(text: &str) -> Cow<'_, str> {
    // XML cannot hold these two, not even escaped. Nor can it hold control characters, which no name has.
    let text = text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    html_escape::encode_quoted_attribute(&text)
        .into_owned()
        .into()
}

/// At most `limit` characters of a name, for where it must fit.
pub fn shortened(name: &str, limit: usize) -> String {
    if name.chars().count() <= limit {
        name.into()
    } else {
        name.chars()
            .take(limit.saturating_sub(1))
            .chain(['…'])
            .collect()
    }
}

pub struct Canvas {
    size: [f64; 2],
    background: &'static str,
    body: String,
}

impl Canvas {
    pub fn new(size: [f64; 2]) -> Self {
        Self {
            size: size.map(|side| side.ceil().max(1.0)),
            background: "#fff",
            body: String::new(),
        }
    }

    pub fn transparent(self) -> Self {
        Self {
            background: "none",
            ..self
        }
    }

    pub fn add(&mut self, markup: impl Display) {
        self.body += &format!("{markup}\n");
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, [x, y]: [f64; 2], anchor: &str, colour: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
            escape(text)
        ));
    }

    pub fn finish(self, title: &str) -> String {
        let (
            Self {
                size: [width, height],
                background,
                body,
            },
            title,
        ) = (self, escape(title));
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif" font-size="13">
<title>{title}</title>
<rect width="100%" height="100%" fill="{background}"/>
{body}</svg>
"##
        )
    }
}

/// From pale to deep blue for a `share` from 0 to 1, and a colour for text on it.
pub fn shade(share: f64) -> (String, &'static str) {
    let [red, green, blue] = [(238.0, 16.0), (244.0, 74.0), (251.0, 140.0)]
        .map(|(pale, deep)| (pale + (deep - pale) * share.clamp(0.0, 1.0)) as u8);
    (
        format!("#{red:02x}{green:02x}{blue:02x}"),
        if share > 0.55 { "#fff" } else { INK },
    )
}
