//! What a person sees as a wall in a picture: whatever stands out from the paper.

use std::ops::Range;

use dungbeetle_task::map::{Map, MapOptions};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};

use crate::common::Fault;
use crate::outline::Raster;
use crate::tones;
use crate::window::Window;

/// Below this tone a wall is dark. From it on a wall is pale, and might be meant as floor.
const DARK: u8 = 128;
/// The user is told of pale walls that cover this share of the picture, and more than the dark ones
/// do.
const NOTED_SHARE: f64 = 0.02;
/// A speck of grain, or a ripple of JPEG, has up to this many pixels and is no darker than this
/// share of the threshold.
const SPECK_PIXELS: usize = 16;
const SPECK_SHARE: f64 = 0.7;
/// So many pale lines across the whole picture, up to this thick, are its paper's ruling.
const RULED_LINES: usize = 5;
const RULE_PIXELS: usize = 4;
/// Light lines cover less than this share of their bounds, and are this many times as long as they
/// are wide.
const LINES_SHARE: f64 = 0.3;
const LINES_ASPECT: usize = 12;
const NEGATE: &str = "add `negate = true` to `world.map`";

/// Turns a picture into a map, with notes on whatever may have been misread.
pub fn trace(
    picture: DynamicImage,
    orientation: Orientation,
    mm_per_pixel: f64,
    options: &MapOptions,
) -> Result<Map, Fault> {
    let mut upright = DynamicImage::from(tones::of(picture, options.negate == Some(true)));
    upright.apply_orientation(orientation);
    let mut tones = upright.into_luma8();
    let mut notes = Vec::new();
    let threshold = options
        .threshold
        .unwrap_or_else(|| threshold(&tones, &mut notes));
    if !tones::is_painted(&tones) {
        remove_specks(&mut tones, threshold);
    }
    let is_mostly_dark = 2 * tones.iter().filter(|&&tone| tone < DARK).count() > tones.len();
    let raster = Raster::of(tones, |tone| tone >= threshold);
    if !raster.free.contains(&true) {
        return Err(format!(
            "it has no free space, since no pixel is as light as {threshold} of 255. Floor must \
             be light"
        ));
    }
    if options.negate.is_none() {
        if !raster.free.contains(&false) {
            notes.push(format!(
                "The map shows no wall. If its walls are white on a transparent ground, {NEGATE}."
            ));
        }
        match is_mostly_dark.then(|| line_width(&raster)).flatten() {
            Some(width) if width as f64 * mm_per_pixel < 2.0 * options.robot_radius => {
                return Err(format!(
                    "it looks inverted: it has light lines on a dark ground, and dark is wall. If \
                     the lines are walls, {NEGATE}. If they are corridors, they are too narrow \
                     for the robot: check `mm_per_unit`, or add `negate = false`"
                ));
            }
            Some(_) => notes.push(format!(
                "The map's light lines are read as corridors. If it is inverted and they are \
                 walls, {NEGATE}."
            )),
            None => {}
        }
    }
    Ok(Map {
        notes,
        ..raster.into_map(mm_per_pixel, [0.0; 3])?
    })
}

/// Chooses the darkest tone that is floor, and adds a note if the choice is in doubt.
fn threshold(tones: &GrayImage, notes: &mut Vec<String>) -> u8 {
    let threshold = tones::threshold(tones);
    if has_tinted_rooms(tones, threshold) || is_ruled(tones, threshold) {
        notes.push(format!(
            "The map's floor looks tinted or ruled, so only what is darker than {DARK} of 255 is \
             read as wall. To make what is pale solid too, add `threshold = {threshold}` to \
             `world.map`."
        ));
        return DARK;
    }
    let share = |range: Range<u8>| {
        tones.iter().filter(|&tone| range.contains(tone)).count() as f64 / tones.len() as f64
    };
    let pale_share = share(DARK..threshold);
    if pale_share >= NOTED_SHARE && pale_share > share(0..DARK) {
        notes.push(format!(
            "{:.0}% of the map is grey or tinted, and is read as solid. If it is floor, add \
             `threshold = {DARK}` to `world.map`.",
            100.0 * pale_share
        ));
    }
    threshold
}

