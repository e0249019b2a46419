//! A controller as C99. No text of the user's goes into it, only numbers.

use std::path::{Path, PathBuf};

use dungbeetle_evolve::program::Machine;
use dungbeetle_sim::Sense;
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use crate::controller::{Design, Genome};
use crate::error::{Error, Result};
use crate::experiment::Split;
use crate::files;
use crate::task::{Task, evenly};

/// In the first line of each file.
const MARK: &str = "evolved with dungbeetle";
const TESTED_EPISODES: usize = 4;
const TESTED_STEPS: usize = 50;

/// The shortest decimal that reads back as the same `float`.
fn float(value: f32) -> String {
    format!("{value:?}f")
}

fn floats(values: impl IntoIterator<Item = f32>) -> String {
    values.into_iter().map(float).collect::<Vec<_>>().join(", ")
}

/// Writes the header, the controller and a self-test, and returns their paths in that order.
pub fn to_c(task: &Task, genome: &Genome, folder: &Path) -> Result<[PathBuf; 3]> {
    let (robot, channels) = (&task.robot, task.robot.channel_list());
    let reading = |channel: usize| format!("readings->{}[{}]", channels[channel].sense.name(), channels[channel].index);
    let (template, mut values) = match (&task.design, genome) {
        (Design::Network(design), Genome::Network(network)) => {
            let (mut weights, folded) = (Vec::new(), design.folded);
            design.fold(network, &mut weights);
            let scaled = |idle: f32, (channel, scale): (usize, f32)| {
                let value = match channels[channel].sense {
                    // A real sensor may read more than its model does, and the network has never met that.
                    Sense::Infrared => format!("clamp({}, 0.0f, {})", reading(channel), float(robot.ir_max as f32)),
                    _ => reading(channel),
                };
                format!("times(plus({value}, {}), {})", float(-idle), float(scale))
            };
            let direct: Vec<_> =
                design.inputs.iter().map(|input| scaled(input.idle, (input.channel, input.scale))).collect();
            let mirrored = design
                .shape
                .mirror
                .then(|| design.inputs.iter().map(|input| scaled(input.idle, input.image)).collect());
            let values = json!({
                "passes": ([Some(direct), mirrored].into_iter().flatten().collect::<Vec<_>>()),
                "rows": (0..folded.nodes()).map(|node| floats(weights[folded.incoming(node)].iter().copied())).collect::<Vec<_>>(),
                "shape": folded,
                "activation": design.shape.activation,
                "half_slope": float(design.shape.slope as f32 / 2.0),
            });
            (include_str!("network.c.in"), values)
        }
        (Design::Program(design), Genome::Program(program)) => {
            let machine = Machine::new(&design.language, program);
            let nodes = machine.table().zip(program.nodes()).map(|((mask, [clear, set]), node)| {
                let [left, right] = if node.arity == 0 { design.command(node) } else { [0.0; 2] };
                json!({ "mask": mask, "clear": clear, "set": set, "wheels": floats([left, right]), "label": design.language.label(node) })
            });
            let tests = design.tests.iter().map(|test| {
                let comparison = format!(
                    "{} {} {}",
                    reading(test.channel),
                    if test.sign > 0.0 { ">" } else { "<" },
                    float(test.sign * test.threshold)
                );
                json!({ "comparison": comparison, "mask": test.mask })
            });
            (
                include_str!("program.c.in"),
                json!({ "nodes": nodes.collect::<Vec<_>>(), "tests": tests.collect::<Vec<_>>(), "start": machine.start() }),
            )
        }
        _ => panic!("a genome is exported with its own design"),
    };
    let senses: Vec<_> = Sense::ALL.into_iter().filter(|&sense| !robot.channels(sense).is_empty()).collect();
    let replays = task.replay(genome, &evenly(task.split(Split::Train), TESTED_EPISODES), 0);
    let steps = replays.iter().flat_map(|replay| replay.frames.iter().take(TESTED_STEPS).enumerate()).map(|(step, frame)| {
        let arrays: Vec<_> = senses.iter().map(|&sense| format!("{{{}}}", floats(frame.readings[robot.channels(sense)].iter().copied()))).collect();
        json!({ "first": u8::from(step == 0), "readings": if arrays.is_empty() { "0".into() } else { arrays.join(", ") }, "wheels": floats(frame.wheels) })
    });
    values["steps"] = steps.collect();
    values["senses"] =
        senses.iter().map(|&sense| json!({ "name": sense.name(), "count": robot.channels(sense).len() })).collect();
    values["speed"] = Value::from(if robot.whole_speeds { "int" } else { "float" });
    (values["max_speed"], values["step_ms"]) = (float(robot.max_speed as f32).into(), task.step_ms.into());

    let sources = [
        ("controller.h", include_str!("controller.h.in")),
        ("controller.c", template),
        ("self_test.c", include_str!("self_test.c.in")),
    ];
    let is_foreign = |path: &PathBuf| {
        path.exists()
            && !files::read_text(path).is_ok_and(|text| text.lines().next().is_some_and(|line| line.contains(MARK)))
    };
    if let Some(path) = sources.iter().map(|(name, _)| folder.join(name)).find(is_foreign) {
        return Err(Error::Input(format!(
            "{} was not written by dungbeetle, so it stays: choose another folder",
            path.display()
        )));
    }
    for (name, template) in sources {
        let text =
            Environment::new().render_named_str(name, template, Serde(&values)).expect("the templates are valid");
        files::write(&folder.join(name), text + "\n")?;
    }
    Ok(sources.map(|(name, _)| folder.join(name)))
}
