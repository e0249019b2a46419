//! A controller, drawn: a network as a graph, and a program as a tree.

use dungbeetle_evolve::network::Network;
use dungbeetle_evolve::program::{Language, Program, Role};
use dungbeetle_task::controller::{Design, Genome, NetworkDesign};

use super::canvas::{Canvas, INK, MUTED, shade};
use super::scene::{BOX, ROBOT};

/// Of a large network, only the strongest connections are drawn.
const CONNECTIONS: usize = 400;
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

/// A connection of a network, between two points of the page.
struct Link {
    from: [f64; 2],
    to: [f64; 2],
    weight: f32,
}

impl Link {
    /// Draws it the thicker, the nearer its weight is in size to `strongest`.
    fn shape(&self, strongest: f32) -> String {
        let [x0, y0] = self.from;
        let [x1, y1] = self.to;
        let way = match (x0 == x1, y0 == y1) {
            (true, true) => "c-26 -36 26 -36 0 0".into(),
            // Downward links bow to one side and upward links to the other.
            (true, false) => format!(
                "Q{:.0} {:.0} {x1:.0} {y1:.0}",
                x0 + (y1 - y0).signum() * (24.0 + (y1 - y0).abs() * 0.25).min(140.0),
                (y0 + y1) / 2.0
            ),
            _ => format!("L{x1:.0} {y1:.0}"),
        };
        let strength = f64::from(self.weight.abs() / strongest);
        let colour = if self.weight > 0.0 { ROBOT } else { BOX };
        let width = 0.5 + 3.5 * strength;
        let opacity = 0.2 + 0.7 * strength;
        format!(
            r#"<path d="M{x0:.0} {y0:.0}{way}" fill="none" stroke="{colour}" stroke-width="{width:.1}" opacity="{opacity:.2}"/>"#
        )
    }
}

fn network(design: &NetworkDesign, genome: &Network) -> String {
    let topology = design.topology;
    let inputs: Vec<_> = design
        .input_names
        .iter()
        .map(String::as_str)
        .chain(["bias"])
        .collect();
    let outputs: &[&str] = if design.shape.mirror {
        &["left wheel"]
    } else {
        &["left wheel", "right wheel"]
    };
    let height = (inputs.len().max(topology.hidden) as f64 * 24.0).max(200.0);
    let place = |x: f64, index: usize, count: usize| {
        [x, 10.0 + (index as f64 + 0.5) * height / count as f64]
    };
    let input = |index: usize| place(90.0, index, inputs.len());
    let node = |index: usize| {
        if index < topology.hidden {
            place(380.0, index, topology.hidden)
        } else {
            place(620.0, index - topology.hidden, outputs.len())
        }
    };

    let mut links = Vec::new();
    for target in 0..topology.nodes() {
        let reads_inputs = target < topology.hidden || topology.hidden == 0;
        let mut sources = Vec::new();
        if reads_inputs {
            sources.extend((0..topology.inputs).map(input));
        }
        if topology.recurrent || !reads_inputs {
            sources.extend((0..topology.hidden).map(node));
        }
        // The bias is drawn as the last input.
        sources.push(input(topology.inputs));
        for (from, gene) in sources
            .into_iter()
            .zip(&genome.genes[topology.incoming(target)])
        {
            links.push(Link {
                from,
                to: node(target),
                weight: gene.effective(),
            });
        }
    }
    links.retain(|link| link.weight != 0.0);
    links.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    links.truncate(CONNECTIONS);

    let mut canvas = Canvas::new([740.0, height + 44.0]);
    for link in links.iter().rev() {
        canvas.add(link.shape(links[0].weight.abs()));
    }
    for [x, y] in (0..inputs.len())
        .map(input)
        .chain((0..topology.nodes()).map(node))
    {
        canvas.add(format_args!(
            r##"<circle cx="{x:.0}" cy="{y:.0}" r="8" fill="#fff" stroke="{INK}" stroke-width="1.5"/>"##
        ));
    }
    for (index, name) in inputs.iter().enumerate() {
        canvas.text([76.0, input(index)[1] + 4.0], "end", INK, name);
    }
    for (index, name) in outputs.iter().enumerate() {
        canvas.text(
            [636.0, node(topology.hidden + index)[1] + 4.0],
            "start",
            INK,
            name,
        );
    }
    let mirror = if design.shape.mirror {
        " The right wheel runs the same network on mirrored inputs."
    } else {
        ""
    };
    canvas.text(
        [370.0, height + 34.0],
        "middle",
        MUTED,
        &format!("Blue is positive and orange negative; thicker is stronger.{mirror}"),
    );
    canvas.finish("The network")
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
