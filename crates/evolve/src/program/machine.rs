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
        let mask = |node: usize| match language.primitive(&nodes[node]).role {
            Role::Condition { bit } => 1 << bit,
            _ => 0,
        };
        let entry =
            |node: usize| (node..).find(|&node| nodes[node].arity == 0 || mask(node) != 0).unwrap_or(node) as u16;
        let start = entry(0);
        // What follows each subtree that is still to come, the next one on top.
        let mut followers = vec![start];
        let ends = subtree_ends(program);
        let jump = |node: usize| {
            let follower = followers.pop().expect("a program is a whole tree");
            let (mask, arity, base) = (mask(node), usize::from(nodes[node].arity), followers.len());
            let mut child = node + 1;
            for argument in 1..=arity {
                child = ends[child];
                followers.insert(base, if mask == 0 && argument < arity { entry(child) } else { follower });
            }
            Jump { mask, to: if mask == 0 { [follower; 2] } else { [entry(ends[node + 1]), entry(node + 1)] } }
        };
        Self { jumps: (0..nodes.len()).map(jump).collect(), start }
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
        let mut entered = Vec::new();
        for (node, count) in usage.iter_mut().enumerate().rev() {
            let children = entered.len() - usize::from(program.nodes()[node].arity);
            match entered[children..] {
                [] => {}
                [second, first] if self.jumps[node].mask != 0 => *count = first + second,
                [.., first] => *count = first,
            }
            entered.truncate(children);
            entered.push(*count);
        }
    }
}

fn subtree_ends(program: &Program) -> Vec<usize> {
    let mut ends = vec![0; program.nodes().len()];
    for (index, node) in program.nodes().iter().enumerate().rev() {
        ends[index] = (0..node.arity).fold(index + 1, |child, _| ends[child]);
    }
    ends
}
