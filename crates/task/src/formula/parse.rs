//! The syntax of a formula. From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`, `*
//! /`, a sign, `^`.

use std::ops::Range;

use winnow::ascii::{digit1, float};
use winnow::combinator::{
    Infix, Prefix, alt, cut_err, delimited, expression, opt, peek, preceded, separated, terminated,
};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, ModalResult, Parser};

use super::code::Binary;
use super::error::FormulaError;

/// Together these bound every recursion over a formula.
pub const MAX_BRACKETS: usize = 64;
pub const MAX_OPERATORS: usize = 1000;

type Input<'a> = LocatingSlice<&'a str>;

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Number(f32),
    /// With its index, if it has one.
    Name(String, Option<usize>),
    Call(String, Vec<Expression>),
    Bracketed(Box<Expression>),
    Negated(Box<Expression>),
    Not(Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
}

pub(super) fn parse(text: &str) -> Result<Expression, FormulaError> {
    let mut depth = 0usize;
    for (place, bracket) in text.match_indices(['(', ')']) {
        depth = if bracket == "(" {
            depth + 1
        } else {
            depth.saturating_sub(1)
        };
        if depth > MAX_BRACKETS {
            return Err(FormulaError::new(
                &(place..place + 1),
                "the formula is nested too deeply",
                format!("the limit is {MAX_BRACKETS} brackets"),
            ));
        }
    }
    let words = ["and", "or", "not"].map(|word| text.matches(word).count());
    if text
        .matches(['+', '-', '*', '/', '^', '<', '>', '=', ','])
        .count()
        + words.iter().sum::<usize>()
        > MAX_OPERATORS
    {
        return Err(FormulaError::new(
            &(0..0),
            "the formula is too long",
            format!("the limit is {MAX_OPERATORS} operators"),
        ));
    }
    formula.parse(LocatingSlice::new(text)).map_err(|error| {
        let expected = error.inner().context().find_map(|context| {
            if let StrContext::Label(label) = context {
                Some(*label)
            } else {
                None
            }
        });
        let found = text[error.offset()..].chars().next();
        let span = error.offset()..error.offset() + found.map_or(0, char::len_utf8);
        let message = found.map_or("the formula ends too soon".into(), |found| {
            format!("unexpected `{found}` in the formula")
        });
        let help = match found {
            Some('=') => "compare with `==`".into(),
            Some('&' | '|' | '!') => "write `and`, `or` and `not`".into(),
            _ => format!(
                "expected {}",
                expected.unwrap_or("an operator, such as + or *")
            ),
        };
        FormulaError::new(&span, message, help)
    })
}

/// Skips white space, including the no-break space that comes with text copied from a page.
fn space<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    take_while(0.., char::is_whitespace).parse_next(input)
}

fn word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    (
        one_of(|letter: char| letter.is_ascii_alphabetic()),
        take_while(0.., |letter: char| {
            letter.is_ascii_alphanumeric() || letter == '_'
        }),
    )
        .take()
        .parse_next(input)
}

fn keyword<'a>(wanted: &'static str) -> impl Parser<Input<'a>, &'a str, ErrMode<ContextError>> {
    word.verify(move |word: &str| word == wanted)
}

fn closing<'a>(
    bracket: char,
    label: &'static str,
) -> impl Parser<Input<'a>, char, ErrMode<ContextError>> {
    preceded(space, cut_err(bracket.context(StrContext::Label(label))))
}

fn operand(input: &mut Input) -> ModalResult<Expression> {
    let number = preceded(peek(one_of(('0'..='9', '.'))), float).map(Form::Number);
    let arguments = delimited(
        (space, '('),
        separated(1.., formula, ','),
        closing(')', "`,` or `)`"),
    );
    let position = cut_err(
        digit1
            .parse_to()
            .context(StrContext::Label("a whole number")),
    );
    let index = delimited((space, '[', space), position, closing(']', "`]`"));
    let name = word.verify(|word: &str| !["and", "or", "not"].contains(&word));
    let named = (name, opt(arguments), opt(index)).verify_map(|(name, arguments, index)| {
        match (arguments, index) {
            (Some(arguments), None) => Some(Form::Call(name.into(), arguments)),
            (None, index) => Some(Form::Name(name.into(), index)),
            _ => None,
        }
    });
    let bracketed =
        delimited('(', formula, closing(')', "`)`")).map(|inner| Form::Bracketed(inner.into()));
    let form =
        alt((number, named, bracketed)).context(StrContext::Label("a number, a name or `(`"));
    delimited(
        space,
        form.with_span()
            .map(|(form, span)| Expression { span, form }),
        space,
    )
    .parse_next(input)
}

macro_rules! infix {
    ($side:ident $power:literal $operator:ident) => {
        Infix::$side($power, |_, a: Expression, b: Expression| {
            Ok(Expression {
                span: a.span.start..b.span.end,
                form: Form::Binary(Binary::$operator, [a, b].into()),
            })
        })
    };
}

fn formula(input: &mut Input) -> ModalResult<Expression> {
    let prefix = alt((
        '-'.value(Prefix(13, |_, a: Expression| {
            Ok(Expression {
                span: a.span.clone(),
                form: Form::Negated(a.into()),
            })
        })),
        '+'.value(Prefix(13, |_, a| Ok(a))),
        keyword("not").value(Prefix(5, |_, a: Expression| {
            Ok(Expression {
                span: a.span.clone(),
                form: Form::Not(a.into()),
            })
        })),
    ));
    let logic = alt((
        keyword("or").value(infix!(Left 1 Or)),
        keyword("and").value(infix!(Left 3 And)),
    ));
    let comparison = alt((
        "<=".value(infix!(Left 7 AtMost)),
        ">=".value(infix!(Left 7 AtLeast)),
        "==".value(infix!(Left 7 Equal)),
        "!=".value(infix!(Left 7 Unequal)),
        '<'.value(infix!(Left 7 Less)),
        '>'.value(infix!(Left 7 Greater)),
    ));
    let arithmetic = alt((
        alt(("^", "**")).value(infix!(Right 15 Power)),
        '+'.value(infix!(Left 9 Add)),
        '-'.value(infix!(Left 9 Subtract)),
        '*'.value(infix!(Left 11 Multiply)),
        '/'.value(infix!(Left 11 Divide)),
    ));
    let infix = terminated(alt((logic, comparison, arithmetic)), space);
    cut_err(
        expression(operand)
            .prefix(delimited(space, prefix, space))
            .infix(infix),
    )
    .parse_next(input)
}
