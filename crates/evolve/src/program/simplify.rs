//! Shortens a program without changing what it does in any sequence of situations.

use super::{Language, Node, Program, Role};

/// The conditions already tested since the last action, and which of them held.
#[derive(Clone, Copy, Default)]
struct Known {
    tested: u32,
    held: u32,
}

impl Known {
    fn with(self, bit: u8, holds: bool) -> Self {
        Self { tested: self.tested | 1 << bit, held: self.held | u32::from(holds) << bit }
    }
}

impl Language {
    /// Drops tests whose answer is already known or makes no difference. A branch that is merely rare stays.
    pub fn simplified(&self, program: &Program) -> Program {
        let mut program = Program { nodes: self.reduced(program, 0, Known::default()) };
        // The whole program repeats anyway.
        while matches!(self.primitive(&program.nodes[0]).role, Role::Sequence { .. }) {
            let first = &program.nodes[program.subtree(1)];
            if program.children(0).any(|child| program.nodes[program.subtree(child)] != *first) {
                break;
            }
            program = Program { nodes: first.to_vec() };
        }
        program
    }

    fn reduced(&self, program: &Program, root: usize, known: Known) -> Vec<Node> {
        let node = program.nodes[root];
        let children: Vec<_> = program.children(root).collect();
        let Role::Condition { bit } = self.primitive(&node).role else {
            // An action takes a step, after which nothing is known.
            let known = |place: usize| if place == 0 { known } else { Known::default() };
            let arguments =
                children.iter().enumerate().flat_map(|(place, &child)| self.reduced(program, child, known(place)));
            return std::iter::once(node).chain(arguments).collect();
        };
        if known.tested >> bit & 1 == 1 {
            return self.reduced(program, children[usize::from(known.held >> bit & 1 == 0)], known);
        }
        let cases = [true, false].map(|holds| known.with(bit, holds));
        let branches = [0, 1].map(|case| Program { nodes: self.reduced(program, children[case], cases[case]) });
        if branches[0] == branches[1] {
            return branches[0].nodes.clone();
        }
        [&[node][..], &branches[0].nodes, &branches[1].nodes].concat()
    }
}
