//! An SVG document under construction.

use std::borrow::Cow;
use std::fmt::Display;

pub const INK: &str = "#1f2933";
pub const MUTED: &str = "#66717e";

/// Users' text stays text, in an element or in an attribute.
pub fn escape(text: &str) -> Cow<'_, str> {
    html_escape::encode_quoted_attribute(text)
}

/// At most `limit` characters of a name, for where it must fit.
pub fn shortened(name: &str, limit: usize) -> String {
    if name.chars().count() <= limit {
        name.into()
    } else {
        name.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
    }
}

pub struct Canvas {
    size: [f64; 2],
    body: String,
}

impl Canvas {
    pub fn new(size: [f64; 2]) -> Self {
        Self { size: size.map(f64::ceil), body: String::new() }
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
        let ([width, height], body, title) = (self.size, self.body, escape(title));
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif" font-size="13">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##
        )
    }
}
