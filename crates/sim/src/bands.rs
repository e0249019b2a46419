//! A one-dimensional index of intervals.

/// Bounds the index's memory. Where intervals are long, the bands grow wider instead.
const MAX_ENTRIES: usize = 4_000_000;
const MAX_BANDS: usize = 8192;

/// Cuts an axis into bands of equal width, and lists the intervals that reach into each.
#[derive(Debug)]
pub struct Bands {
    low: f64,
    bands_per_mm: f64,
    members: Vec<Vec<u32>>,
}

impl Bands {
    /// Indexes intervals, each given by its two ends in either order.
    pub fn new(intervals: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let low = intervals.clone().flatten().fold(f64::MAX, f64::min);
        let high = intervals.clone().flatten().fold(f64::MIN, f64::max);
        let width = (high - low).max(1.0);
        let widths_covered = intervals.clone().map(|[a, b]| (a - b).abs()).sum::<f64>() / width;
        let affordable = (MAX_ENTRIES as f64 / widths_covered.max(1.0)) as usize;
        let count = affordable
            .min(intervals.clone().count())
            .clamp(1, MAX_BANDS);
        let mut bands = Self {
            low,
            bands_per_mm: count as f64 / width,
            members: vec![Vec::new(); count],
        };
        for (index, [a, b]) in intervals.enumerate() {
            for band in bands.band(a.min(b))..=bands.band(a.max(b)) {
                bands.members[band].push(index as u32);
            }
        }
        bands
    }

    /// The positions of all intervals that hold `coordinate`, and of some that are near it.
    pub fn near(&self, coordinate: f64) -> impl Iterator<Item = usize> {
        self.members[self.band(coordinate)]
            .iter()
            .map(|&index| index as usize)
    }

    fn band(&self, coordinate: f64) -> usize {
        (((coordinate - self.low) * self.bands_per_mm) as usize).min(self.members.len() - 1)
    }
}
