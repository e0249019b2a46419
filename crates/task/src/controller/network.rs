//! Runs networks, a different one in each lane.
//!
//! Each sum starts at its bias and adds its terms in the order of the genes. Exported C does the
//! same, which is what makes it exact.

use dungbeetle_sim::lanes::{Floats, bound, lanes_in, splat, store_where};
use dungbeetle_sim::{InstructionSet, LANES, Lanes, Span, State, Wheels, each_span};
use fearless_simd_macros::simd;

use super::genome::Genome;
use super::lanes::LaneControllers;
use super::network_design::{Activation, LIMIT, NetworkDesign};

/// Adding and subtracting this turns a value that decays step by step into 0, and not into a slow
/// subnormal.
const FLUSH_TO_ZERO: f32 = 1e-9;
/// The approximation of tanh is held constant beyond this argument, where it reaches 1.
const TANH_SATURATION: f32 = 4.97;

pub(super) struct NetworkController<'a> {
    design: &'a NetworkDesign,
    instruction_set: InstructionSet,
    weights: Vec<Lanes>,
    /// The inputs and then the hidden nodes. A mirrored network has each twice in a row, once per
    /// wheel.
    values: Vec<Lanes>,
    /// Takes the hidden nodes' new values while the old ones are still needed, and then the two
    /// change places.
    next: Vec<Lanes>,
    first_hidden: usize,
    /// Room for the weights of the genome that is being loaded.
    folded: Vec<f32>,
}

impl<'a> NetworkController<'a> {
    pub fn new(design: &'a NetworkDesign, instruction_set: InstructionSet) -> Self {
        let passes = if design.shape.mirror { 2 } else { 1 };
        let values = vec![Lanes::default(); passes * (design.folded.inputs + design.folded.hidden)];
        Self {
            design,
            instruction_set,
            weights: vec![Lanes::default(); design.folded.genes()],
            next: values.clone(),
            values,
            first_hidden: passes * design.folded.inputs,
            folded: Vec::with_capacity(design.folded.genes()),
        }
    }

    /// Runs one step. A mirrored network makes two `PASSES`, one per wheel, and has one output.
    /// Any other makes one pass and has two `OUTPUTS`. Hidden nodes are computed `NODES` at a
    /// time, which is twice `OUTPUTS`, so that four sums are under way at once.
    #[simd]
    fn act_with<S: Span, const PASSES: usize, const OUTPUTS: usize, const NODES: usize>(
        &mut self,
        span: S,
        readings: &[Lanes],
        wheels: &mut Wheels,
    ) {
        let NetworkDesign {
            folded,
            inputs,
            shape,
            ..
        } = self.design;
        let (values, _) = self.values.as_chunks_mut::<PASSES>();
        let (hidden, _) = self.next[self.first_hidden..].as_chunks_mut::<PASSES>();

        // Scale the readings.
        for (input, value) in inputs.iter().zip(values.iter_mut()) {
            for (value, (channel, scale)) in value
                .iter_mut()
                .zip([(input.channel, input.scale), input.image])
            {
                value.store(span, (readings[channel].load(span) - input.idle) * scale);
            }
        }

        // Compute the hidden nodes.
        let recurrent_sources = if folded.recurrent { folded.hidden } else { 0 };
        let sources = &values[..folded.inputs + recurrent_sources];
        let row = sources.len() + 1;
        let mut weights = &self.weights[..];
        let (groups, rest) = hidden.as_chunks_mut::<NODES>();
        for nodes in groups {
            let sums = weighted_sums(span, weights, sources);
            activate(span, shape.activation, sums, nodes);
            weights = &weights[NODES * row..];
        }
        for node in rest {
            let sums = weighted_sums(span, weights, sources);
            activate(span, shape.activation, sums, std::array::from_mut(node));
            weights = &weights[row..];
        }

        // Compute the outputs.
        let last_layer = if folded.hidden == 0 { values } else { hidden };
        let sums = weighted_sums::<S, PASSES, OUTPUTS>(span, weights, last_layer);
        for (sum, wheel) in sums
            .as_flattened()
            .iter()
            .zip([&mut wheels.left, &mut wheels.right])
        {
            // A logistic stretched to -max..max is max · tanh(x / 2).
            let speed = tanh(span, *sum * (shape.slope as f32 / 2.0)) * self.design.max_speed;
            let command = if self.design.whole_speeds {
                speed.round_ties_even()
            } else {
                speed
            };
            // Adding 0 turns -0 into 0.
            wheel.store(span, command + 0.0);
        }
    }
}

