//! Runs networks, a different one in each lane.
//!
//! Each sum starts at its bias and adds its terms in the order of the genes. Exported C does the
//! same, which is what makes it exact.

use dungbeetle_evolve::network::Layer;
use dungbeetle_sim::lanes::{Floats, bound, lanes_in, splat, store_where};
use dungbeetle_sim::{InstructionSet, LANES, Lanes, Span, State, Wheels, each_span};
use fearless_simd_macros::simd;

use super::genome::Genome;
use super::lanes::LaneControllers;
use super::network_design::{Activation, LIMIT, Mirror, NetworkDesign};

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
    /// Takes a layer's new values while its old ones are still needed.
    next: Vec<Lanes>,
    /// What each leaky node has integrated, laid out like `values`.
    potentials: Vec<Lanes>,
    /// Its last commands, if it reads them.
    last_wheels: Wheels,
    /// For each lane, how many of the values it uses. NEAT leaves most of a cascade unconnected,
    /// and what no lane uses is skipped.
    used_values: [usize; LANES],
    /// Room for the weights of the genome that is being loaded.
    folded: Vec<f32>,
}

/// Some rows of a layer's weights.
#[derive(Clone, Copy)]
struct Rows<'a> {
    weights: &'a [Lanes],
    length: usize,
    /// The position of the bias in a row.
    bias: usize,
}

impl<'a> Rows<'a> {
    /// Returns the layer's rows from that of `node` on.
    #[inline(always)]
    fn starting_at(node: usize, layer: &Layer, weights: &'a [Lanes]) -> Self {
        Self {
            weights: &weights[layer.row(node).start..],
            length: layer.row_length(),
            bias: layer.sources.len(),
        }
    }
}

