//! Competing conventions: networks that differ only in the order or the signs of their hidden nodes compute
//! the same, yet cross badly. After Thierens et al. (1993), parents are first put into one convention.

use super::{Network, Topology};

impl Network {
    /// The same function, with no hidden node mostly negative, and the nodes sorted by their counts of signs.
    pub fn canonical(&self, topology: &Topology) -> Self {
        let mut flipped = self.clone();
        for node in 0..topology.hidden {
            let [positive, negative] = flipped.signs(topology, node);
            if topology.odd_activation && positive < negative {
                // The self-weight is in both lists, so it keeps its sign.
                for gene in topology.incoming(node).chain(topology.outgoing(node).map(|(gene, _)| gene)) {
                    flipped.genes[gene].weight *= -1.0;
                }
            }
        }
        let mut order: Vec<_> = (0..topology.hidden).collect();
        order.sort_by_cached_key(|&node| flipped.signs(topology, node));

        let mut rows = flipped.clone();
        for (place, &node) in order.iter().enumerate() {
            rows.genes[topology.incoming(place)].copy_from_slice(&flipped.genes[topology.incoming(node)]);
        }
        let mut sorted = rows.clone();
        for (place, &node) in order.iter().enumerate() {
            for ((to, _), (from, _)) in topology.outgoing(place).zip(topology.outgoing(node)) {
                sorted.genes[to] = rows.genes[from];
            }
        }
        sorted
    }

    /// Counts a hidden node's positive and negative weights. Recurrent ones are left out, since
    /// their signs change with the other nodes' flips.
    fn signs(&self, topology: &Topology, node: usize) -> [usize; 2] {
        let incoming = topology.incoming(node);
        let to_outputs = topology.outgoing(node).filter(|&(_, target)| target >= topology.hidden).map(|(gene, _)| gene);
        let genes = (incoming.start..incoming.start + topology.inputs).chain([incoming.end - 1]).chain(to_outputs);
        genes.map(|gene| self.genes[gene].effective()).fold([0, 0], |[positive, negative], weight| {
            [positive + usize::from(weight > 0.0), negative + usize::from(weight < 0.0)]
        })
    }
}
