//! The `[controller]` section.

use dungbeetle_sim::{Robot, Sense, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, take, within};
use super::values::OrFalse;
use crate::controller::{
    Activation, Design, NetworkDesign, NetworkShape, PluginDesign, ProgramDesign, Thresholds,
    mirror_images,
};
use crate::error::suggestion;
use crate::host::Host;

const DEFAULT_HIDDEN: usize = 4;
const MAX_HIDDEN: usize = 256;
/// By default a sensor detects something above this share of its strongest signal.
const DEFAULT_THRESHOLD: f64 = 0.1;
const MAX_PLUGIN_GENES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Network,
    Program,
}

/// What is evolved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ControllerSpec {
    /// `network` by default, or `program`.
    pub kind: Kind,
    /// The kinds of sensor that it reads: `ir`, `lux`, `laser`, `bumper`, `compass`. By default all
    /// that the robot has, but `lux` only in a world with lights.
    pub inputs: Option<Vec<Sense>>,
    /// Networks: hidden nodes, {default} by default. With 0 the inputs drive the wheels directly.
    pub hidden: Option<usize>,
    /// Networks: of the hidden nodes. `linear`, `tanh` or `relu`; {default} by default.
    pub activation: Option<Activation>,
    /// Networks: whether one network runs once per wheel, on mirrored inputs. By default, if the
    /// robot is symmetric.
    pub mirror: Option<bool>,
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
        world: &World,
        robot: &Robot,
        step_ms: f64,
    ) -> Checked<Design> {
        let has = |sense: &Sense| !robot.sensors(*sense).is_empty();
        let useful =
            |sense: &Sense| has(sense) && (*sense != Sense::Light || !world.lights.is_empty());
        let inputs = self
            .inputs
            .clone()
            .unwrap_or_else(|| Sense::ALL.into_iter().filter(useful).collect());
        if let Some(missing) = inputs.iter().find(|sense| !has(sense)) {
            let message = format!(
                "the controller reads `{}` sensors, and this robot has none",
                missing.name()
            );
            return Err(Invalid::new(
                "controller.inputs",
                message,
                "add them to [robot], or change `controller.inputs`",
            ));
        }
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
            (Kind::Network, None) => self.network(&given, robot, &inputs).map(Design::Network),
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
        inputs: &[Sense],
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

    fn network(&mut self, given: &Self, robot: &Robot, inputs: &[Sense]) -> Checked<NetworkDesign> {
        let mirror = match (given.mirror, mirror_images(robot, inputs)) {
            (Some(true), Err(unpaired)) => {
                let message = format!(
                    "a mirrored network needs a symmetric robot, and sensor {} has no mirror image",
                    unpaired.name()
                );
                return Err(Invalid::new(
                    "controller.mirror",
                    message,
                    "set `mirror = false`, or add a like sensor on the other side",
                ));
            }
            (mirror, images) => mirror.unwrap_or(images.is_ok()),
        };
        let shape = NetworkShape {
            hidden: take!(self, given.hidden, DEFAULT_HIDDEN, 0..=MAX_HIDDEN),
            activation: take!(self, given.activation, Activation::Linear),
            mirror: *self.mirror.insert(mirror),
            recurrent: take!(self, given.recurrent, true),
            edges: take!(self, given.edges, true),
            slope: take!(self, given.slope, 1.0, 0.001..=1000.0),
        };
        Ok(NetworkDesign::new(robot, inputs, shape))
    }

    fn program(
        &mut self,
        given: Self,
        robot: &Robot,
        inputs: &[Sense],
        step_ms: f64,
    ) -> Checked<ProgramDesign> {
        let near = take!(self, given.near, DEFAULT_THRESHOLD, 0.0..=1.0);
        let bright = take!(self, given.bright, DEFAULT_THRESHOLD, 0.0..=1.0);
        let mut near_mm = None;
        if inputs.contains(&Sense::Laser) {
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
        };
        let mut design = ProgramDesign::new(robot, inputs, thresholds);
        choose_primitives(&mut design, given.primitives.as_deref())?;
        self.primitives = given.primitives;
        Ok(design)
    }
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
