//! A controller as C99. No text of the user's goes into it, only numbers.

use dungbeetle_evolve::network::{Layer, Network};
use dungbeetle_evolve::program::{Machine, Program};
use dungbeetle_sim::{Channel, Sense};
use dungbeetle_task::controller::{Design, Genome, Mirror, NetworkDesign, ProgramDesign};
use dungbeetle_task::instance::Split;
use dungbeetle_task::replay::{self, Frame};
use dungbeetle_task::task::{Task, evenly};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

/// Stands in the first line of each file.
const MARK: &str = "evolved with dungbeetle";
const TESTED_EPISODES: usize = 4;
const TESTED_STEPS: usize = 50;

/// Returns the name and the text of the header, of the controller and of a self-test.
pub fn to_c(task: &Task, genome: &Genome) -> [(&'static str, String); 3] {
    let (template, mut values) = match (&task.design, genome) {
        (Design::Network(design), Genome::Network(network)) => (
            include_str!("network.c.in"),
            network_values(task, design, network),
        ),
        (Design::Program(design), Genome::Program(program)) => (
            include_str!("program.c.in"),
            program_values(task, design, program),
        ),
        _ => panic!("only a network or a program is exported, and with its own design"),
    };
    let robot = &task.robot;
    let describe =
        |sense: Sense| json!({ "name": sense.name(), "count": robot.channels(sense).len() });
    values["senses"] = senses(task).map(describe).collect();
    values["variables"] = robot.variables.clone().into();
    values["steps"] = tested_steps(task, genome).into();
    values["speed"] = Value::from(if robot.whole_speeds { "int" } else { "float" });
    values["max_speed"] = float(robot.max_speed as f32).into();
    values["step_ms"] = task.step_ms.into();

    let templates = [
        ("controller.h", include_str!("controller.h.in")),
        ("controller.c", template),
        ("self_test.c", include_str!("self_test.c.in")),
    ];
    templates.map(|(name, template)| {
        let text = Environment::new().render_named_str(name, template, Serde(&values));
        (name, text.expect("the templates are valid") + "\n")
    })
}

/// Whether a file's text came from [`to_c`], so that it may be overwritten.
pub fn is_exported(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(MARK))
}

/// Returns the shortest decimal that reads back as the same `float`.
fn float(value: f32) -> String {
    format!("{value:?}f")
}

fn floats(values: &[f32]) -> String {
    values
        .iter()
        .copied()
        .map(float)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The kinds of sensor that the robot has.
fn senses(task: &Task) -> impl Iterator<Item = Sense> {
    Sense::ALL
        .into_iter()
        .filter(|&sense| !task.robot.channels(sense).is_empty())
}

/// Returns the C expression for a raw reading.
fn reading(sensor: &Channel) -> String {
    format!("readings->{}[{}]", sensor.sense.name(), sensor.index)
}

/// Returns the C expression for a network's input.
fn scaled_reading(task: &Task, sensor: &Channel, idle: f32, scale: f32) -> String {
    let mut value = reading(sensor);
    if sensor.sense == Sense::Infrared {
        // A real sensor may read more than its model does, and the network has never met that.
        value = format!("clamp({value}, 0.0f, {})", float(task.robot.ir_max as f32));
    }
    format!("times(plus({value}, {}), {})", float(-idle), float(scale))
}

fn network_values(task: &Task, design: &NetworkDesign, network: &Network) -> Value {
    let mut weights = Vec::new();
    design.fold(network, &mut weights);
    let folded = &design.folded;
    let rows: Vec<_> = folded
        .nodes()
        .map(|node| floats(&weights[folded.incoming(node)]))
        .collect();
    let describe = |layer: &Layer| {
        json!({
            "first_node": layer.nodes.start,
            "nodes": layer.nodes.len(),
            "first_source": layer.sources.start,
            "sources": layer.sources.len(),
        })
    };

    let channels = task.robot.channel_list();
    let mut direct = Vec::new();
    let mut mirrored = Vec::new();
    for input in &design.inputs {
        direct.push(scaled_reading(
            task,
            &channels[input.channel],
            input.idle,
            input.scale,
        ));
        let (twin, twin_scale) = input.image;
        mirrored.push(scaled_reading(
            task,
            &channels[twin],
            input.idle,
            twin_scale,
        ));
    }
    if design.shape.reads_wheels {
        let wheel = |side: usize| {
            format!(
                "times(state->wheels[{side}], {})",
                float(1.0 / design.max_speed)
            )
        };
        direct.extend([wheel(0), wheel(1)]);
        mirrored.extend([wheel(1), wheel(0)]);
    }
    if design.shape.mirror == Mirror::WithSide {
        direct.push(float(1.0));
        mirrored.push(float(-1.0));
    }
    let passes = [direct, mirrored];
    json!({
        "passes": passes[..design.shape.mirror.passes()],
        "rows": rows,
        "inputs": folded.inputs(),
        "hidden": folded.hidden().len(),
        "layers": folded.layers().iter().map(describe).collect::<Vec<_>>(),
        "is_leaky": design.shape.leaky,
        "reads_wheels": design.shape.reads_wheels,
        "activation": design.shape.activation,
        "half_slope": float(design.shape.slope as f32 / 2.0),
    })
}

fn program_values(task: &Task, design: &ProgramDesign, program: &Program) -> Value {
    let machine = Machine::new(&design.language, program);
    let mut nodes = Vec::new();
    for ((mask, [clear, set]), node) in machine.table().zip(program.nodes()) {
        let wheels = if node.arity == 0 {
            design.command(node)
        } else {
            [0.0; 2]
        };
        nodes.push(json!({
            "mask": mask,
            "clear": clear,
            "set": set,
            "wheels": floats(&wheels),
            "label": design.language.label(node),
        }));
    }
    let channels = task.robot.channel_list();
    let mut tests = Vec::new();
    for test in &design.tests {
        let operator = if test.sign > 0.0 { ">" } else { "<" };
        let threshold = float(test.sign * test.threshold);
        let comparison = format!(
            "{} {operator} {threshold}",
            reading(&channels[test.channel])
        );
        tests.push(json!({ "comparison": comparison, "mask": test.mask }));
    }
    json!({ "nodes": nodes, "tests": tests, "start": machine.start() })
}

/// Returns simulated steps, whose commands the self-test must repeat from their readings.
fn tested_steps(task: &Task, genome: &Genome) -> Vec<Value> {
    let instances = evenly(task.split(Split::Train), TESTED_EPISODES);
    let mut steps = Vec::new();
    for replay in replay::record(task, genome, &instances, 0) {
        for (step, frame) in replay.frames.iter().take(TESTED_STEPS).enumerate() {
            steps.push(json!({
                "first": u8::from(step == 0),
                "readings": readings_initializer(task, frame),
                "wheels": floats(&frame.wheels),
            }));
        }
    }
    steps
}

fn readings_initializer(task: &Task, frame: &Frame) -> String {
    let array = |sense| {
        format!(
            "{{{}}}",
            floats(&frame.readings[task.robot.channels(sense)])
        )
    };
    let arrays: Vec<_> = senses(task).map(array).collect();
    if arrays.is_empty() {
        "0".into()
    } else {
        arrays.join(", ")
    }
}
