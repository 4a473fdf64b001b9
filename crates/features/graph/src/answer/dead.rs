//! What nothing uses. A wrong answer here gets code deleted, so any doubt keeps a symbol off the list.

use hilt_index::{Kind, Relation, Result, Symbol, Visibility};

use super::{
    Inquiry, counted,
    map::{Map, Node},
    mentions::Search,
    roles::{is_callable, is_main, is_type, is_within},
};

const CAVEAT: &str = "Their names appear nowhere else in the source files and scripts that were searched. Ignored and \
                      excluded files, templates, settings and names that are put together at run time are not seen: \
                      check before you delete.";
const NONE: &str = "Nothing is surely dead. Entry points, tests, decorated and implicit symbols, overrides and whatever \
                    is named anywhere else are never listed.";

impl Inquiry<'_> {
    pub(super) fn dead_code(&mut self) -> Result<()> {
        let ((scope, _), map) = (self.scope(&self.request.target)?, Map::load(self.graph)?);
        let is_used = used(&map);
        let is_suspect = |node: &Node| {
            let symbol = &map.symbols[*node];
            !is_used[*node]
                && !map.is_test_code[*node]
                && is_within(&symbol.file.path, &scope)
                && may_be_dead(symbol, &map)
        };
        let mut unused: Vec<&Symbol> =
            (0..map.symbols.len()).filter(is_suspect).map(|node| &map.symbols[node]).collect();
        let Search { mentions, missed } = self.mentions(unused.iter().map(|symbol| symbol.name.as_str()))?;
        unused.retain(|symbol| mentions.get(symbol.name.as_str()).is_some_and(|found| found.count == 1));
        let is_exposed = |symbol: &&Symbol| matches!(symbol.visibility, Visibility::Public | Visibility::Protected);
        let (exposed, dead): (Vec<_>, Vec<_>) = unused.into_iter().partition(is_exposed);
        self.explain(if dead.is_empty() { NONE } else { CAVEAT })?;
        let entries = |symbols: Vec<&Symbol>| symbols.into_iter().map(|symbol| self.entry(symbol)).collect();
        let (dead, exposed) = (entries(dead), entries(exposed));
        let title = match missed {
            0 => "Dead code".to_owned(),
            _ => format!("Dead code, unless used in {} that could not be searched", counted(missed, "file")),
        };
        self.list("dead", &title, dead, self.long());
        self.list("exposed", "Unused here, but visible from outside, so not called dead", exposed, self.short());
        Ok(())
    }
}

/// A type is in use if anything in it is, or may be called unseen. An override is in use by being one.
fn used(map: &Map) -> Vec<bool> {
    let mut is_used = vec![false; map.symbols.len()];
    for link in map.links.iter().filter(|link| link.from != link.to) {
        is_used[link.to] = true;
        is_used[link.from] |= link.relation == Relation::Override;
    }
    for (node, symbol) in map.symbols.iter().enumerate().rev() {
        if let Some(parent) = map.parent(node) {
            is_used[parent] |= is_used[node] || symbol.is_decorated || symbol.is_test || is_main(symbol);
        }
    }
    is_used
}

fn may_be_dead(symbol: &Symbol, map: &Map) -> bool {
    let is_called_unseen =
        symbol.is_decorated || symbol.is_implicit || symbol.kind == Kind::Constructor || is_main(symbol);
    // A type inside another is often read by a framework, as Django's `Meta` is.
    let is_judged = is_callable(symbol) || (is_type(symbol) && symbol.parent.is_none());
    is_judged && !is_called_unseen && !map.unresolved.contains(&symbol.name)
}
