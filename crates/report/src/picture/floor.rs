//! The picture and the patches on the floor.

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{GroundPicture, Patch, PatchShape, World};

use super::view::{View, circle, path};

pub const WHITE: f64 = 1.0;
/// Black is drawn as a dark grey, so that a trail and a wall still show on it.
const DARKEST: [f64; 3] = [88.0, 94.0, 104.0];
const LIGHTEST: [f64; 3] = [247.0, 248.0, 250.0];
/// A picture is drawn as strips of one shade, since the PNG and GIF writers take only shapes.
const SHADES: usize = 16;
/// Bounds the size of a page. A picture with more strips is drawn coarser.
const MAX_STRIPS: usize = 20_000;

pub fn colour(shade: f64) -> String {
    let [red, green, blue] = [0, 1, 2]
        .map(|part| (DARKEST[part] + shade * (LIGHTEST[part] - DARKEST[part])).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Draws what is on the floor, cut off at the world's border.
pub fn paint(world: &World, view: &View) -> String {
    if !world.is_painted() {
        return String::new();
    }
    let [left, bottom] = world.origin;
    let [width, height] = world.size;
    let mut shapes = world
        .ground
        .as_ref()
        .map_or(String::new(), |ground| picture(ground, world.origin, view));
    shapes.extend(world.patches.iter().map(patch));
    format!(
        r#"<svg x="{left}" y="{bottom}" width="{width}" height="{height}" viewBox="{left} {bottom} {width} {height}">{shapes}</svg>"#
    )
}

fn patch(patch: &Patch) -> String {
    let colour = colour(patch.shade);
    match &patch.shape {
        PatchShape::Disc { at, radius } => circle(*at, *radius, &format!(r#"fill="{colour}""#)),
        PatchShape::Polygon(points) => format!(
            r#"<path d="{}" fill="{colour}" fill-rule="evenodd"/>"#,
            path([&points[..]], "Z")
        ),
        PatchShape::Line { points, width } => format!(
            r#"<path d="{}" stroke="{colour}" stroke-width="{width}"/>"#,
            path([&points[..]], "")
        ),
    }
}

fn picture(picture: &GroundPicture, [left, bottom]: Point, view: &View) -> String {
    let mut block = ((view.mm_per_pixel / picture.mm_per_pixel) as usize).max(1);
    let paths = loop {
        match strips(picture, block) {
            Some(paths) => break paths,
            None => block += block.div_ceil(2),
        }
    };
    let scale = block as f64 * picture.mm_per_pixel;
    let mut shapes = format!(
        r#"<g transform="translate({left} {bottom}) scale({scale}) translate(0 .5)" stroke-width="1" stroke-linecap="butt" shape-rendering="crispEdges">"#
    );
    for (level, way) in paths.iter().enumerate().filter(|(_, way)| !way.is_empty()) {
        shapes += &format!(
            r#"<path d="{way}" stroke="{}"/>"#,
            colour(level as f64 / (SHADES - 1) as f64)
        );
    }
    shapes + "</g>"
}

/// Averages square blocks of pixels, and returns a path of strips for each shade but white. Returns
/// `None` if there are too many strips.
fn strips(picture: &GroundPicture, block: usize) -> Option<Vec<String>> {
    let mut paths = vec![String::new(); SHADES - 1];
    let mut count = 0;
    for (y, rows) in picture.greys.rchunks(block * picture.columns).enumerate() {
        let level_at = |left: usize| {
            let columns = left..(left + block).min(picture.columns);
            let greys = rows
                .chunks(picture.columns)
                .flat_map(|row| &row[columns.clone()]);
            let sum: u64 = greys.map(|&grey| u64::from(grey)).sum();
            let mean = sum as f64 / (columns.len() * rows.len() / picture.columns) as f64;
            (mean / f64::from(u8::MAX) * (SHADES - 1) as f64).round() as usize
        };
        let levels: Vec<_> = (0..picture.columns).step_by(block).map(level_at).collect();
        let mut x = 0;
        for run in levels.chunk_by(|a, b| a == b) {
            if let Some(way) = paths.get_mut(run[0]) {
                *way += &format!("M{x} {y}h{}", run.len());
                count += 1;
            }
            x += run.len();
        }
        if count > MAX_STRIPS {
            return None;
        }
    }
    Some(paths)
}
