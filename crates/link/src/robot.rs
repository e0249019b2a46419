//! A real robot as a [`Body`]. It keeps a steady period, logs everything, and stops the wheels when
//! it is dropped.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use dungbeetle_sim::{Lanes, Placement, Sense, State, Wheels};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host;
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::rollout::Body;
use dungbeetle_task::task::Task;
use serde::Serialize;

use super::brake;
use super::connection::Connection;
use super::dialect::{Dialect, SENSORS};
use super::escape::Escape;
use super::line::Line;

/// A robot that has been up against something for this many steps is stuck.
const STUCK_STEPS: u32 = 10;
/// At most this much of an existing log is read to find its heading.
const MAX_HEADING_BYTES: u64 = 4096;
/// The wait for the next step looks this often for a request to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The control period that was achieved.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Period {
    /// The number of control steps that were timed.
    pub steps: u64,
    /// The period that the task asks for.
    pub wanted_ms: f64,
    /// The mean length of a step.
    pub mean_ms: f64,
    /// The length of the longest step.
    pub longest_ms: f64,
    /// Commands that had to be sent again.
    pub retries: u64,
}

/// A robot at the other end of a serial line.
pub struct SerialRobot<'a> {
    task: &'a Task,
    monitor: &'a dyn Monitor,
    dialect: &'static Dialect,
    line: Line<'a>,
    log: (PathBuf, csv::Writer<File>),
    state: State,
    /// As the robot gave them, in the log's order. Those in `state` saturate where the model's do.
    raw_readings: Vec<i32>,
    pace: Duration,
    /// When the current step's readings were due, and when they were asked for.
    due: Instant,
    began: Option<Instant>,
    period: Period,
    /// [`brake::uses`] when the current step began.
    brakings: u64,
    escape: Escape<'a>,
    touching_steps: u32,
    may_be_moving: bool,
}

impl<'a> SerialRobot<'a> {
    /// Opens the line and stops the robot. Readings and commands are added to the CSV file `log`.
    pub fn connect(
        task: &'a Task,
        connection: &Connection,
        log: &Path,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let (dialect, baud) = connection.check(task)?;
        let line = Line::open(&connection.port, dialect, baud, monitor)?;
        let file = std::fs::create_dir_all(host::folder_of(log))
            .and_then(|()| File::options().append(true).create(true).open(log));
        let file = file.map_err(|cause| Error::cannot_write(log, cause))?;
        let mut robot = Self {
            task,
            monitor,
            dialect,
            line,
            log: (log.into(), csv::Writer::from_writer(file)),
            state: State {
                readings: vec![Lanes::default(); task.robot.channel_list().len()],
                live: 1,
                ..State::default()
            },
            raw_readings: Vec::new(),
            pace: Duration::from_secs_f64(if connection.lock_step {
                0.0
            } else {
                task.step_ms / 1000.0
            }),
            due: Instant::now(),
            began: None,
            period: Period {
                wanted_ms: task.step_ms,
                ..Period::default()
            },
            brakings: brake::uses(),
            escape: Escape::new(task),
            touching_steps: 0,
            may_be_moving: false,
        };
        robot.raw_readings = vec![0; robot.senses().count() * SENSORS];
        robot.start_log(log)?;
        Ok(robot)
    }

    /// Writes the heading of an empty log, and refuses a log that has another heading.
    fn start_log(&mut self, log: &Path) -> Result<()> {
        let sensors = self
            .senses()
            .flat_map(|(sense, _)| self.task.robot.sensors(sense))
            .map(|sensor| sensor.name(&self.task.robot));
        let heading: Vec<_> = ["unix_time", "step", "left", "right"]
            .map(String::from)
            .into_iter()
            .chain(sensors)
            .collect();
        let first_line = File::open(log)
            .ok()
            .and_then(|file| BufReader::new(file.take(MAX_HEADING_BYTES)).lines().next());
        match first_line {
            None => self.record(heading),
            Some(Ok(line)) if line == heading.join(",") => Ok(()),
            Some(_) => Err(Error::Input(format!(
                "{} is not a log of this robot, so nothing is added to it",
                log.display()
            ))),
        }
    }

    /// Returns the timing of the steps so far.
    pub fn period(&self) -> Period {
        Period {
            retries: self.line.retries,
            ..self.period
        }
    }

    /// Stops the wheels and logs the last step of an episode.
    pub fn stop(&mut self) -> Result<()> {
        self.began = None;
        self.command(0.0, 0.0)?;
        self.record_step()
    }

    /// If the robot has been up against something for a while, moves it clear within `allowance`
    /// steps. Returns the steps that it took.
    pub fn back_out(&mut self, allowance: u64) -> Result<u64> {
        let steps = u64::from(2 * Escape::STEPS_PER_MOVE);
        if self.touching_steps < STUCK_STEPS || allowance < steps {
            return Ok(0);
        }
        for wheels in self.escape.moves(&self.state.readings) {
            for _ in 0..Escape::STEPS_PER_MOVE {
                self.drive(&wheels)?;
                self.sense()?;
            }
        }
        Ok(steps)
    }

