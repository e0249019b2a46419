//! The world and what moves in it, seen from above. Shapes are in the world's own millimetres.

use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{BoxShape, Placement, Pose, World};
use dungbeetle_task::replay::Replay;
use dungbeetle_task::task::{Task, evenly};

use super::canvas::{Canvas, INK, MUTED, shortened};
use crate::numbers;

/// The colour of the robot and its trail.
pub const ROBOT: &str = "#1d6fb8";
/// The colour of the box and its trail.
pub const BOX: &str = "#d9730d";
/// The colour of the goal.
pub const GOAL: &str = "#1a8f5a";
const SOLID: &str = "#c9ced6";
/// More points than this would not show in a trail.
const TRAIL_POINTS: usize = 600;
/// The room around the action, in radii of the larger body.
const STAGE_MARGIN_RADII: f64 = 1.8;
/// Action that covers less than this share of the world is shown close up.
const CLOSE_UP_SHARE: f64 = 0.2;
/// The share is smaller in a world with lights, which a close-up may leave out.
const CLOSE_UP_SHARE_WITH_LIGHTS: f64 = 0.01;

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

fn path<'a>(outlines: impl IntoIterator<Item = &'a [Point]>, end: &str) -> String {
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

fn circle([x, y]: Point, radius: f64, style: &str) -> String {
    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {style}/>"#)
}

/// Returns the part of the world that is worth showing, with a margin.
pub fn whole(world: &World) -> [Point; 2] {
    let [low, high] = world.free_bounds();
    let margin = 0.015 * (high[0] - low[0]).max(high[1] - low[1]);
    [
        low.map(|part| part - margin),
        high.map(|part| part + margin),
    ]
}

/// Draws everything that does not move.
pub fn scenery(world: &World, view: &View) -> String {
    let [left, bottom] = world.origin;
    let [width, height] = world.size;

    let free = "#f7f8fa";
    let ground = if world.free_space.is_empty() {
        free
    } else {
        SOLID
    };
    let mut shapes = format!(
        r#"<g stroke="{INK}"><rect x="{left}" y="{bottom}" width="{width}" height="{height}" fill="{ground}"/>"#
    );
    if !world.free_space.is_empty() {
        shapes += &format!(
            r#"<path d="{}" fill="{free}" fill-rule="evenodd"/>"#,
            path(world.free_space.iter().map(Vec::as_slice), "Z")
        );
    }
    shapes.extend(world.blocks.iter().map(|block| {
        format!(
            r#"<path d="{}" fill="{SOLID}" fill-rule="evenodd"/>"#,
            path([&block.points[..]], "Z")
        )
    }));
    shapes.extend(
        world
            .posts
            .iter()
            .map(|post| circle(post.at, post.radius, &format!(r#"fill="{SOLID}""#))),
    );
    if !world.walls.is_empty() {
        shapes += &format!(
            r#"<path d="{}"/>"#,
            path(world.walls.iter().map(|wall| &wall.points[..]), "")
        );
    }
    for &light in &world.lights {
        shapes += &circle(
            light,
            13.0 * view.mm_per_pixel,
            r##"fill="#ffd43b" fill-opacity=".35" stroke="none""##,
        );
        shapes += &circle(
            light,
            5.0 * view.mm_per_pixel,
            r##"fill="#ffd43b" stroke="#b08900""##,
        );
    }
    shapes + "</g>"
}

/// Returns the SVG transform from a body's own frame to the world's.
fn transform(pose: &Pose) -> String {
    format!(
        "translate({:.1} {:.1}) rotate({:.1})",
        pose.at[0],
        pose.at[1],
        pose.degrees()
    )
}

/// Draws the robot in its own frame, with a line that points ahead.
pub fn robot_shape(task: &Task) -> String {
    let radius = task.robot.radius;
    format!(
        r##"<circle r="{radius}" fill="#cfe3f5" stroke="{ROBOT}"/><path d="M0 0H{radius}" stroke="{ROBOT}"/>"##
    )
}

/// Draws the box in its own frame, or nothing if the task has none.
pub fn box_shape(task: &Task) -> String {
    let style = format!(r##"fill="#fde3c4" stroke="{BOX}""##);
    match task.world.box_shape {
        None => String::new(),
        Some(BoxShape::Round { radius }) => circle([0.0; 2], radius, &style),
        Some(BoxShape::Square { side }) => {
            format!(
                r#"<rect x="{0}" y="{0}" width="{side}" height="{side}" {style}/>"#,
                -side / 2.0
            )
        }
    }
}

/// Draws the robot, the box and the goal.
pub fn bodies(task: &Task, placement: &Placement, opacity: f64, view: &View) -> String {
    let body =
        |pose: &Pose, shape: String| format!(r#"<g transform="{}">{shape}</g>"#, transform(pose));
    let box_body = task
        .world
        .box_shape
        .map(|_| body(&placement.box_pose, box_shape(task)))
        .unwrap_or_default();
    format!(
        r#"<g opacity="{opacity}">{}{box_body}{}</g>"#,
        goal(task, placement, view),
        body(&placement.robot, robot_shape(task))
    )
}

/// Draws the goal, or nothing if the task has none.
pub fn goal(task: &Task, placement: &Placement, view: &View) -> String {
    let ring = |pixels: f64, fill: &str| {
        circle(
            placement.goal.map(f64::from),
            pixels * view.mm_per_pixel,
            &format!(r#"stroke="{GOAL}" fill="{fill}""#),
        )
    };
    if task.has_goal {
        ring(8.0, "none") + &ring(2.5, GOAL)
    } else {
        String::new()
    }
}

/// Draws the paths that the robot and the box took in the first `frames` frames.
pub fn trails(task: &Task, replay: &Replay, frames: usize) -> String {
    let trail = |colour: &str, of: fn(&Placement) -> [f32; 2]| {
        let points: Vec<_> = replay.frames[..frames]
            .iter()
            .map(|frame| of(&frame.placement).map(f64::from))
            .collect();
        let points = [evenly(&points, TRAIL_POINTS), points[frames - 1..].to_vec()].concat();
        format!(
            r#"<path d="{}" stroke="{colour}"/>"#,
            path([&points[..]], "")
        )
    };
    let mut shapes = trail(ROBOT, |placement| placement.robot.at);
    if task.world.box_shape.is_some() {
        shapes += &trail(BOX, |placement| placement.box_pose.at);
    }
    shapes
}

/// Returns the rectangle to show: the whole world, unless all the action is in a small part of it.
pub fn stage(task: &Task, placements: impl Iterator<Item = Placement>) -> [Point; 2] {
    let points = placements.flat_map(|placement| {
        [
            Some(placement.robot.at),
            task.world.box_shape.map(|_| placement.box_pose.at),
            task.has_goal.then_some(placement.goal),
        ]
    });
    let [low, high] = bounds(points.flatten().map(|point| point.map(f64::from)));
    let all = whole(&task.world);
    let box_radius = task.world.box_shape.map_or(0.0, BoxShape::outer_radius);
    let margin = STAGE_MARGIN_RADII * task.robot.radius.max(box_radius);
    let part = [
        [0, 1].map(|axis| (low[axis] - margin).max(all[0][axis])),
        [0, 1].map(|axis| (high[axis] + margin).min(all[1][axis])),
    ];
    let area = |[low, high]: [Point; 2]| (high[0] - low[0]) * (high[1] - low[1]);
    let share = if task.world.lights.is_empty() {
        CLOSE_UP_SHARE
    } else {
        CLOSE_UP_SHARE_WITH_LIGHTS
    };
    if area(part) < share * area(all) {
        part
    } else {
        all
    }
}

/// Draws one panel per replay, with the start faint, the end solid, and the path between them.
pub fn trajectories(task: &Task, replays: &[Replay]) -> String {
    const PAGE: [f64; 2] = [1080.0, 760.0];
    const GAP: f64 = 10.0;
    const CAPTION: f64 = 40.0;
    let stage = stage(task, replays.iter().flat_map(Replay::placements));
    let layout = |columns: usize| {
        let rows = replays.len().div_ceil(columns);
        let width = PAGE[0] / columns as f64 - GAP;
        let height = (PAGE[1] / rows as f64 - CAPTION).max(40.0);
        (columns, rows, View::fit(stage, [width, height]))
    };
    let (columns, rows, view) = (1..=replays.len().max(1))
        .map(layout)
        .min_by(|a, b| a.2.mm_per_pixel.total_cmp(&b.2.mm_per_pixel))
        .expect("there is a column");
    let [width, height] = view.pixels();
    let pitch = [width.max(70.0) + GAP, height + CAPTION + GAP];
    let mut canvas = Canvas::new([
        columns as f64 * pitch[0] + GAP,
        rows as f64 * pitch[1] + GAP,
    ]);
    canvas.add(format_args!(
        r#"<defs><g id="scenery">{}</g></defs>"#,
        scenery(&task.world, &view)
    ));
    for (index, replay) in replays.iter().enumerate() {
        let x = GAP + (index % columns) as f64 * pitch[0];
        let y = GAP + (index / columns) as f64 * pitch[1];
        let first = &replay.frames[0].placement;
        let last = &replay.frames[replay.frames.len() - 1].placement;
        let shapes = [
            bodies(task, first, 0.4, &view),
            trails(task, replay, replay.frames.len()),
            bodies(task, last, 1.0, &view),
        ]
        .concat();
        let middle = x + (pitch[0] - GAP) / 2.0;
        canvas.add(view.frame(
            [middle - width / 2.0, y],
            &format!(r##"<use href="#scenery"/>{shapes}"##),
        ));
        canvas.text(
            [middle, y + height + 17.0],
            "middle",
            INK,
            &shortened(
                &task.instances[replay.instance].name,
                (pitch[0] / 8.0) as usize,
            ),
        );
        canvas.text(
            [middle, y + height + 33.0],
            "middle",
            MUTED,
            &numbers::fitness(replay.fitness),
        );
    }
    canvas.finish("Trajectories, each with its instance and its fitness")
}
