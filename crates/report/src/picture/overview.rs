//! A task before anything has run: its world, its starts and its robot.

use std::collections::BTreeSet;

use dungbeetle_sim::geometry::{Point, direction, distance};
use dungbeetle_sim::{Channel, Robot, Sense, World};
use dungbeetle_task::instance::Split;
use dungbeetle_task::regions::Regions;
use dungbeetle_task::task::{Task, evenly};

use super::canvas::{Canvas, INK, MUTED, escape, shortened};
use super::scene::{GOAL, bodies, robot_shape, stage};
use super::scenery::{common_world, scenery, whole};
use super::view::View;

const DRAWN_STARTS: usize = 250;
/// A robot with more sensors than this has no room for their labels.
const LABELLED_SENSORS: usize = 40;
const REACH: &str = "#dcf0dc";
/// The side of the squares that show where the robot can go.
const REACH_PIXELS: f64 = 2.0;
const OTHER_SCENES: usize = 8;
const GALLERY_COLUMNS: usize = 4;
const GALLERY_PICTURE: [f64; 2] = [240.0, 200.0];
const GALLERY_PITCH: [f64; 2] = [256.0, 230.0];
const MARGIN: [f64; 2] = [64.0, 14.0];

/// Returns how far a sensor sees, or for one without a range a length that shows its direction.
fn drawn_range(robot: &Robot, channel: &Channel) -> f64 {
    channel.range.unwrap_or(if channel.sense == Sense::Light {
        0.4 * robot.radius
    } else {
        0.0
    })
}

fn ahead(from: Point, degrees: f64, length: f64) -> Point {
    let way = direction(degrees);
    [from[0] + length * way[0], from[1] + length * way[1]]
}

/// Draws one sensor in the robot's frame.
pub fn sensor_shape(robot: &Robot, channel: &Channel, mm_per_pixel: f64) -> String {
    let line = |degrees: f64| {
        let [x0, y0] = channel.at;
        let [x1, y1] = ahead(channel.at, degrees, drawn_range(robot, channel));

        format!("M{x0:.1} {y0:.1}L{x1:.1} {y1:.1}")
    };
    let (way, colour, pixels) = match channel.sense {
        Sense::Infrared => (
            robot
                .ir_rays
                .iter()
                .map(|ray| line(channel.direction + ray.angle))
                .collect(),
            "#c92a2a",
            1.2,
        ),
        Sense::Laser => (line(channel.direction), "#7048e8", 1.4),
        Sense::Light => (line(channel.direction), "#f5b700", 4.0),
        Sense::Bumper => {
            let arc = (0..=12).map(|part| {
                ahead(
                    [0.0; 2],
                    channel.direction + channel.width * (f64::from(part) / 12.0 - 0.5) * 0.94,
                    robot.radius,
                )
            });
            (
                format!(
                    "M{}",
                    arc.map(|[x, y]| format!("{x:.1} {y:.1}"))
                        .collect::<Vec<_>>()
                        .join(" ")
                ),
                GOAL,
                4.0,
            )
        }
        // A line without length has round ends, and so is a dot.
        Sense::Ground => (line(channel.direction), "#d6336c", 6.0),
        Sense::Compass | Sense::Variable => return String::new(),
    };
    format!(
        r#"<path d="{way}" stroke="{colour}" stroke-width="{:.2}"/>"#,
        pixels * mm_per_pixel
    )
}

/// Marks round coordinates along the bottom and the left of a view that is drawn at `MARGIN`.
fn rulers(canvas: &mut Canvas, view: &View) {
    let wanted = 70.0 * view.mm_per_pixel;
    let steps = (0..7).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let step = steps
        .into_iter()
        .find(|&step| step >= wanted)
        .unwrap_or(wanted);
    for axis in 0..2 {
        for mark in (view.low[axis] / step).ceil() as i64..=(view.high[axis] / step).floor() as i64
        {
            let mut point = view.low;
            point[axis] = mark as f64 * step;
            let [x, y] = view.on_page(MARGIN, point);
            canvas.add(format_args!(
                r#"<path d="M{x:.1} {y:.1}{}" stroke="{MUTED}"/>"#,
                ["v5", "h-5"][axis]
            ));
            canvas.text(
                [[x, y + 19.0], [x - 8.0, y + 4.0]][axis],
                ["middle", "end"][axis],
                MUTED,
                &point[axis].to_string(),
            );
        }
    }
}