    /// Lists the senses to read, each with its command. Light costs a whole exchange, so it is read
    /// only if something uses it.
    fn senses(&self) -> impl Iterator<Item = (Sense, &'static str)> + use<> {
        [(Sense::Infrared, "N"), (Sense::Light, "O")]
            .into_iter()
            .take(1 + usize::from(self.task.needs_light))
    }

    /// Returns the most that the hardware can count, or more if the experiment's sensors read more.
    fn largest_reading(&self, sense: Sense) -> i32 {
        let robot = &self.task.robot;
        let described = match sense {
            Sense::Light => {
                let exact = robot
                    .lux_response
                    .iter()
                    .map(|[_, reading]| *reading)
                    .fold(0.0, f64::max);
                exact * (1.0 + robot.noise * robot.lux_noise)
            }
            _ => robot.ir_max,
        };
        self.dialect.largest_reading.max(described.ceil() as i32)
    }

    /// Adds the step that ends now to the period, unless the process was suspended during it.
    fn time_step(&mut self) {
        let now = Instant::now();
        let brakings = brake::uses();
        let was_suspended = brakings != self.brakings;
        self.brakings = brakings;
        match self.began.replace(now).filter(|_| !was_suspended) {
            None => self.due = now,
            Some(began) => {
                let length = (now - began).as_secs_f64() * 1000.0;
                self.period.steps += 1;
                self.period.mean_ms += (length - self.period.mean_ms) / self.period.steps as f64;
                self.period.longest_ms = self.period.longest_ms.max(length);
            }
        }
    }

    fn command(&mut self, left: f32, right: f32) -> Result<()> {
        self.may_be_moving = true;
        self.state.wheels = Wheels::splat(left, right);
        self.line.set_speeds(left as i32, right as i32)?;
        self.may_be_moving = left != 0.0 || right != 0.0;
        Ok(())
    }

    /// Logs the latest readings, and the command that followed them.
    fn record_step(&mut self) -> Result<()> {
        let state = &self.state;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let mut row = vec![format!("{:.3}", now.as_secs_f64())];
        row.extend(
            [&state.steps, &state.wheels.left, &state.wheels.right]
                .map(|lanes| lanes[0].to_string()),
        );
        row.extend(self.raw_readings.iter().map(i32::to_string));
        self.record(row)
    }

    fn record(&mut self, row: Vec<String>) -> Result<()> {
        let (path, log) = &mut self.log;
        log.write_record(row)
            .and_then(|()| Ok(log.flush()?))
            .map_err(|cause| Error::cannot_write(path, cause))
    }
}

impl Body for SerialRobot<'_> {
    type Error = Error;
    const LANES: usize = 1;

    fn start(&mut self, _: usize, _: &Placement, _: u64) -> Result<()> {
        self.state.steps = Lanes::default();
        self.state.wheels = Wheels::default();
        self.touching_steps = 0;
        self.began = None;
        Ok(())
    }

    fn sense(&mut self) -> Result<()> {
        self.time_step();
        let robot = &self.task.robot;
        for (index, (sense, command)) in self.senses().enumerate() {
            let values = self.line.read(command, self.largest_reading(sense))?;
            // A controller that learned in simulation has never met a reading above `ir_max`.
            let ceiling = if sense == Sense::Infrared {
                robot.ir_max as f32
            } else {
                f32::INFINITY
            };
            for (reading, &value) in self.state.readings[robot.channels(sense)]
                .iter_mut()
                .zip(&values)
            {
                *reading = Lanes::splat((value as f32).min(ceiling));
            }
            self.raw_readings[index * SENSORS..][..SENSORS].copy_from_slice(&values);
        }
        self.touching_steps = if self.escape.is_touching(&self.state.readings) {
            self.touching_steps + 1
        } else {
            0
        };
        Ok(())
    }

    fn drive(&mut self, wheels: &Wheels) -> Result<()> {
        self.command(wheels.left[0], wheels.right[0])?;
        self.record_step()?;
        self.state.steps[0] += 1.0;
        // After a late step the schedule starts anew, so that the next ones are not rushed.
        self.due = (self.due + self.pace).max(Instant::now());
        loop {
            if self.monitor.wants_to_stop() {
                return Err(Error::Interrupted);
            }
            let Some(left) = self.due.checked_duration_since(Instant::now()) else {
                return Ok(());
            };
            std::thread::sleep(left.min(POLL_INTERVAL));
        }
    }

    fn state(&self) -> &State {
        &self.state
    }

    fn readings_mut(&mut self) -> &mut [Lanes] {
        &mut self.state.readings
    }
}

/// The robots have no watchdog. This runs on every way out, a panic included.
impl Drop for SerialRobot<'_> {
    fn drop(&mut self) {
        if self.may_be_moving && self.command(0.0, 0.0).is_err() {
            self.monitor
                .warn("the robot did not confirm the last stop, and may still be moving");
        } else if self.began.is_some() {
            self.record_step().ok();
        }
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self {
            steps,
            wanted_ms,
            mean_ms,
            longest_ms,
            retries,
        } = self;
        write!(
            out,
            "Control period: {mean_ms:.1} ms on average and {longest_ms:.1} ms at most, for \
             {wanted_ms} ms wanted, over {steps} steps. {retries} commands were repeated."
        )
    }
}
