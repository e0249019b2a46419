//! SVG rendered to pixels: a PNG, an animated GIF, or one frame for a screen.

use std::collections::BTreeMap;
use std::io::{self, Write};

use dungbeetle_sim::Placement;
use dungbeetle_sim::geometry::bounds;
use dungbeetle_task::replay::Replay;
use dungbeetle_task::task::Task;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};
use resvg::tiny_skia::{ColorU8, Pixmap, PixmapPaint, Transform};
use resvg::usvg::roxmltree::{Document, Node};
use resvg::usvg::{Options, Resolvers, Tree};

use super::canvas::Canvas;
use super::scene::{bodies, stage, trails};
use super::scenery::{scenery, whole};
use super::view::View;

/// The rows of a glyph that lie above the baseline.
const GLYPH_ASCENT: i32 = 12;
const GIF_FRAMES: usize = 150;
const FRAME_PIXELS: [f64; 2] = [560.0, 480.0];

fn render(svg: &str, onto: Option<Pixmap>) -> Pixmap {
    let tree = Tree::from_str(svg, &Options::default(), &Resolvers::default())
        .expect("our own SVG is valid");
    let size = tree.size().to_int_size();
    let mut pixels = onto
        .or_else(|| Pixmap::new(size.width(), size.height()))
        .expect("a canvas is not empty");
    resvg::render(&tree, Transform::default(), &mut pixels.as_mut());
    pixels
}

/// Renders one of our own pictures as a PNG file.
pub fn png(svg: &str) -> Vec<u8> {
    let mut pixels = render(svg, None);
    let document = Document::parse(svg).expect("our own SVG is valid");
    for label in document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
    {
        draw_label(label, &mut pixels);
    }
    pixels
        .encode_png()
        .expect("encoding into memory cannot fail")
}

/// Draws what [`Canvas::text`] wrote. A bitmap font needs nothing installed, and builds far
/// sooner than a text shaper. It has the Latin alphabets, and shows other letters as `\u{FFFD}`.
fn draw_label(label: Node, pixels: &mut Pixmap) -> Option<()> {
    let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let letters = label.text()?.chars();
    let glyphs: Vec<_> = letters
        .filter_map(|letter| glyph(letter).or(glyph('\u{FFFD}')))
        .collect();
    let width: usize = glyphs.iter().map(|glyph| glyph.width()).sum();
    let share_before_anchor = match label.attribute("text-anchor")? {
        "start" => 0.0,
        "middle" => 0.5,
        _ => 1.0,
    };
    let x: f32 = label.attribute("x")?.parse().ok()?;
    let y: f32 = label.attribute("y")?.parse().ok()?;
    let ink: svgtypes::Color = label.attribute("fill")?.parse().ok()?;

    let mut left = (x - share_before_anchor * width as f32).round() as i32;
    let top = y.round() as i32 - GLYPH_ASCENT;
    for glyph in glyphs {
        let mut stamp = Pixmap::new(glyph.width() as u32, glyph.height() as u32)?;
        for (pixel, &coverage) in stamp.pixels_mut().iter_mut().zip(glyph.pixels()) {
            *pixel = ColorU8::from_rgba(ink.red, ink.green, ink.blue, coverage).premultiply();
        }
        pixels.draw_pixmap(
            left,
            top,
            stamp.as_ref(),
            &PixmapPaint::default(),
            Transform::default(),
            None,
        );
        left += glyph.width() as i32;
    }
    Some(())
}

/// Draws shapes in world coordinates over an earlier picture, or on white.
fn layer(view: &View, shapes: &str, below: Option<Pixmap>) -> Pixmap {
    let mut canvas = Canvas::new(view.pixels());
    canvas.add(view.frame([0.0; 2], shapes));
    let svg = if below.is_some() {
        canvas.transparent()
    } else {
        canvas
    }
    .finish("");
    render(&svg, below)
}

fn colours(pixels: &Pixmap) -> impl Iterator<Item = [u8; 3]> {
    pixels
        .data()
        .as_chunks()
        .0
        .iter()
        .map(|&[red, green, blue, _]| [red, green, blue])
}

