//! `coverage(...)`: which cells of a grid the robot's centre has been in.

use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{LANES, Lanes, LocalFrame, World};

/// A cell can be reached if the robot can get to one of this many by this many points in it.
const PROBES_PER_SIDE: usize = 5;

/// Square cells over all scenes, from their bottom left corner on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellGrid {
    origin: Point,
    /// The origin in the simulator's frame.
    local_origin: Point,
    cell_mm: f64,
    counts: [usize; 2],
}

impl CellGrid {
    pub fn new(worlds: &[World], frame: LocalFrame, cell_mm: f64) -> Self {
        let corners = |world: &World| {
            [
                world.origin,
                [0, 1].map(|axis| world.origin[axis] + world.size[axis]),
            ]
        };
        let [low, high] = bounds(worlds.iter().flat_map(corners));
        Self {
            origin: low,
            local_origin: frame.local(low),
            cell_mm,
            counts: [0, 1]
                .map(|axis| ((high[axis] - low[axis]) / cell_mm).ceil().max(1.0) as usize),
        }
    }

    pub fn cells(&self) -> usize {
        self.counts[0].saturating_mul(self.counts[1])
    }

    /// Counts the cells that have a point which `is_reachable`.
    pub fn count_reachable(&self, is_reachable: impl Fn(Point) -> bool) -> usize {
        let has_reachable_point = |&cell: &usize| {
            let corner = [cell % self.counts[0], cell / self.counts[0]];
            (0..PROBES_PER_SIDE * PROBES_PER_SIDE).any(|probe| {
                let steps = [probe % PROBES_PER_SIDE, probe / PROBES_PER_SIDE];
                let in_cells = |axis: usize| {
                    corner[axis] as f64 + (steps[axis] as f64 + 0.5) / PROBES_PER_SIDE as f64
                };
                is_reachable([0, 1].map(|axis| self.origin[axis] + in_cells(axis) * self.cell_mm))
            })
        };
        (0..self.cells()).filter(has_reachable_point).count()
    }

    fn cell_at(&self, point: [f32; 2]) -> usize {
        let index = |axis: usize| {
            let cells = (f64::from(point[axis]) - self.local_origin[axis]) / self.cell_mm;
            (cells as u32 as usize).min(self.counts[axis] - 1)
        };
        index(1) * self.counts[0] + index(0)
    }
}

/// The cells of one grid that each lane's robot has visited.
#[derive(Clone, Debug)]
pub(super) struct Visits {
    grid: CellGrid,
    /// For each cell, a bit for each lane.
    lanes_by_cell: Vec<u32>,
    /// Each lane's cells, so that a new episode need not clear the whole grid.
    cells_by_lane: [Vec<usize>; LANES],
    /// Where each robot was after its last step.
    last: [[f32; 2]; LANES],
    pub counts: Lanes,
}

impl Visits {
    pub fn new(grid: CellGrid) -> Self {
        Self {
            grid,
            lanes_by_cell: vec![0; grid.cells()],
            cells_by_lane: Default::default(),
            last: [[0.0; 2]; LANES],
            counts: Lanes::default(),
        }
    }

    /// Begins an episode at a point of the simulator's frame.
    pub fn begin(&mut self, lane: usize, point: [f32; 2]) {
        for cell in self.cells_by_lane[lane].drain(..) {
            self.lanes_by_cell[cell] &= !(1 << lane);
        }
        self.last[lane] = point;
        self.mark(lane, point);
    }

    /// Takes a robot's place after a step. A step that is longer than a cell also visits the cells
    /// on its way.
    pub fn visit(&mut self, lane: usize, point: [f32; 2]) {
        let from = std::mem::replace(&mut self.last[lane], point);
        let way = [point[0] - from[0], point[1] - from[1]];
        let cells = way[0].abs().max(way[1].abs()) / self.grid.cell_mm as f32;
        let parts = (cells as usize).min(self.grid.cells()) + 1;
        for part in 1..parts {
            let share = part as f32 / parts as f32;
            self.mark(lane, [0, 1].map(|axis| from[axis] + share * way[axis]));
        }
        self.mark(lane, point);
    }

    fn mark(&mut self, lane: usize, point: [f32; 2]) {
        let cell = self.grid.cell_at(point);
        if self.lanes_by_cell[cell] >> lane & 1 == 0 {
            self.lanes_by_cell[cell] |= 1 << lane;
            self.cells_by_lane[lane].push(cell);
            self.counts[lane] = self.cells_by_lane[lane].len() as f32;
        }
    }
}
