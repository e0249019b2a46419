//! Charts of a study. This is the only module that knows the plotting library.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::{
    ChartBuilder, Circle, Color, DrawingArea, DrawingAreaErrorKind, IntoDrawingArea, IntoFont,
    IntoLogRange, LineSeries, PathElement, Polygon, RGBColor, SVGBackend, TextStyle,
};

use super::canvas::{Canvas, INK, MUTED, shade, shortened};
use crate::numbers;

const WIDTH: f64 = 900.0;
const NAME_WIDTH: f64 = 170.0;
const NAME_LETTERS: usize = 21;
/// An axis of steps is logarithmic if its last value is more than this many times its first.
const LOG_AXIS_RATIO: f64 = 150.0;
const GRID: RGBColor = RGBColor(0xe8, 0xeb, 0xef);
const AXES: RGBColor = RGBColor(0xaa, 0xb2, 0xbc);
/// The baseline is grey.
const COLOURS: [u32; 14] = [
    0x4b5563, 0x1d6fb8, 0xd9730d, 0x1a8f5a, 0xc92a2a, 0x7048e8, 0x0c8599, 0xa07400, 0xd6336c,
    0x74b816, 0x8b5a2b, 0x4dabf7, 0xe599f7, 0x000000,
];

fn colour(arm: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[arm % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

fn label_style() -> TextStyle<'static> {
    ("inherit", 16)
        .into_font()
        .color(&RGBColor(0x66, 0x71, 0x7e))
}

/// Returns an axis range that holds the values with a margin, and is never empty.
fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
        .into_iter()
        .fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
    let margin = (0.04 * (high - low)).max(1e-4 * high.abs()).max(1e-9);
    if low > high {
        0.0..1.0
    } else {
        low - margin..high + margin
    }
}

fn tick(value: &f64) -> String {
    format!(
        "{}",
        format!("{value:.5e}").parse::<f64>().unwrap_or(*value) + 0.0
    )
}

fn plot(
    size: [f64; 2],
    draw: impl FnOnce(
        &DrawingArea<SVGBackend, Shift>,
    ) -> Result<(), DrawingAreaErrorKind<std::io::Error>>,
) -> String {
    let mut markup = String::new();
    draw(
        &SVGBackend::with_string(&mut markup, (size[0] as u32, size[1] as u32)).into_drawing_area(),
    )
    .expect("drawing into a string cannot fail");
    markup.replace(r#" font-family="inherit""#, "")
}

/// One arm's line in a chart, with a band around it.
pub struct Curve<'a> {
    /// The name in the legend.
    pub name: &'a str,
    /// Each point holds x, the line's y, and the two edges of the band.
    pub points: Vec<[f64; 4]>,
    /// A second, thinner line.
    pub beside: Vec<[f64; 2]>,
}

/// Draws a line chart. With `of_steps`, x counts control steps, on a logarithmic axis if it spans
/// enough for one.
pub fn curves(curves: &[Curve], [x_label, y_label]: [&str; 2], of_steps: bool) -> String {
    let height = 420f64.max(curves.len() as f64 * 20.0 + 30.0);
    let xs = || {
        curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point[0])
    };
    let first = xs().reduce(f64::min).unwrap_or(1.0);
    let last = xs().reduce(f64::max).unwrap_or(1.0);
    let mut canvas = Canvas::new([WIDTH, height]);
    let x_tick = |x: &f64| {
        if of_steps {
            numbers::steps(Some(*x))
        } else {
            tick(x)
        }
    };
    canvas.add(plot([WIDTH - NAME_WIDTH, height], |area| {
        if of_steps && last > LOG_AXIS_RATIO * first {
            draw_curves(
                area,
                (first..last).log_scale(),
                curves,
                [x_label, y_label],
                &x_tick,
            )
        } else {
            draw_curves(
                area,
                0.0..last.max(1.0),
                curves,
                [x_label, y_label],
                &x_tick,
            )
        }
    }));
    for (arm, curve) in curves.iter().enumerate() {
        let x = WIDTH - NAME_WIDTH;
        let y = 24.0 + 20.0 * arm as f64;

        canvas.add(format_args!(
            r##"<path d="M{x} {}h16" stroke="#{:06x}" stroke-width="3"/>"##,
            y - 4.0,
            COLOURS[arm % COLOURS.len()]
        ));
        canvas.text(
            [x + 22.0, y],
            "start",
            INK,
            &shortened(curve.name, NAME_LETTERS),
        );
    }
    canvas.finish(&format!("{y_label} against {x_label}"))
}

