//! The `search.archive` table: the grid of a search for diversity.

use dungbeetle_evolve::diversity::{Axis, Grid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, at_most, within};
use dungbeetle_task::search::Measure;

const KEY: &str = "search.archive";
/// By default a grid has up to this many cells.
const DEFAULT_CELLS: usize = 2500;
/// By default no axis has more than this many.
const DEFAULT_CELLS_PER_AXIS: usize = 50;
const MAX_CELLS: usize = 250_000;
const LARGEST_VALUE: f64 = 1e30;

/// The grid that behaviours are sorted into. It has an axis for each of `episode.measures`, or
/// without any, for the x and y at which the robot and the box end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArchiveSpec {
    /// How many intervals each axis has. By default 50, or fewer to keep the grid to 2,500 cells,
    /// and 2 for a measure that is true or false.
    pub cells: Option<Vec<usize>>,
    /// The [lowest, highest] of each axis. By default the values that its formula can take. A value
    /// beyond them counts to the nearest cell.
    pub ranges: Option<Vec<[f64; 2]>>,
    /// The fitness that an elite's share of the QD score is counted from. By default it is 0, or
    /// the study's lowest elite if that is negative. `cma-mae` also starts each cell's threshold
    /// there, and by default at its first generation's lowest fitness.
    pub min_fitness: Option<f64>,
}

impl ArchiveSpec {
    /// Fills in the defaults, and returns the grid. A problem that is no robot's has no `measures`,
    /// and must give the ranges.
    pub(super) fn resolve(&mut self, measures: &[Measure]) -> Checked<Grid> {
        let ranges = match self.ranges.take() {
            Some(ranges) => ranges,
            None => default_ranges(measures)?,
        };
        let axes = if measures.is_empty() {
            ranges.len().max(1)
        } else {
            measures.len()
        };
        check_count("ranges", ranges.len(), axes, measures)?;
        for (index, &[low, high]) in ranges.iter().enumerate() {
            if !(-LARGEST_VALUE <= low && low < high && high <= LARGEST_VALUE) {
                let message = format!("the range from {low} to {high} is empty, or not finite");
                return Err(Invalid::new(
                    &format!("{KEY}.ranges.{index}"),
                    message,
                    "write [lowest, highest]",
                ));
            }
        }
        let cells = self
            .cells
            .take()
            .unwrap_or_else(|| default_cells(axes, measures));
        check_count("cells", cells.len(), axes, measures)?;
        let mut total = 1;
        for (index, &count) in cells.iter().enumerate() {
            total *= within(&format!("{KEY}.cells.{index}"), count, 1..=MAX_CELLS)?;
            at_most(
                &format!("{KEY}.cells"),
                total,
                MAX_CELLS,
                "or more cells in the archive",
            )?;
        }
        if let Some(fitness) = self.min_fitness {
            within(
                &format!("{KEY}.min_fitness"),
                fitness,
                -LARGEST_VALUE..=LARGEST_VALUE,
            )?;
        }
        let axes = ranges
            .iter()
            .zip(&cells)
            .map(|(&range, &cells)| Axis { range, cells });
        let grid = Grid(axes.collect());
        self.ranges = Some(ranges);
        self.cells = Some(cells);
        Ok(grid)
    }
}

fn default_ranges(measures: &[Measure]) -> Checked<Vec<[f64; 2]>> {
    let refusal = |message: String| {
        let help = "give `search.archive.ranges`, with a [lowest, highest] for each measure";
        Invalid::new(KEY, message, help)
    };
    if measures.is_empty() {
        return Err(refusal(
            "the archive needs the ranges of the measures".into(),
        ));
    }
    let range = |measure: &Measure| {
        let unknown = || {
            refusal(format!(
                "the measure `{}` has no known range",
                measure.name.trim()
            ))
        };
        measure.range.ok_or_else(unknown)
    };
    measures.iter().map(range).collect()
}

fn default_cells(axes: usize, measures: &[Measure]) -> Vec<usize> {
    let with = |count: usize| {
        let is_flag = |axis: usize| measures.get(axis).is_some_and(|measure| measure.is_flag);
        (0..axes)
            .map(|axis| if is_flag(axis) { 2 } else { count })
            .collect::<Vec<_>>()
    };
    let fits =
        |cells: &Vec<usize>| cells.iter().copied().fold(1, usize::saturating_mul) <= DEFAULT_CELLS;
    (2..=DEFAULT_CELLS_PER_AXIS)
        .rev()
        .map(with)
        .find(fits)
        .unwrap_or_else(|| with(2))
}

fn check_count(name: &str, count: usize, axes: usize, measures: &[Measure]) -> Checked {
    if count == axes {
        return Ok(());
    }
    let names: Vec<_> = measures
        .iter()
        .map(|measure| format!("`{}`", measure.name.trim()))
        .collect();
    let help = if names.is_empty() {
        "give one for each measure".into()
    } else {
        format!(
            "give one for each of {}, or choose other `episode.measures`",
            names.join(", ")
        )
    };
    let message = format!("`{KEY}.{name}` has {count} entries, and the archive has {axes} axes");
    Err(Invalid::new(&format!("{KEY}.{name}"), message, help))
}
