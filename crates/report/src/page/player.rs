//! What the page's player needs: a stage, and recorded frames. Its script only moves shapes.

use dungbeetle_sim::{Channel, Placement, Sense};
use dungbeetle_task::replay::Replay;
use dungbeetle_task::task::Task;
use serde::Serialize;
use serde_json::{Value, json};

use crate::numbers;
use crate::picture::scene::{BOX, ROBOT};
use crate::picture::{Canvas, View, scene, sceneries, sensor_shape};

/// Bounds the page's size. Longer episodes show every so many steps.
const MAX_NUMBERS: usize = 200_000;
/// Before its readings, a frame holds the step, the robot's and the box's poses, and two speeds.
const NUMBERS_BEFORE_READINGS: usize = 9;

#[derive(Serialize)]
pub struct Player {
    stage: String,
    /// JSON that is safe inside a script element.
    data: String,
}

impl Player {
    pub fn new(task: &Task, replays: &[Replay]) -> Self {
        let view = View::fit(
            scene::stage(task, replays.iter().flat_map(Replay::placements)),
            [600.0, 520.0],
        );
        // Light sensors that nothing reads would only show their noise.
        let is_shown =
            |(_, channel): &(usize, Channel)| channel.sense != Sense::Light || task.needs_light;
        let (shown, channels): (Vec<_>, Vec<_>) = task
            .robot
            .channel_list()
            .into_iter()
            .enumerate()
            .filter(is_shown)
            .unzip();
        let sensors: String = channels
            .iter()
            .map(|channel| {
                format!(
                    r#"<g class="sensor">{}</g>"#,
                    sensor_shape(&task.robot, channel, view.mm_per_pixel)
                )
            })
            .collect();
        let goal = scene::goal(
            task,
            &Placement {
                goal: [0.0; 2],
                ..task.instances[0].placement
            },
            &view,
        );
        let shapes = format!(
            r#"{}<use id="scenery"/><path id="robot-trail" stroke="{ROBOT}"/><path id="box-trail" stroke="{BOX}"/><g id="goal">{goal}</g><g id="box">{}</g><g id="robot">{}{sensors}</g>"#,
            sceneries(
                "stage",
                task,
                replays.iter().map(|replay| replay.frames[0].placement),
                &view
            ),
            scene::box_shape(task),
            scene::robot_shape(task),
        );
        let mut canvas = Canvas::new(view.pixels());
        canvas.add(view.frame([0.0; 2], &shapes));

        let numbers_per_frame = NUMBERS_BEFORE_READINGS + channels.len();
        let frames = (MAX_NUMBERS / replays.len().max(1) / numbers_per_frame).max(2);
        let episodes = replays
            .iter()
            .map(|replay| episode(task, replay, &shown, frames));
        let wheels = ["left", "right"]
            .map(|name| json!({ "name": name, "idle": 0, "full": task.robot.max_speed }));
        let meters = shown.iter().zip(&channels).map(|(&index, channel)| {
            // A variable has no scale of its own, so its bar is full at the largest size that it
            // had.
            let frames = replays.iter().flat_map(|replay| &replay.frames);
            let full = match channel.sense {
                Sense::Variable => frames
                    .map(|frame| f64::from(frame.readings[index].abs()))
                    .fold(f64::MIN_POSITIVE, f64::max),
                _ => channel.full,
            };
            json!({ "name": channel.name(&task.robot), "idle": channel.idle, "full": full })
        });
        let data = json!({
            "stepMs": task.step_ms,
            "hasBox": task.box_shape().is_some(),
            "meters": wheels.into_iter().chain(meters).collect::<Vec<_>>(),
            "episodes": episodes.collect::<Vec<_>>(),
        });
        Self {
            stage: canvas.finish("The replay"),
            data: data.to_string().replace('<', "\\u003c"),
        }
    }
}

/// Returns a replay as data for the script, thinned to about `frames` frames.
fn episode(task: &Task, replay: &Replay, channels: &[usize], frames: usize) -> Value {
    let rounded = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
    let last = replay.frames.len() - 1;
    let stride = last.div_ceil(frames).max(1);
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for step in (0..last).step_by(stride).chain([last]) {
        let frame = &replay.frames[step];
        let mut row = vec![step as f32];
        for pose in [frame.placement.robot, frame.placement.box_pose] {
            row.extend([pose.at[0], pose.at[1], pose.degrees()]);
        }
        row.extend(frame.wheels);
        row.extend(channels.iter().map(|&channel| frame.readings[channel]));
        rows.push(row.into_iter().map(rounded).collect());
    }
    let instance = &task.instances[replay.instance];
    json!({
        "name": instance.name,
        "fitness": numbers::fitness(replay.fitness),
        "scene": instance.placement.scene,
        "goal": instance.placement.goal,
        "frames": rows,
    })
}