/// Returns whether dark walls on white paper enclose mostly a pale fill. Unexplored grey would lie
/// outside the walls.
fn has_tinted_rooms(tones: &GrayImage, threshold: u8) -> bool {
    let (width, height) = tones.dimensions();
    let across = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let rim = across.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    let paper_on_rim = rim.filter(|&pixel| tones[pixel][0] >= threshold).count();
    if paper_on_rim <= (width + height) as usize {
        return false;
    }
    Window::around(tones, width as usize, |&tone| tone < DARK).is_some_and(|walls| {
        let within = || walls.rows(tones, width as usize).flatten();
        let pale = within()
            .filter(|&tone| (DARK..threshold).contains(tone))
            .count();
        let dark = within().filter(|&&tone| tone < DARK).count();
        pale > dark && 2 * pale > walls.width * walls.height - dark
    })
}

/// Returns whether the picture has dark walls on graph paper or lined paper.
fn is_ruled(tones: &GrayImage, threshold: u8) -> bool {
    let is_line = |row: &[u8]| {
        row.iter().all(|&tone| tone < threshold)
            && 2 * row.iter().filter(|&&tone| tone >= DARK).count() > row.len()
    };
    let rows: Vec<_> = tones.chunks(tones.width() as usize).map(is_line).collect();
    let thin_lines = rows
        .split(|&line| !line)
        .filter(|run| (1..=RULE_PIXELS).contains(&run.len()));
    thin_lines.count() >= RULED_LINES && tones.iter().any(|&tone| tone < DARK)
}

/// Whitens small pale patches. One that touches a darker pixel may be part of a thin line, so it
/// must be faint.
fn remove_specks(tones: &mut GrayImage, threshold: u8) {
    let pale = (f64::from(threshold) * SPECK_SHARE) as u8..threshold;
    let faint = pale.start.midpoint(pale.end);
    let is_pale = |tones: &GrayImage, [x, y]: [u32; 2]| {
        tones
            .get_pixel_checked(x, y)
            .is_some_and(|pixel| pale.contains(&pixel[0]))
    };
    for y in 0..tones.height() {
        for x in 0..tones.width() {
            // A pale pixel to the left was kept, so its patch is large.
            if !is_pale(tones, [x, y]) || is_pale(tones, [x.wrapping_sub(1), y]) {
                continue;
            }
            let mut patch = vec![[x, y]];
            let mut next = 0;
            while next < patch.len() && patch.len() <= SPECK_PIXELS {
                for pixel in neighbours(patch[next]) {
                    if is_pale(tones, pixel) && !patch.contains(&pixel) {
                        patch.push(pixel);
                    }
                }
                next += 1;
            }
            let is_darker = |[x, y]: [u32; 2]| {
                tones
                    .get_pixel_checked(x, y)
                    .is_some_and(|pixel| pixel[0] < pale.start)
            };
            let stands_alone = || !patch.iter().copied().flat_map(neighbours).any(is_darker);
            let is_faint = || patch.iter().all(|&[x, y]| tones[(x, y)][0] >= faint);
            if patch.len() <= SPECK_PIXELS && (is_faint() || stands_alone()) {
                for [x, y] in patch {
                    tones[(x, y)][0] = u8::MAX;
                }
            }
        }
    }
}

fn neighbours([x, y]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (-1..=1).flat_map(move |down| {
        (-1..=1).map(move |right| [x.wrapping_add_signed(right), y.wrapping_add_signed(down)])
    })
}

/// Returns the side of the largest free square, if the free pixels form lines.
fn line_width(raster: &Raster) -> Option<usize> {
    let window = Window::around(&raster.free, raster.width, |&free| free)?;
    let mut above = vec![0; window.width + 1];
    let mut sides = above.clone();
    let mut widest = 0;
    let mut area = 0;
    for row in window.rows(&raster.free, raster.width) {
        for (x, &free) in row.iter().enumerate() {
            sides[x + 1] = if free {
                1 + sides[x].min(above[x]).min(above[x + 1])
            } else {
                0
            };
            widest = widest.max(sides[x + 1]);
            area += usize::from(free);
        }
        std::mem::swap(&mut above, &mut sides);
    }
    let is_sparse = (area as f64) < LINES_SHARE * (window.width * window.height) as f64;
    (is_sparse && widest * LINES_ASPECT <= window.width.max(window.height)).then_some(widest)
}
