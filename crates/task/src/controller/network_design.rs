//! How a network's genes connect one robot's sensors to its wheels.

use dungbeetle_evolve::network::{Network, Topology};
use dungbeetle_sim::geometry::{direction, distance};
use dungbeetle_sim::{Channel, Robot, Sense};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Bounds weights and hidden values, so that no sum can overflow.
pub const LIMIT: f32 = 1e6;
/// Infra-red sensors that follow each other in the robot's list are neighbours up to this angle
/// around the body.
const NEIGHBOUR_DEGREES: f64 = 65.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub enum Activation {
    Linear,
    Tanh,
    Relu,
}

/// The choices that an experiment makes about its network.
#[derive(Clone, Copy, Debug)]
pub struct NetworkShape {
    /// The number of hidden nodes.
    pub hidden: usize,
    /// The hidden nodes' activation function.
    pub activation: Activation,
    /// Whether one network drives both wheels, the right one from the mirror image of the inputs.
    pub mirror: bool,
    /// Whether the hidden nodes also read their own values from the last step.
    pub recurrent: bool,
    /// Whether the differences between neighbouring infra-red sensors are inputs too.
    pub edges: bool,
    /// The slope of the outputs' logistic function.
    pub slope: f64,
}

/// One input, whose value is `(reading - idle) * scale`. See [`Channel::scale`].
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub channel: usize,
    pub idle: f32,
    pub scale: f32,
    /// The channel and the scale that take their place for the right wheel of a mirrored network.
    pub image: (usize, f32),
}

/// A network on one robot.
#[derive(Clone, Debug)]
pub struct NetworkDesign {
    /// The choices that it was made from.
    pub shape: NetworkShape,
    /// The genome's topology, whose inputs are `inputs` and then `edges`.
    pub topology: Topology,
    /// The topology of the network that runs, in which each edge is folded into the weights of its
    /// two sensors.
    pub folded: Topology,
    /// The inputs that read one sensor each.
    pub inputs: Vec<Input>,
    /// The inputs that are differences: each is the first of two `inputs` minus the second.
    pub edges: Vec<[usize; 2]>,
    /// The names of the genome's inputs.
    pub input_names: Vec<String>,
    /// The largest wheel command.
    pub max_speed: f32,
    /// Whether wheel commands are rounded to whole numbers.
    pub whole_speeds: bool,
}

fn chosen(robot: &Robot, senses: &[Sense]) -> Vec<(usize, Channel)> {
    robot
        .channel_list()
        .into_iter()
        .enumerate()
        .filter(|(_, channel)| senses.contains(&channel.sense))
        .collect()
}

/// Returns each input's twin on the robot's other side, with that twin's sign. The error is a
/// sensor that has no twin.
pub fn mirror_images(robot: &Robot, senses: &[Sense]) -> Result<Vec<(usize, f32)>, Channel> {
    let channels = chosen(robot, senses);
    let image = |(index, (_, own)): (usize, &(usize, Channel))| {
        if own.sense == Sense::Compass {
            return Ok((index, if own.index == 0 { 1.0 } else { -1.0 }));
        }
        let is_twin = |(_, other): &(usize, Channel)| {
            (other.sense, other.idle, other.width) == (own.sense, own.idle, own.width)
                && distance(other.at, [own.at[0], -own.at[1]]) < 0.02 * robot.radius
                && distance(direction(other.direction), direction(-own.direction)) < 0.02
        };
        channels
            .iter()
            .position(is_twin)
            .map(|twin| (twin, 1.0))
            .ok_or(*own)
    };
    channels.iter().enumerate().map(image).collect()
}

impl NetworkDesign {
    /// Connects a network to these kinds of the robot's sensors. A mirrored shape needs a robot for
    /// which [`mirror_images`] succeeds.
    pub fn new(robot: &Robot, senses: &[Sense], shape: NetworkShape) -> Self {
        let channels = chosen(robot, senses);
        let images =
            mirror_images(robot, senses).unwrap_or_else(|_| vec![(0, 1.0); channels.len()]);
        let input = |(&(channel, sensor), (twin, sign)): (&(usize, Channel), (usize, f32))| {
            let scale = sensor.scale();
            Input {
                channel,
                idle: sensor.idle as f32,
                scale,
                image: (channels[twin].0, scale * sign),
            }
        };
        let inputs: Vec<_> = channels.iter().zip(images).map(input).collect();

        let ring = if shape.edges && senses.contains(&Sense::Infrared) {
            robot.ir.len()
        } else {
            0
        };
        let around = |sensor: usize| {
            libm::atan2(channels[sensor].1.at[1], channels[sensor].1.at[0]).to_degrees()
        };
        let pairs = (0..if ring > 2 {
            ring
        } else {
            ring.saturating_sub(1)
        })
            .map(|sensor| [sensor, (sensor + 1) % ring]);
        let edges: Vec<_> = pairs
            .filter(|&[a, b]| {
                libm::remainder(around(a) - around(b), 360.0).abs() <= NEIGHBOUR_DEGREES
            })
            .collect();

        let folded = Topology {
            inputs: inputs.len(),
            hidden: shape.hidden,
            outputs: if shape.mirror { 1 } else { 2 },
            recurrent: shape.recurrent,
            odd_activation: shape.activation != Activation::Relu,
        };
        Self {
            shape,
            topology: Topology {
                inputs: inputs.len() + edges.len(),
                ..folded
            },
            folded,
            input_names: channels
                .iter()
                .map(|(_, channel)| channel.name())
                .chain(edges.iter().map(|[a, b]| format!("ir{a}-ir{b}")))
                .collect(),
            inputs,
            edges,
            max_speed: robot.max_speed as f32,
            whole_speeds: robot.whole_speeds,
        }
    }

    /// Puts the weights of the [folded](Self::folded) network into `weights`.
    pub fn fold(&self, network: &Network, weights: &mut Vec<f32>) {
        weights.clear();
        // Adding and taking away 1e-12 makes 0 of what is so small that its products would be slow
        // subnormals.
        weights.extend(
            network
                .weights()
                .map(|weight| (weight.clamp(-LIMIT, LIMIT) + 1e-12) - 1e-12),
        );
        if self.edges.is_empty() {
            return;
        }
        let (inputs, mut kept) = (self.inputs.len(), 0);
        for node in 0..self.topology.nodes() {
            let mut genes = self.topology.incoming(node);
            if node < self.topology.hidden || self.topology.hidden == 0 {
                weights.copy_within(genes.start..genes.start + inputs, kept);
                for (&[a, b], gene) in self.edges.iter().zip(genes.start + inputs..) {
                    weights[kept + a] += weights[gene];
                    weights[kept + b] -= weights[gene];
                }
                (genes.start, kept) = (genes.start + self.topology.inputs, kept + inputs);
            }
            weights.copy_within(genes.clone(), kept);
            kept += genes.len();
        }
        weights.truncate(kept);
    }
}
