//! `list`, `init`, `schema` and `check`.

use std::path::Path;

use dungbeetle_experiment::{Experiment, Layers, PRESETS, StartCheck};
use dungbeetle_report::picture;
use dungbeetle_study::files;
use dungbeetle_task::controller::Design;
use dungbeetle_task::error::{Error, Result, suggestion};
use dungbeetle_task::host;
use dungbeetle_task::instance::Split;
use dungbeetle_task::task::Task;
use serde_json::json;

use super::arguments::Check;
use super::output::Output;

/// Prints each preset's name and summary.
pub fn list(output: Output) -> Result<()> {
    let data: Vec<_> = PRESETS
        .iter()
        .map(|preset| json!({ "name": preset.name, "summary": preset.summary() }))
        .collect();
    output.print(&data, || {
        PRESETS
            .iter()
            .map(|preset| format!("{:<21}{}\n", preset.name, preset.summary()))
            .collect()
    })
}

/// Prints the text of a preset.
pub fn init(name: &str, output: Output) -> Result<()> {
    let unknown = || {
        Error::Input(format!(
            "there is no preset `{name}`: {}",
            suggestion(name, PRESETS.iter().map(|preset| preset.name))
        ))
    };
    let preset = PRESETS
        .iter()
        .find(|preset| preset.name.eq_ignore_ascii_case(name))
        .ok_or_else(unknown)?;
    output.print(
        &preset
            .text
            .parse::<toml::Table>()
            .expect("presets are valid TOML"),
        || preset.text.into(),
    )
}

/// Prints the JSON Schema of an experiment file.
pub fn schema(output: Output) -> Result<()> {
    Output {
        json: true,
        ..output
    }
    .print(&dungbeetle_experiment::schema(), String::new)
}

/// Prints the experiment's notes on standard error, even when progress is not shown.
pub fn print_notes(experiment: &Experiment) {
    let output = Output {
        json: false,
        quiet: false,
    };
    for note in &experiment.notes {
        output.note(&format!("note: {note}"));
    }
}

/// Checks an experiment and describes it, and draws its preview if that is asked for.
pub fn check(arguments: &Check, output: Output) -> Result<()> {
    let layers = arguments.experiment.layers()?;
    let experiment = layers.experiment();
    if let Some(path) = &arguments.preview {
        write_preview(path, &layers, &experiment)?;
        output.note(&format!("Wrote {}.", path.display()));
    }
    let experiment = experiment?;
    print_notes(&experiment);
    let task = &experiment.arms[0].task;
    let world = task.world_of(&task.instances[0].placement);
    let scenes = task.worlds.len();
    let arms = experiment.arms.len();
    let seeds = experiment.study.seeds;
    let [train, test] = Split::ALL.map(|split| task.split(split).len());
    let segments = world.segments().count();
    let simd = task.model.instruction_set().name();
    let data = json!({
        "size": world.size,
        "origin": world.origin,
        "segments": segments,
        "lights": world.lights.len(),
        "scenes": scenes,
        "instances": task.instances.len(),
        "train": train,
        "test": test,
        "arms": arms,
        "seeds": seeds,
        "simd": simd,
    });
    output.print(&data, || {
        let controller = match &task.design {
            Design::Network(design) => {
                format!(
                    "a network with {} inputs and {} weights",
                    design.topology.inputs(),
                    design.topology.genes()
                )
            }
            Design::Program(_) => "a program".into(),
            Design::Plugin(design) => format!("the plug-in `{}`", design.name),
        };
        let others = if scenes > 1 {
            format!(" (the first of {scenes} that differ)")
        } else {
            String::new()
        };
        let lines = [
            format!("{} is valid.", arguments.experiment.experiment.display()),
            format!(
                "  world       {} x {} mm, {segments} wall segments{others}",
                world.size[0], world.size[1]
            ),
            format!(
                "  robot       radius {} mm, {} readings",
                task.robot.radius,
                task.robot.channel_list().len()
            ),
            format!("  instances   {train} train, {test} test"),
            format!("  episode     {} steps of {} ms", task.steps, task.step_ms),
            format!("  controller  {controller}"),
            format!("  runs        {arms} x {seeds} (arms x seeds), on {simd}"),
        ];
        lines.join("\n")
    })
}

/// Draws the first arm's task, also if the experiment was refused for one of its starts.
fn write_preview(path: &Path, layers: &Layers, experiment: &Result<Experiment>) -> Result<()> {
    let unchecked;
    let task: &Task = match experiment {
        Ok(experiment) => &experiment.arms[0].task,
        // A start inside a wall is just what the picture is for.
        Err(fault) => {
            unchecked = layers
                .task(StartCheck::Unchecked)
                .map_err(|_| fault.clone())?;
            &unchecked
        }
    };
    let is_map_of = |task: &Task| {
        task.pictures
            .iter()
            .any(|map| map.canonicalize().ok() == path.canonicalize().ok())
    };
    let mut arms = experiment.iter().flat_map(|experiment| &experiment.arms);
    if is_map_of(task) || arms.any(|arm| is_map_of(&arm.task)) {
        return Err(Error::Input(format!(
            "{} is the experiment's own map or floor: give the preview another name",
            path.display()
        )));
    }
    match host::extension(path).as_str() {
        "svg" => files::write(path, picture::preview(task)),
        "png" => files::write(path, picture::png(&picture::preview(task))),
        _ => Err(Error::Input(format!(
            "cannot tell what to write to {}: end its name in .svg or .png",
            path.display()
        ))),
    }
}
