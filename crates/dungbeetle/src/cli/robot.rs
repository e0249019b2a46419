//! `drive`, `emulate`, `export`, and `run --port`.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use dungbeetle_experiment::Experiment;
use dungbeetle_link::SerialRobot;
use dungbeetle_study::{Operator, RobotRun, Study, files};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Instance;
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::rollout;
use dungbeetle_task::rollout::Body;
use serde_json::json;

use super::arguments::{Export, Run};
use super::output::Output;
use super::robot_arguments::{Drive, Emulate};
use super::terminal::Terminal;

/// The wait for Enter looks this often for a request to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

impl Operator for Terminal {
    fn tell(&self, message: &str) {
        self.say(message);
    }

    fn put_at(&self, instance: &Instance) -> Result<()> {
        let robot = instance.placement.robot;
        self.say(&format!(
            "Put the robot at start `{}` ({:.0}, {:.0}, heading {:.0}), put back any box, and \
             press Enter.",
            instance.name,
            robot.at[0],
            robot.at[1],
            robot.degrees()
        ));
        // Reading blocks, so it gets a thread, and this one stays able to notice a signal.
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            sender.send(std::io::stdin().read_line(&mut String::new()).unwrap_or(0))
        });
        while !self.wants_to_stop() {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                Ok(1..) => return Ok(()),
                _ => {
                    return Err(Error::Failure(
                        "the input ended with the robot not put back. If it need not be, set \
                         `episode.reset = false`"
                            .into(),
                    ));
                }
            }
        }
        Err(Error::Interrupted)
    }
}

/// Does an experiment's one run on the real robot at `port`.
pub fn learn<'a>(
    experiment: Experiment,
    port: &str,
    arguments: &Run,
    folder: &Path,
    terminal: &'a Terminal,
) -> Result<Study<'a>> {
    let run = RobotRun::new(
        experiment,
        arguments.line.connection(port),
        arguments.test_episodes,
    )?;
    let (study, period) =
        run.run(folder, arguments.replace, terminal)
            .map_err(|error| match error {
                Error::Failure(why) => Error::Failure(format!(
                    "{why}\nEvery finished episode is saved: the same command goes on from there"
                )),
                other => other,
            })?;
    terminal.clear();
    if let Some(period) = period {
        terminal.say(&period.to_string());
    }
    Ok(study)
}

/// Lets a controller drive a real robot.
pub fn drive(arguments: &Drive, output: Output) -> Result<()> {
    let (task, genome) = arguments.controller.load()?;
    let steps = arguments.steps.unwrap_or(task.steps.into());
    let terminal = Terminal::without_progress().catching_signals()?;
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_millis();
    let log = arguments
        .log
        .clone()
        .unwrap_or_else(|| format!("runs/drive-{now}.csv").into());
    let connection = arguments.line.connection(&arguments.port);
    connection.check(&task)?;
    if let Some(advice) = connection.advice(&task) {
        output.note(advice);
    }
    let mut robot =
        SerialRobot::connect(&task, &connection, &log, &terminal).map_err(|error| match error {
            Error::Interrupted => Error::Failure("interrupted before the first step".into()),
            other => other,
        })?;
    output.note(&format!(
        "Driving for {:.1} s. Ctrl-C stops the robot.",
        steps as f64 * task.step_ms / 1000.0
    ));
    let driven = rollout::drive(&task, &mut robot, &genome, steps).and_then(|()| robot.stop());
    let period = robot.period();
    let done = robot.state().steps[0];
    drop(robot);
    if driven == Err(Error::Interrupted) {
        return Err(Error::Failure(format!("interrupted after {done} steps")));
    }
    driven?;
    let data = json!({ "steps": steps, "period": period, "log": log.to_string_lossy() });
    output.print(&data, || format!("{period}\nLog  {}", log.display()))
}

/// Serves a simulated robot on a pseudo-terminal until it is interrupted.
#[cfg(unix)]
pub fn emulate(arguments: &Emulate, output: Output) -> Result<()> {
    use std::io::Write;

    use dungbeetle_task::instance::Split;

    let experiment = arguments.experiment.layers()?.experiment()?;
    let arm = &experiment.arms[0];
    let terminal = Terminal::without_progress().catching_signals()?;
    let instance = match &arguments.instance {
        Some(name) => arm.task.instance_named(name)?,
        None => arm.task.split(Split::Train)[0],
    };
    let announce = |path: &str| {
        let line = if output.json {
            json!({ "port": path }).to_string()
        } else {
            path.into()
        };
        let printed = writeln!(std::io::stdout(), "{line}");
        output.note("Answering on that port. Ctrl-C ends it.");
        printed.map_err(|error| Error::Failure(format!("cannot print the port: {error}")))
    };
    dungbeetle_link::Emulator::new(
        arm,
        instance,
        arguments.seed,
        arguments.protocol,
        arguments.lock_step,
    )
    .serve(announce, &terminal)
}

#[cfg(not(unix))]
pub fn emulate(_: &Emulate, _: Output) -> Result<()> {
    Err(Error::Failure(
        "the emulator needs a pseudo-terminal, which this system does not have".into(),
    ))
}

/// Writes a controller as C. It overwrites only files that it wrote itself.
pub fn export(arguments: &Export, output: Output) -> Result<()> {
    let (task, genome) = arguments.controller.load()?;
    let sources = dungbeetle_report::export::to_c(&task, &genome);
    let written = sources.each_ref().map(|(name, _)| arguments.out.join(name));
    let is_ours = |path| {
        files::read_text(path).is_ok_and(|text| dungbeetle_report::export::is_exported(&text))
    };
    if let Some(path) = written.iter().find(|path| path.exists() && !is_ours(path)) {
        let why = "was not written by dungbeetle, so it stays: choose another folder";
        return Err(Error::Input(format!("{} {why}", path.display())));
    }
    for (path, (_, text)) in written.iter().zip(sources) {
        files::write(path, text)?;
    }
    let names: Vec<_> = written
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    output.print(&json!({ "files": names }), || {
        format!(
            "Wrote {}.\nTest them with: cc -std=c99 {} {} && ./a.out",
            names.join(", "),
            names[1],
            names[2]
        )
    })
}
