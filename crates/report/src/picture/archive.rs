//! Archives, drawn as grids whose cells are darker where their elites are fitter.

use std::collections::BTreeMap;

use dungbeetle_evolve::diversity::Axis;
use dungbeetle_experiment::Arm;
use dungbeetle_experiment::run::RunRecord;

use super::canvas::{Canvas, INK, MUTED, escape, shade, shortened};
use super::scenery::common_world;
use crate::numbers;
use dungbeetle_task::instance::Split;

/// The side of one grid in pixels.
const SIDE: f64 = 330.0;
/// The room to the left of a grid and above it.
const MARGIN: [f64; 2] = [76.0, 30.0];
const PANEL: [f64; 2] = [SIDE + 116.0, SIDE + 80.0];
const PANELS_PER_ROW: usize = 2;
/// A finer axis is drawn with this many cells.
const MOST_DRAWN_CELLS: usize = 100;
/// The lowest elite gets this share of the full colour, so that it differs from an empty cell.
const PALEST: f64 = 0.12;
const LEGEND_STEPS: u32 = 20;
const LABEL_LETTERS: usize = 34;

/// Draws the archive of one run of each arm, on a common scale of colours.
pub fn archives(runs: &[(&Arm, &RunRecord)]) -> String {
    let fitnesses = || {
        runs.iter()
            .flat_map(|(_, run)| run.archive.iter().flatten())
            .map(|elite| elite.fitness)
    };
    let lowest = fitnesses().reduce(f64::min).unwrap_or_default();
    let highest = fitnesses().reduce(f64::max).unwrap_or_default();
    let colour = |fitness: f64| {
        let share = if highest > lowest {
            (fitness - lowest) / (highest - lowest)
        } else {
            1.0
        };
        shade(PALEST + (1.0 - PALEST) * share).0
    };

    let bottom = runs.len().div_ceil(PANELS_PER_ROW) as f64 * PANEL[1];
    let mut canvas = Canvas::new([
        runs.len().min(PANELS_PER_ROW) as f64 * PANEL[0],
        bottom + 44.0,
    ]);
    for (number, &(arm, run)) in runs.iter().enumerate() {
        let column = (number % PANELS_PER_ROW) as f64;
        let row = (number / PANELS_PER_ROW) as f64;
        canvas.add(format_args!(
            r#"<g transform="translate({} {})">"#,
            column * PANEL[0] + MARGIN[0],
            row * PANEL[1] + MARGIN[1]
        ));
        panel(&mut canvas, arm, run, &colour);
        canvas.add("</g>");
    }
    let width = SIDE / f64::from(LEGEND_STEPS);
    for step in 0..LEGEND_STEPS {
        let fill =
            colour(lowest + (highest - lowest) * f64::from(step) / f64::from(LEGEND_STEPS - 1));
        let x = MARGIN[0] + f64::from(step) * width;
        canvas.add(format_args!(
            r#"<rect x="{x:.1}" y="{bottom}" width="{:.1}" height="14" fill="{fill}"/>"#,
            width + 0.5
        ));
    }
    let labels = [
        numbers::fitness(Some(lowest)),
        "fitness".into(),
        numbers::fitness(Some(highest)),
    ];
    label_axis(&mut canvas, [MARGIN[0], bottom + 30.0], &labels);
    canvas.finish("The archive")
}

/// Writes labels at the start, the middle and the end of a line that is as long as a grid's side.
fn label_axis(canvas: &mut Canvas, [x, y]: [f64; 2], [low, name, high]: &[String; 3]) {
    canvas.text([x, y], "start", MUTED, low);
    canvas.text([x + SIDE / 2.0, y], "middle", INK, name);
    canvas.text([x + SIDE, y], "end", MUTED, high);
}

/// Draws a grid by its first two measures. Behind each square, the fittest elite is shown.
fn panel(canvas: &mut Canvas, arm: &Arm, run: &RunRecord, colour: &dyn Fn(f64) -> String) {
    let Some(grid) = arm.plan.settings.grid() else {
        return;
    };
    let coarse = |axis: &Axis| Axis {
        cells: axis.cells.min(MOST_DRAWN_CELLS),
        ..*axis
    };
    let axes: Vec<_> = grid.0.iter().take(2).map(coarse).collect();
    let mut squares = BTreeMap::new();
    for elite in run.archive.iter().flatten() {
        let square = [0, 1].map(|index| {
            axes.get(index)
                .map_or(0, |axis| axis.cell(elite.measures[index]))
        });
        let shown = squares.entry(square).or_insert(elite);
        if elite.fitness > shown.fitness {
            *shown = elite;
        }
    }
    let [width, height] =
        [0, 1].map(|index| SIDE / axes.get(index).map_or(1, |axis| axis.cells) as f64);
    canvas.add(r#"<g shape-rendering="crispEdges">"#);
    for ([column, row], elite) in squares {
        canvas.add(format_args!(
            r#"<rect x="{:.2}" y="{:.2}" width="{width:.2}" height="{height:.2}" fill="{}"><title>elite {}: {}</title></rect>"#,
            column as f64 * width,
            SIDE - (row + 1) as f64 * height,
            colour(elite.fitness),
            grid.cell(&elite.measures),
            escape(&numbers::fitness(Some(elite.fitness))),
        ));
    }
    canvas.add(format_args!(
        r#"</g><rect width="{SIDE}" height="{SIDE}" fill="none" stroke="{MUTED}"/>"#
    ));

    let names = arm.plan.behaviour.names(&arm.task);
    if let ([x, y], ["x(robot)", "y(robot)", ..]) = (&axes[..], &names[..]) {
        draw_walls(canvas, arm, [x, y]);
    }
    let title = format!("{}, seed {}", shortened(&arm.name, LABEL_LETTERS), run.seed);
    canvas.text([SIDE / 2.0, -10.0], "middle", INK, &title);
    for (index, (axis, name)) in axes.iter().zip(names).enumerate() {
        let [low, high] = axis.range.map(|end| numbers::fitness(Some(end)));
        let turn = if index == 0 {
            format!("translate(0 {})", SIDE + 18.0)
        } else {
            format!("translate(-8 {SIDE}) rotate(-90)")
        };
        canvas.add(format_args!(r#"<g transform="{turn}">"#));
        label_axis(
            canvas,
            [0.0; 2],
            &[low, shortened(name.trim(), LABEL_LETTERS), high],
        );
        canvas.add("</g>");
    }
}

/// Draws the world's walls over a grid of the robot's positions.
fn draw_walls(canvas: &mut Canvas, arm: &Arm, [x, y]: [&Axis; 2]) {
    let mut way = String::new();
    for wall in common_world(&arm.task, arm.task.split(Split::Train)).segments() {
        for (command, end) in ["M", "L"].into_iter().zip([wall.from, wall.to]) {
            way += &format!(
                "{command}{:.1} {:.1}",
                SIDE * x.share(end[0]),
                SIDE * (1.0 - y.share(end[1]))
            );
        }
    }
    // An inner picture clips what lies outside the ranges.
    canvas.add(format_args!(
        r#"<svg width="{SIDE}" height="{SIDE}"><path d="{way}" stroke="{INK}" stroke-width="1.5" pointer-events="none"/></svg>"#
    ));
}
