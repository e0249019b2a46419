use dungbeetle_evolve::network::{Gene, Network, Operator, Topology};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PAPER: Topology = Topology {
    inputs: 14,
    hidden: 4,
    outputs: 1,
    recurrent: true,
    odd_activation: true,
};
const ROUNDS: usize = 2000;

/// The node that a gene of `PAPER` leads into, and the hidden node that it comes from, if any.
fn ends(gene: usize) -> (usize, Option<usize>) {
    let node = gene / 19;
    let column = gene % 19;
    (
        node,
        if node < 4 {
            column.checked_sub(14)
        } else {
            Some(column)
        }
        .filter(|&source| source < 4),
    )
}

/// Parents, already in the canonical convention, and their children.
fn families(operator: Operator) -> impl Iterator<Item = ([Network; 2], Vec<Network>)> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    (0..ROUNDS).map(move |_| {
        let parents = [0; 2].map(|_| Network::random(&PAPER, &mut random).canonical(&PAPER));
        let children = operator.apply(&PAPER, [&parents[0], &parents[1]], &mut random);
        (parents, children)
    })
}

fn changed(parent: &Network, child: &Network) -> Vec<usize> {
    (0..81)
        .filter(|&gene| parent.genes[gene] != child.genes[gene])
        .collect()
}

fn assert_share(count: usize, of: usize, expected: f64) {
    let error = (expected * (1.0 - expected) / of as f64).sqrt();
    assert!(
        (count as f64 / of as f64 - expected).abs() < 4.0 * error,
        "{count} of {of} is not {expected}"
    );
}

fn assert_nudged(before: Gene, after: Gene) {
    assert!(before.present == after.present && (before.weight - after.weight).abs() <= 0.300_001);
}

/// The genes that the children swapped.
fn swapped(parents: &[Network; 2], children: &[Network]) -> Vec<usize> {
    let swapped = changed(&parents[0], &children[0]);
    for gene in 0..81 {
        let first = usize::from(swapped.contains(&gene));
        assert_eq!(
            [children[0].genes[gene], children[1].genes[gene]],
            [parents[first].genes[gene], parents[1 - first].genes[gene]]
        );
    }
    swapped
}

#[test]
fn uniform_crossover_deals_each_gene_to_one_child() {
    let count = families(Operator::UniformCrossover)
        .map(|(parents, children)| swapped(&parents, &children).len())
        .sum();
    assert_share(count, ROUNDS * 81, 0.5);
}

