//! Episodes recorded step by step.

use std::io::{self, Write};

use dungbeetle_sim::{BoxShape, LANES, Placement, State, Wheels};

use crate::controller::Genome;
use crate::rollout::run_on;
use crate::scoring::fresh_episode;
use crate::task::{Readings, Task};

/// The state after some steps, and the command that it led to.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Where the robot and the box are.
    pub placement: Placement,
    /// The raw reading of each channel.
    pub readings: Vec<f32>,
    /// The left and the right wheel's command.
    pub wheels: [f32; 2],
}

/// One recorded episode.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// The index of the instance that it ran on.
    pub instance: usize,
    /// The frames, of which there is one more than the episode had steps.
    pub frames: Vec<Frame>,
    /// The episode's fitness, if it is finite.
    pub fitness: Option<f64>,
    /// How often each node of a program ran. It is empty for a network.
    pub usage: Vec<u32>,
}

/// Records the first trial that scoring with this seed runs on each of the instances.
pub fn record(task: &Task, genome: &Genome, instances: &[usize], seed: u64) -> Vec<Replay> {
    let mut replays = Vec::new();
    for instances in instances.chunks(LANES) {
        let episodes: Vec<_> = instances
            .iter()
            .map(|&instance| fresh_episode(task, genome, instance, seed, 0))
            .collect();
        let mut recordings = vec![Vec::new(); instances.len()];
        let mut record = |state: &State, wheels: &Wheels| {
            for (lane, frames) in recordings.iter_mut().enumerate() {
                let readings = state.readings.iter().map(|reading| reading[lane]).collect();
                frames.push(Frame {
                    placement: state.placement(lane),
                    readings,
                    wheels: [wheels.left[lane], wheels.right[lane]],
                });
            }
        };
        let mut simulator = task.simulator(Readings::Intact);
        let Ok(results) = run_on(task, &mut simulator, &episodes, Some(&mut record), &());
        for ((&instance, mut frames), result) in instances.iter().zip(recordings).zip(results) {
            frames.truncate(result.outcome.steps as usize + 1);
            replays.push(Replay {
                instance,
                frames,
                fitness: result.outcome.fitness,
                usage: result.outcome.extras.usage,
            });
        }
    }
    replays
}

impl Replay {
    /// Returns the placement in each frame.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        self.frames.iter().map(|frame| frame.placement)
    }

    /// Writes one row for each frame. The box's columns are empty in a world without one.
    pub fn write_csv(&self, task: &Task, out: &mut dyn Write) -> io::Result<()> {
        let has_box = task.box_shape().is_some();
        let is_square = matches!(task.box_shape(), Some(BoxShape::Square { .. }));
        let mut table = csv::Writer::from_writer(out);

        let mut heading =
            Vec::from(["step", "x", "y", "heading", "left", "right"].map(String::from));
        for channel in task.robot.channel_list() {
            heading.push(channel.name(&task.robot));
        }
        heading.extend(["box_x", "box_y"].map(String::from));
        if is_square {
            heading.push("box_heading".into());
        }
        table.write_record(&heading)?;

        for (step, frame) in self.frames.iter().enumerate() {
            let Placement {
                robot, box_pose, ..
            } = frame.placement;
            let mut values = vec![step as f32, robot.at[0], robot.at[1], robot.degrees()];
            values.extend(frame.wheels);
            values.extend(&frame.readings);
            if has_box {
                values.extend(box_pose.at);
            }
            if is_square {
                values.push(box_pose.degrees());
            }
            // Adding 0 turns -0 into 0.
            let mut row: Vec<_> = values
                .iter()
                .map(|value| (value + 0.0).to_string())
                .collect();
            if !has_box {
                row.extend([String::new(), String::new()]);
            }
            table.write_record(&row)?;
        }
        table.flush()
    }
}
