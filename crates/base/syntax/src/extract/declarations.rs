//! Picks the symbols that count as declarations, and gives them ids that survive edits.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Extractor;
use crate::facts::{Binding, Expr, Kind, Marks, Place, ScopeKind, SymbolId};

impl Extractor<'_> {
    pub(super) fn declare(&mut self) {
        let mut taken = FxHashSet::from_iter([0]);
        let mut repeats: FxHashMap<u32, u32> = FxHashMap::default();
        // The declarations that the present one may be inside of, with their ends.
        let mut open: Vec<(u32, u32)> = Vec::new();
        for symbol in (0..self.facts.symbols.len() as u32).map(SymbolId) {
            self.publish_if_exported(symbol);
            if !self.is_declaration(symbol) {
                continue;
            }
            let origin = &self.origins[symbol.0 as usize];
            let (bytes, scope) = (origin.bytes.clone(), self.facts[symbol].scope);
            while open.last().is_some_and(|&(_, end)| end < bytes.end || end <= bytes.start) {
                open.pop();
            }
            let owner = self.facts[scope].symbol.map(|owner| self.facts[owner].id).filter(|&id| id != 0);
            let parent = owner.or(open.last().map(|&(id, _)| id));
            let mut id =
                FxBuildHasher.hash_one((parent, self.facts.scope_name(scope), &self.facts[self.facts[symbol].name]))
                    as u32;
            let repeat = repeats.entry(id).or_default();
            id = id.wrapping_add(*repeat);
            *repeat += 1;
            while !taken.insert(id) {
                id = id.wrapping_add(1);
            }
            let signature = self.tree.bytes(origin.statement).start..origin.body_start.unwrap_or(bytes.end);
            let signature = if self.facts[symbol].marks.contains(Marks::DECORATED) {
                signature
            } else {
                bytes.start..signature.end
            };
            let lines = self.line(bytes.start)..=self.line(bytes.end.saturating_sub(1).max(bytes.start));
            let line = self.line(self.tree.bytes(origin.name).start);
            if self.facts[symbol].body.is_some()
                || self.facts[symbol].value.is_some_and(|it| self.literal(it).is_some())
            {
                open.push((id, bytes.end));
            }
            self.facts[symbol].id = id;
            self.facts[symbol].place = Some(Box::new(Place { parent, line, lines, bytes, signature }));
        }
        self.share_ids();
    }

    fn is_declaration(&self, id: SymbolId) -> bool {
        let (facts, symbol) = (&self.facts, &self.facts[id]);
        let scope = &facts[symbol.scope];
        let (Binding::Defined(kind), false) = (symbol.binding, symbol.marks.contains(Marks::NAMELESS)) else {
            return false;
        };
        if kind.is_data() {
            let is_outer = !scope.is_local && scope.kind != ScopeKind::Record || scope.kind == ScopeKind::Type;
            let is_data =
                |other: &&SymbolId| matches!(facts[**other].binding, Binding::Defined(kind) if kind.is_data());
            return is_outer && facts.named(symbol.scope, &facts[symbol.name]).iter().find(is_data) == Some(&id);
        }
        // One without a body is only a statement of where the file belongs.
        let is_package = kind == Kind::Namespace && self.origins[id.0 as usize].body_start.is_none();
        !(is_package || symbol.marks.contains(Marks::OVERLOAD) && self.is_implemented(id))
    }

    fn is_implemented(&self, id: SymbolId) -> bool {
        let namesakes = self.facts.named(self.facts[id].scope, &self.facts[self.facts[id].name]);
        namesakes.last().is_some_and(|&last| last != id)
    }

    /// A later assignment stands for the variable, and an overload for its implementation.
    fn share_ids(&mut self) {
        let facts = &mut self.facts;
        let order = std::mem::take(&mut facts.by_name);
        let keys: Vec<_> = order.iter().map(|&id| (id, facts[id].scope, facts[id].name)).collect();
        for namesakes in keys.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).filter(|group| group.len() > 1) {
            let last = facts[namesakes[namesakes.len() - 1].0].id;
            let is_variable = |id: &SymbolId| matches!(facts[*id].binding, Binding::Defined(kind) if kind.is_data());
            let first = namesakes.iter().map(|it| it.0).find(is_variable).map_or(0, |id| facts[id].id);
            for &(id, ..) in namesakes {
                let symbol = &mut facts[id];
                if symbol.id == 0 && matches!(symbol.binding, Binding::Defined(_)) {
                    symbol.id = if symbol.marks.contains(Marks::OVERLOAD) { last } else { first };
                }
            }
        }
        facts.by_name = order;
    }

    /// `export { name }` makes public what was defined without `export`.
    fn publish_if_exported(&mut self, id: SymbolId) {
        let export = &self.facts[id];
        if self.facts[export.scope].is_local {
            return;
        }
        if let (Binding::Export, Some(Expr::Name(site))) = (export.binding, export.value.map(|it| self.facts[it])) {
            let scope = self.nearest(export.scope, |kind| kind != ScopeKind::Record).unwrap_or_default();
            for local in self.facts.named(scope, &self.facts[site.name]).to_vec() {
                if matches!(self.facts[local].binding, Binding::Defined(_)) {
                    self.facts[local].marks |= Marks::EXPORTED;
                }
            }
        }
    }
}