/// Returns the sums of `NODES` nodes. `weights` holds one row per node, as `Topology::genes_of`
/// lays them out: a weight for each source, then the bias.
#[inline(always)]
fn weighted_sums<S: Span, const PASSES: usize, const NODES: usize>(
    span: S,
    weights: &[Lanes],
    sources: &[[Lanes; PASSES]],
) -> [[Floats<S>; PASSES]; NODES] {
    let count = sources.len();
    let mut rows = [&weights[..count]; NODES];
    let mut sums = [[splat(span, 0.0); PASSES]; NODES];
    for node in 0..NODES {
        rows[node] = &weights[node * (count + 1)..][..count];
        sums[node] = [weights[node * (count + 1) + count].load(span); PASSES];
    }
    for index in 0..count {
        for node in 0..NODES {
            for pass in 0..PASSES {
                sums[node][pass] += rows[node][index].load(span) * sources[index][pass].load(span);
            }
        }
    }
    sums
}

#[inline(always)]
fn activate<S: Span, const PASSES: usize, const NODES: usize>(
    span: S,
    activation: Activation,
    sums: [[Floats<S>; PASSES]; NODES],
    nodes: &mut [[Lanes; PASSES]; NODES],
) {
    let lowest = if activation == Activation::Relu {
        0.0
    } else {
        -LIMIT
    };
    for (&sum, node) in sums.as_flattened().iter().zip(nodes.as_flattened_mut()) {
        let value = if activation == Activation::Tanh {
            tanh(span, sum)
        } else {
            sum.max(lowest).min(LIMIT)
        };
        node.store(span, (value + FLUSH_TO_ZERO) - FLUSH_TO_ZERO);
    }
}

/// Padé's [7/6] approximant, within 0.0001 everywhere and made of exactly rounded operations.
#[inline(always)]
fn tanh<S: Span>(span: S, x: Floats<S>) -> Floats<S> {
    let x = bound(x, splat(span, TANH_SATURATION));
    let square = x * x;
    let numerator = (((square + 378.0) * square + 17325.0) * square + 135135.0) * x;
    let denominator = ((square * 28.0 + 3150.0) * square + 62370.0) * square + 135135.0;
    numerator / denominator
}

impl LaneControllers for NetworkController<'_> {
    fn load(&mut self, lanes: u64, genome: &Genome) {
        let Genome::Network(network) = genome else {
            panic!("a network controller runs networks")
        };
        self.design.fold(network, &mut self.folded);
        if lanes.is_power_of_two() {
            let lane = lanes.trailing_zeros() as usize % LANES;
            for (weights, &weight) in self.weights.iter_mut().zip(&self.folded) {
                weights[lane] = weight;
            }
        } else {
            let chosen = Lanes(std::array::from_fn(|lane| (lanes >> lane & 1) as u8 as f32));
            each_span!(self.instruction_set, lanes, span => {
                let mask = chosen.load(span).simd_gt(0.0);
                for (weights, &weight) in self.weights.iter_mut().zip(&self.folded) {
                    store_where(span, weights, mask, splat(span, weight));
                }
            });
        }
        for lane in lanes_in(lanes) {
            for values in &mut self.values[self.first_hidden..] {
                values[lane] = 0.0;
            }
        }
    }

    fn act(&mut self, state: &State, wheels: &mut Wheels) {
        let set = self.instruction_set;
        let live = state.live;
        let readings = &state.readings;
        if self.design.shape.mirror {
            each_span!(set, live, span => self.act_with::<_, 2, 1, 2>(span, readings, wheels));
        } else {
            each_span!(set, live, span => self.act_with::<_, 1, 2, 4>(span, readings, wheels));
        }
        std::mem::swap(&mut self.values, &mut self.next);
    }
}
