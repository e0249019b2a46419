//! The `[controller]` section.

use dungbeetle_sim::{Robot, Sense, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, at_most, take, within};
use super::values::OrFalse;
use dungbeetle_task::controller::{
    Activation, Design, MAX_PROGRAM_VARIABLES, Mirror, NetworkDesign, NetworkShape, PluginDesign,
    ProgramDesign, Thresholds, mirror_images,
};
use dungbeetle_task::error::suggestion;
use dungbeetle_task::host::Host;

const DEFAULT_HIDDEN: usize = 4;
/// NEAT pays only for the nodes that it grows, so it is given room for more.
const DEFAULT_HIDDEN_IN_CASCADE: usize = 16;
/// Hidden values are at most 1, so under a gentler slope full speed takes very large weights.
const DEFAULT_SLOPE: f64 = 3.0;
const MAX_HIDDEN: usize = 256;
const MAX_LAYERS: usize = 16;
/// The name of the input that is the network's own last commands.
const WHEELS: &str = "wheels";
/// By default a sensor detects something above this share of its strongest signal.
const DEFAULT_THRESHOLD: f64 = 0.1;
const DEFAULT_DARK: f64 = 0.5;
const MAX_PLUGIN_GENES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Network,
    Ctrnn,
    Program,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a whole number, or a list of them such as [16, 8]"
)]
pub enum Hidden {
    Nodes(usize),
    Layers(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MirrorWord {
    WithSide,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false or \"with-side\"")]
pub enum MirrorSpec {
    Flag(bool),
    Word(MirrorWord),
}

/// What is evolved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ControllerSpec {
    /// `network` by default, `ctrnn` or `program`. A `ctrnn` is a network whose hidden nodes each
    /// change at an evolved pace of their own, and it takes all the keys for networks.
    pub kind: Kind,
    /// The kinds of sensor that it reads: `ir`, `lux`, `laser`, `bumper`, `compass`, `ground`. By
    /// default all that the robot has, but `lux` only in a world with lights, and `ground` only on
    /// a floor that is not all white. The list may also name variables, and for a network `wheels`,
    /// its own last commands.
    pub inputs: Option<Vec<String>>,
    /// Networks: the number of hidden nodes, {default} by default, or a list with one number for
    /// each layer. With 0 the inputs drive the wheels directly. For `neat` it is the most that can
    /// grow, {neat} by default.
    pub hidden: Option<Hidden>,
    /// Networks: of the hidden nodes. `linear`, `tanh` or `relu`; {default} by default.
    pub activation: Option<Activation>,
    /// Networks: with `true` one network runs once per wheel, on mirrored inputs, and so cannot
    /// prefer a side. With `with-side` an input tells it which wheel it drives. That is the default
    /// if the robot is symmetric and there are hidden nodes, and otherwise it is `false`.
    pub mirror: Option<MirrorSpec>,
    /// Networks: whether each hidden node and output reads all inputs and all earlier hidden nodes,
    /// with no layers. By default only for `neat`, which needs it.
    pub cascade: Option<bool>,
    /// Networks: whether hidden nodes also read their own layer's last values; {default} by
    /// default.
    pub recurrent: Option<bool>,
    /// Networks: whether the differences between neighbouring infra-red sensors are inputs too;
    /// {default} by default.
    pub edges: Option<bool>,
    /// Networks: of the output's sigmoid; {default} by default. With 1 it is the standard
    /// logistic, and with 2 it is tanh.
    pub slope: Option<f64>,
    /// Programs: the functions and terminals that evolution may use. By default all that the inputs
    /// allow.
    pub primitives: Option<Vec<String>>,
    /// Programs: the share of its strongest signal above which a sensor detects an obstacle;
    /// {program} by default.
    pub near: Option<f64>,
    /// Programs: the gap from the body within which a laser detects an obstacle. By default it is
    /// the robot's width, or two steps at full speed if that is more, and at most half of the way
    /// to the laser's range. With `false`, or if only `near` is given, lasers use `near`.
    pub near_mm: Option<OrFalse<f64>>,
    /// Programs: the share of its strongest signal above which a sensor detects light; {program} by
    /// default.
    pub bright: Option<f64>,
    /// Programs: the shade below which a ground sensor detects a dark floor; 0.5 by default.
    pub dark: Option<f64>,
    /// The name of a controller that a Rust program has plugged in. It takes the network's place.
    #[schemars(skip)]
    pub plugin: Option<String>,
}

impl ControllerSpec {
    const SECTION: &str = "controller";

