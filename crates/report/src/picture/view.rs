//! A view of the world from above, and the basic shapes in it. Shapes are in the world's own
//! millimetres.

use dungbeetle_sim::geometry::Point;

/// A rectangle of the world, and its scale on the page.
#[derive(Clone, Copy)]
pub struct View {
    /// The bottom left corner, in millimetres.
    pub low: Point,
    /// The top right corner, in millimetres.
    pub high: Point,
    /// The length in the world that one pixel covers.
    pub mm_per_pixel: f64,
}

impl View {
    /// Returns the largest view of a rectangle that fits in `pixels`.
    pub fn fit([low, high]: [Point; 2], pixels: [f64; 2]) -> Self {
        Self {
            low,
            high,
            mm_per_pixel: ((high[0] - low[0]) / pixels[0]).max((high[1] - low[1]) / pixels[1]),
        }
    }

    /// Returns the width and the height on the page.
    pub fn pixels(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.high[axis] - self.low[axis]) / self.mm_per_pixel)
    }

    /// Returns where a point of the world is drawn, with the view's top left corner at `[x, y]`.
    pub fn on_page(&self, [x, y]: [f64; 2], point: Point) -> [f64; 2] {
        [
            x + (point[0] - self.low[0]) / self.mm_per_pixel,
            y + (self.high[1] - point[1]) / self.mm_per_pixel,
        ]
    }

    /// Puts shapes in world coordinates on the page, with the view's top left corner at `[x, y]`.
    pub fn frame(&self, [x, y]: [f64; 2], shapes: &str) -> String {
        let [width, height] = self.pixels();
        let window = format!(
            "{:.1} {:.1} {:.1} {:.1}",
            self.low[0],
            -self.high[1],
            self.high[0] - self.low[0],
            self.high[1] - self.low[1]
        );
        format!(
            r#"<svg x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" viewBox="{window}"><g transform="scale(1 -1)" fill="none" stroke-width="{:.2}" stroke-linejoin="round" stroke-linecap="round">{shapes}</g></svg>"#,
            1.4 * self.mm_per_pixel
        )
    }
}

pub(super) fn path<'a>(outlines: impl IntoIterator<Item = &'a [Point]>, end: &str) -> String {
    let outline = |points: &[Point]| {
        format!(
            "M{}{end}",
            points
                .iter()
                .map(|[x, y]| format!("{x:.1} {y:.1}"))
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    outlines.into_iter().map(outline).collect()
}

pub(super) fn circle([x, y]: Point, radius: f64, style: &str) -> String {
    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {style}/>"#)
}
