//! An SVG document under construction.

use std::borrow::Cow;
use std::fmt::Display;

/// The colour of lines and text.
pub const INK: &str = "#1f2933";
/// The colour of secondary text.
pub const MUTED: &str = "#66717e";

/// Escapes a user's text for use in an element or an attribute.
pub fn escape(text: &str) -> Cow<'_, str> {
    // XML cannot hold these two, not even escaped. Nor can it hold control characters, which no
    // name has.
    let text = text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    html_escape::encode_quoted_attribute(&text)
        .into_owned()
        .into()
}

/// Cuts a name to at most `limit` characters, ending in an ellipsis if it was longer.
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

/// An SVG document to which elements are added in drawing order.
pub struct Canvas {
    size: [f64; 2],
    background: &'static str,
    body: String,
}

impl Canvas {
    /// Starts a white document of this width and height in pixels.
    pub fn new(size: [f64; 2]) -> Self {
        Self {
            size: size.map(|side| side.ceil().max(1.0)),
            background: "#fff",
            body: String::new(),
        }
    }

    /// Removes the background.
    pub fn transparent(self) -> Self {
        Self {
            background: "none",
            ..self
        }
    }

    /// Adds markup as it is, without escaping it.
    pub fn add(&mut self, markup: impl Display) {
        self.body += &format!("{markup}\n");
    }

    /// Adds a line of text. `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, [x, y]: [f64; 2], anchor: &str, colour: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
            escape(text)
        ));
    }

    /// Returns the whole document.
    pub fn finish(self, title: &str) -> String {
        let Self {
            size,
            background,
            body,
        } = self;
        let [width, height] = size;
        let title = escape(title);

        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif" font-size="13">
<title>{title}</title>
<rect width="100%" height="100%" fill="{background}"/>
{body}</svg>
"##
        )
    }
}

/// Returns a blue from pale to deep for a `share` from 0 to 1, and a colour for text on it.
pub fn shade(share: f64) -> (String, &'static str) {
    let [red, green, blue] = [(238.0, 16.0), (244.0, 74.0), (251.0, 140.0)]
        .map(|(pale, deep)| (pale + (deep - pale) * share.clamp(0.0, 1.0)) as u8);
    (
        format!("#{red:02x}{green:02x}{blue:02x}"),
        if share > 0.55 { "#fff" } else { INK },
    )
}
