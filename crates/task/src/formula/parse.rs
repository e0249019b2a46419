//! The syntax of a formula. From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`, `*
//! /`, a sign, `^`.

use std::ops::Range;

use winnow::ascii::{digit1, float};
use winnow::combinator::{
    Infix, Prefix, alt, cut_err, delimited, expression, opt, peek, preceded, separated,
    separated_pair, terminated,
};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, ModalResult, Parser};

use super::code::Binary;
use super::error::FormulaError;

/// Together these bound every recursion over a formula.
const MAX_BRACKETS: usize = 64;
const MAX_OPERATORS: usize = 1000;

pub(super) const KEYWORDS: [&str; 3] = ["and", "or", "not"];

// How tightly each kind of operator binds.
const OR: i64 = 1;
const AND: i64 = 3;
const NOT: i64 = 5;
const COMPARISON: i64 = 7;
const SUM: i64 = 9;
const PRODUCT: i64 = 11;
const SIGN: i64 = 13;
const POWER: i64 = 15;

type Input<'a> = LocatingSlice<&'a str>;

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Number(f32),
    /// A name, with its index if it has one.
    Name(String, Option<usize>),
    Call(String, Vec<Expression>),
    Bracketed(Box<Expression>),
    /// A place, written as its x and its y.
    Place(Box<[Expression; 2]>),
    Power(Box<[Expression; 2]>),
    Negated(Box<Expression>),
    Not(Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
}

pub(super) fn parse(text: &str) -> Result<Expression, FormulaError> {
    check_depth(text)?;
    check_length(text)?;
    formula
        .parse(LocatingSlice::new(text))
        .map_err(|error| syntax_error(text, error.offset(), error.inner()))
}

fn check_depth(text: &str) -> Result<(), FormulaError> {
    let mut depth = 0usize;
    for (place, bracket) in text.match_indices(['(', ')', '[', ']']) {
        depth = if matches!(bracket, "(" | "[") {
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
    Ok(())
}

fn check_length(text: &str) -> Result<(), FormulaError> {
    let symbols = text
        .matches(['+', '-', '*', '/', '^', '<', '>', '=', ','])
        .count();
    let keywords: usize = KEYWORDS.iter().map(|word| text.matches(word).count()).sum();
    if symbols + keywords > MAX_OPERATORS {
        return Err(FormulaError::new(
            &(0..0),
            "the formula is too long",
            format!("the limit is {MAX_OPERATORS} operators"),
        ));
    }
    Ok(())
}

/// Explains why parsing stopped at this byte of the text.
fn syntax_error(text: &str, offset: usize, error: &ContextError) -> FormulaError {
    let expected = error.context().find_map(|context| match context {
        StrContext::Label(label) => Some(*label),
        _ => None,
    });
    let found = text[offset..].chars().next();
    let span = offset..offset + found.map_or(0, char::len_utf8);
    let message = match found {
        Some(found) => format!("unexpected `{found}` in the formula"),
        None => "the formula ends too soon".into(),
    };
    let help = match found {
        Some('=') => "compare with `==`".into(),
        Some('&' | '|' | '!') => "write `and`, `or` and `not`".into(),
        _ => format!(
            "expected {}",
            expected.unwrap_or("an operator, such as + or *")
        ),
    };
    FormulaError::new(&span, message, help)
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
    let name = word.verify(|word: &str| !KEYWORDS.contains(&word));
    let named = (name, opt(arguments), opt(index)).verify_map(|(name, arguments, index)| {
        match (arguments, index) {
            (Some(arguments), None) => Some(Form::Call(name.into(), arguments)),
            (None, index) => Some(Form::Name(name.into(), index)),
            _ => None,
        }
    });
    let bracketed =
        delimited('(', formula, closing(')', "`)`")).map(|inner| Form::Bracketed(inner.into()));
    let coordinates = separated_pair(formula, closing(',', "`,` and the place's y"), formula);
    let place =
        delimited('[', coordinates, closing(']', "`]`")).map(|(x, y)| Form::Place([x, y].into()));
    let form = alt((number, named, bracketed, place))
        .context(StrContext::Label("a number, a name or `(`"));
    delimited(
        space,
        form.with_span()
            .map(|(form, span)| Expression { span, form }),
        space,
    )
    .parse_next(input)
}

macro_rules! infix {
    ($side:ident $power:ident $operator:ident) => {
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
        '-'.value(Prefix(SIGN, |_, a: Expression| {
            Ok(Expression {
                span: a.span.clone(),
                form: Form::Negated(a.into()),
            })
        })),
        '+'.value(Prefix(SIGN, |_, a| Ok(a))),
        keyword("not").value(Prefix(NOT, |_, a: Expression| {
            Ok(Expression {
                span: a.span.clone(),
                form: Form::Not(a.into()),
            })
        })),
    ));
    let logic = alt((
        keyword("or").value(infix!(Left OR Or)),
        keyword("and").value(infix!(Left AND And)),
    ));
    let comparison = alt((
        "<=".value(infix!(Left COMPARISON AtMost)),
        ">=".value(infix!(Left COMPARISON AtLeast)),
        "==".value(infix!(Left COMPARISON Equal)),
        "!=".value(infix!(Left COMPARISON Unequal)),
        '<'.value(infix!(Left COMPARISON Less)),
        '>'.value(infix!(Left COMPARISON Greater)),
    ));
    let arithmetic = alt((
        alt(("^", "**")).value(Infix::Right(POWER, |_, a: Expression, b: Expression| {
            Ok(Expression {
                span: a.span.start..b.span.end,
                form: Form::Power([a, b].into()),
            })
        })),
        '+'.value(infix!(Left SUM Add)),
        '-'.value(infix!(Left SUM Subtract)),
        '*'.value(infix!(Left PRODUCT Multiply)),
        '/'.value(infix!(Left PRODUCT Divide)),
    ));
    let infix = terminated(alt((logic, comparison, arithmetic)), space);
    cut_err(
        expression(operand)
            .prefix(delimited(space, prefix, space))
            .infix(infix),
    )
    .parse_next(input)
}
