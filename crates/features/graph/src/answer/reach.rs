//! Follows the edges backwards: who uses a symbol, and who uses those.

use std::rc::Rc;

use hilt_index::{Edge, Kind, Relation, Result, Symbol, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Inquiry, name, roles::is_type};

/// A symbol with more users than this is not followed, unless the walk starts there: it would drown all else.
const HUB_USERS: usize = 60;
const MAX_REACHED: usize = 3000;

/// All the uses of one kind that one symbol makes of another.
#[derive(Clone)]
pub(super) struct Use {
    pub(super) user: Symbol,
    pub(super) relation: Relation,
    pub(super) lines: Vec<u32>,
    /// The overridden method that is named there, if the symbol itself is not.
    pub(super) through: Option<String>,
    /// That method is of an interface which the symbol's type only matches by the names of its methods.
    pub(super) is_matched: bool,
    /// The function around the user, if that is a local one, whose name alone says little.
    pub(super) within: Option<String>,
}

pub(super) struct Reached {
    pub(super) how: Use,
    /// From 1.
    pub(super) depth: usize,
    /// The name of what it uses.
    pub(super) via: String,
}

#[derive(Default)]
pub(super) struct Reach {
    /// The nearest first.
    pub(super) reached: Vec<Reached>,
    /// Each with the number of its users.
    pub(super) hubs: Vec<(Symbol, usize)>,
    pub(super) is_cut: bool,
}

/// Spares several walks the same queries.
pub(super) type Memo = FxHashMap<SymbolId, Rc<[Use]>>;

impl Inquiry<'_> {
    pub(super) fn uses(&self, symbol: &Symbol) -> Result<Vec<Use>> {
        let mut edges = self.edges_to(symbol)?;
        for other in self.same_when_called(symbol)? {
            edges.extend(self.calls_to(&other)?);
        }
        let mut uses = self.grouped(edges)?;
        if symbol.owner.is_some() {
            let mut above = self.above(symbol, Relation::Override)?;
            for other in self.counterparts(symbol)? {
                above.extend(self.above(&other, Relation::Override)?);
            }
            let mut seen = FxHashSet::default();
            for overridden in self.defined(above)?.into_iter().filter(|found| seen.insert(found.id)) {
                let overriding = self.edges_to(&overridden)?.into_iter().filter(|it| it.relation == Relation::Override);
                let overriding: FxHashSet<SymbolId> = overriding.map(|edge| edge.source).collect();
                let mut calls = self.calls_to(&overridden)?;
                // An override that calls the method above it does not come to this one.
                calls.retain(|call| !overriding.contains(&call.source));
                uses.extend(
                    self.grouped(calls)?.into_iter().map(|how| Use { through: Some(name(&overridden)), ..how }),
                );
            }
        }
        for method in self.matched_methods(symbol)? {
            let calls = self.grouped(self.calls_to(&method)?)?.into_iter();
            uses.extend(calls.map(|how| Use { through: Some(name(&method)), is_matched: true, ..how }));
        }
        Ok(uses)
    }

    /// By user and relation, in the order of the source.
    pub(super) fn grouped(&self, mut edges: Vec<Edge>) -> Result<Vec<Use>> {
        edges.sort_by_key(|edge| edge.line);
        let (mut places, mut uses) = (FxHashMap::default(), Vec::<Use>::new());
        for Edge { source, line, relation, .. } in edges {
            if let Some(&place) = places.get(&(source, relation as u8)) {
                let known: &mut Use = &mut uses[place];
                known.lines.extend((known.lines.last() != Some(&line)).then_some(line));
            } else if let Some(user) = self.graph.symbol(source)? {
                places.insert((source, relation as u8), uses.len());
                let within = self.enclosing(&user)?.as_ref().map(name);
                uses.push(Use { user, relation, lines: vec![line], through: None, is_matched: false, within });
            }
        }
        uses.sort_by(|one, other| (&one.user.file.path, &one.lines).cmp(&(&other.user.file.path, &other.lines)));
        Ok(uses)
    }

    /// All that it extends, or overrides, the nearest first.
    pub(super) fn above(&self, symbol: &Symbol, relation: Relation) -> Result<Vec<Symbol>> {
        let (mut found, mut next) = (vec![symbol.clone()], 0);
        while let Some(lower) = found.get(next).map(|lower| lower.id) {
            let edges = self.graph.edges_from(lower)?.into_iter().filter(|edge| edge.relation == relation);
            for upper in edges.filter_map(|edge| edge.target) {
                if found.iter().all(|known| known.id != upper) {
                    found.extend(self.graph.symbol(upper)?);
                }
            }
            next += 1;
        }
        Ok(found.split_off(1))
    }

    /// What depends on any of the seeds, up to a depth.
    pub(super) fn reach(&self, seeds: &[Symbol], depth: usize, memo: &mut Memo) -> Result<Reach> {
        let (mut reach, mut frontier) = (Reach::default(), seeds.to_vec());
        let mut seen: FxHashSet<SymbolId> = seeds.iter().map(|seed| seed.id).collect();
        for depth in 1..=depth {
            for used in std::mem::take(&mut frontier) {
                let uses = match memo.get(&used.id) {
                    Some(uses) => Rc::clone(uses),
                    None => Rc::clone(memo.entry(used.id).or_insert(self.uses(&used)?.into())),
                };
                // Beyond the first step, an import or an override does not run what has changed.
                let counts = |how: &&Use| depth == 1 || !matches!(how.relation, Relation::Import | Relation::Override);
                let users = uses.iter().filter(counts).count();
                if depth > 1 && (users > HUB_USERS || reach.reached.len() > MAX_REACHED) {
                    reach.is_cut |= (1..=HUB_USERS).contains(&users);
                    reach.hubs.extend((users > HUB_USERS).then_some((used, users)));
                    continue;
                }
                for how in uses.iter().filter(counts).filter(|how| seen.insert(how.user.id)) {
                    let leads_on =
                        !how.user.id.is_top_level() && !how.user.is_test && how.relation != Relation::Override;
                    frontier.extend(leads_on.then(|| how.user.clone()));
                    reach.reached.push(Reached { how: how.clone(), depth, via: name(&used) });
                }
            }
        }
        Ok(reach)
    }

    /// A class and its constructors: a call of one is a call of the other.
    fn same_when_called(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        if let (Kind::Constructor, Some(parent)) = (symbol.kind, symbol.parent) {
            return Ok(self.graph.symbol(parent)?.into_iter().collect());
        }
        if is_type(symbol) { self.graph.constructors(symbol.id) } else { Ok(Vec::new()) }
    }

    fn calls_to(&self, symbol: &Symbol) -> Result<Vec<Edge>> {
        let mut edges = self.edges_to(symbol)?;
        edges.retain(|edge| edge.relation == Relation::Call);
        Ok(edges)
    }
}
