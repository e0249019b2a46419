use dungbeetle_evolve::Variation;
use dungbeetle_evolve::network::{
    Architecture, Conventions, Gene, Network, NetworkVariation, Operator, Topology,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROUNDS: usize = 2000;

fn paper() -> Architecture {
    Architecture {
        inputs: 14,
        hidden: vec![4],
        outputs: 1,
        recurrent: true,
        odd_activation: true,
        ..Architecture::default()
    }
}

/// The node that a gene of the paper's network leads into, and the hidden node that it comes from,
/// if any.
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
    let topology = Topology::new(&paper());
    let variation = NetworkVariation::new(topology.clone());
    (0..ROUNDS).map(move |_| {
        let parents = [0; 2].map(|_| {
            Network::random(&topology, &mut random).canonical(&topology, Conventions::Both)
        });
        let children = variation.apply(operator, [&parents[0], &parents[1]], &mut random);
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
fn outputs(architecture: &Architecture, network: &Network, activation: fn(f64) -> f64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut layers: Vec<_> = architecture
        .hidden
        .iter()
        .map(|&size| vec![0.0; size])
        .collect();
    let mut outputs = Vec::new();
    for _ in 0..6 {
        let mut sources: Vec<f64> = (0..architecture.inputs).map(|_| random.random()).collect();
        let mut weights = network.weights().map(f64::from);
        let mut node = |sources: &[f64]| {
            sources
                .iter()
                .chain(&[1.0])
                .map(|value| value * weights.next().unwrap())
                .sum::<f64>()
        };
        for layer in &mut layers {
            sources.extend(layer.iter().filter(|_| architecture.recurrent));
            layer.fill_with(|| activation(node(&sources)));
            sources.clone_from(layer);
        }
        outputs.extend((0..architecture.outputs).map(|_| node(&sources)));
    }
    outputs
}

#[test]
fn the_flip_and_sort_leave_the_outputs_unchanged() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let cases = [
        (paper(), (|x| x) as fn(f64) -> f64),
        (
            Architecture {
                outputs: 2,
                recurrent: false,
                ..paper()
            },
            f64::tanh,
        ),
        (
            Architecture {
                hidden: vec![7],
                odd_activation: false,
                ..paper()
            },
            |x| x.max(0.0),
        ),
        (
            Architecture {
                hidden: vec![5, 3, 4],
                ..paper()
            },
            f64::tanh,
        ),
    ];
    for (architecture, activation) in cases {
        let topology = Topology::new(&architecture);
        let mut rearranged = 0;
        for _ in 0..200 {
            let network = Network::random(&topology, &mut random);
            let canonical = network.canonical(&topology, Conventions::Both);
            rearranged += usize::from(canonical != network);
            let before = outputs(&architecture, &network, activation);
            let after = outputs(&architecture, &canonical, activation);
            assert!(
                before
                    .iter()
                    .zip(after)
                    .all(|(before, after)| (before - after).abs() < 1e-9)
            );
        }
        assert!(rearranged > 180);
    }
}

#[test]
fn operators_are_chosen_at_their_rates() {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let mut variation = NetworkVariation::new(Topology::new(&paper()));
    let parents = [0; 2].map(|_| variation.random_genome(&mut random));
    variation.settings.rates = [1.0, 0.0, 3.0, 0.0, 0.0, 0.0];
    let is_crossover = |_: &usize| {
        variation
            .offspring([&parents[0], &parents[1]], &mut random)
            .len()
            == 2
    };
    assert_share((0..ROUNDS).filter(is_crossover).count(), ROUNDS, 0.25);
}

#[test]
fn crossing_a_network_with_its_renamed_self_changes_nothing_if_both_conventions_are_kept() {
    let topology = Topology::new(&Architecture {
        inputs: 2,
        hidden: vec![2],
        ..paper()
    });
    let network = Network::from_weights([
        1., 2., 3., 4., 5., /**/ 6., -7., 8., 9., 10., /**/ 11., 12., 13.,
    ]);
    // The two hidden nodes swapped, and the one that is now first negated.
    let renamed = Network::from_weights([
        -6., 7., 9., -8., -10., /**/ 1., 2., -4., 3., 5., /**/ -12., 11., 13.,
    ]);
    let mut variation = NetworkVariation::new(topology.clone());
    for conventions in [
        Conventions::Both,
        Conventions::Signs,
        Conventions::Order,
        Conventions::None,
    ] {
        variation.settings.conventions = conventions;
        for operator in [Operator::UniformCrossover, Operator::NodeCrossover] {
            let children = variation.apply(
                operator,
                [&network, &renamed],
                &mut ChaCha8Rng::seed_from_u64(4),
            );
            let are_unchanged = children == vec![network.canonical(&topology, conventions); 2];
            assert_eq!(are_unchanged, conventions == Conventions::Both);
        }
    }
}