    /// Fills in the defaults, and drops the keys of the other kind.
    pub(super) fn resolve(
        &mut self,
        host: &dyn Host,
        worlds: &[World],
        robot: &Robot,
        step_ms: f64,
    ) -> Checked<Design> {
        let inputs = self
            .inputs
            .clone()
            .unwrap_or_else(|| default_inputs(worlds, robot));
        let is_network = self.kind != Kind::Program && self.plugin.is_none();
        check_inputs(&inputs, robot, is_network)?;
        let given = std::mem::replace(
            self,
            Self {
                kind: self.kind,
                inputs: Some(inputs.clone()),
                ..Self::default()
            },
        );
        match (self.kind, &given.plugin) {
            (Kind::Network, Some(name)) => {
                self.plugin(host, name, robot, &inputs).map(Design::Plugin)
            }
            (Kind::Network | Kind::Ctrnn, _) => {
                self.network(&given, robot, &inputs).map(Design::Network)
            }
            (Kind::Program, _) => self
                .program(given, robot, &inputs, step_ms)
                .map(Design::Program),
        }
    }

    fn plugin(
        &mut self,
        host: &dyn Host,
        name: &str,
        robot: &Robot,
        inputs: &[String],
    ) -> Checked<PluginDesign> {
        let controller = host
            .controller(name)
            .ok_or_else(|| Invalid::missing_plugin("controller.plugin", name))?;
        let design = PluginDesign::new(name, controller, robot, inputs);
        if !(1..=MAX_PLUGIN_GENES).contains(&design.genes) {
            let message = format!("the plug-in `{name}` asks for {} genes", design.genes);
            return Err(Invalid::new(
                "controller.plugin",
                message,
                format!("use 1 to {MAX_PLUGIN_GENES}"),
            ));
        }
        self.plugin = Some(name.into());
        Ok(design)
    }

    fn network(
        &mut self,
        given: &Self,
        robot: &Robot,
        inputs: &[String],
    ) -> Checked<NetworkDesign> {
        let cascade = given.cascade == Some(true);
        self.cascade = cascade.then_some(true);
        let hidden = self.hidden(given, cascade)?;
        let shape = NetworkShape {
            mirror: self.mirror(given, robot, inputs, &hidden)?,
            hidden,
            activation: take!(self, given.activation, Activation::Tanh),
            recurrent: take!(self, given.recurrent, true),
            leaky: self.kind == Kind::Ctrnn,
            cascade,
            reads_wheels: self.inputs.iter().flatten().any(|name| name == WHEELS),
            edges: take!(self, given.edges, true),
            slope: take!(self, given.slope, DEFAULT_SLOPE, 0.001..=1000.0),
        };
        Ok(NetworkDesign::new(robot, inputs, shape))
    }

    /// Returns the size of each hidden layer.
    fn hidden(&mut self, given: &Self, cascade: bool) -> Checked<Vec<usize>> {
        const KEY: &str = "controller.hidden";
        let layers = match &given.hidden {
            None if cascade => vec![DEFAULT_HIDDEN_IN_CASCADE],
            None => vec![DEFAULT_HIDDEN],
            Some(Hidden::Nodes(0)) => Vec::new(),
            Some(Hidden::Nodes(nodes)) => vec![within(KEY, *nodes, 0..=MAX_HIDDEN)?],
            Some(Hidden::Layers(layers)) => layers.clone(),
        };
        at_most(KEY, layers.len(), MAX_LAYERS, "hidden layers")?;
        for (index, &nodes) in layers.iter().enumerate() {
            within(&format!("{KEY}.{index}"), nodes, 1..=MAX_HIDDEN)?;
        }
        at_most(KEY, layers.iter().sum(), MAX_HIDDEN, "hidden nodes")?;
        if cascade && layers.len() > 1 {
            let message = "a cascade, such as `neat` evolves, has no layers";
            return Err(Invalid::new(
                KEY,
                message,
                "give one number: the most hidden nodes",
            ));
        }
        if self.kind == Kind::Ctrnn && layers.is_empty() {
            let message = "a `ctrnn` needs hidden nodes, since only they have time constants";
            return Err(Invalid::new(
                KEY,
                message,
                "give at least 1, or use a `network`",
            ));
        }
        self.hidden = Some(match layers[..] {
            [] | [_] => Hidden::Nodes(layers.iter().sum()),
            _ => Hidden::Layers(layers.clone()),
        });
        Ok(layers)
    }

    fn mirror(
        &mut self,
        given: &Self,
        robot: &Robot,
        inputs: &[String],
        hidden: &[usize],
    ) -> Checked<Mirror> {
        let images = mirror_images(robot, inputs);
        // Without hidden nodes, the side could only add a constant turn.
        let default = if images.is_ok() && !hidden.is_empty() {
            MirrorSpec::Word(MirrorWord::WithSide)
        } else {
            MirrorSpec::Flag(false)
        };
        match (take!(self, given.mirror, default), images) {
            (MirrorSpec::Flag(false), _) => Ok(Mirror::Off),
            (MirrorSpec::Flag(true), Ok(_)) => Ok(Mirror::Strict),
            (MirrorSpec::Word(MirrorWord::WithSide), Ok(_)) => Ok(Mirror::WithSide),
            (_, Err(unpaired)) => Err(Invalid::new(
                "controller.mirror",
                format!(
                    "a mirrored network needs a symmetric robot, and sensor {} has no mirror image",
                    unpaired.name(robot)
                ),
                "set `controller.mirror = false`, or add a like sensor on the other side",
            )),
        }
    }