impl<'a> NetworkController<'a> {
    pub fn new(design: &'a NetworkDesign, instruction_set: InstructionSet) -> Self {
        let NetworkDesign { folded, shape, .. } = design;
        let passes = shape.mirror.passes();
        let mut values = vec![Lanes::default(); passes * folded.hidden().end];
        if shape.mirror == Mirror::WithSide {
            let side = passes * (folded.inputs() - 1);
            values[side..][..passes].copy_from_slice(&[1.0, -1.0].map(Lanes::splat));
        }
        Self {
            design,
            instruction_set,
            weights: vec![Lanes::default(); folded.genes()],
            next: vec![Lanes::default(); passes * folded.hidden().len()],
            potentials: if shape.leaky {
                values.clone()
            } else {
                Vec::new()
            },
            values,
            last_wheels: Wheels::default(),
            used_values: [folded.inputs(); LANES],
            folded: Vec::with_capacity(folded.genes()),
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
        used_values: usize,
        wheels: &mut Wheels,
    ) {
        let design = self.design;
        self.read_inputs::<S, PASSES>(span, readings);
        for layer in design.folded.hidden_layers() {
            if layer.nodes.start < used_values {
                self.compute_layer::<S, PASSES, NODES>(span, layer, used_values);
            }
        }

        let outputs = design.folded.output_layer();
        let (values, _) = self.values.as_chunks::<PASSES>();
        let rows = Rows::starting_at(outputs.nodes.start, outputs, &self.weights);
        let sources = &values[outputs.sources.start..used_values];
        let sums = weighted_sums::<S, PASSES, OUTPUTS>(span, rows, sources);
        for (sum, wheel) in sums
            .as_flattened()
            .iter()
            .zip([&mut wheels.left, &mut wheels.right])
        {
            // A logistic stretched to -max..max is max · tanh(x / 2).
            let speed = tanh(span, *sum * (design.shape.slope as f32 / 2.0)) * design.max_speed;
            let command = if design.whole_speeds {
                speed.round_ties_even()
            } else {
                speed
            };
            // Adding 0 turns -0 into 0.
            wheel.store(span, command + 0.0);
        }
        if design.shape.reads_wheels {
            self.last_wheels.left.store(span, wheels.left.load(span));
            self.last_wheels.right.store(span, wheels.right.load(span));
        }
    }

    #[inline(always)]
    fn read_inputs<S: Span, const PASSES: usize>(&mut self, span: S, readings: &[Lanes]) {
        let design = self.design;
        let (values, _) = self.values.as_chunks_mut::<PASSES>();
        for (input, value) in design.inputs.iter().zip(values.iter_mut()) {
            for (value, (channel, scale)) in value
                .iter_mut()
                .zip([(input.channel, input.scale), input.image])
            {
                value.store(span, (readings[channel].load(span) - input.idle) * scale);
            }
        }
        if design.shape.reads_wheels {
            let Wheels { left, right } = &self.last_wheels;
            // In the mirror image, the wheels change places.
            for (value, wheels) in values[design.inputs.len()..]
                .iter_mut()
                .zip([[left, right], [right, left]])
            {
                for (value, wheel) in value.iter_mut().zip(wheels) {
                    value.store(span, wheel.load(span) * (1.0 / design.max_speed));
                }
            }
        }
    }

    #[inline(always)]
    fn compute_layer<S: Span, const PASSES: usize, const NODES: usize>(
        &mut self,
        span: S,
        layer: &Layer,
        used_values: usize,
    ) {
        let mut node = layer.nodes.start;
        while node + NODES <= layer.nodes.end {
            self.compute_nodes::<S, PASSES, NODES>(span, layer, node, used_values);
            node += NODES;
        }
        for node in node..layer.nodes.end {
            self.compute_nodes::<S, PASSES, 1>(span, layer, node, used_values);
        }
        let (values, _) = self.values.as_chunks_mut::<PASSES>();
        let (next, _) = self.next.as_chunks::<PASSES>();
        for (values, next) in values[layer.nodes.clone()].iter_mut().zip(next) {
            for pass in 0..PASSES {
                values[pass].store(span, next[pass].load(span));
            }
        }
    }

    /// Puts the new values of `NODES` nodes, from `first` on, into `next`.
    #[inline(always)]
    fn compute_nodes<S: Span, const PASSES: usize, const NODES: usize>(
        &mut self,
        span: S,
        layer: &Layer,
        first: usize,
        used_values: usize,
    ) {
        let (values, _) = self.values.as_chunks::<PASSES>();
        let rows = Rows::starting_at(first, layer, &self.weights);
        let sources = &values[layer.sources.start..layer.sources.end.min(used_values)];
        let sums = weighted_sums::<S, PASSES, NODES>(span, rows, sources);
        let (next, _) =
            self.next[PASSES * (first - layer.nodes.start)..][..PASSES * NODES].as_chunks_mut();
        let activation = self.design.shape.activation;
        if layer.is_leaky {
            let potentials = leak(span, rows, sums, &mut self.potentials[PASSES * first..]);
            activate(span, activation, potentials, next);
        } else {
            activate(span, activation, sums, next);
        }
    }

    /// Returns how many of the values the genome in `folded` uses.
    fn count_used_values(&self) -> usize {
        let topology = &self.design.folded;
        let is_read = |&node: &usize| topology.outgoing(node).any(|gene| self.folded[gene] != 0.0);
        topology
            .hidden()
            .rfind(is_read)
            .map_or(topology.inputs(), |last| last + 1)
    }
}

/// Returns the sums of the first `NODES` rows.
#[inline(always)]
fn weighted_sums<S: Span, const PASSES: usize, const NODES: usize>(
    span: S,
    Rows {
        weights,
        length,
        bias,
    }: Rows,
    sources: &[[Lanes; PASSES]],
) -> [[Floats<S>; PASSES]; NODES] {
    let count = sources.len();
    let mut rows = [&weights[..count]; NODES];
    let mut sums = [[splat(span, 0.0); PASSES]; NODES];
    for node in 0..NODES {
        rows[node] = &weights[node * length..][..count];
        sums[node] = [weights[node * length + bias].load(span); PASSES];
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

/// One Euler step of τ dy/dt = sum - y. Returns each node's new potential y.
#[inline(always)]
fn leak<S: Span, const PASSES: usize, const NODES: usize>(
    span: S,
    rows: Rows,
    mut sums: [[Floats<S>; PASSES]; NODES],
    potentials: &mut [Lanes],
) -> [[Floats<S>; PASSES]; NODES] {
    let potentials = &mut potentials[..PASSES * NODES];
    for node in 0..NODES {
        let rate = rows.weights[node * rows.length + rows.bias + 1].load(span);
        for pass in 0..PASSES {
            let potential = &mut potentials[PASSES * node + pass];
            let last = potential.load(span);
            sums[node][pass] = flush_to_zero::<S>(last + rate * (sums[node][pass] - last));
            potential.store(span, sums[node][pass]);
        }
    }
    sums
}

#[inline(always)]
fn activate<S: Span, const PASSES: usize, const NODES: usize>(
    span: S,
    activation: Activation,
    sums: [[Floats<S>; PASSES]; NODES],
    values: &mut [[Lanes; PASSES]],
) {
    let lowest = if activation == Activation::Relu {
        0.0
    } else {
        -LIMIT
    };
    let pairs = sums.as_flattened().iter().zip(values.as_flattened_mut());
    if activation == Activation::Tanh {
        for (&sum, value) in pairs {
            value.store(span, flush_to_zero::<S>(tanh(span, sum)));
        }
    } else {
        for (&sum, value) in pairs {
            value.store(span, flush_to_zero::<S>(sum.max(lowest).min(LIMIT)));
        }
    }
}

#[inline(always)]
fn flush_to_zero<S: Span>(value: Floats<S>) -> Floats<S> {
    (value + FLUSH_TO_ZERO) - FLUSH_TO_ZERO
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
        let NetworkDesign { folded, shape, .. } = self.design;
        let first_hidden = shape.mirror.passes() * folded.inputs();
        let used_values = if shape.cascade {
            self.count_used_values()
        } else {
            folded.hidden().end
        };
        for lane in lanes_in(lanes) {
            for value in self.values[first_hidden..]
                .iter_mut()
                .chain(&mut self.potentials)
            {
                value[lane] = 0.0;
            }
            self.last_wheels.left[lane] = 0.0;
            self.last_wheels.right[lane] = 0.0;
            self.used_values[lane] = used_values;
        }
    }

    fn act(&mut self, state: &State, wheels: &mut Wheels) {
        let NetworkDesign { folded, shape, .. } = self.design;
        let set = self.instruction_set;
        let live = state.live;
        let readings = &state.readings;
        let used = if shape.cascade {
            self.used_values.into_iter().fold(0, usize::max)
        } else {
            folded.hidden().end
        };
        if shape.mirror == Mirror::Off {
            each_span!(set, live, span => self.act_with::<_, 1, 2, 4>(span, readings, used, wheels));
        } else {
            each_span!(set, live, span => self.act_with::<_, 2, 1, 2>(span, readings, used, wheels));
        }
    }
}
