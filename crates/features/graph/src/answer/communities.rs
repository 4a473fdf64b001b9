//! Groups of files that use each other more than they use the rest.

use std::{cmp::Reverse, collections::BTreeMap};

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::Result;
use rustc_hash::FxHashMap;

use super::{
    Inquiry, counted,
    louvain::{self, Weights},
    map::{Map, Node},
    name,
    roles::{folder_of, is_callable, is_type, is_within},
};

/// Beyond this many files, each folder stays together.
const MAX_SEPARATE_FILES: usize = 5000;

#[derive(Clone, Default)]
struct Community<'a> {
    files: Vec<&'a str>,
    symbols: Vec<Node>,
    /// The edges between files that start in it, and those of them that also end in it.
    edges: usize,
    inner_edges: usize,
}

impl Inquiry<'_> {
    pub(super) fn communities(&mut self) -> Result<()> {
        let ((scope, files), map) = (self.scope(&self.request.target)?, Map::load(self.graph)?);
        let unit_of: fn(&str) -> &str = if files.len() > MAX_SEPARATE_FILES {
            self.note("The graph is large, so whole folders were grouped.");
            folder_of
        } else {
            |path| path
        };
        let mut communities = group(&map, &scope, unit_of);
        communities.retain(|community| community.files.len() > 1);
        communities.sort_by_key(|community| Reverse(community.files.len()));
        if communities.is_empty() {
            return self.explain("No two files here are known to use each other. Tests are not counted.");
        }
        let users = map.using_files();
        let entries = communities.into_iter().map(|community| self.community_entry(community, &map, &users)).collect();
        let limit = self.request.limit.unwrap_or(self.by_detail(8, 20, 100));
        self.list("communities", "Communities, by their main folders and symbols", entries, limit);
        self.note("Cohesion is the share of a community's uses of other files that stay inside it.");
        Ok(())
    }

    fn community_entry(&self, community: Community<'_>, map: &Map, users: &[usize]) -> Entry {
        let Community { files, mut symbols, edges, inner_edges } = community;
        let mut folders = BTreeMap::<&str, usize>::new();
        files.iter().for_each(|path| *folders.entry(folder_of(path)).or_default() += 1);
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_key(|(_, files)| Reverse(*files));
        let folder = |(path, files): &(&str, usize)| format!("{}/ ({files})", if path.is_empty() { "." } else { path });
        let folders: Vec<String> = folders.iter().take(self.by_detail(2, 3, 12)).map(folder).collect();
        symbols.sort_by_key(|node| Reverse(users[*node]));
        let symbols: Vec<String> =
            symbols.iter().take(self.by_detail(2, 4, 10)).map(|node| name(&map.symbols[*node])).collect();
        let note = format!("{}, cohesion {}%", counted(files.len(), "file"), 100 * inner_edges / edges.max(1));
        Entry { name: folders.join(", "), code: symbols.join(", "), note, ..Entry::default() }
    }
}

fn group<'a>(map: &'a Map, scope: &str, unit_of: fn(&str) -> &str) -> Vec<Community<'a>> {
    let mut numbers = FxHashMap::default();
    let unit = |(symbol, is_test_code): (&'a hilt_index::Symbol, &bool)| {
        let next = numbers.len();
        (!is_test_code && is_within(&symbol.file.path, scope))
            .then(|| *numbers.entry(unit_of(&symbol.file.path)).or_insert(next))
    };
    let units: Vec<Option<usize>> = map.symbols.iter().zip(&map.is_test_code).map(unit).collect();
    let crossing = map.links.iter().filter(|link| map.symbols[link.from].file.id != map.symbols[link.to].file.id);
    let pairs: Vec<(usize, usize)> = crossing.filter_map(|link| units[link.from].zip(units[link.to])).collect();
    let mut weights = Weights::new();
    pairs.iter().for_each(|(one, other)| *weights.entry((*one.min(other), *one.max(other))).or_default() += 1.0);
    // A hundred calls of one helper are not a hundred ties.
    weights.values_mut().for_each(|weight| *weight = weight.sqrt());
    let membership = louvain::communities(numbers.len(), &weights);
    let mut communities = vec![Community::default(); numbers.len()];
    for (node, symbol) in map.symbols.iter().enumerate() {
        let Some(community) = units[node].map(|unit| &mut communities[membership[unit]]) else { continue };
        community.files.extend(symbol.id.is_top_level().then_some(symbol.file.path.as_str()));
        community.symbols.extend((is_type(symbol) || is_callable(symbol)).then_some(node));
    }
    for (from, to) in pairs {
        communities[membership[from]].edges += 1;
        communities[membership[from]].inner_edges += usize::from(membership[from] == membership[to]);
    }
    communities
}
