//! How a network's genes connect one robot's sensors to its wheels.

use dungbeetle_evolve::network::{Architecture, Network, Topology};
use dungbeetle_sim::geometry::{direction, distance};
use dungbeetle_sim::{Channel, Robot, Sense, Stimulus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sensors::chosen_channels;

/// Bounds weights and hidden values, so that no sum can overflow.
pub const LIMIT: f32 = 1e6;
/// Infra-red sensors that follow each other in the robot's list are neighbours up to this angle
/// around the body.
const NEIGHBOUR_DEGREES: f64 = 65.0;
/// How far a sensor may be from its twin's mirror image: in robot radii for its position, and as
/// the distance between unit vectors for its direction.
const MIRROR_TOLERANCE: f64 = 0.02;
/// Adding and subtracting this makes 0 of a weight so small that its products would be slow
/// subnormals.
const FLUSH_TO_ZERO: f32 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub enum Activation {
    Linear,
    Tanh,
    Relu,
}

/// How a network uses the robot's symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mirror {
    /// It runs once, and has an output for each wheel.
    Off,
    /// It runs once for each wheel, the right one on the mirror image of the inputs. What it learns
    /// for one side then holds for the other, but it cannot prefer a side.
    Strict,
    /// The same, with one more input that is 1 for the left wheel and -1 for the right one.
    WithSide,
}

impl Mirror {
    /// Returns how many times the network runs in a step.
    pub fn passes(self) -> usize {
        if self == Self::Off { 1 } else { 2 }
    }
}

/// The choices that an experiment makes about its network.
#[derive(Clone, Debug)]
pub struct NetworkShape {
    /// The size of each hidden layer.
    pub hidden: Vec<usize>,
    /// The hidden nodes' activation function.
    pub activation: Activation,
    /// How it uses the robot's symmetry.
    pub mirror: Mirror,
    /// See [`Architecture::recurrent`].
    pub recurrent: bool,
    /// See [`Architecture::leaky`].
    pub leaky: bool,
    /// See [`Architecture::cascade`].
    pub cascade: bool,
    /// Whether its own last wheel commands are inputs too.
    pub reads_wheels: bool,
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
    /// The genome's topology. Its inputs are `inputs`, the wheels, the side, and last `edges`.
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

/// Returns each input's twin on the robot's other side, with that twin's sign. The error is a
/// sensor that has no twin.
pub fn mirror_images(robot: &Robot, names: &[String]) -> Result<Vec<(usize, f32)>, Channel> {
    let channels = chosen_channels(robot, names);
    let image = |(index, (_, own)): (usize, &(usize, Channel))| {
        if own.stimulus == Stimulus::Variable {
            return Ok((index, 1.0));
        }
        if own.stimulus == Stimulus::Goal {
            return Ok((index, if own.index == 0 { 1.0 } else { -1.0 }));
        }
        let is_twin = |(_, other): &(usize, Channel)| {
            (other.sense, other.idle, other.width) == (own.sense, own.idle, own.width)
                && distance(other.at, [own.at[0], -own.at[1]]) < MIRROR_TOLERANCE * robot.radius
                && distance(direction(other.direction), direction(-own.direction))
                    < MIRROR_TOLERANCE
        };
        channels
            .iter()
            .position(is_twin)
            .map(|twin| (twin, 1.0))
            .ok_or(*own)
    };
    channels.iter().enumerate().map(image).collect()
}

/// Returns the pairs of consecutive sensors in a ring that are close enough to be neighbours.
fn neighbours(ring: &[(usize, Channel)]) -> Vec<[usize; 2]> {
    let bearing = |sensor: usize| {
        let [x, y] = ring[sensor].1.at;
        libm::atan2(y, x).to_degrees()
    };
    // The last sensor is paired with the first, unless that would repeat a pair.
    let pairs = if ring.len() > 2 {
        ring.len()
    } else {
        ring.len().saturating_sub(1)
    };
    let mut neighbours = Vec::new();
    for sensor in 0..pairs {
        let next = (sensor + 1) % ring.len();
        let angle = libm::remainder(bearing(sensor) - bearing(next), 360.0);
        if angle.abs() <= NEIGHBOUR_DEGREES {
            neighbours.push([sensor, next]);
        }
    }
    neighbours
}

impl NetworkDesign {
    /// Connects a network to the inputs with these names. A mirrored shape needs a robot for
    /// which [`mirror_images`] succeeds.
    pub fn new(robot: &Robot, names: &[String], shape: NetworkShape) -> Self {
        let channels = chosen_channels(robot, names);
        let images = mirror_images(robot, names).unwrap_or_else(|_| vec![(0, 1.0); channels.len()]);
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

        let edges = if shape.edges
            && channels
                .iter()
                .any(|(_, channel)| channel.sense == Sense::Infrared)
        {
            // The infra-red sensors come first.
            neighbours(&channels[..robot.ir.len()])
        } else {
            Vec::new()
        };

        let mut input_names: Vec<_> = channels
            .iter()
            .map(|(_, channel)| channel.name(robot))
            .collect();
        if shape.reads_wheels {
            input_names.extend(["left", "right"].map(String::from));
        }
        if shape.mirror == Mirror::WithSide {
            input_names.push("side".into());
        }
        let mut architecture = Architecture {
            inputs: input_names.len(),
            hidden: shape.hidden.clone(),
            outputs: 2 / shape.mirror.passes(),
            recurrent: shape.recurrent,
            leaky: shape.leaky,
            cascade: shape.cascade,
            odd_activation: shape.activation != Activation::Relu,
        };
        let folded = Topology::new(&architecture);
        architecture.inputs += edges.len();
        input_names.extend(edges.iter().map(|[a, b]| format!("ir{a}-ir{b}")));
        Self {
            shape,
            topology: Topology::new(&architecture),
            folded,
            input_names,
            inputs,
            edges,
            max_speed: robot.max_speed as f32,
            whole_speeds: robot.whole_speeds,
        }
    }

