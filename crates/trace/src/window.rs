//! A rectangle of a picture's pixels.

#[derive(Clone, Copy)]
pub(crate) struct Window {
    left: usize,
    top: usize,
    pub width: usize,
    pub height: usize,
}

impl Window {
    /// Returns the smallest window that holds every wanted pixel. The rows have `width` pixels.
    pub fn around<T>(pixels: &[T], width: usize, is_wanted: impl Fn(&T) -> bool) -> Option<Self> {
        let ends = |(y, row): (usize, &[T])| {
            Some([
                [row.iter().position(&is_wanted)?, y],
                [row.iter().rposition(&is_wanted)?, y],
            ])
        };
        let [[left, top], [right, bottom]] =
            pixels.chunks(width).enumerate().filter_map(ends).reduce(
                |[[left, top], [right, _]], [[first, y], [last, _]]| {
                    [[left.min(first), top], [right.max(last), y]]
                },
            )?;
        Some(Self {
            left,
            top,
            width: right + 1 - left,
            height: bottom + 1 - top,
        })
    }

    pub fn rows<T>(self, pixels: &[T], width: usize) -> impl Iterator<Item = &[T]> {
        pixels
            .chunks(width)
            .skip(self.top)
            .take(self.height)
            .map(move |row| &row[self.left..][..self.width])
    }
}
