//! From pixels to the outlines of the free space.
//!
//! Marching squares gives closed rings, in which free pixels that touch only at a corner stay
//! apart. So a thin or diagonal wall cannot leak, whatever is done to the rings next. True corners
//! are then made sharp again and pinned, and what lies between them is straightened, which turns a
//! staircase into one slope.

use dungbeetle_sim::geometry::{Point, Segment, bounds, direction};
use dungbeetle_task::map::Map;
use image::GrayImage;

use crate::common::{Fault, to_micrometres};

/// Just above the height of a staircase's steps over the line through its ends.
const TOLERANCE_PIXELS: f64 = 0.99;
/// Straightening is quadratic at worst, so it takes this many points at a time.
const STRETCH: usize = 4096;
const MAX_EDGES: usize = 4_000_000;

/// A grid of free and solid pixels, row by row from the top.
pub struct Raster {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// Whether each pixel is floor.
    pub free: Vec<bool>,
}

impl Raster {
    /// Sorts the pixels of a grey picture into free and solid ones.
    pub fn of(levels: GrayImage, is_free: impl Fn(u8) -> bool) -> Self {
        let [width, height] = [levels.width(), levels.height()].map(|side| side as usize);
        Self {
            width,
            height,
            free: levels.into_raw().into_iter().map(is_free).collect(),
        }
    }