/// Tints the places that the robot's centre can reach from these instances.
fn reach(task: &Task, world: &World, instances: &[usize], view: &View) -> String {
    let Ok(regions) = Regions::new(world, task.robot.radius) else {
        return String::new();
    };
    let start =
        |&index: &usize| regions.at(task.instances[index].placement.robot.at.map(f64::from));
    let reached: BTreeSet<_> = instances.iter().filter_map(start).collect();
    let side = REACH_PIXELS * view.mm_per_pixel;
    let [columns, rows] = view.pixels().map(|pixels| (pixels / REACH_PIXELS) as usize);
    let mut strips = String::new();
    for y in (0..rows).map(|row| view.low[1] + row as f64 * side) {
        let is_reached = |column: usize| {
            let centre = [view.low[0] + (column as f64 + 0.5) * side, y + side / 2.0];
            regions
                .at(centre)
                .is_some_and(|region| reached.contains(&region))
        };
        let mut x = view.low[0];
        for run in (0..columns)
            .map(is_reached)
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a == b)
        {
            let end = x + run.len() as f64 * side;
            if run[0] {
                strips += &format!("M{x:.1} {y:.1}H{end:.1}V{:.1}H{x:.1}Z", y + side);
            }
            x = end;
        }
    }
    format!(r#"<path d="{strips}" fill="{REACH}" style="mix-blend-mode:multiply"/>"#)
}

/// Draws one scene with its starts, and where the robot can go from them.
fn scene_with_starts(task: &Task, scene: u32, view: &View) -> String {
    let world = &task.worlds[scene as usize];
    let drawn = Split::ALL.map(|split| {
        let mut instances = task.split(split).to_vec();
        instances.retain(|&index| task.instances[index].placement.scene == scene);
        evenly(&instances, DRAWN_STARTS)
    });
    let mut shapes = scenery(world, view) + &reach(task, world, &drawn.concat(), view);
    for (split, opacity) in [(Split::Test, 0.25), (Split::Train, 1.0)] {
        let starts = drawn[split as usize]
            .iter()
            .map(|&index| &task.instances[index].placement);
        shapes.extend(starts.map(|placement| bodies(task, placement, opacity, view)));
    }
    shapes
}

/// Returns the first instance of each of a few scenes besides the first, from both splits.
fn other_scenes(task: &Task) -> Vec<usize> {
    let mut seen = BTreeSet::from([task.instances[0].placement.scene]);
    let [train, test] = Split::ALL.map(|split| {
        let mut instances = task.split(split).to_vec();
        instances.retain(|&index| seen.insert(task.instances[index].placement.scene));
        instances
    });
    let shown_test = test
        .len()
        .min(OTHER_SCENES - train.len().min(OTHER_SCENES / 2));
    [
        evenly(&train, OTHER_SCENES - shown_test),
        evenly(&test, shown_test),
    ]
    .concat()
}

/// Draws the scenes of these instances small, in rows that start at the height `top`.
fn gallery(canvas: &mut Canvas, task: &Task, instances: &[usize], top: f64) {
    for (position, &index) in instances.iter().enumerate() {
        let instance = &task.instances[index];
        let view = View::fit(whole(task.world_of(&instance.placement)), GALLERY_PICTURE);
        let x = MARGIN[0] + (position % GALLERY_COLUMNS) as f64 * GALLERY_PITCH[0];
        let y = top + (position / GALLERY_COLUMNS) as f64 * GALLERY_PITCH[1];
        canvas.text(
            [x, y + 12.0],
            "start",
            MUTED,
            &shortened(&instance.name, 24),
        );
        canvas.add(view.frame(
            [x, y + 18.0],
            &scene_with_starts(task, instance.placement.scene, &view),
        ));
    }
}

