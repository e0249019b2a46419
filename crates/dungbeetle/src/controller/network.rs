//! Runs networks, a different one in each lane.
//!
//! Each sum starts at its bias and adds its terms in the order of the genes. Exported C does the same,
//! which is what makes it exact.

use dungbeetle_sim::lanes::{Floats, bound, lanes_in, splat};
use dungbeetle_sim::{InstructionSet, LANES, Lanes, Wheels};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::network_design::{Activation, LIMIT, NetworkDesign};
use super::{Controller, Genome};

pub(super) struct NetworkController<'a> {
    design: &'a NetworkDesign,
    instruction_set: InstructionSet,
    weights: Vec<Lanes>,
    /// The inputs and then the hidden nodes. A mirrored network has each twice in a row, once per wheel.
    values: Vec<Lanes>,
    /// The hidden nodes' new values, while the old ones are still needed.
    next: Vec<Lanes>,
    folded: Vec<f32>,
}

impl<'a> NetworkController<'a> {
    pub fn new(design: &'a NetworkDesign, instruction_set: InstructionSet) -> Self {
        let passes = if design.shape.mirror { 2 } else { 1 };
        Self {
            design,
            instruction_set,
            weights: vec![Lanes::default(); design.folded.genes()],
            values: vec![Lanes::default(); passes * (design.folded.inputs + design.folded.hidden)],
            next: vec![Lanes::default(); passes * design.folded.hidden],
            folded: Vec::with_capacity(design.folded.genes()),
        }
    }

    /// One node of a mirrored network, or two nodes of a plain one, at a time: `PASSES * NODES` is 2.
    #[simd]
    fn act_with<S: Simd, const PASSES: usize, const NODES: usize>(
        &mut self,
        simd: S,
        readings: &[Lanes],
        wheels: &mut Wheels,
    ) {
        let NetworkDesign { folded, inputs, shape, .. } = self.design;
        let (values, _) = self.values.as_chunks_mut::<PASSES>();
        let (next, _) = self.next.as_chunks_mut::<PASSES>();
        for (input, value) in inputs.iter().zip(values.iter_mut()) {
            for (value, (channel, scale)) in value.iter_mut().zip([(input.channel, input.scale), input.image]) {
                value.store((readings[channel].load(simd) - input.idle) * scale);
            }
        }

        let sources = &values[..folded.inputs + if folded.recurrent { folded.hidden } else { 0 }];
        let (row, mut weights) = (sources.len() + 1, &self.weights[..]);
        let (pairs, odd) = next.as_chunks_mut::<2>();
        for nodes in pairs {
            activate(simd, shape.activation, weighted_sums(simd, weights, sources), nodes);
            weights = &weights[2 * row..];
        }
        if let Some(node) = odd.first_chunk_mut::<1>() {
            activate(simd, shape.activation, weighted_sums(simd, weights, sources), node);
            weights = &weights[row..];
        }
        if folded.recurrent {
            values[folded.inputs..].iter_mut().zip(next.iter()).for_each(|(value, next)| *value = *next);
        }

        let sums = weighted_sums::<S, PASSES, NODES>(simd, weights, if folded.hidden == 0 { values } else { next });
        for (sum, wheel) in sums.as_flattened().iter().zip([&mut wheels.left, &mut wheels.right]) {
            // A logistic stretched to -max..max is max · tanh(x / 2).
            let speed = tanh(simd, *sum * (shape.slope as f32 / 2.0)) * self.design.max_speed;
            wheel.store(if self.design.whole_speeds { speed.round_ties_even() } else { speed } + 0.0);
        }
    }
}

/// `weights` holds one row per node: a weight for each source, then the bias.
#[inline(always)]
fn weighted_sums<S: Simd, const PASSES: usize, const NODES: usize>(
    simd: S,
    weights: &[Lanes],
    sources: &[[Lanes; PASSES]],
) -> [[Floats<S>; PASSES]; NODES] {
    let count = sources.len();
    let mut rows = [&weights[..count]; NODES];
    let mut sums = [[splat(simd, 0.0); PASSES]; NODES];
    for node in 0..NODES {
        rows[node] = &weights[node * (count + 1)..][..count];
        sums[node] = [weights[node * (count + 1) + count].load(simd); PASSES];
    }
    for index in 0..count {
        for node in 0..NODES {
            for pass in 0..PASSES {
                sums[node][pass] += rows[node][index].load(simd) * sources[index][pass].load(simd);
            }
        }
    }
    sums
}

#[inline(always)]
fn activate<S: Simd, const PASSES: usize, const NODES: usize>(
    simd: S,
    activation: Activation,
    sums: [[Floats<S>; PASSES]; NODES],
    nodes: &mut [[Lanes; PASSES]; NODES],
) {
    for (&sum, node) in sums.as_flattened().iter().zip(nodes.as_flattened_mut()) {
        let value = match activation {
            Activation::Linear => bound(sum, splat(simd, LIMIT)),
            Activation::Relu => sum.max(0.0).min(LIMIT),
            Activation::Tanh => tanh(simd, sum),
        };
        // A value that decays step by step becomes 0 here, and not a slow subnormal.
        node.store((value + 1e-9) - 1e-9);
    }
}

/// Padé's [7/6] approximant, within 0.0001 everywhere and made of exactly rounded operations.
#[inline(always)]
fn tanh<S: Simd>(simd: S, x: Floats<S>) -> Floats<S> {
    let x = bound(x, splat(simd, 4.97));
    let square = x * x;
    let above = (((square + 378.0) * square + 17325.0) * square + 135135.0) * x;
    above / (((square * 28.0 + 3150.0) * square + 62370.0) * square + 135135.0)
}

impl Controller for NetworkController<'_> {
    fn load(&mut self, lanes: u64, genome: &Genome) {
        let Genome::Network(network) = genome else { panic!("a network controller runs networks") };
        self.design.fold(network, &mut self.folded);
        if lanes.count_ones() as usize == LANES {
            self.weights.iter_mut().zip(&self.folded).for_each(|(weights, &weight)| *weights = Lanes::splat(weight));
        } else {
            lanes_in(lanes).for_each(|lane| {
                self.weights.iter_mut().zip(&self.folded).for_each(|(weights, &weight)| weights[lane % LANES] = weight)
            });
        }
    }

    fn reset(&mut self, lane: usize) {
        self.values.iter_mut().rev().take(self.next.len()).for_each(|values| values[lane] = 0.0);
    }

    fn act(&mut self, readings: &[Lanes], wheels: &mut Wheels) {
        let level = self.instruction_set.level();
        if self.design.shape.mirror {
            dispatch!(level, simd => self.act_with::<_, 2, 1>(simd, readings, wheels));
        } else {
            dispatch!(level, simd => self.act_with::<_, 1, 2>(simd, readings, wheels));
        }
    }
}
