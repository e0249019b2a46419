//! Controllers that a Rust program plugs in.

use std::fmt;
use std::sync::Arc;

use dungbeetle_sim::lanes::lanes_in;
use dungbeetle_sim::{Channel, LANES, Robot, State, Wheels};

use super::genome::Genome;
use super::lanes::LaneControllers;
use super::sensors::chosen_channels;

/// A kind of controller of your own, whose genome is a vector of numbers.
///
/// It is called for one robot at a time. For runs to repeat, it must depend on nothing but its
/// arguments.
pub trait Controller: Send + Sync {
    /// Returns the length of a genome, given the number of inputs. It must be at least 1.
    fn genes(&self, inputs: usize) -> usize;

    /// Returns how many numbers it remembers from step to step. They start each episode at 0.
    fn memory(&self) -> usize {
        0
    }

    /// Returns the left and the right wheel's speed, from -1 to 1.
    ///
    /// Each input is a reading, from 0 for nothing to 1 for the strongest signal. A speed outside
    /// its range is clamped, and NaN counts as 0.
    fn act(&self, genome: &[f32], inputs: &[f32], memory: &mut [f32]) -> [f32; 2];
}

/// A plugged-in controller on one robot.
#[derive(Clone)]
pub struct PluginDesign {
    /// The name that the experiment knows it by.
    pub name: String,
    /// The length of a genome.
    pub genes: usize,
    /// The sensors that it reads, each with its index among the robot's readings.
    pub inputs: Vec<(usize, Channel)>,
    controller: Arc<dyn Controller>,
    max_speed: f32,
    whole_speeds: bool,
}

impl fmt::Debug for PluginDesign {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("PluginDesign")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl PluginDesign {
    /// Connects the controller to the inputs with these names.
    pub fn new(
        name: &str,
        controller: Arc<dyn Controller>,
        robot: &Robot,
        names: &[String],
    ) -> Self {
        let inputs = chosen_channels(robot, names);
        Self {
            name: name.into(),
            genes: controller.genes(inputs.len()),
            inputs,
            controller,
            max_speed: robot.max_speed as f32,
            whole_speeds: robot.whole_speeds,
        }
    }

    fn wheel_command(&self, share: f32) -> f32 {
        let share = if share.is_nan() {
            0.0
        } else {
            share.clamp(-1.0, 1.0)
        };
        let command = share * self.max_speed;
        if self.whole_speeds {
            command.round_ties_even()
        } else {
            command
        }
    }
}

/// Calls a plugged-in controller lane by lane.
pub(super) struct PluginControllers<'a> {
    design: &'a PluginDesign,
    /// A bit for each lane that has been given a genome.
    loaded: u64,
    genomes: [Vec<f32>; LANES],
    memories: [Vec<f32>; LANES],
    inputs: Vec<f32>,
}

impl<'a> PluginControllers<'a> {
    pub fn new(design: &'a PluginDesign) -> Self {
        Self {
            design,
            loaded: 0,
            genomes: std::array::from_fn(|_| Vec::new()),
            memories: std::array::from_fn(|_| vec![0.0; design.controller.memory()]),
            inputs: vec![0.0; design.inputs.len()],
        }
    }
}

impl LaneControllers for PluginControllers<'_> {
    fn load(&mut self, lanes: u64, genome: &Genome) {
        let Genome::Network(vector) = genome else {
            panic!("a plug-in's genome is a vector")
        };
        for lane in lanes_in(lanes) {
            self.genomes[lane].clear();
            self.genomes[lane].extend(vector.weights());
            self.memories[lane].fill(0.0);
        }
        self.loaded |= lanes;
    }

    fn act(&mut self, state: &State, wheels: &mut Wheels) {
        let design = self.design;
        for lane in lanes_in(self.loaded & state.live) {
            for (input, (index, channel)) in self.inputs.iter_mut().zip(&design.inputs) {
                *input = (state.readings[*index][lane] - channel.idle as f32) * channel.scale();
            }
            let [left, right] =
                design
                    .controller
                    .act(&self.genomes[lane], &self.inputs, &mut self.memories[lane]);
            wheels.left[lane] = design.wheel_command(left);
            wheels.right[lane] = design.wheel_command(right);
        }
    }
}
