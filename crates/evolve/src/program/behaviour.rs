//! Tells programs apart by what they do, and not by how they are written.

use std::array::from_fn;
use std::mem::{swap, take};
use std::sync::LazyLock;

use super::{Language, Machine, Node, Program, Role};
use crate::seed::derive_seed;

const STEPS: usize = 16;

/// For each step and condition, a bit for each of 16 episodes in which it holds.
static HOLDS: LazyLock<[[u16; 32]; STEPS]> = LazyLock::new(|| {
    let situation = |episode: usize, step: usize| derive_seed((episode * STEPS + step) as u64, &[]);
    from_fn(|step| {
        from_fn(|bit| (0..16).map(|episode| (situation(episode, step) >> bit & 1) << episode).sum::<u64>() as u16)
    })
});

fn absorb(hash: u64, node: &Node) -> u64 {
    let constants = u64::from(node.constants[0].to_bits()) << 32 | u64::from(node.constants[1].to_bits());
    (hash.rotate_left(23) ^ constants ^ u64::from(node.symbol)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Language {
    /// A hash of a program's actions in a fixed series of random situations. Equivalent programs share it, and so
    /// may two that differ only where eight or so conditions meet. Functions are opaque, so with any of them it is
    /// a hash of the tree.
    pub fn behaviour(&self, program: &Program) -> u64 {
        let nodes = program.nodes();
        if nodes.iter().any(|node| matches!(self.primitive(node).role, Role::Function { .. })) {
            return nodes.iter().fold(1, absorb);
        }
        // The episodes run at once, one to a bit, so that nothing branches on a situation.
        let machine = Machine::new(self, program);
        let (mut tests, mut actions) = (Vec::with_capacity(nodes.len()), Vec::with_capacity(nodes.len()));
        for (node, (mask, to)) in machine.table().enumerate() {
            if mask != 0 {
                tests.push((node, mask.trailing_zeros() as usize, to.map(usize::from)));
            } else if nodes[node].arity == 0 {
                actions.push((node, derive_seed(absorb(1, &nodes[node]), &[]), usize::from(to[0])));
            }
        }
        let mut both = vec![0u16; 2 * nodes.len()];
        let (mut at, mut next) = both.split_at_mut(nodes.len());
        at[usize::from(machine.start())] = u16::MAX;
        HOLDS.iter().fold(1, |hash, holds| {
            // A test only leads forward, so one pass brings every episode to an action.
            for &(node, condition, [clear, set]) in &tests {
                let episodes = take(&mut at[node]);
                at[clear] |= episodes & !holds[condition];
                at[set] |= episodes & holds[condition];
            }
            // A sum does not depend on which of several like terminals an episode reached.
            let sum = actions.iter().fold(0u64, |sum, &(node, action, follower)| {
                let episodes = take(&mut at[node]);
                next[follower] |= episodes;
                sum.wrapping_add(action.wrapping_mul(episodes.into()))
            });
            swap(&mut at, &mut next);
            derive_seed(hash ^ sum, &[])
        })
    }
}
