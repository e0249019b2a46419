//! Tells programs apart by what they do, and not by how they are written.

use super::{Language, Machine, Node, Program, Role};
use crate::seed::derive_seed;

const PROBES: u64 = 256;
const PROBES_PER_EPISODE: u64 = 16;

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
        let (machine, mut position) = (Machine::new(self, program), 0);
        (0..PROBES).fold(1, |hash, probe| {
            if probe % PROBES_PER_EPISODE == 0 {
                position = machine.start();
            }
            absorb(hash, &nodes[machine.step(&mut position, derive_seed(probe, &[]) as u32)])
        })
    }
}
