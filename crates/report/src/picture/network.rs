//! A network, drawn as a graph from its inputs on the left to its outputs on the right.

use std::collections::BTreeMap;

use dungbeetle_evolve::network::{Network, Topology};
use dungbeetle_task::controller::{Mirror, NetworkDesign};

use super::canvas::{Canvas, INK, MUTED, shade};
use super::scene::{BOX, ROBOT};

/// Of a large network, only the strongest connections are drawn.
const CONNECTIONS: usize = 400;
const WIDTH: f64 = 740.0;
const INPUTS_X: f64 = 90.0;
const OUTPUTS_X: f64 = 620.0;
const ROW_HEIGHT: f64 = 24.0;
/// A leaky node is darkest at a time constant of this many steps.
const DARKEST_TIME_CONSTANT: f64 = 100.0;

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

/// Returns the hidden nodes in columns. Of a cascade it has only those that lead anywhere, each one
/// column after the earlier nodes that it reads.
fn hidden_columns(topology: &Topology, genome: &Network) -> Vec<Vec<usize>> {
    if !topology.is_cascade() {
        return topology
            .hidden_layers()
            .iter()
            .map(|layer| layer.nodes.clone().collect())
            .collect();
    }
    let is_present = |gene: usize| genome.genes[gene].effective() != 0.0;
    let mut columns = Vec::<Vec<usize>>::new();
    for node in topology
        .hidden()
        .filter(|&node| topology.outgoing(node).any(is_present))
    {
        let is_source = |&source: &usize| {
            topology
                .layer_of(node)
                .connection(source, node)
                .is_some_and(is_present)
        };
        let column = columns
            .iter()
            .rposition(|nodes| nodes.iter().any(is_source))
            .map_or(0, |last| last + 1);
        columns.resize(columns.len().max(column + 1), Vec::new());
        columns[column].push(node);
    }
    columns
}

/// Returns the strongest connections between the values that have a place, the strongest first.
fn links(
    topology: &Topology,
    genome: &Network,
    places: &BTreeMap<usize, [f64; 2]>,
    bias: usize,
) -> Vec<Link> {
    let mut links = Vec::new();
    for node in topology.nodes() {
        let layer = topology.layer_of(node);
        for (source, gene) in layer.sources.clone().chain([bias]).zip(layer.row(node)) {
            let weight = genome.genes[gene].effective();
            if let (Some(&from), Some(&to)) = (places.get(&source), places.get(&node))
                && weight != 0.0
            {
                links.push(Link { from, to, weight });
            }
        }
    }
    links.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    links.truncate(CONNECTIONS);
    links
}

/// Returns a value's colour, which for a leaky node is the darker, the slower it is.
fn fill(topology: &Topology, genome: &Network, value: usize) -> String {
    if !topology.hidden().contains(&value) || !topology.layer_of(value).is_leaky {
        return "#fff".into();
    }
    let gene = genome.genes[topology.layer_of(value).bias(value) + 1];
    let steps = NetworkDesign::time_constant_in_steps(gene.effective());
    shade(libm::log(steps.into()) / libm::log(DARKEST_TIME_CONSTANT)).0
}

pub(super) fn network(design: &NetworkDesign, genome: &Network) -> String {
    let topology = &design.topology;
    // The bias is drawn as the last input.
    let bias = topology.nodes().end;
    let inputs: Vec<_> = (0..topology.inputs()).chain([bias]).collect();
    let outputs: Vec<_> = topology.output_layer().nodes.clone().collect();
    let columns = [
        vec![inputs.clone()],
        hidden_columns(topology, genome),
        vec![outputs.clone()],
    ]
    .concat();
    let height = columns
        .iter()
        .map(|column| column.len() as f64 * ROW_HEIGHT)
        .fold(200.0, f64::max);
    let mut places = BTreeMap::new();
    for (number, column) in columns.iter().enumerate() {
        let x = INPUTS_X + (OUTPUTS_X - INPUTS_X) * number as f64 / (columns.len() - 1) as f64;
        // Lone nodes of a cascade are staggered, or the links that pass them would hide each other.
        let is_staggered = topology.is_cascade() && (1..columns.len() - 1).contains(&number);
        let offset = if is_staggered {
            [0.25, 0.75, 0.15, 0.85][number % 4]
        } else {
            0.5
        };
        for (row, &value) in column.iter().enumerate() {
            places.insert(
                value,
                [
                    x,
                    10.0 + (row as f64 + offset) * height / column.len() as f64,
                ],
            );
        }
    }

    let mut notes = vec!["Blue is positive and orange negative; thicker is stronger."];
    notes.extend(
        design
            .shape
            .leaky
            .then_some("A darker node changes more slowly."),
    );
    if design.shape.mirror != Mirror::Off {
        notes.push("The right wheel runs the same network on mirrored inputs.");
    }
    let mut canvas = Canvas::new([WIDTH, height + 26.0 + 18.0 * notes.len() as f64]);
    let links = links(topology, genome, &places, bias);
    for link in links.iter().rev() {
        canvas.add(link.shape(links[0].weight.abs()));
    }
    for (&value, [x, y]) in &places {
        let fill = fill(topology, genome, value);
        canvas.add(format_args!(
            r#"<circle cx="{x:.0}" cy="{y:.0}" r="8" fill="{fill}" stroke="{INK}" stroke-width="1.5"/>"#
        ));
    }
    let input_names = design
        .input_names
        .iter()
        .map(String::as_str)
        .chain(["bias"]);
    for (input, name) in inputs.iter().zip(input_names) {
        canvas.text([INPUTS_X - 14.0, places[input][1] + 4.0], "end", INK, name);
    }
    for (output, name) in outputs.iter().zip(["left wheel", "right wheel"]) {
        canvas.text(
            [OUTPUTS_X + 16.0, places[output][1] + 4.0],
            "start",
            INK,
            name,
        );
    }
    for (line, note) in notes.iter().enumerate() {
        canvas.text(
            [WIDTH / 2.0, height + 34.0 + 18.0 * line as f64],
            "middle",
            MUTED,
            note,
        );
    }
    canvas.finish("The network")
}
