//! Divides the space of behaviours into cells.

use serde::{Deserialize, Serialize};

/// One measure's range, cut into equal intervals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The lowest and the highest value. One beyond them counts to the nearest interval.
    pub range: [f64; 2],
    /// The number of intervals.
    pub cells: usize,
}

impl Axis {
    /// Returns where a value lies, from 0 at the range's low end to 1 at its high end.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        (value - low) / (high - low)
    }

    /// Returns the interval that a value counts to.
    pub fn cell(&self, value: f64) -> usize {
        ((self.share(value) * self.cells as f64) as usize).min(self.cells - 1)
    }
}

/// An axis for each measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Grid(pub Vec<Axis>);

impl Grid {
    /// Returns the number of cells.
    pub fn cells(&self) -> usize {
        self.0.iter().map(|axis| axis.cells).product()
    }

    /// Returns whether it has an axis for each measure, whose range holds that measure.
    pub(crate) fn contains(&self, measures: &[f64]) -> bool {
        let is_inside = |(axis, &value): (&Axis, &f64)| (0.0..=1.0).contains(&axis.share(value));
        self.0.len() == measures.len() && self.0.iter().zip(measures).all(is_inside)
    }

    /// Returns the number of the cell that holds a behaviour. The last axis runs fastest.
    pub fn cell(&self, measures: &[f64]) -> usize {
        let axes = self.0.iter().zip(measures);
        axes.fold(0, |cell, (axis, &value)| {
            cell * axis.cells + axis.cell(value)
        })
    }
}
