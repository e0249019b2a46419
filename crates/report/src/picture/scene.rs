//! What moves in the world, seen from above.

use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{BoxShape, Placement, Pose};
use dungbeetle_task::replay::Replay;
use dungbeetle_task::task::{Task, evenly};

use super::canvas::{Canvas, INK, MUTED, shortened};
use super::scenery::{sceneries, scenes_of, whole};
use super::view::{View, circle, path};
use crate::numbers;

/// The colour of the robot and its trail.
pub const ROBOT: &str = "#1d6fb8";
/// The colour of the box and its trail.
pub const BOX: &str = "#d9730d";
/// The colour of the goal.
pub const GOAL: &str = "#1a8f5a";
/// More points than this would not show in a trail.
const TRAIL_POINTS: usize = 600;
/// The room around the action, in radii of the larger body.
const STAGE_MARGIN_RADII: f64 = 1.8;
/// Action that covers less than this share of the world is shown close up.
const CLOSE_UP_SHARE: f64 = 0.2;
/// The share is smaller in a world with lights or paint, which a close-up may leave out.
const CLOSE_UP_SHARE_WITH_CUES: f64 = 0.01;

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
    match task.box_shape() {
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
        .box_shape()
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
    if task.box_shape().is_some() {
        shapes += &trail(BOX, |placement| placement.box_pose.at);
    }
    shapes
}

/// Returns the rectangle to show: the whole world, unless all the action is in a small part of it.
pub fn stage(task: &Task, placements: impl Iterator<Item = Placement>) -> [Point; 2] {
    let placements: Vec<_> = placements.collect();
    let scenes = scenes_of(placements.iter().copied());
    let worlds = || scenes.iter().map(|&scene| &task.worlds[scene]);
    let points = placements.iter().flat_map(|placement| {
        [
            Some(placement.robot.at),
            task.box_shape().map(|_| placement.box_pose.at),
            task.has_goal.then_some(placement.goal),
        ]
    });
    let [low, high] = bounds(points.flatten().map(|point| point.map(f64::from)));
    let all = bounds(worlds().flat_map(whole));
    let box_radius = task.box_shape().map_or(0.0, BoxShape::outer_radius);
    let margin = STAGE_MARGIN_RADII * task.robot.radius.max(box_radius);
    let part = [
        [0, 1].map(|axis| (low[axis] - margin).max(all[0][axis])),
        [0, 1].map(|axis| (high[axis] + margin).min(all[1][axis])),
    ];
    let area = |[low, high]: [Point; 2]| (high[0] - low[0]) * (high[1] - low[1]);
    let share = if worlds().all(|world| world.lights.is_empty() && !world.is_painted()) {
        CLOSE_UP_SHARE
    } else {
        CLOSE_UP_SHARE_WITH_CUES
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
    canvas.add(sceneries(
        "scene",
        task,
        replays.iter().map(|replay| replay.frames[0].placement),
        &view,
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
            &format!(r##"<use href="#scene-{}"/>{shapes}"##, first.scene),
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
