//! The maze files of the novelty-search literature (Lehman and Stanley): a header, then
//! `x1 y1 x2 y2` for each wall.
//!
//! The header is the wall count, the start, its heading and the goal. In longer forms a flag, a
//! number of steps or both come before, and a point of interest may come after. `#` starts a
//! comment. The y axis points down.

use std::ops::Range;

use dungbeetle_sim::geometry::bounds;
use dungbeetle_task::map::Map;

use super::common::{Fault, lines};

/// Where the wall count stands in a header, and how many numbers the header has.
type Layout = (usize, usize);

/// The two layouts that the authors' own programs read.
const USUAL: [Layout; 2] = [(0, 6), (2, 10)];
const OTHERS: [Layout; 4] = [(1, 7), (0, 8), (2, 8), (1, 9)];

/// Finds the layout that fits the numbers. `spans` says which of them each line holds.
fn layout(numbers: &[f64], spans: &[Range<usize>]) -> Result<Layout, Fault> {
    let fits = |&(first, length): &Layout| {
        let adds_up = |walls: &f64| {
            *walls >= 1.0
                && walls.fract() == 0.0
                && length as f64 + 4.0 * walls == numbers.len() as f64
        };
        // A file that has lost its last numbers adds up under a shorter header, but then its walls
        // straddle lines.
        let straddles = |span: &Range<usize>| {
            span.len() == 4 && span.start >= length && !(span.start - length).is_multiple_of(4)
        };
        let ends_badly = spans.iter().rev().nth(1).is_some_and(straddles);
        numbers.get(first).is_some_and(adds_up) && !ends_badly
    };
    let mut fitting: Vec<_> = USUAL
        .into_iter()
        .find(fits)
        .into_iter()
        .chain(OTHERS.into_iter().filter(fits))
        .collect();
    let stands_alone = |&(first, _): &Layout| spans.contains(&(first..first + 1));
    if fitting.iter().any(stands_alone) {
        fitting.retain(stands_alone);
    }
    match fitting[..] {
        [layout] => Ok(layout),
        [(first, length), (second, _), ..] => Err(format!(
            "its header of {length} numbers is ambiguous: the wall count could be number {} or \
             number {}. Put the count on a line of its own",
            first + 1,
            second + 1
        )),
        [] if numbers.is_empty() => Err("it is empty".into()),
        [] => Err(format!(
            "its {} numbers are not a header of 6 to 10 and then 4 for each wall that the header \
             counts. Either the count is wrong, or the file is cut short",
            numbers.len()
        )),
    }
}

pub(super) fn parse(text: &str, mm_per_unit: f64) -> Result<Map, Fault> {
    let mut numbers = Vec::new();
    let mut spans = Vec::new();
    for (line, text) in lines(text) {
        let start = numbers.len();
        for word in text
            .split('#')
            .next()
            .unwrap_or_default()
            .split_whitespace()
        {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            numbers
                .push(number.ok_or_else(|| format!("line {line}: `{word:.40}` is not a number"))?);
        }
        if numbers.len() > start {
            spans.push(start..numbers.len());
        }
    }
    let (first, length) = layout(&numbers, &spans)?;
    let header = &numbers[first..];
    let (ends, _) = numbers[length..].as_chunks::<2>();

    let [low, high] = bounds(ends.iter().copied());
    let upright = |[x, y]: [f64; 2]| [x * mm_per_unit, (low[1] + high[1] - y) * mm_per_unit];
    let [x, y] = upright([header[1], header[2]]);
    Ok(Map {
        origin: low.map(|part| part * mm_per_unit),
        size: [0, 1].map(|axis| (high[axis] - low[axis]) * mm_per_unit),
        walls: ends
            .as_chunks::<2>()
            .0
            .iter()
            .filter(|[a, b]| a != b)
            .map(|wall| wall.map(upright))
            .collect(),
        start: Some([x, y, 0.0 - header[3]]),
        goal: Some(upright([header[4], header[5]])),
        ..Map::default()
    })
}
