//! Shortens a program without changing what it does in any sequence of situations.

use super::language::{Language, Role};
use super::tree::{Node, Program};

/// The conditions already tested since the last action, and which of them held.
#[derive(Clone, Copy, Default)]
struct Known {
    tested: u32,
    held: u32,
}

impl Known {
    /// Returns whether a condition holds, if it has been tested.
    fn answer(self, bit: u8) -> Option<bool> {
        (self.tested >> bit & 1 == 1).then_some(self.held >> bit & 1 == 1)
    }

    fn with(self, bit: u8, holds: bool) -> Self {
        Self {
            tested: self.tested | 1 << bit,
            held: self.held | u32::from(holds) << bit,
        }
    }
}

impl Language {
    /// Drops tests whose answer is already known or makes no difference. A branch that is merely
    /// rare stays.
    pub fn simplified(&self, program: &Program) -> Program {
        let mut program = Program {
            nodes: self.reduced(program, 0, Known::default()),
        };
        // The whole program repeats anyway.
        while matches!(
            self.primitive(&program.nodes[0]).role,
            Role::Sequence { .. }
        ) {
            let first = &program.nodes[program.subtree(1)];
            if program
                .children(0)
                .any(|child| program.nodes[program.subtree(child)] != *first)
            {
                break;
            }
            program = Program {
                nodes: first.to_vec(),
            };
        }
        program
    }

    fn reduced(&self, program: &Program, root: usize, known: Known) -> Vec<Node> {
        let node = program.nodes[root];
        let children: Vec<_> = program.children(root).collect();
        let Role::Condition { bit } = self.primitive(&node).role else {
            let mut nodes = vec![node];
            let mut known = known;
            for child in children {
                nodes.extend(self.reduced(program, child, known));
                // That argument has taken an action, after which nothing is known.
                known = Known::default();
            }
            return nodes;
        };
        if let Some(holds) = known.answer(bit) {
            let taken = if holds { children[0] } else { children[1] };
            return self.reduced(program, taken, known);
        }
        let if_true = self.reduced(program, children[0], known.with(bit, true));
        let if_false = self.reduced(program, children[1], known.with(bit, false));
        if if_true == if_false {
            if_true
        } else {
            [vec![node], if_true, if_false].concat()
        }
    }
}
