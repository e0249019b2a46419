//! Ordering by score, and the utilities that rank-based searches derive from that order.

/// Returns the indices from the highest score to the lowest. Equal scores keep their order.
pub(crate) fn best_first(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

/// Returns the index of the highest score, or of the first among equals.
pub(crate) fn index_of_best(scores: &[f64]) -> usize {
    best_first(scores)[0]
}

/// Fitness shaping: gives each score the utility of its rank, where `by_rank[0]` is for the best.
///
/// Tied scores share their utilities equally, so a flat landscape yields no gradient.
pub(crate) fn utilities(scores: &[f64], by_rank: &[f64]) -> Vec<f64> {
    let mut utilities = vec![0.0; scores.len()];
    let mut rank = 0;
    for tied in best_first(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
        let shared = by_rank[rank..rank + tied.len()].iter().sum::<f64>() / tied.len() as f64;
        for &index in tied {
            utilities[index] = shared;
        }
        rank += tied.len();
    }
    utilities
}
