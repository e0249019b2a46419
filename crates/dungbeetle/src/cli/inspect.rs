//! `list`, `init` and `check`.

use serde_json::json;

use super::arguments::{Check, Output};
use crate::controller::Design;
use crate::error::{Error, Result, suggestion};
use crate::experiment::{PRESETS, Split};

pub fn list(output: Output) -> Result<()> {
    let data: Vec<_> =
        PRESETS.iter().map(|preset| json!({ "name": preset.name, "summary": preset.summary() })).collect();
    output.print(&data, || PRESETS.iter().map(|preset| format!("{:<21}{}\n", preset.name, preset.summary())).collect())
}

pub fn init(name: &str, output: Output) -> Result<()> {
    let unknown = || {
        Error::Input(format!(
            "there is no preset `{name}`: {}",
            suggestion(name, PRESETS.iter().map(|preset| preset.name))
        ))
    };
    let preset = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
    output.print(&preset.text.parse::<toml::Table>().expect("presets are valid TOML"), || preset.text.into())
}

pub fn check(arguments: &Check, output: Output) -> Result<()> {
    let experiment = arguments.experiment.layers()?.experiment()?;
    let task = &experiment.arms[0].task;
    let (world, arms, seeds) = (&task.world, experiment.arms.len(), experiment.study.seeds);
    let [train, test] = Split::ALL.map(|split| task.split(split).len());
    let (segments, simd) = (world.segments().count(), task.model.instruction_set().name());
    let data = json!({
        "size": world.size, "origin": world.origin, "segments": segments, "lights": world.lamps.len(),
        "instances": task.instances.len(), "train": train, "test": test, "arms": arms, "seeds": seeds, "simd": simd,
    });
    output.print(&data, || {
        let controller = match &task.design {
            Design::Network(design) => {
                format!("a network with {} inputs and {} weights", design.topology.inputs, design.topology.genes())
            }
            Design::Program(_) => "a program".into(),
        };
        let lines = [
            format!("{} is valid.", arguments.experiment.experiment.display()),
            format!("  world       {} x {} mm, {segments} wall segments", world.size[0], world.size[1]),
            format!("  robot       radius {} mm, {} readings", task.robot.radius, task.robot.channel_list().len()),
            format!("  instances   {train} train, {test} test"),
            format!("  episode     {} steps of {} ms", task.steps, task.step_ms),
            format!("  controller  {controller}"),
            format!("  runs        {arms} x {seeds} (arms x seeds), on {simd}"),
        ];
        lines.join("\n")
    })
}
