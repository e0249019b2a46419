//! The simulator behind a pseudo-terminal, speaking a robot's own protocol.

mod clients;
mod motors;
mod pseudo_terminal;

use std::time::{Duration, Instant};

use dungbeetle_experiment::Arm;
use dungbeetle_sim::{Model, Placement, Robot, Sense, Simulator, Wheels};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::scoring::fresh_seed;

use self::motors::Motors;
use self::pseudo_terminal::PseudoTerminal;
use crate::dialect::Dialect;

/// In real time, the robot moves in steps this short, whatever the experiment's.
const REAL_TIME_STEP_MS: f64 = 5.0;
/// In lock-step, a move to a far position goes on for this many steps at each command, so that
/// replies stay prompt.
const STEPS_AT_ONCE: usize = 10_000;

/// A simulated robot that answers serial commands as a real one does.
pub struct Emulator {
    robot: Robot,
    dialect: &'static Dialect,
    simulator: Simulator,
    step_ms: f64,
    /// How far the simulation has come. `None` in lock-step.
    clock: Option<Instant>,
    motors: Motors,
}

impl Emulator {
    /// Places the arm's robot at an instance's start. In `lock_step`, time advances only by one
    /// step at each speed command, and by the whole of a move to a position.
    pub fn new(
        arm: &Arm,
        instance: usize,
        seed: u64,
        dialect: Option<&'static Dialect>,
        lock_step: bool,
    ) -> Self {
        let task = &arm.task;
        let dialect = dialect.unwrap_or(Dialect::of(&task.robot));
        // The last step of a move to a position takes a fraction of a speed unit.
        let robot = Robot {
            max_speed: dialect.speed_limit,
            whole_speeds: false,
            ..task.robot.clone()
        };
        let step_ms = if lock_step {
            task.step_ms
        } else {
            REAL_TIME_STEP_MS
        };
        let start = &task.instances[instance].placement;
        let model = Model::new(
            task.world_of(start),
            &robot,
            step_ms,
            task.model.instruction_set(),
        )
        .with_variation(&arm.spec.variation);
        let mut simulator = Simulator::new(model.into());
        simulator.place(
            0,
            &Placement { scene: 0, ..*start },
            fresh_seed(seed, instance, 0),
        );
        Self {
            robot,
            dialect,
            simulator,
            step_ms,
            clock: (!lock_step).then(Instant::now),
            motors: Motors::new(dialect, step_ms),
        }
    }

    /// Opens a pseudo-terminal, gives its path to `announce`, and answers until the monitor wants
    /// to stop.
    pub fn serve(
        &mut self,
        announce: impl FnOnce(&str) -> Result<()>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let failed =
            |cause: std::io::Error| Error::Failure(format!("the pseudo-terminal failed: {cause}"));
        let mut terminal = PseudoTerminal::open().map_err(failed)?;
        announce(terminal.path())?;
        while !monitor.wants_to_stop() {
            let commands = terminal.commands().map_err(failed)?;
            self.catch_up();
            for reply in commands.iter().filter_map(|command| self.answer(command)) {
                terminal.reply(&reply);
            }
        }
        Ok(())
    }

    /// Carries out one command and returns the reply. An empty line gets none.
    pub fn answer(&mut self, command: &str) -> Option<String> {
        let dialect = self.dialect;
        let mut letters = command.trim().chars();
        let typed = letters.next()?;
        let letter = if dialect.takes_lower_case {
            typed.to_ascii_uppercase()
        } else {
            typed
        };
        let arguments: Option<Vec<i32>> = match letters.as_str() {
            "" => Some(Vec::new()),
            rest => rest.strip_prefix(',').and_then(|rest| {
                rest.split(',')
                    .map(|number| number.trim().parse().ok())
                    .collect()
            }),
        };
        let Some(arguments) = arguments else {
            return Some(dialect.error.into());
        };
        let Some(values) = self.obey(letter, &arguments) else {
            let fixed = dialect
                .fixed_replies
                .iter()
                .find(|(known, _)| *known == letter);
            return Some(fixed.map_or(dialect.error, |(_, reply)| reply).into());
        };
        self.travel_in_lock_step();
        let mut reply = String::from(letter.to_ascii_lowercase());
        for value in values {
            reply += &format!(",{value}");
        }
        Some(reply)
    }

    /// Returns the reply's values, or `None` if the command neither reads nor changes the
    /// simulation.
    fn obey(&mut self, letter: char, arguments: &[i32]) -> Option<Vec<i32>> {
        let dialect = self.dialect;
        match (letter, arguments) {
            ('E', []) => return Some(self.motors.speeds()),
            ('N', []) => return Some(self.read(Sense::Infrared)),
            ('O', []) => return Some(self.read(Sense::Light)),
            ('K', []) if dialect.has_position_control => return Some(self.motors.status()),
            (_, []) if letter == dialect.read_encoders => return Some(self.motors.encoders()),
            ('D', &[left, right]) => self.set_speeds([left, right]),
            ('C', &[left, right]) if dialect.has_position_control => {
                self.motors.go_to([left, right])
            }
            ('J', &[left, _, right, _]) if dialect.has_position_control => {
                self.motors.set_profile([left, right])
            }
            (_, []) if Some(letter) == dialect.stop => self.set_speeds([0, 0]),
            (_, &[left, right]) if letter == dialect.set_encoders => {
                self.motors.set_encoders([left, right])
            }
            _ => return None,
        }
        Some(Vec::new())
    }

    fn set_speeds(&mut self, speeds: [i32; 2]) {
        self.motors.set_speeds(speeds);
        if self.clock.is_none() {
            self.step();
        }
    }

    /// Sensors that the model lacks read as the largest count, which for light is darkness.
    fn read(&mut self, sense: Sense) -> Vec<i32> {
        self.simulator.sense();
        let readings = &self.simulator.state().readings[self.robot.channels(sense)];
        if readings.is_empty() {
            vec![self.dialect.largest_reading; self.robot.ir.len()]
        } else {
            readings.iter().map(|lanes| lanes[0] as i32).collect()
        }
    }

    fn step(&mut self) {
        let [left, right] = self.motors.step();
        self.simulator
            .drive(&Wheels::splat(left as f32, right as f32));
    }

    fn travel_in_lock_step(&mut self) {
        for _ in 0..STEPS_AT_ONCE {
            if self.clock.is_some() || !self.motors.is_travelling() {
                break;
            }
            self.step();
        }
    }

    fn catch_up(&mut self) {
        let step = Duration::from_secs_f64(self.step_ms / 1000.0);
        while let Some(clock) = self.clock.filter(|clock| clock.elapsed() >= step) {
            self.clock = Some(clock + step);
            self.step();
        }
    }
}
