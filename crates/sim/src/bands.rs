//! An index of things by the stretch of one axis that each covers.

/// Bounds the index's memory where things are long, and bands grow instead.
const MAX_ENTRIES: usize = 4_000_000;
const MAX_BANDS: usize = 8192;

/// Parallel bands of equal width, each with the things that reach into it.
#[derive(Debug)]
pub struct Bands {
    low: f64,
    bands_per_mm: f64,
    members: Vec<Vec<u32>>,
}

impl Bands {
    /// Each of `stretches` has its two ends in any order.
    pub fn new(stretches: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let low = stretches.clone().flatten().fold(f64::MAX, f64::min);
        let high = stretches.clone().flatten().fold(f64::MIN, f64::max);
        let width = (high - low).max(1.0);
        let widths_covered = stretches.clone().map(|[a, b]| (a - b).abs()).sum::<f64>() / width;
        let affordable = (MAX_ENTRIES as f64 / widths_covered.max(1.0)) as usize;
        let count = affordable.min(stretches.clone().count()).clamp(1, MAX_BANDS);
        let mut bands = Self { low, bands_per_mm: count as f64 / width, members: vec![Vec::new(); count] };
        for (index, [a, b]) in stretches.enumerate() {
            for band in bands.band(a.min(b))..=bands.band(a.max(b)) {
                bands.members[band].push(index as u32);
            }
        }
        bands
    }

    /// The positions of all stretches that hold `coordinate`, and of some that are near it.
    pub fn near(&self, coordinate: f64) -> impl Iterator<Item = usize> {
        self.members[self.band(coordinate)].iter().map(|&index| index as usize)
    }

    fn band(&self, coordinate: f64) -> usize {
        (((coordinate - self.low) * self.bands_per_mm) as usize).min(self.members.len() - 1)
    }
}