#[test]
fn node_crossover_swaps_half_of_the_nodes_whole() {
    for (parents, children) in families(Operator::NodeCrossover) {
        let genes = swapped(&parents, &children);
        let nodes: Vec<_> = (0..5)
            .filter(|&node| genes.iter().any(|&gene| ends(gene).0 == node))
            .collect();
        assert_eq!(nodes.len(), 2);
        assert_eq!(
            genes,
            (0..81)
                .filter(|&gene| nodes.contains(&ends(gene).0))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn weight_mutation_nudges_one_weight_in_twenty() {
    let mut count = 0;
    let mut largest = 0f32;
    for ([parent, _], children) in families(Operator::BiasedWeightMutation) {
        for gene in changed(&parent, &children[0]) {
            assert_nudged(parent.genes[gene], children[0].genes[gene]);
            largest = largest.max(children[0].genes[gene].weight - parent.genes[gene].weight);
            count += 1;
        }
    }
    assert_share(count, ROUNDS * 81, 0.05);
    assert!(largest > 0.29);
}

#[test]
fn node_mutation_nudges_all_inputs_of_one_node() {
    let mut outputs = 0;
    for ([parent, _], children) in families(Operator::BiasedNodeMutation) {
        let genes = changed(&parent, &children[0]);
        let node = ends(genes[0]).0;
        assert_eq!(
            genes,
            (0..81)
                .filter(|&gene| ends(gene).0 == node)
                .collect::<Vec<_>>()
        );
        genes
            .iter()
            .for_each(|&gene| assert_nudged(parent.genes[gene], children[0].genes[gene]));
        outputs += usize::from(node == 4);
    }
    assert_share(outputs, ROUNDS, 0.2);
}

#[test]
fn existence_mutation_mostly_removes_a_node_and_sometimes_connects_it() {
    let mut connected = 0;
    for ([parent, _], children) in families(Operator::NodeExistenceMutation) {
        let present = children[0].genes[changed(&parent, &children[0])[0]].present;
        let expected = |node: usize| {
            let touches = |gene: usize| ends(gene).0 == node || ends(gene).1 == Some(node);
            (0..81)
                .map(|gene| {
                    if touches(gene) {
                        Gene {
                            present,
                            ..parent.genes[gene]
                        }
                    } else {
                        parent.genes[gene]
                    }
                })
                .collect::<Vec<_>>()
        };
        assert!((0..4).any(|node| children[0].genes == expected(node)));
        connected += usize::from(present);
    }
    assert_share(connected, ROUNDS, 0.05);
}

#[test]
fn connectivity_mutation_switches_one_connection_in_twenty() {
    let mut count = 0;
    for ([parent, _], children) in families(Operator::ConnectivityMutation) {
        assert!(
            parent
                .genes
                .iter()
                .zip(&children[0].genes)
                .all(|(before, after)| before.weight == after.weight)
        );
        count += changed(&parent, &children[0]).len();
    }
    assert_share(count, ROUNDS * 81, 0.05);
}

/// The outputs over a fixed sequence of inputs, reading the genes in their documented order.
fn outputs(topology: &Topology, network: &Network, activation: fn(f64) -> f64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut hidden = vec![0.0; topology.hidden];
    let mut outputs = Vec::new();
    for _ in 0..6 {
        let mut sources: Vec<f64> = (0..topology.inputs).map(|_| random.random()).collect();
        sources.extend(hidden.iter().filter(|_| topology.recurrent));
        let mut weights = network.weights().map(f64::from);
        let mut node = |sources: &[f64]| {
            sources
                .iter()
                .chain(&[1.0])
                .map(|value| value * weights.next().unwrap())
                .sum::<f64>()
        };
        hidden = (0..topology.hidden)
            .map(|_| activation(node(&sources)))
            .collect();
        outputs.extend((0..topology.outputs).map(|_| node(&hidden)));
    }
    outputs
}

#[test]
fn the_flip_and_sort_leave_the_outputs_unchanged() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let cases = [
        (PAPER, (|x| x) as fn(f64) -> f64),
        (
            Topology {
                outputs: 2,
                recurrent: false,
                ..PAPER
            },
            f64::tanh,
        ),
        (
            Topology {
                hidden: 7,
                odd_activation: false,
                ..PAPER
            },
            |x| x.max(0.0),
        ),
    ];
    for (topology, activation) in cases {
        let mut rearranged = 0;
        for _ in 0..200 {
            let network = Network::random(&topology, &mut random);
            let canonical = network.canonical(&topology);
            rearranged += usize::from(canonical != network);
            for (before, after) in outputs(&topology, &network, activation)
                .iter()
                .zip(outputs(&topology, &canonical, activation))
            {
                assert!((before - after).abs() < 1e-9);
            }
        }
        assert!(rearranged > 180);
    }
}

#[test]
fn crossing_a_network_with_its_renamed_self_changes_nothing() {
    let topology = Topology {
        inputs: 2,
        hidden: 2,
        ..PAPER
    };
    let network = Network::from_weights([
        1., 2., 3., 4., 5., /**/ 6., -7., 8., 9., 10., /**/ 11., 12., 13.,
    ]);
    // The two hidden nodes swapped, and the one that is now first negated.
    let renamed = Network::from_weights([
        -6., 7., 9., -8., -10., /**/ 1., 2., -4., 3., 5., /**/ -12., 11., 13.,
    ]);
    for operator in [Operator::UniformCrossover, Operator::NodeCrossover] {
        let children = operator.apply(
            &topology,
            [&network, &renamed],
            &mut ChaCha8Rng::seed_from_u64(4),
        );
        assert_eq!(children, vec![network.canonical(&topology); 2]);
    }
}