    /// Traces the outlines of the free space. `corner` holds the position of the bottom left
    /// corner, and the degrees by which the picture is turned about it.
    pub fn into_map(self, mm_per_pixel: f64, corner: [f64; 3]) -> Result<Map, Fault> {
        let Self {
            width,
            height,
            free,
        } = self;
        let edges = [1, width].map(|step| {
            free.iter()
                .zip(free.iter().skip(step))
                .filter(|(a, b)| a != b)
                .count()
        });
        if edges[0] + edges[1] > MAX_EDGES {
            return Err(format!(
                "it has more than the limit of {MAX_EDGES} edges between wall and free pixels. Is \
                 it dithered, or a photograph?"
            ));
        }
        let rings = rings(free, width)?;
        let [cos, sin] = direction(corner[2]);
        let width = width as f64;
        let height = height as f64;
        let placed = |[x, y]: Point| {
            let [x, y] = [x * mm_per_pixel, (height - y) * mm_per_pixel];
            [corner[0] + x * cos - y * sin, corner[1] + x * sin + y * cos].map(to_micrometres)
        };
        let outline = |ring: Vec<_>| simplified(&ring).into_iter().map(placed).collect();
        let [low, high] =
            bounds([[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(placed));
        Ok(Map {
            origin: low,
            size: [high[0] - low[0], high[1] - low[1]],
            floor: rings.into_iter().map(outline).collect(),
            ..Map::default()
        })
    }
}

/// Returns the edges of the free space, in pixels from the top left.
fn rings(free: Vec<bool>, width: usize) -> Result<Vec<Vec<Point>>, Fault> {
    let mut in_column = vec![false; width];
    for row in free.chunks(width) {
        for (any, &free) in in_column.iter_mut().zip(row) {
            *any |= free;
        }
    }
    let in_row: Vec<_> = free.chunks(width).map(|row| row.contains(&true)).collect();
    // Most of a large map is unknown, so each run of solid rows or columns is traced as one.
    let kept = |any: &[bool]| {
        (0..any.len())
            .filter(|&line| any[line] || line > 0 && any[line - 1])
            .collect::<Vec<_>>()
    };
    let columns = kept(&in_column);
    let rows = kept(&in_row);
    if rows.is_empty() {
        return Err("it has no free space".into());
    }
    let mut values = Vec::with_capacity(columns.len() * rows.len());
    for row in &rows {
        values.extend(
            columns
                .iter()
                .map(|column| f32::from(free[row * width + column])),
        );
    }
    drop(free);
    let rings = contour::contour_rings(&values, 0.5, columns.len(), rows.len())
        .map_err(|error| error.to_string())?;
    let restored = |lines: &[usize], at: f32| {
        let line = (at as usize).min(lines.len() - 1);
        (lines[line] - line) as f64 + f64::from(at)
    };
    let ring = |ring: Vec<contour::Pt>| {
        ring[1..]
            .iter()
            .map(|point| [restored(&columns, point.x), restored(&rows, point.y)])
            .collect()
    };
    Ok(rings.into_iter().map(ring).collect())
}

/// Straightens a ring between its corners.
fn simplified(ring: &[Point]) -> Vec<Point> {
    let mut points = with_corners(ring);
    // A ring without corners starts at an extreme point, which any simplification would keep.
    let first = points.iter().position(|&(_, pinned)| pinned);
    let first = first.unwrap_or_else(|| {
        (0..points.len())
            .min_by(|&a, &b| points[a].0[0].total_cmp(&points[b].0[0]))
            .unwrap_or(0)
    });
    points.rotate_left(first);
    points.push((points[0].0, true));
    let pins: Vec<_> = (0..points.len())
        .filter(|&index| index % STRETCH == 0 || points[index].1)
        .collect();
    let mut kept = Vec::new();
    // Douglas and Peucker's method, with the leftmost stretch on top of the stack.
    let mut stretches: Vec<_> = pins
        .windows(2)
        .rev()
        .map(|pair| (pair[0], pair[1]))
        .collect();
    while let Some((from, to)) = stretches.pop() {
        let chord = Segment {
            from: points[from].0,
            to: points[to].0,
        };
        let farthest = (from + 1..to)
            .map(|index| (chord.distance_to(points[index].0), index))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match farthest {
            Some((distance, index)) if distance > TOLERANCE_PIXELS => {
                stretches.extend([(index, to), (from, index)])
            }
            _ => kept.push(chord.from),
        }
    }
    if kept.len() >= 3 {
        kept
    } else {
        points[1..].iter().map(|&(point, _)| point).collect()
    }
}

/// Returns the ring's bends, with each cut-off corner put back and marked as `true`.
fn with_corners(ring: &[Point]) -> Vec<(Point, bool)> {
    let step = |points: &[Point], index: usize| {
        let from = points[index % points.len()];
        let to = points[(index + 1) % points.len()];
        [to[0] - from[0], to[1] - from[1]]
    };
    let bends: Vec<_> = (0..ring.len())
        .filter(|&index| step(ring, index + ring.len() - 1) != step(ring, index))
        .map(|index| ring[index])
        .collect();
    let count = bends.len();
    let is_cut = |side: Point| side[0].abs() == 0.5 && side[1].abs() == 0.5;
    let is_level = |side: Point| side[0] == 0.0 || side[1] == 0.0;
    // For the side that starts at each bend: the corner that it cuts off, if it does.
    let corner = |index: usize| {
        let [far_before, before, own, after, far_after] =
            [0, 1, 2, 3, 4].map(|offset| step(&bends, index + 2 * count + offset - 2));
        let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1];
        let start = bends[index];
        let end = bends[(index + 1) % count];
        let along = |level: Point, near: Point, far: Point| {
            if level[1] == 0.0 {
                [far[0], near[1]]
            } else {
                [near[0], far[1]]
            }
        };
        if !is_cut(own) {
            return None;
        }
        let is_right_angle = is_level(before) && is_level(after) && dot(before, after) == 0.0;
        // The tip of a wall that is one pixel thick has two cuts in a row.
        let begins_tip = is_level(before)
            && is_cut(after)
            && is_level(far_after)
            && dot(before, far_after) < 0.0;
        let ends_tip = is_level(after)
            && is_cut(before)
            && is_level(far_before)
            && dot(far_before, after) < 0.0;
        if is_right_angle || begins_tip {
            Some(along(before, start, end))
        } else if ends_tip {
            Some(along(after, end, start))
        } else {
            None
        }
    };
    let corners: Vec<_> = (0..count).map(corner).collect();
    let point = |index: usize| match corners[index] {
        Some(corner) => Some((corner, true)),
        None => corners[(index + count - 1) % count]
            .is_none()
            .then_some((bends[index], false)),
    };
    (0..count).filter_map(point).collect()
}