/// Returns the whole world at one moment: its height and width, and its pixels row by row.
pub fn rgb_frame(task: &Task, placement: &Placement) -> ([usize; 2], Vec<u8>) {
    // All frames of an environment have one size, whatever their scene.
    let view = View::fit(bounds(task.worlds.iter().flat_map(whole)), FRAME_PIXELS);
    let pixels = layer(
        &view,
        &(scenery(task.world_of(placement), &view) + &bodies(task, placement, 1.0, &view)),
        None,
    );
    (
        [pixels.height() as usize, pixels.width() as usize],
        colours(&pixels).flatten().collect(),
    )
}

/// Plays replays side by side, at the robot's own pace unless that would take too many frames.
pub fn gif(task: &Task, replays: &[Replay], out: &mut dyn Write) -> io::Result<()> {
    let view = View::fit(
        stage(task, replays.iter().flat_map(Replay::placements)),
        FRAME_PIXELS,
    );
    let background_of = |replay: &Replay| {
        layer(
            &view,
            &scenery(task.world_of(&replay.frames[0].placement), &view),
            None,
        )
    };
    let backgrounds: Vec<_> = replays.iter().map(background_of).collect();
    let background = &backgrounds[0];
    let length = replays
        .iter()
        .map(|replay| replay.frames.len())
        .max()
        .unwrap_or(1);
    let picture = |step: usize| {
        let panel = |(replay, background): (&Replay, &Pixmap)| {
            let shown = (step + 1).min(replay.frames.len());
            layer(
                &view,
                &(trails(task, replay, shown)
                    + &bodies(task, &replay.frames[shown - 1].placement, 1.0, &view)),
                Some(background.clone()),
            )
        };
        let panels: Vec<Vec<_>> = replays
            .iter()
            .zip(&backgrounds)
            .map(|pair| colours(&panel(pair)).collect())
            .collect();
        let rows = (0..background.height() as usize)
            .flat_map(|row| panels.iter().map(move |panel| (panel, row)));
        rows.flat_map(|(panel, row)| {
            panel
                .chunks(background.width() as usize)
                .nth(row)
                .unwrap_or_default()
        })
        .copied()
        .collect::<Vec<_>>()
    };
    let (width, height) = (
        background.width() as usize * replays.len(),
        background.height() as usize,
    );

    // The 255 commonest colours of the last picture, and one index for "as before".
    const UNCHANGED: u8 = 255;
    let mut counts = BTreeMap::<[u8; 3], usize>::new();
    picture(length - 1)
        .chunk_by(|a, b| a == b)
        .for_each(|run| *counts.entry(run[0]).or_default() += run.len());
    let mut palette: Vec<_> = counts.keys().copied().collect();
    palette.sort_by_key(|colour| std::cmp::Reverse(counts[colour]));
    palette.resize(256, palette[0]);
    let mut nearest = BTreeMap::new();
    let mut index_of = |colour: [u8; 3]| {
        let error = |index: &u8| {
            (0..3)
                .map(|part| {
                    i32::from(palette[usize::from(*index)][part].abs_diff(colour[part])).pow(2)
                })
                .sum::<i32>()
        };
        *nearest
            .entry(colour)
            .or_insert_with(|| (0..UNCHANGED).min_by_key(error).unwrap_or(0))
    };

    let mut encoder = gif::Encoder::new(out, width as u16, height as u16, palette.as_flattened())
        .map_err(io::Error::other)?;
    encoder
        .set_repeat(gif::Repeat::Infinite)
        .map_err(io::Error::other)?;
    let (mut before, stride) = (Vec::new(), length.div_ceil(GIF_FRAMES));
    for step in (0..length - 1).step_by(stride).chain([length - 1]) {
        let now = picture(step);
        let indices = now.iter().enumerate().map(|(pixel, &colour)| {
            if before.get(pixel) == Some(&colour) {
                UNCHANGED
            } else {
                index_of(colour)
            }
        });
        let mut frame = gif::Frame::from_indexed_pixels(
            width as u16,
            height as u16,
            indices.collect::<Vec<_>>(),
            Some(UNCHANGED),
        );
        frame.delay = if step == length - 1 {
            150
        } else {
            (task.step_ms * stride as f64 / 10.0).clamp(3.0, 12.0) as u16
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
        before = now;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
