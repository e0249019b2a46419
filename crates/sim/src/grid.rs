//! The spatial index: for each square cell, the capsules within reach of any point in it.

use crate::geometry::{Point, Segment};

/// Bounds the index's memory in very large worlds, where cells grow instead.
const MAX_CELLS: f64 = 4e6;
const MAX_ENTRIES: f64 = 1.6e7;
/// The limit on entries is never below this many for each capsule, which large cells can always
/// meet.
const MIN_ENTRIES_PER_CAPSULE: f64 = 4.0;
/// Cells grow by this factor until the entries fit.
const CELL_GROWTH: f64 = 1.5;
/// Covers the rounding of a lane's position to its cell.
const MARGIN_MM: f64 = 1.0;
/// Marks a cell that is in no region yet.
const NO_REGION: u32 = u32::MAX;

/// A uniform grid over a rectangle. It names each capsule by its position in the indexed list.
#[derive(Debug)]
pub(crate) struct Grid {
    origin: Point,
    cells_per_mm: f64,
    columns: usize,
    rows: usize,
    /// Cell `c` lists `members[starts[c]..starts[c + 1]]`, in ascending order.
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grid {
    /// Indexes `capsules`, each a segment and how far it reaches, over a rectangle.
    pub fn new(origin: Point, size: Point, cell_mm: f64, capsules: &[(Segment, f64)]) -> Self {
        let cell_mm = if capsules.is_empty() {
            size[0].max(size[1])
        } else {
            cell_mm
        };
        let mut cell_mm = cell_mm.max((size[0] * size[1] / MAX_CELLS).sqrt());
        let entries = |cell_mm: f64, (segment, reach): &(Segment, f64)| {
            let width = 2.0 * reach / cell_mm + 1.0;
            ((segment.length() / cell_mm + width) * width)
                .min((size[0] / cell_mm + 1.0) * (size[1] / cell_mm + 1.0))
        };
        let max_entries = MAX_ENTRIES.max(MIN_ENTRIES_PER_CAPSULE * capsules.len() as f64);
        while capsules
            .iter()
            .map(|capsule| entries(cell_mm, capsule))
            .sum::<f64>()
            > max_entries
        {
            cell_mm *= CELL_GROWTH;
        }
        let [columns, rows] = size.map(|side| (side / cell_mm).ceil().max(1.0) as usize);
        let mut pairs = Vec::new();
        for (index, (segment, reach)) in capsules.iter().enumerate() {
            let in_cells = |point: Point| [0, 1].map(|axis| (point[axis] - origin[axis]) / cell_mm);
            let segment = Segment {
                from: in_cells(segment.from),
                to: in_cells(segment.to),
            };

            let cells = cells_near(segment, (reach + MARGIN_MM) / cell_mm, [columns, rows]);
            pairs.extend(cells.map(|cell| (cell as u32, index as u32)));
        }
        pairs.sort_unstable();
        let mut starts = vec![0; columns * rows + 1];
        pairs
            .iter()
            .for_each(|&(cell, _)| starts[cell as usize + 1] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        Self {
            origin,
            cells_per_mm: 1.0 / cell_mm,
            columns,
            rows,
            starts,
            members: pairs.into_iter().map(|(_, index)| index).collect(),
        }
    }

    #[inline]
    fn members(&self, cell: usize) -> &[u32] {
        &self.members[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    #[inline]
    fn cell_at(&self, point: Point) -> usize {
        let index = |axis: usize, count: usize| {
            (((point[axis] - self.origin[axis]) * self.cells_per_mm) as u32 as usize).min(count - 1)
        };
        index(1, self.rows) * self.columns + index(0, self.columns)
    }

    /// Returns the list of the cell that holds a point.
    #[inline]
    pub fn near(&self, point: Point) -> &[u32] {
        self.members(self.cell_at(point))
    }

    /// The lists of all cells within `reach_mm` of a point. A capsule may come more than once.
    pub fn within(&self, point: Point, reach_mm: f64) -> impl Iterator<Item = u32> {
        let point = [0, 1].map(|axis| (point[axis] - self.origin[axis]) * self.cells_per_mm);
        let cells = cells_near(
            Segment {
                from: point,
                to: point,
            },
            reach_mm * self.cells_per_mm,
            [self.columns, self.rows],
        );
        cells.flat_map(|cell| self.members(cell)).copied()
    }

    pub fn longest_list(&self) -> usize {
        self.starts
            .windows(2)
            .map(|ends| ends[1] - ends[0])
            .max()
            .unwrap_or(0) as usize
    }
}

/// A grid whose neighbouring cells with the same list are joined into rectangles.
#[derive(Debug)]
pub(crate) struct Regions {
    grid: Grid,
    /// For each cell, its region.
    owners: Vec<u32>,
    /// For each region, its lowest corner and its highest. Those on the world's border have no end.
    corners: Vec<[[f32; 2]; 2]>,
}

impl Regions {
    pub fn new(grid: Grid) -> Self {
        let Grid { columns, rows, .. } = grid;
        let mut owners = vec![NO_REGION; columns * rows];
        let mut corners = Vec::new();
        let edge = |axis: usize, line: usize| match line {
            0 => f32::MIN,
            _ if line == [columns, rows][axis] => f32::MAX,
            _ => (grid.origin[axis] + line as f64 / grid.cells_per_mm) as f32,
        };
        for cell in 0..owners.len() {
            if owners[cell] != NO_REGION {
                continue;
            }
            // Grow a rectangle from this cell: first to the right, and then upward.
            let joins = |other: usize| {
                owners[other] == NO_REGION && grid.members(other) == grid.members(cell)
            };
            let column = cell % columns;
            let row = cell / columns;
            let width = (cell..cell - column + columns)
                .take_while(|&other| joins(other))
                .count();
            let strip = |up: usize| cell + up * columns..cell + up * columns + width;
            let height = (0..rows - row)
                .take_while(|&up| strip(up).all(joins))
                .count();
            (0..height).for_each(|up| owners[strip(up)].fill(corners.len() as u32));
            corners.push([
                [edge(0, column), edge(1, row)],
                [edge(0, column + width), edge(1, row + height)],
            ]);
        }
        Self {
            grid,
            owners,
            corners,
        }
    }

    /// The corners of the region around a point, and its list.
    pub fn around(&self, point: [f32; 2]) -> ([[f32; 2]; 2], &[u32]) {
        let cell = self.grid.cell_at(point.map(f64::from));
        (
            self.corners[self.owners[cell] as usize],
            self.grid.members(cell),
        )
    }
}

/// Returns the cells within `reach` of a segment, with all lengths in cells. It goes row by row, so
/// that a long diagonal costs its length and not the area of its bounding box.
pub(crate) fn cells_near(
    segment: Segment,
    reach: f64,
    [columns, rows]: [usize; 2],
) -> impl Iterator<Item = usize> {
    let range = move |a: f64, b: f64, count: usize| {
        (a.min(b) - reach) as usize..((a.max(b) + reach + 1.0) as usize).min(count)
    };
    let Segment { from, to } = segment;
    range(from[1], to[1], rows).flat_map(move |row| {
        let x_at =
            |y: f64| segment.point_at(((y - from[1]) / (to[1] - from[1])).clamp(0.0, 1.0))[0];
        let [a, b] = if from[1] == to[1] {
            [from[0], to[0]]
        } else {
            [x_at(row as f64 - reach), x_at(row as f64 + 1.0 + reach)]
        };
        range(a, b, columns)
            .filter(move |&column| {
                let centre = [column as f64 + 0.5, row as f64 + 0.5];
                segment.distance_to(centre) <= reach + std::f64::consts::FRAC_1_SQRT_2
            })
            .map(move |column| row * columns + column)
    })
}
