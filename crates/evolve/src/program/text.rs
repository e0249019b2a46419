//! Programs as text, such as `(if-front left (prog3 forward forward right))`.
//! A `;` starts a comment.

use std::ops::Range;

use super::language::{Language, Role};
use super::tree::{Node, Program};

/// The depth of the deepest program that can be parsed.
pub const MAX_DEPTH: usize = 200;
/// The size of the largest program that can be parsed.
pub const MAX_NODES: usize = 20_000;

/// Why a text is not a program.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong, for the person who wrote the text.
    pub message: String,
    /// The word, when the fault is that the language does not have it.
    pub unknown_name: Option<String>,
}

struct Reader<'a> {
    text: &'a str,
    language: &'a Language,
    /// The bytes of the token that was read last.
    span: Range<usize>,
    nodes: Vec<Node>,
}

impl<'a> Reader<'a> {
    /// Reads a bracket or a word, or returns an empty string at the end of the text.
    fn token(&mut self) -> &'a str {
        let mut rest = self.text[self.span.end..].trim_start();
        while rest.starts_with(';') {
            rest = rest
                .trim_start_matches(|letter| letter != '\n' && letter != '\r')
                .trim_start();
        }
        let word = rest
            .find(|letter: char| letter.is_whitespace() || "();".contains(letter))
            .unwrap_or(rest.len());
        let start = self.text.len() - rest.len();
        self.span = start..start + word.max(1).min(rest.len());
        &self.text[self.span.clone()]
    }

    fn fault(&self, message: impl Into<String>) -> ParseError {
        ParseError {
            span: self.span.clone(),
            message: message.into(),
            unknown_name: None,
        }
    }

    /// Reads one subtree. `wanted` gives the message for when there is none.
    fn tree(&mut self, depth: usize, wanted: &dyn Fn() -> String) -> Result<(), ParseError> {
        let mut word = self.token();
        let bracketed = word == "(";
        let opening = self.span.clone();
        if bracketed {
            word = self.token();
        }
        if ["", "(", ")"].contains(&word) {
            return Err(self.fault(if bracketed {
                "expected a name after `(`".into()
            } else {
                wanted()
            }));
        }
        if depth > MAX_DEPTH || self.nodes.len() == MAX_NODES {
            return Err(self.fault(format!(
                "a program may be at most {MAX_DEPTH} levels deep and have at most {MAX_NODES} nodes"
            )));
        }
        let primitives = &self.language.primitives;
        let exact = primitives.iter().position(|known| known.name == word);
        let Some(symbol) = exact.or_else(|| {
            primitives
                .iter()
                .position(|known| known.name.eq_ignore_ascii_case(word))
        }) else {
            return Err(ParseError {
                unknown_name: Some(word.into()),
                ..self.fault(format!("unknown name `{word}`"))
            });
        };
        let mut node = self.language.node(symbol);
        let constants = constants(self.language, &node);
        let count = constants + usize::from(node.arity);
        let takes = || {
            format!(
                "`{word}` takes {count} {}",
                if constants > 0 {
                    "numbers"
                } else {
                    "arguments"
                }
            )
        };
        if count > 0 && !bracketed {
            return Err(self.fault(format!("{}: write ({word} ...)", takes())));
        }
        for constant in &mut node.constants[..constants] {
            match self.token().parse::<f32>() {
                Ok(value) if value.is_finite() => *constant = value,
                _ => return Err(self.fault(takes())),
            }
        }
        self.nodes.push(node);
        for _ in 0..node.arity {
            self.tree(depth + 1, &takes)?;
        }
        match bracketed.then(|| self.token()) {
            None | Some(")") => Ok(()),
            Some("") => Err(ParseError {
                span: opening,
                ..self.fault("this `(` is never closed")
            }),
            Some(_) => Err(self.fault(format!("{}: expected `)` here", takes()))),
        }
    }
}

fn constants(language: &Language, node: &Node) -> usize {
    match language.primitive(node).role {
        Role::Terminal { constants } => constants.into(),
        _ => 0,
    }
}

impl Language {
    /// Reads a program such as `(if-front left (prog3 forward forward right))`.
    pub fn parse(&self, text: &str) -> Result<Program, ParseError> {
        let mut reader = Reader {
            text,
            language: self,
            span: 0..0,
            nodes: Vec::new(),
        };
        reader.tree(1, &|| "expected a program".into())?;
        if reader.token().is_empty() {
            Ok(Program {
                nodes: reader.nodes,
            })
        } else {
            Err(reader.fault("text after the end of the program"))
        }
    }

    /// Writes one node without its arguments, such as `if-front` or `wheels 10 -4`.
    pub fn label(&self, node: &Node) -> String {
        let numbers = node.constants[..constants(self, node)]
            .iter()
            .map(|value| format!(" {value}"));
        self.primitive(node).name.clone() + &numbers.collect::<String>()
    }

    /// Writes a program as text that [`Self::parse`] reads back.
    pub fn print(&self, program: &Program) -> String {
        self.print_from(program, 0)
    }

    fn print_from(&self, program: &Program, root: usize) -> String {
        let node = &program.nodes[root];
        let arguments: String = program
            .children(root)
            .map(|child| format!(" {}", self.print_from(program, child)))
            .collect();
        if arguments.is_empty() && constants(self, node) == 0 {
            self.label(node)
        } else {
            format!("({}{arguments})", self.label(node))
        }
    }
}
