//! The simulator behind a pseudo-terminal, speaking a robot's own protocol.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use dungbeetle_sim::{Model, Robot, Sense, Simulator, Wheels};
use serialport::{SerialPort, TTYPort};

use super::Dialect;
use crate::error::{Error, Result};
use crate::experiment::Arm;
use crate::scoring::fresh_seed;
use crate::study::Monitor;

/// In real time, the robot moves in steps this short, whatever the experiment's.
const REAL_TIME_STEP_MS: f64 = 5.0;
const LONGEST_COMMAND: usize = 256;

pub struct Emulator {
    robot: Robot,
    dialect: &'static Dialect,
    simulator: Simulator,
    step_ms: f64,
    /// How far the simulation has come. `None` in lock-step.
    clock: Option<Instant>,
    speeds: [i32; 2],
    encoders: [f64; 2],
}

impl Emulator {
    /// In `lock_step`, time stands still but for one step of the experiment at each speed command.
    pub fn new(arm: &Arm, instance: usize, seed: u64, dialect: Option<&'static Dialect>, lock_step: bool) -> Self {
        let task = &arm.task;
        let dialect = dialect.unwrap_or(Dialect::of(&task.robot));
        let robot = Robot { max_speed: dialect.speed_limit, ..task.robot.clone() };
        let step_ms = if lock_step { task.step_ms } else { REAL_TIME_STEP_MS };
        let model =
            Model::new(&task.world, &robot, step_ms, task.model.instruction_set()).with_variation(&arm.spec.variation);
        let mut simulator = Simulator::new(model.into());
        simulator.place(0, &task.instances[instance].placement, fresh_seed(seed, instance, 0));
        Self {
            robot,
            dialect,
            simulator,
            step_ms,
            clock: (!lock_step).then(Instant::now),
            speeds: [0; 2],
            encoders: [0.0; 2],
        }
    }

    /// Opens a pseudo-terminal, gives its path to `announce`, and answers until the monitor wants to stop.
    pub fn serve(&mut self, announce: impl FnOnce(&str) -> Result<()>, monitor: &dyn Monitor) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| Error::Failure(format!("the pseudo-terminal failed: {cause}"));
        // Our own copy of the client's end keeps the terminal alive between clients.
        let (mut ours, theirs) = TTYPort::pair().map_err(|cause| failed(&cause))?;
        ours.set_timeout(Duration::from_millis(50)).map_err(|cause| failed(&cause))?;
        announce(&theirs.name().unwrap_or_default())?;
        let (mut command, mut chunk) = (Vec::new(), [0; LONGEST_COMMAND]);
        while !monitor.wants_to_stop() {
            let length = match ours.read(&mut chunk) {
                Err(cause) if matches!(cause.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => 0,
                read => read.map_err(|cause| failed(&cause))?,
            };
            self.catch_up();
            for &byte in &chunk[..length] {
                if byte != b'\n' && byte != b'\r' {
                    command.extend((command.len() < LONGEST_COMMAND).then_some(byte));
                } else if let Some(reply) = self.answer(&String::from_utf8_lossy(&std::mem::take(&mut command))) {
                    // As on a real line, a reply that nobody reads is lost.
                    ours.write_all(format!("{reply}\r\n").as_bytes()).ok();
                }
            }
        }
        Ok(())
    }

    /// `None` for an empty line.
    pub fn answer(&mut self, command: &str) -> Option<String> {
        let mut letters = command.trim().chars();
        let (letter, dialect) = (letters.next()?, self.dialect);
        let arguments: Option<Vec<i32>> = match letters.as_str() {
            "" => Some(Vec::new()),
            rest => rest
                .strip_prefix(',')
                .and_then(|rest| rest.split(',').map(|number| number.trim().parse().ok()).collect()),
        };
        let values = match (letter, arguments.as_deref()) {
            ('D', Some(&[left, right])) => self.set_speeds([left, right]),
            ('E', Some([])) => self.speeds.into(),
            ('N', Some([])) => self.read(Sense::Infrared),
            ('O', Some([])) => self.read(Sense::Light),
            (_, Some([])) if Some(letter) == dialect.stop => self.set_speeds([0, 0]),
            (_, Some([])) if letter == dialect.read_encoders => self.encoders.map(|ticks| ticks.round() as i32).into(),
            (_, Some(&[left, right])) if letter == dialect.set_encoders => {
                self.encoders = [left.into(), right.into()];
                Vec::new()
            }
            _ => {
                let fixed = dialect.fixed_replies.iter().find(|(known, _)| *known == letter && arguments.is_some());
                return Some(fixed.map_or(dialect.error, |(_, reply)| reply).into());
            }
        };
        Some(values.iter().fold(letter.to_ascii_lowercase().into(), |reply: String, value| format!("{reply},{value}")))
    }

    fn set_speeds(&mut self, speeds: [i32; 2]) -> Vec<i32> {
        self.speeds = speeds.map(|speed| self.robot.accepted(speed.into()) as i32);
        if self.clock.is_none() {
            self.step();
        }
        Vec::new()
    }

    /// Sensors that the model lacks read as the largest count, which for light is darkness.
    fn read(&mut self, sense: Sense) -> Vec<i32> {
        self.simulator.sense();
        let readings = &self.simulator.state().readings[self.robot.channels(sense)];
        if readings.is_empty() {
            vec![self.robot.ir_max as i32; self.robot.ir.len()]
        } else {
            readings.iter().map(|lanes| lanes[0] as i32).collect()
        }
    }

    /// The encoders count what the wheels turn, also when they slip against a wall.
    fn step(&mut self) {
        self.simulator.drive(&Wheels::splat(self.speeds[0] as f32, self.speeds[1] as f32));
        let ticks = self.dialect.ticks_per_unit * self.step_ms / 1000.0;
        self.encoders = [0, 1].map(|wheel| self.encoders[wheel] + f64::from(self.speeds[wheel]) * ticks);
    }

    fn catch_up(&mut self) {
        let step = Duration::from_secs_f64(self.step_ms / 1000.0);
        while let Some(clock) = self.clock.filter(|clock| clock.elapsed() >= step) {
            self.clock = Some(clock + step);
            self.step();
        }
    }
}
