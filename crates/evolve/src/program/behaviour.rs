//! Tells programs apart by what they do, and not by how they are written.

use std::array::from_fn;
use std::mem::{swap, take};
use std::sync::LazyLock;

use super::language::{Language, Role};
use super::machine::Machine;
use super::tree::{Node, Program};
use crate::seed::derive_seed;

/// A set of test episodes, with one bit for each. They all run at once, so that no code branches on
/// a situation.
type Episodes = u16;

const EPISODES: usize = Episodes::BITS as usize;
const STEPS: usize = 16;
const CONDITIONS: usize = 32;
const HASH_SEED: u64 = 1;
const HASH_ROTATION: u32 = 23;
const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// For each step and each condition, the episodes in which the condition holds.
static HOLDS: LazyLock<[[Episodes; CONDITIONS]; STEPS]> =
    LazyLock::new(|| from_fn(|step| from_fn(|condition| episodes_in_which(condition, step))));

fn episodes_in_which(condition: usize, step: usize) -> Episodes {
    let mut episodes = 0;
    for episode in 0..EPISODES {
        let situation = derive_seed((episode * STEPS + step) as u64, &[]);
        episodes |= Episodes::from(situation >> condition & 1 == 1) << episode;
    }
    episodes
}

/// A node that tests a condition, with the nodes that it leads to.
struct Test {
    node: usize,
    condition: usize,
    if_clear: usize,
    if_set: usize,
}

/// A terminal, with the node at which the next step begins.
struct Action {
    node: usize,
    hash: u64,
    next: usize,
}

fn hash_node(hash: u64, node: &Node) -> u64 {
    let constants =
        u64::from(node.constants[0].to_bits()) << 32 | u64::from(node.constants[1].to_bits());
    (hash.rotate_left(HASH_ROTATION) ^ constants ^ u64::from(node.symbol))
        .wrapping_mul(HASH_MULTIPLIER)
}

impl Language {
    /// Returns a hash of a program's actions in a fixed series of random situations.
    ///
    /// Equivalent programs share it, and so may two that differ only where eight or so conditions
    /// meet. Functions are opaque, so for a program with any of them it is a hash of the tree.
    pub fn behaviour(&self, program: &Program) -> u64 {
        let nodes = program.nodes();
        if nodes
            .iter()
            .any(|node| matches!(self.primitive(node).role, Role::Function { .. }))
        {
            return nodes.iter().fold(HASH_SEED, hash_node);
        }
        let machine = Machine::new(self, program);
        let mut tests = Vec::with_capacity(nodes.len());
        let mut actions = Vec::with_capacity(nodes.len());
        for (node, (mask, targets)) in machine.table().enumerate() {
            let [if_clear, if_set] = targets.map(usize::from);
            if mask != 0 {
                tests.push(Test {
                    node,
                    condition: mask.trailing_zeros() as usize,
                    if_clear,
                    if_set,
                });
            } else if nodes[node].arity == 0 {
                let hash = derive_seed(hash_node(HASH_SEED, &nodes[node]), &[]);
                actions.push(Action {
                    node,
                    hash,
                    next: if_clear,
                });
            }
        }

        // The episodes that are at each node, in this step and at the start of the next.
        let mut now: Vec<Episodes> = vec![0; nodes.len()];
        let mut next: Vec<Episodes> = vec![0; nodes.len()];
        now[usize::from(machine.start())] = Episodes::MAX;
        let mut hash = HASH_SEED;
        for holds in HOLDS.iter() {
            // A test only leads forward, so one pass brings every episode to an action.
            for test in &tests {
                let episodes = take(&mut now[test.node]);
                now[test.if_clear] |= episodes & !holds[test.condition];
                now[test.if_set] |= episodes & holds[test.condition];
            }
            // A sum does not depend on which of several equal terminals an episode reached.
            let mut sum = 0u64;
            for action in &actions {
                let episodes = take(&mut now[action.node]);
                next[action.next] |= episodes;
                sum = sum.wrapping_add(action.hash.wrapping_mul(episodes.into()));
            }
            swap(&mut now, &mut next);
            hash = derive_seed(hash ^ sum, &[]);
        }
        hash
    }
}
