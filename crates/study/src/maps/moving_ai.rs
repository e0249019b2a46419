//! The grids of the Moving AI Lab's pathfinding benchmarks: `type`, `height`, `width` and `map`,
//! each on a line, and then a character for each cell, from the top row down.

use dungbeetle_task::map::Map;

use super::common::{Fault, lines};
use dungbeetle_trace::Raster;

/// Ground and swamp. Water cannot be entered from them.
const PASSABLE: &str = ".GS";
const IMPASSABLE: &str = "@OTW";
/// With one pixel a cell, tracing would round off single cells and steps.
const PIXELS_PER_CELL: usize = 2;

pub(super) fn recognises(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .is_some_and(|word| word.eq_ignore_ascii_case("type"))
}

pub(super) fn parse(text: &str, mm_per_cell: Option<f64>) -> Result<Map, Fault> {
    let lines: Vec<_> = lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.is_empty())
        .collect();
    let end = lines
        .iter()
        .position(|(_, line)| line.eq_ignore_ascii_case("map"));
    let (header, rows) =
        lines.split_at(end.ok_or("it is no MovingAI grid, since no line says `map`")? + 1);
    let side = |name: &str| {
        let mut entries = header
            .iter()
            .filter_map(|(_, line)| line.split_once(char::is_whitespace));
        let value = entries.find(|(key, _)| key.eq_ignore_ascii_case(name));
        let side = value
            .and_then(|(_, value)| value.trim().parse::<usize>().ok())
            .filter(|&side| side > 0);
        side.ok_or(format!(
            "its header needs `{name}` and a whole number above 0"
        ))
    };
    let width = side("width")?;
    let height = side("height")?;
    if rows.len() != height {
        let guess = if rows.len() < height {
            ". Is it cut short?"
        } else {
            ""
        };
        return Err(format!(
            "it has {} rows, and its header says {height}{guess}",
            rows.len()
        ));
    }
    let mut free = Vec::new();
    for (number, row) in rows {
        let is_known = |cell: char| PASSABLE.contains(cell) || IMPASSABLE.contains(cell);
        if let Some(cell) = row.chars().find(|&cell| !is_known(cell)) {
            return Err(format!(
                "line {number}: {cell:?} is no terrain. Use `{PASSABLE}` for floor and \
                 `{IMPASSABLE}` for walls"
            ));
        }
        if row.len() != width {
            return Err(format!(
                "line {number} has {} cells, and the header says {width}",
                row.len()
            ));
        }
        for _ in 0..PIXELS_PER_CELL {
            free.extend(
                row.chars()
                    .flat_map(|cell| [PASSABLE.contains(cell); PIXELS_PER_CELL]),
            );
        }
    }
    let scale = mm_per_cell
        .ok_or("a MovingAI grid has no scale: add `mm_per_unit`, the side of a cell in mm")?;
    let raster = Raster {
        width: width * PIXELS_PER_CELL,
        height: height * PIXELS_PER_CELL,
        free,
    };
    raster.into_map(scale / PIXELS_PER_CELL as f64, [0.0; 3])
}