    /// Puts the weights of the [folded](Self::folded) network into `weights`. In place of a time
    /// constant's gene, it has the share of the way to its sum that the node goes in a step.
    pub fn fold(&self, network: &Network, weights: &mut Vec<f32>) {
        let bounded = |weight: f32| (weight.clamp(-LIMIT, LIMIT) + FLUSH_TO_ZERO) - FLUSH_TO_ZERO;
        weights.clear();
        weights.extend(network.weights().map(bounded));
        if !self.edges.is_empty() {
            self.fold_edges(weights);
        }
        for layer in self.folded.layers().iter().filter(|layer| layer.is_leaky) {
            for node in layer.nodes.clone() {
                let gene = &mut weights[layer.bias(node) + 1];
                *gene = bounded(1.0 / Self::time_constant_in_steps(*gene));
            }
        }
    }

    /// Returns the time constant that a leaky node's gene stands for.
    pub fn time_constant_in_steps(gene: f32) -> f32 {
        1.0 + libm::expf(gene)
    }

    /// Moves the weights down in place, over those of the edges.
    fn fold_edges(&self, weights: &mut Vec<f32>) {
        let other_inputs = self.folded.inputs();
        let mut finished = 0;
        for layer in self.topology.layers() {
            for node in layer.nodes.clone() {
                let mut rest = layer.row(node);
                if layer.sources.start == 0 {
                    let first_edge = rest.start + other_inputs;
                    weights.copy_within(rest.start..first_edge, finished);
                    for (&[a, b], gene) in self.edges.iter().zip(first_edge..) {
                        weights[finished + a] += weights[gene];
                        weights[finished + b] -= weights[gene];
                    }
                    finished += other_inputs;
                    rest.start = first_edge + self.edges.len();
                }
                weights.copy_within(rest.clone(), finished);
                finished += rest.len();
            }
        }
        weights.truncate(finished);
    }
}