    fn program(
        &mut self,
        given: Self,
        robot: &Robot,
        inputs: &[String],
        step_ms: f64,
    ) -> Checked<ProgramDesign> {
        let near = take!(self, given.near, DEFAULT_THRESHOLD, 0.0..=1.0);
        let bright = take!(self, given.bright, DEFAULT_THRESHOLD, 0.0..=1.0);
        let reads = |name: &str| inputs.iter().any(|input| input == name);
        let variables = robot.variables.iter().filter(|name| reads(name)).count();
        at_most(
            "controller.inputs",
            variables,
            MAX_PROGRAM_VARIABLES,
            "variables for a program",
        )?;
        let mut dark = DEFAULT_DARK;
        if reads(Sense::Ground.name()) {
            dark = take!(self, given.dark, DEFAULT_DARK, 0.0..=1.0);
        }
        let mut near_mm = None;
        if reads(Sense::Laser.name()) {
            let default = given
                .near
                .is_none()
                .then(|| default_near_mm(robot, step_ms));
            near_mm = take!(self, given.near_mm, default.into()).value().copied();
            if let Some(gap) = near_mm {
                within("controller.near_mm", gap, 0.0..=100_000.0)?;
            }
        }
        let thresholds = Thresholds {
            near,
            near_mm,
            bright,
            dark,
        };
        let mut design = ProgramDesign::new(robot, inputs, thresholds);
        choose_primitives(&mut design, given.primitives.as_deref())?;
        self.primitives = given.primitives;
        Ok(design)
    }
}

fn default_inputs(worlds: &[World], robot: &Robot) -> Vec<String> {
    let has_signal = |sense: Sense| match sense {
        Sense::Light => worlds.iter().any(|world| !world.lights.is_empty()),
        Sense::Ground => worlds.iter().any(World::is_painted),
        _ => true,
    };
    Sense::physical()
        .filter(|&sense| !robot.sensors(sense).is_empty() && has_signal(sense))
        .map(|sense| sense.name().into())
        .collect()
}

/// Checks the names of a controller's inputs.
fn check_inputs(names: &[String], robot: &Robot, is_network: bool) -> Checked {
    for (index, name) in names.iter().enumerate() {
        let (message, help) = match Sense::physical().find(|sense| sense.name() == name) {
            Some(sense) if !robot.sensors(sense).is_empty() => continue,
            None if robot.variables.contains(name) => continue,
            None if name == WHEELS && is_network => continue,
            Some(_) => (
                format!("the controller reads `{name}` sensors, and this robot has none"),
                "add them to [robot], or change `controller.inputs`".into(),
            ),
            None if name == WHEELS => (
                format!("only a network can read `{WHEELS}`"),
                "take it out of `controller.inputs`".into(),
            ),
            None => {
                let mut known: Vec<&str> =
                    Sense::physical().map(Sense::name).chain([WHEELS]).collect();
                known.extend(robot.variables.iter().map(String::as_str));
                (format!("unknown input `{name}`"), suggestion(name, known))
            }
        };
        return Err(Invalid::new(
            &format!("controller.inputs.{index}"),
            message,
            help,
        ));
    }
    Ok(())
}

/// Lets evolution use only the `chosen` primitives, if the user chose any, and checks that a
/// terminal is left.
fn choose_primitives(design: &mut ProgramDesign, chosen: Option<&[String]>) -> Checked {
    let primitives = &mut design.language.primitives;
    if let Some(chosen) = chosen {
        let known = || {
            primitives
                .iter()
                .map(|primitive| primitive.name.as_str())
                .filter(|&name| name != "wheels")
        };
        if let Some(unknown) = chosen
            .iter()
            .find(|name| !known().any(|known| known == *name))
        {
            return Err(Invalid::new(
                "controller.primitives",
                format!("unknown primitive `{unknown}`"),
                suggestion(unknown, known()),
            ));
        }
        for primitive in primitives.iter_mut() {
            primitive.evolved = chosen.contains(&primitive.name);
        }
    }
    if !primitives
        .iter()
        .any(|primitive| primitive.evolved && primitive.arity() == 0)
    {
        return Err(Invalid::new(
            "controller.primitives",
            "a program needs at least one terminal",
            "add `forward`, say",
        ));
    }
    Ok(())
}

fn default_near_mm(robot: &Robot, step_ms: f64) -> f64 {
    let shortest_range = robot
        .lasers
        .iter()
        .map(|laser| laser.range)
        .fold(f64::MAX, f64::min);
    let room_to_turn = 2.0 * robot.radius.max(robot.max_travel_mm(step_ms));
    room_to_turn
        .min((shortest_range - robot.radius) / 2.0)
        .round()
        .max(1.0)
}
