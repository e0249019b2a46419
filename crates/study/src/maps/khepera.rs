//! The `.world` files of Olivier Michel's Khepera Simulator: seven lines of editor state, a bitmap
//! of 500 x 500 pixels in hexadecimal words, and a list of objects. The world is 1000 mm square,
//! with y down.

use dungbeetle_task::map::Map;

use super::common::Fault;
use dungbeetle_trace::Raster;

const SIDE: usize = 500;
const WORDS: usize = SIDE.div_ceil(32) * SIDE;
const LIT_LAMP: f64 = 1.0;

pub(super) fn parse(text: &str, scale: f64) -> Result<Map, Fault> {
    let lines = text
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty())
        .skip(7);
    let fields: Vec<_> = lines
        .flat_map(|line| line.split(','))
        .map(str::trim)
        .filter(|field| !field.is_empty())
        .collect();
    let Some((words, objects)) = fields.split_at_checked(WORDS) else {
        return Err(format!(
            "its bitmap has {} of {WORDS} words. It is cut short, or no Khepera Simulator world",
            fields.len()
        ));
    };
    // On 64-bit machines the simulator wrote each word with its sign extended.
    let word = |text: &&str| {
        u64::from_str_radix(text, 16)
            .map(|word| word as u32)
            .map_err(|_| format!("`{text:.40}` in its bitmap is not hexadecimal"))
    };
    let words = words.iter().map(word).collect::<Result<Vec<_>, _>>()?;
    let free = (0..SIDE * SIDE)
        .map(|pixel| (pixel % SIDE, pixel / SIDE))
        .map(|(x, y)| words[x / 32 * SIDE + y] >> (x % 32) & 1 == 0);
    let mut map = Raster {
        width: SIDE,
        height: SIDE,
        free: free.collect(),
    }
    .into_map(2.0 * scale, [0.0; 3])?;

    let number = |text: &&str| {
        text.parse::<f64>()
            .map_err(|_| format!("`{text:.40}` in its list of objects is not a number"))
    };
    let numbers = objects.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    // Each object is its type, x, y, an angle, and whether another follows.
    let (objects, rest) = numbers.as_chunks::<5>();
    if !rest.is_empty()
        || objects
            .last()
            .map_or(text.trim_start().starts_with('1'), |last| last[4] != 0.0)
    {
        return Err("its list of objects is cut short".into());
    }
    map.lights = objects
        .iter()
        .filter(|object| object[0] == LIT_LAMP)
        .map(|object| [object[1] * scale, (1000.0 - object[2]) * scale])
        .collect();
    Ok(map)
}