fn draw_curves<X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>>(
    area: &DrawingArea<SVGBackend, Shift>,
    xs: X,
    curves: &[Curve],
    [x_label, y_label]: [&str; 2],
    x_tick: &dyn Fn(&f64) -> String,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let values = curves.iter().flat_map(|curve| {
        curve
            .points
            .iter()
            .flat_map(|point| &point[1..])
            .chain(curve.beside.iter().map(|point| &point[1]))
    });
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .margin_right(28)
        .x_label_area_size(42)
        .y_label_area_size(72)
        .build_cartesian_2d(xs, span(values.copied()))?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(AXES)
        .label_style(label_style())
        .x_labels(8)
        .y_labels(8)
        .x_label_formatter(x_tick)
        .y_label_formatter(&tick)
        .x_desc(x_label)
        .y_desc(y_label)
        .draw()?;
    let opacity = if curves.len() > 4 { 0.07 } else { 0.16 };
    for (arm, Curve { points, .. }) in curves.iter().enumerate() {
        let edge = |side: usize| points.iter().map(move |point| (point[0], point[side]));
        chart.draw_series([Polygon::new(
            edge(2).chain(edge(3).rev()).collect::<Vec<_>>(),
            colour(arm).mix(opacity),
        )])?;
    }
    for (arm, Curve { points, beside, .. }) in curves.iter().enumerate().rev() {
        chart.draw_series(LineSeries::new(
            beside.iter().map(|&[x, y]| (x, y)),
            colour(arm).mix(0.6),
        ))?;
        chart.draw_series(LineSeries::new(
            points.iter().map(|point| (point[0], point[1])),
            colour(arm).stroke_width(2),
        ))?;
    }
    Ok(())
}

/// A named row of a [`distribution`] or a [`heat_map`].
pub struct Row<'a> {
    /// The label of the row.
    pub name: &'a str,
    /// The row's values, with `None` where one is missing.
    pub values: Vec<Option<f64>>,
}

/// Draws a dot per run, and a bar for each arm's mean and its interval: `[low, mean, high]`.
pub fn distribution(rows: &[Row], means: &[Option<[f64; 3]>], label: &str) -> String {
    const PITCH: f64 = 34.0;
    let count = rows.len() as f64;
    let mut canvas = Canvas::new([WIDTH, count * PITCH + 60.0]);
    let chart = plot([WIDTH - NAME_WIDTH, count * PITCH + 60.0], |area| {
        let dots = rows.iter().flat_map(|row| row.values.iter().flatten());
        let xs = span(dots.chain(means.iter().flatten().flatten()).copied());
        let mut chart = ChartBuilder::on(area)
            .margin(8)
            .margin_right(28)
            .x_label_area_size(44)
            .build_cartesian_2d(xs, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(AXES);
        mesh.label_style(label_style())
            .x_labels(8)
            .x_label_formatter(&tick)
            .x_desc(label)
            .draw()?;
        for (arm, (row, mean)) in rows.iter().zip(means).enumerate() {
            let y = count - arm as f64 - 0.5;
            // Multiples of the golden ratio spread the dots evenly, and the same way every time.
            let dot = |(run, &x): (usize, &f64)| {
                Circle::new(
                    (x, y + 0.6 * ((run as f64 * 0.618_034 + 0.5).fract() - 0.5)),
                    3,
                    colour(arm).mix(0.4).filled(),
                )
            };
            chart.draw_series(row.values.iter().flatten().enumerate().map(dot))?;
            if let Some([low, mean, high]) = *mean {
                let bars = [
                    vec![(low, y), (high, y)],
                    vec![(mean, y - 0.36), (mean, y + 0.36)],
                ];
                chart.draw_series(bars.map(|bar| {
                    PathElement::new(bar, RGBColor(0x1f, 0x29, 0x33).stroke_width(2))
                }))?;
            }
        }
        Ok(())
    });
    canvas.add(format_args!(
        r#"<g transform="translate({NAME_WIDTH} 0)">{chart}</g>"#
    ));
    for (arm, row) in rows.iter().enumerate() {
        canvas.text(
            [NAME_WIDTH - 4.0, 12.0 + (arm as f64 + 0.5) * PITCH],
            "end",
            INK,
            &shortened(row.name, NAME_LETTERS),
        );
    }
    canvas.finish(&format!("{label} of each run"))
}

/// Draws a table whose cells are darker where their values are higher.
pub fn heat_map(rows: &[Row], columns: &[&str], title: &str) -> String {
    const HEIGHT: f64 = 28.0;
    let width = ((WIDTH - NAME_WIDTH) / columns.len() as f64).clamp(52.0, 110.0);
    let range = span(
        rows.iter()
            .flat_map(|row| row.values.iter().flatten().copied()),
    );
    let mut canvas = Canvas::new([
        NAME_WIDTH + width * columns.len() as f64 + 8.0,
        HEIGHT * (rows.len() + 1) as f64 + 8.0,
    ]);
    for (column, name) in columns.iter().enumerate() {
        canvas.text(
            [NAME_WIDTH + (column as f64 + 0.5) * width, 19.0],
            "middle",
            MUTED,
            &shortened(name, (width / 6.4) as usize),
        );
    }
    for (line, row) in rows.iter().enumerate() {
        let y = HEIGHT * (line + 1) as f64;
        canvas.text(
            [NAME_WIDTH - 8.0, y + 18.0],
            "end",
            INK,
            &shortened(row.name, NAME_LETTERS),
        );
        for (column, &value) in row.values.iter().enumerate() {
            let x = NAME_WIDTH + column as f64 * width;
            let share = value.map_or(0.0, |value| {
                (value - range.start) / (range.end - range.start)
            });
            let (fill, ink) = shade(share);
            canvas.add(format_args!(
                r#"<rect x="{x:.1}" y="{y}" width="{:.1}" height="{}" fill="{fill}"/>"#,
                width - 1.0,
                HEIGHT - 1.0
            ));
            canvas.text(
                [x + width / 2.0, y + 18.0],
                "middle",
                ink,
                &numbers::fitness(value),
            );
        }
    }
    canvas.finish(title)
}
