//! A controller, drawn: a network as a graph, and a program as a tree.

use dungbeetle_evolve::program::{Language, Program, Role};
use dungbeetle_task::controller::{Design, Genome};

use super::canvas::{Canvas, INK, MUTED, shade};
use super::network::network;

/// The middle of the picture that only names a plug-in, whose insides are unknown.
const PLUGIN_LABEL: [f64; 2] = [300.0, 20.0];

/// Draws a controller. `usage` says how often each node of a program ran.
pub fn controller(design: &Design, genome: &Genome, usage: &[u64]) -> String {
    match (design, genome) {
        (Design::Network(design), Genome::Network(genome)) => network(design, genome),
        (Design::Program(design), Genome::Program(genome)) => tree(&design.language, genome, usage),
        (Design::Plugin(design), _) => {
            let mut canvas = Canvas::new([PLUGIN_LABEL[0] * 2.0, PLUGIN_LABEL[1] * 2.0]);
            let label = format!("The plug-in {}, with {} genes", design.name, design.genes);
            canvas.text(PLUGIN_LABEL, "middle", INK, &label);
            canvas.finish("The controller")
        }
        _ => panic!("a genome is drawn with its own design"),
    }
}

fn tree(language: &Language, program: &Program, usage: &[u64]) -> String {
    const PITCH: [f64; 2] = [150.0, 30.0];
    const BOX_WIDTH: f64 = 108.0;
    let nodes = program.nodes();
    let depths = program.depths();

    // A node sits on the row of its first leaf, so the tree reads like indented text.
    let mut rows = Vec::new();
    let mut leaves = 0;
    for node in nodes {
        rows.push(leaves);
        leaves += usize::from(node.arity == 0);
    }
    let place = |index: usize| {
        [
            10.0 + (depths[index] - 1) as f64 * PITCH[0],
            22.0 + rows[index] as f64 * PITCH[1],
        ]
    };
    let bottom = place(nodes.len() - 1)[1];
    let mut canvas = Canvas::new([
        (program.depth() as f64 * PITCH[0]).max(420.0),
        bottom + 46.0,
    ]);
    let busiest = usage.iter().copied().max().unwrap_or(0).max(1) as f64;
    for (index, node) in nodes.iter().enumerate() {
        let [x, y] = place(index);
        for (order, child) in program.children(index).enumerate() {
            let [to_x, to_y] = place(child);
            canvas.add(format_args!(
                r##"<path d="M{} {y}h8V{to_y}H{to_x}" fill="none" stroke="#aab2bc"/>"##,
                x + BOX_WIDTH
            ));
            let is_test = matches!(language.primitive(node).role, Role::Condition { .. });
            let label = if is_test {
                ["yes", "no"][order].into()
            } else {
                (order + 1).to_string()
            };
            canvas.text([to_x - 5.0, to_y - 4.0], "end", MUTED, &label);
        }
        let runs = usage.get(index).copied().unwrap_or(0);
        let (fill, ink) = if runs == 0 {
            ("#fff".into(), MUTED)
        } else {
            shade((runs as f64 / busiest).sqrt())
        };
        let dashes = if runs == 0 {
            r#" stroke-dasharray="3 3""#
        } else {
            ""
        };
        canvas.add(format_args!(r##"<rect x="{x}" y="{}" width="{BOX_WIDTH}" height="22" rx="5" fill="{fill}" stroke="#aab2bc"{dashes}><title>ran {runs} times</title></rect>"##, y - 11.0));
        canvas.text(
            [x + BOX_WIDTH / 2.0, y + 4.5],
            "middle",
            ink,
            &language.label(node),
        );
    }
    canvas.text(
        [10.0, bottom + 36.0],
        "start",
        MUTED,
        "Darker nodes ran more often. Dashed ones never ran.",
    );
    canvas.finish("The program")
}
