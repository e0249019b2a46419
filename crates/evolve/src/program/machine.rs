//! A program of conditions, sequences and terminals, compiled for an agent that takes one action a step.
//!
//! What follows each terminal is fixed by the tree, so the whole state of a running program is one
//! position. After its last terminal the program starts again.

use super::{Language, Program, Role};

#[derive(Clone, Copy, Debug, Default)]
struct Jump {
    /// The condition's bit, or 0 for a terminal.
    mask: u32,
    /// Where to go if the bit is clear, and if it is set. After a terminal, the first.
    to: [u16; 2],
    /// The node after its subtree.
    end: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// One per node. Sequences are jumped over.
    jumps: Vec<Jump>,
    start: u16,
}

impl Machine {
    /// A [`Role::Function`] with arguments counts as a sequence.
    pub fn new(language: &Language, program: &Program) -> Self {
        let nodes = program.nodes();
        let mut jumps = vec![Jump::default(); nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            jumps[index].end = (0..node.arity).fold(index as u16 + 1, |child, _| jumps[usize::from(child)].end);
            if let Role::Condition { bit } = language.primitive(node).role {
                jumps[index].mask = 1 << bit;
            }
        }
        let entry = |jumps: &[Jump], node: usize| {
            (node..).find(|&node| nodes[node].arity == 0 || jumps[node].mask != 0).unwrap_or(node) as u16
        };
        let start = entry(&jumps, 0);
        // Each node first learns from its parent what follows its subtree.
        jumps[0].to = [start; 2];
        for (index, node) in nodes.iter().enumerate() {
            let (Jump { mask, to: follower, .. }, mut child) = (jumps[index], index + 1);
            for argument in 1..=node.arity {
                let next = usize::from(jumps[child].end);
                jumps[child].to = if mask == 0 && argument < node.arity { [entry(&jumps, next); 2] } else { follower };
                child = next;
            }
            if mask != 0 {
                jumps[index].to = [entry(&jumps, jumps[index + 1].end.into()), entry(&jumps, index + 1)];
            }
        }
        Self { jumps, start }
    }

    /// The position at which every episode begins.
    pub fn start(&self) -> u16 {
        self.start
    }

    /// Runs up to the next terminal, and returns that node. Bit `k` of `situation` is condition `k`.
    #[inline]
    pub fn step(&self, position: &mut u16, situation: u32) -> usize {
        let mut node = usize::from(*position);
        loop {
            let jump = self.jumps[node];
            if jump.mask == 0 {
                *position = jump.to[0];
                return node;
            }
            node = jump.to[usize::from(situation & jump.mask != 0)].into();
        }
    }

    /// For each node, the condition's bit mask or 0, and where it leads if that bit is clear and if it is set.
    pub fn table(&self) -> impl Iterator<Item = (u32, [u16; 2])> + '_ {
        self.jumps.iter().map(|jump| (jump.mask, jump.to))
    }

    /// Given how often each terminal ran, fills in how often each other node was entered.
    pub fn complete_usage(&self, program: &Program, usage: &mut [u32]) {
        for (node, jump) in self.jumps.iter().enumerate().rev().filter(|&(node, _)| program.nodes()[node].arity > 0) {
            let second = if jump.mask == 0 { 0 } else { usage[usize::from(self.jumps[node + 1].end)] };
            usage[node] = usage[node + 1] + second;
        }
    }
}
