//! Hashes what other files can learn from this one, name by name, so that an edit disturbs only the users of what it changed.
//!
//! What is local to a function is reached only through that function's name, so its text covers it.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::Extractor;
use crate::facts::{Binding, Kind, Name, ScopeKind, SymbolId};

impl<'a> Extractor<'a> {
    pub(super) fn fingerprint(&mut self) {
        let everything = self.intern("");
        let facts = &self.facts;
        let mut hashes: FxHashMap<Name, FxHasher> = FxHashMap::default();
        let mut text_hashes: FxHashMap<(usize, usize), u64> = FxHashMap::default();
        let mut names_so_far = FxHasher::default();
        for (id, symbol) in (0..).map(SymbolId).zip(&facts.symbols).filter(|(_, it)| !facts[it.scope].is_local) {
            let hasher = hashes.entry(symbol.name).or_default();
            let text = self.defining_text(id);
            let text =
                text_hashes.entry((text.as_ptr().addr(), text.len())).or_insert_with(|| FxBuildHasher.hash_one(text));
            (text, symbol.id, symbol.marks, symbol.visibility, facts.scope_name(symbol.scope)).hash(hasher);
            // Which of several bindings a use means depends on their order among the other statements.
            if facts.named(symbol.scope, &facts[symbol.name]).len() > 1 {
                (names_so_far.finish(), symbol.certain_until == u32::MAX).hash(hasher);
            }
            facts[symbol.name].hash(&mut names_so_far);
        }
        self.global_text.hash(hashes.entry(everything).or_default());
        self.facts.surface = hashes.into_iter().map(|(name, hasher)| (name, hasher.finish())).collect();
    }

    fn defining_text(&self, id: SymbolId) -> &'a str {
        let (facts, origin) = (&self.facts, &self.origins[id.0 as usize]);
        // A field that a method assigns.
        let written_in = facts.outward(self.scope_around[origin.statement as usize]);
        if let Some(function) = written_in.take_while(|&scope| facts[scope].is_local).last() {
            return self.tree.text(self.drafts[function.0 as usize].node);
        }
        // Whether an interface is a function's type depends on all of its members.
        let has_members = facts[id].body.is_some_and(|body| facts[body].kind != ScopeKind::Function)
            && facts[id].binding != Binding::Defined(Kind::Interface);
        let end = origin.body_start.filter(|_| has_members).unwrap_or(origin.bytes.end);
        self.tree.slice(origin.bytes.start..end)
    }
}
