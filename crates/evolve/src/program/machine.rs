//! A program compiled to a jump table, for an agent that takes one action a step.
//!
//! What follows each terminal is fixed by the tree, so the whole state of a running program is one
//! position. After its last terminal the program starts again.

use super::language::{Language, Role};
use super::tree::Program;

#[derive(Clone, Copy, Debug, Default)]
struct Jump {
    /// The condition's bit, or 0 for a terminal.
    mask: u32,
    /// Where to go if the bit is clear, and where if it is set. A terminal uses only the first.
    to: [u16; 2],
    /// The node after its subtree.
    end: u16,
}

/// A compiled program of conditions, sequences and terminals.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// There is one jump for each node, but none leads to a sequence.
    jumps: Vec<Jump>,
    start: u16,
}

impl Machine {
    /// Compiles a program. A [`Role::Function`] with arguments counts as a sequence.
    pub fn new(language: &Language, program: &Program) -> Self {
        let nodes = program.nodes();
        let mut jumps = vec![Jump::default(); nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let mut end = index as u16 + 1;
            for _ in 0..node.arity {
                end = jumps[usize::from(end)].end;
            }
            jumps[index].end = end;
            if let Role::Condition { bit } = language.primitive(node).role {
                jumps[index].mask = 1 << bit;
            }
        }
        // Entering a subtree leads to its first node that is a condition or a terminal.
        let entry = |jumps: &[Jump], node: usize| {
            (node..)
                .find(|&node| nodes[node].arity == 0 || jumps[node].mask != 0)
                .unwrap_or(node) as u16
        };
        let start = entry(&jumps, 0);
        // Each node first learns from its parent what follows its subtree.
        jumps[0].to = [start; 2];
        for (index, node) in nodes.iter().enumerate() {
            let mask = jumps[index].mask;
            let follower = jumps[index].to;
            let mut child = index + 1;
            for argument in 1..=node.arity {
                let next = usize::from(jumps[child].end);
                let sequence_goes_on = mask == 0 && argument < node.arity;
                jumps[child].to = if sequence_goes_on {
                    [entry(&jumps, next); 2]
                } else {
                    follower
                };
                child = next;
            }
            if mask != 0 {
                let if_set = index + 1;
                let if_clear = usize::from(jumps[if_set].end);
                jumps[index].to = [entry(&jumps, if_clear), entry(&jumps, if_set)];
            }
        }
        Self { jumps, start }
    }

    /// Returns the position at which every episode begins.
    pub fn start(&self) -> u16 {
        self.start
    }

    /// Runs up to the next terminal, and returns that node. Bit `k` of `situation` is condition
    /// `k`.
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

    /// Returns for each node its condition's bit mask or 0, and where it leads if that bit is clear
    /// and if it is set.
    pub fn table(&self) -> impl Iterator<Item = (u32, [u16; 2])> + '_ {
        self.jumps.iter().map(|jump| (jump.mask, jump.to))
    }

    /// Given how often each terminal ran, fills in how often each other node was entered.
    pub fn complete_usage(&self, program: &Program, usage: &mut [u32]) {
        for (node, jump) in self.jumps.iter().enumerate().rev() {
            if program.nodes()[node].arity == 0 {
                continue;
            }
            // A sequence is entered as often as its first argument, and a condition as both
            // together.
            let first_argument = node + 1;
            usage[node] = usage[first_argument];
            if jump.mask != 0 {
                let second_argument = usize::from(self.jumps[first_argument].end);
                usage[node] += usage[second_argument];
            }
        }
    }
}
