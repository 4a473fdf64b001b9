//! The Louvain method (Blondel and others, 2008): move each node to the neighbouring community that raises modularity
//! the most, merge each community into one node, and repeat. Nodes are taken in order, so the result is always the same.

use std::collections::BTreeMap;

const MAX_SWEEPS: usize = 20;

/// Undirected. An edge from a node to itself is allowed.
pub(super) type Weights = BTreeMap<(usize, usize), f64>;

/// The community of each node, numbered from 0.
pub(super) fn communities(nodes: usize, weights: &Weights) -> Vec<usize> {
    let (mut result, mut weights, mut nodes) = (Vec::from_iter(0..nodes), weights.clone(), nodes);
    loop {
        let (level, count) = renumbered(&moved(nodes, &weights));
        if count == nodes {
            return result;
        }
        result.iter_mut().for_each(|community| *community = level[*community]);
        nodes = count;
        for ((one, other), weight) in std::mem::take(&mut weights) {
            *weights.entry((level[one], level[other])).or_default() += weight;
        }
    }
}

fn moved(nodes: usize, weights: &Weights) -> Vec<usize> {
    let (mut neighbours, mut degrees) = (vec![Vec::new(); nodes], vec![0.0; nodes]);
    for (&(one, other), &weight) in weights {
        for (from, to) in [(one, other), (other, one)] {
            degrees[from] += weight;
            neighbours[from].extend((from != to).then_some((to, weight)));
        }
    }
    let (mut community, mut totals, all) = (Vec::from_iter(0..nodes), degrees.clone(), degrees.iter().sum::<f64>());
    for _ in 0..MAX_SWEEPS {
        let mut has_moved = false;
        for node in 0..nodes {
            let home = community[node];
            totals[home] -= degrees[node];
            let mut ties = BTreeMap::from([(home, 0.0)]);
            neighbours[node].iter().for_each(|(other, weight)| *ties.entry(community[*other]).or_default() += weight);
            let gain = |target: usize| ties[&target] - totals[target] * degrees[node] / all;
            let best =
                ties.keys().fold(home, |best, &other| if gain(other) > gain(best) + 1e-9 { other } else { best });
            totals[best] += degrees[node];
            (community[node], has_moved) = (best, has_moved || best != home);
        }
        if !has_moved {
            break;
        }
    }
    community
}

/// With how many there are.
fn renumbered(communities: &[usize]) -> (Vec<usize>, usize) {
    let mut numbers = BTreeMap::new();
    let number = |community: &usize| {
        let next = numbers.len();
        *numbers.entry(*community).or_insert(next)
    };
    (communities.iter().map(number).collect(), numbers.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_cliques_of_a_ring_and_leaves_a_lone_node_alone() {
        let mut weights = Weights::new();
        for first in (0..30).step_by(5) {
            weights.extend((0..5).flat_map(|one| (0..one).map(move |other| ((first + one, first + other), 1.0))));
            weights.insert((first, (first + 6) % 30), 1.0);
        }
        assert_eq!(communities(31, &weights), Vec::from_iter((0..31).map(|node| node / 5)));
    }
}
