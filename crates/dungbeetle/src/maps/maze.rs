//! The maze files of the novelty-search literature (Lehman and Stanley): a header, then `x1 y1 x2 y2` per wall.
//!
//! The header is the wall count, the start, its heading and the goal. In the longer form a flag and a number of
//! steps come before, and a point of interest after. `#` starts a comment. The y axis points down.

use dungbeetle_sim::geometry::bounds;

use super::{Fault, Map};

pub(super) fn parse(text: &str, mm_per_unit: f64) -> Result<Map, Fault> {
    let mut numbers = Vec::new();
    for (line, text) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        for word in text.split('#').next().unwrap_or_default().split_whitespace() {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            numbers.push(number.ok_or_else(|| format!("line {}: `{:.40}` is not a number", line + 1, word))?);
        }
    }
    let fits = |&(first, length): &(usize, usize)| {
        numbers.get(first).is_some_and(|&walls| {
            walls >= 1.0 && length as f64 + 4.0 * walls == numbers.len() as f64 && walls.fract() == 0.0
        })
    };
    let Some((first, length)) = [(0, 6), (2, 10)].into_iter().find(fits) else {
        return Err(format!(
            "its {} numbers are not a header of 6 or 10 and then 4 for each wall that the header counts. Is it cut short?",
            numbers.len()
        ));
    };
    let (header, ends) = (&numbers[first..], numbers[length..].as_chunks::<2>().0);
    let [low, high] = bounds(ends.iter().copied());
    let upright = |[x, y]: [f64; 2]| [x * mm_per_unit, (low[1] + high[1] - y) * mm_per_unit];
    let [x, y] = upright([header[1], header[2]]);
    Ok(Map {
        origin: low.map(|part| part * mm_per_unit),
        size: [0, 1].map(|axis| (high[axis] - low[axis]) * mm_per_unit),
        walls: ends.as_chunks::<2>().0.iter().filter(|[a, b]| a != b).map(|wall| wall.map(upright)).collect(),
        start: Some([x, y, 0.0 - header[3]]),
        goal: Some(upright([header[4], header[5]])),
        ..Map::default()
    })
}