/// Draws the world to scale with its coordinates and starts, and beside it the robot's sensors.
/// Where instances have worlds of their own, some more of those follow below.
pub fn preview(task: &Task) -> String {
    const INSET: f64 = 300.0;
    let first = &task.instances[0];
    let world = task.world_of(&first.placement);
    let view = View::fit(whole(world), [760.0, 720.0]);
    let [width, height] = view.pixels();
    let others = other_scenes(task);
    let gallery_top = height.max(INSET + 120.0) + 50.0;
    let gallery_width = others.len().min(GALLERY_COLUMNS) as f64 * GALLERY_PITCH[0];
    let mut canvas = Canvas::new([
        MARGIN[0] + gallery_width.max(width + INSET + 50.0),
        gallery_top + others.len().div_ceil(GALLERY_COLUMNS) as f64 * GALLERY_PITCH[1],
    ]);
    gallery(&mut canvas, task, &others, gallery_top);
    let shapes = scene_with_starts(task, first.placement.scene, &view);
    canvas.add(view.frame(MARGIN, &shapes));
    rulers(&mut canvas, &view);

    let robot = &task.robot;
    let corner = [MARGIN[0] + width + 30.0, MARGIN[1]];

    let channels = robot.channel_list();
    let tip = |channel: &Channel| ahead(channel.at, channel.direction, drawn_range(robot, channel));
    let reach = 1.3
        * channels
            .iter()
            .map(|channel| distance(tip(channel), [0.0; 2]))
            .fold(robot.radius, f64::max);
    let inset = View::fit([[-reach; 2], [reach; 2]], [INSET; 2]);
    let sensors: String = channels
        .iter()
        .rev()
        .map(|channel| sensor_shape(robot, channel, inset.mm_per_pixel))
        .collect();
    canvas.add(inset.frame(
        corner,
        &format!(
            r#"<g transform="rotate(90)">{}{sensors}</g>"#,
            robot_shape(task)
        ),
    ));
    for channel in channels
        .iter()
        .filter(|channel| channel.range.is_some() && channels.len() <= LABELLED_SENSORS)
    {
        let [forward, left] = ahead(tip(channel), channel.direction, 12.0 * inset.mm_per_pixel);
        let [x, y] = inset.on_page(corner, [-left, forward]);
        canvas.text(
            [x, y + 4.0],
            "middle",
            INK,
            &if channel.sense == Sense::Infrared {
                channel.index.to_string()
            } else {
                channel.name(robot)
            },
        );
    }
    let [train, test] = Split::ALL.map(|split| task.split(split).len());
    let counts = Sense::physical()
        .map(|sense| (robot.sensors(sense).len(), sense.name()))
        .filter(|(count, _)| *count > 0);
    let mut notes = vec![
        format!("The robot, facing up: {} mm across", 2.0 * robot.radius),
        counts
            .map(|(count, name)| format!("{count} {name}"))
            .collect::<Vec<_>>()
            .join(", "),
        format!("World: {} x {} mm", world.size[0], world.size[1]),
        format!("Starts: {train} train, {test} test (faint)"),
        "Green: where it can go from them".into(),
    ];
    if task.worlds.len() > 1 {
        notes.push(format!(
            "{} worlds; this is {}'s",
            task.worlds.len(),
            shortened(&first.name, 16)
        ));
    }
    for (line, note) in notes.iter().enumerate() {
        canvas.text(
            [
                corner[0] + INSET / 2.0,
                corner[1] + INSET + 20.0 * (line + 1) as f64,
            ],
            "middle",
            MUTED,
            note,
        );
    }
    canvas.finish("The world, the starts and the robot")
}

/// Draws an arrow for each instance, from the robot to its box or else along its heading. `ranked`
/// lists the hardest first.
pub fn hardness_map(task: &Task, ranked: &[usize]) -> String {
    let placements = || ranked.iter().map(|&index| task.instances[index].placement);
    let view = View::fit(stage(task, placements()), [700.0, 620.0]);
    let [width, height] = view.pixels();
    let mut canvas = Canvas::new([MARGIN[0] + width.max(420.0) + 20.0, height + 70.0]);
    let ghosts: String = placements()
        .map(|placement| bodies(task, &placement, 0.2, &view))
        .collect();
    canvas.add(view.frame(
        MARGIN,
        &(scenery(&common_world(task, ranked), &view) + &ghosts),
    ));
    rulers(&mut canvas, &view);
    let mut labels = Vec::new();
    for (rank, placement) in placements().enumerate().rev() {
        let at = placement.robot.at.map(f64::from);
        let toward = task.box_shape().map_or(
            ahead(
                at,
                placement.robot.degrees().into(),
                34.0 * view.mm_per_pixel,
            ),
            |_| placement.box_pose.at.map(f64::from),
        );
        let [x0, y0] = view.on_page(MARGIN, at);
        let [x1, y1] = view.on_page(MARGIN, toward);

        let ease = rank as f64 / (ranked.len() - 1).max(1) as f64;
        let colour = format!(
            "rgb({:.0} {:.0} {:.0})",
            201.0 - 172.0 * ease,
            42.0 + 69.0 * ease,
            42.0 + 142.0 * ease
        );
        canvas.add(format_args!(
            r#"<path d="M{x0:.1} {y0:.1}L{x1:.1} {y1:.1}" stroke="{colour}" stroke-width="3" stroke-linecap="round"/>"#
        ));
        let along = if task.box_shape().is_some() {
            0.75
        } else {
            0.0
        };
        labels.push((
            rank,
            colour,
            [x0 + along * (x1 - x0), y0 + along * (y1 - y0)],
        ));
    }
    for (rank, colour, [x, y]) in labels {
        let name = escape(&shortened(&task.instances[ranked[rank]].name, 60)).into_owned();
        canvas.add(format_args!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="10" fill="{colour}"><title>{name}</title></circle>"#
        ));
        canvas.text([x, y + 4.5], "middle", "#fff", &(rank + 1).to_string());
    }
    canvas.text(
        [MARGIN[0], height + 58.0],
        "start",
        MUTED,
        "Starts by rank: 1 and red is the hardest, blue the easiest.",
    );
    canvas.finish("How hard each start is to learn")
}
