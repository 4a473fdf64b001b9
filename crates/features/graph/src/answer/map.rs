//! The whole graph in memory, for the answers that need all of it. It lasts for one answer.

use hilt_index::{Graph, Relation, Result, Symbol, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::roles::is_test_code;

/// A place in [`Map::symbols`].
pub(super) type Node = usize;

#[derive(Default)]
pub(super) struct Map {
    /// In the order of the paths and of the source. Each file's top level is among them.
    pub(super) symbols: Vec<Symbol>,
    pub(super) is_test_code: Vec<bool>,
    pub(super) nodes: FxHashMap<SymbolId, Node>,
    pub(super) links: Vec<Link>,
    /// The names that are used on receivers of unknown type.
    pub(super) unresolved: FxHashSet<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: Node,
    pub(super) to: Node,
    pub(super) relation: Relation,
}

impl Map {
    pub(super) fn load(graph: &Graph<'_>) -> Result<Self> {
        let (mut map, files) = (Self::default(), graph.files("")?);
        for file in &files {
            map.symbols.push(Symbol::top_level(file));
            map.symbols.extend(graph.symbols_of(file)?);
        }
        map.nodes = map.symbols.iter().enumerate().map(|(node, symbol)| (symbol.id, node)).collect();
        map.is_test_code = map.symbols.iter().map(is_test_code).collect();
        for file in &files {
            for edge in graph.edges_of(file)? {
                let Some(target) = edge.target else {
                    map.unresolved.insert(edge.name);
                    continue;
                };
                if let (Some(&from), Some(&to)) = (map.nodes.get(&edge.source), map.nodes.get(&target)) {
                    map.links.push(Link { from, to, relation: edge.relation });
                }
            }
        }
        Ok(map)
    }

    pub(super) fn parent(&self, node: Node) -> Option<Node> {
        self.nodes.get(&self.symbols[node].parent?).copied()
    }

    /// For each symbol, how many other files use it, tests aside.
    pub(super) fn using_files(&self) -> Vec<usize> {
        let links =
            self.links.iter().filter(|link| !self.is_test_code[link.from] && link.relation != Relation::Override);
        let pairs: FxHashSet<_> = links.map(|link| (self.symbols[link.from].file.id, link.to)).collect();
        let mut counts = vec![0; self.symbols.len()];
        pairs.into_iter().filter(|(file, to)| *file != self.symbols[*to].file.id).for_each(|(_, to)| counts[to] += 1);
        counts
    }
}
