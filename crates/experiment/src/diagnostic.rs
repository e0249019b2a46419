//! Errors that point at a place in the user's text.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use dungbeetle_task::error::Error;

/// A text, and the name under which the user knows it.
#[derive(Clone, Debug)]
pub struct Source {
    /// A path, or a label such as `--set`.
    pub name: String,
    /// The whole text.
    pub text: String,
}

impl Source {
    /// Returns an error that shows the message, an excerpt with the bytes of `span` marked, and the
    /// help if there is any.
    pub fn error(&self, span: Range<usize>, message: &str, help: &str) -> Error {
        // A whole table is too much to quote, and its first line says where it is.
        let quoted = self.text.get(span.clone()).unwrap_or_default();
        let start = span.start.min(self.text.len());
        let span = start..start + quoted.find(['\r', '\n']).unwrap_or(quoted.len());
        let snippet = Snippet::source(&self.text)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span));
        let mut report = Level::ERROR
            .no_name()
            .primary_title(message)
            .element(snippet);
        if !help.is_empty() {
            report = report.element(Level::HELP.message(help));
        }
        Error::Input(Renderer::plain().render(&[report]))
    }
}
