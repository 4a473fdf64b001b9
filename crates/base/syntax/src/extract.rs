//! The one extractor: turns a syntax tree into [`Facts`], as its language's queries direct.
//!
//! It goes through the tree three times: to give nodes their roles, to open scopes, and to record what is in them.

mod bindings;
mod declarations;
mod definitions;
mod disguises;
mod expressions;
mod paths;
mod roles;
mod scopes;
mod surface;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{
    Source,
    facts::{Expr, ExprId, Facts, List, Name, ScopeId, Site, SymbolId, Usage},
    query::{NodeId, Tree},
    source::TemplateName,
};
use roles::Roles;

/// Code that is nested deeper is recorded in pieces, with no link between them.
const MAX_DEPTH: u32 = 64;

impl Source<'_> {
    /// Whatever can be made out, also of broken code.
    pub fn facts(&self) -> Facts {
        let text = disguises::without_macros(self.language, self.text);
        self.with_text(&text)
            .extract(Quotes::Kept)
            .unwrap_or_else(|| Facts { is_unparsed: self.language.is_mapped(), ..Facts::empty() })
    }

    fn with_text<'t>(&self, text: &'t str) -> Source<'t> {
        Source { language: self.language, text, parts: self.parts.clone() }
    }

    fn extract(&self, quotes: Quotes) -> Option<Facts> {
        let query = self.language.query()?;
        let tree = Tree::new(&self.parse_leniently()?, self.text, query);
        let roles = Roles::new(query, &tree);
        if let Some(text) = (quotes == Quotes::Kept).then(|| disguises::unquoted(&tree, &roles)).flatten() {
            return self.with_text(&text).extract(Quotes::Removed);
        }
        let template_names = self.template_names();
        let mut extractor = Extractor::new(&tree, &roles);
        extractor.open_scopes();
        for node in tree.ids() {
            if let Some(statement) = roles.statement(node) {
                extractor.statement(statement);
            }
            if roles.expression(node).is_some() {
                extractor.expr(node, Usage::Value);
            }
        }
        template_names.iter().for_each(|name| extractor.template_name(name));
        Some(extractor.finish())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quotes {
    Kept,
    Removed,
}

impl Facts {
    pub fn empty() -> Self {
        Self { scopes: vec![Default::default()], exprs: vec![Expr::Unknown], ..Self::default() }
    }
}

struct Extractor<'a> {
    tree: &'a Tree<'a>,
    roles: &'a Roles<'a>,
    facts: Facts,
    /// For each node, the scope that it stands in.
    scope_around: Vec<ScopeId>,
    /// For each node that opens one.
    scope_opened: FxHashMap<NodeId, ScopeId>,
    /// For each scope.
    drafts: Vec<scopes::Draft<'a>>,
    /// For each symbol.
    origins: Vec<Origin>,
    /// For each node: its expression, once that has been recorded or the node has been taken for something else.
    lowered: Vec<Option<ExprId>>,
    /// The first symbol of each name in each scope.
    first_symbols: FxHashMap<(ScopeId, Name), SymbolId>,
    names: FxHashMap<&'a str, Name>,
    /// The text of all that bears on every lookup in the file.
    global_text: Vec<&'a str>,
    line_starts: Vec<u32>,
    depth: u32,
}

/// Where a symbol is written.
struct Origin {
    statement: NodeId,
    name: NodeId,
    /// With its decorators and modifiers.
    bytes: Range<u32>,
    body_start: Option<u32>,
}

impl<'a> Extractor<'a> {
    fn new(tree: &'a Tree<'a>, roles: &'a Roles<'a>) -> Self {
        let breaks = memchr::memchr_iter(b'\n', tree.text.as_bytes());
        Self {
            tree,
            roles,
            facts: Facts::empty(),
            scope_around: Vec::with_capacity(tree.ids().len()),
            scope_opened: FxHashMap::default(),
            drafts: vec![scopes::Draft::default()],
            origins: Vec::new(),
            lowered: vec![None; tree.ids().len()],
            first_symbols: FxHashMap::default(),
            names: FxHashMap::default(),
            global_text: Vec::new(),
            line_starts: [0].into_iter().chain(breaks.map(|at| at as u32 + 1)).collect(),
            depth: 0,
        }
    }

    fn finish(mut self) -> Facts {
        self.index_by_name();
        self.declare();
        self.fingerprint();
        let mut facts = self.facts;
        // The facts of a whole project are in memory while its graph is built.
        facts.scopes.shrink_to_fit();
        facts.symbols.shrink_to_fit();
        facts.exprs.shrink_to_fit();
        facts.lists.shrink_to_fit();
        facts
    }

    fn index_by_name(&mut self) {
        let facts = &mut self.facts;
        let mut order: Vec<SymbolId> = (0..facts.symbols.len() as u32).map(SymbolId).collect();
        order.sort_unstable_by_key(|&id| (facts[id].scope, facts.sort_key(id), id));
        for (index, &id) in (0..).zip(&order) {
            let scope = facts[id].scope;
            let range = &mut facts[scope].symbols;
            *range = if range.end == 0 { index } else { range.start }..index + 1;
        }
        facts.by_name = order;
    }

    fn intern(&mut self, text: &'a str) -> Name {
        let facts = &mut self.facts;
        *self.names.entry(text).or_insert_with(|| {
            facts.names.push_str(text);
            facts.name_ends.push(facts.names.len() as u32);
            Name(facts.name_ends.len() as u32 - 1)
        })
    }

    /// A node's text as a name, without quotes or a symbol's colon. The node is then no expression of its own.
    fn take_text(&mut self, node: NodeId) -> &'a str {
        for inner in self.tree.subtree(node) {
            self.lowered[inner as usize].get_or_insert(ExprId::UNKNOWN);
        }
        let text = self.tree.text(node);
        let is_quoted = text.starts_with(['"', '\'', '`', '<']) && text.ends_with(['"', '\'', '`', '>']);
        text.get(1..text.len().saturating_sub(1))
            .filter(|_| is_quoted)
            .unwrap_or(text.strip_prefix(':').filter(|symbol| symbol.starts_with(char::is_alphabetic)).unwrap_or(text))
    }

    fn site(&mut self, node: NodeId, usage: Usage) -> Site {
        let (text, byte) = (self.take_text(node), self.tree.bytes(node).start);
        Site { name: self.intern(text), usage, scope: self.scope_around[node as usize], byte, line: self.line(byte) }
    }

    /// Of a name that is not written.
    fn implied_site(&mut self, text: &'a str, near: NodeId, usage: Usage) -> Site {
        let (scope, byte) = (self.scope_around[near as usize], self.tree.bytes(near).start);
        Site { name: self.intern(text), usage, scope, byte, line: 0 }
    }

    fn template_name(&mut self, used: &'a TemplateName) {
        let (name, byte) = (self.intern(&used.name), used.bytes.start as u32);
        let usage = if used.is_call { Usage::Callee(0) } else { Usage::Value };
        self.push(Expr::Name(Site { name, usage, scope: ScopeId::FILE, byte, line: self.line(byte) }));
    }

    fn line(&self, byte: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }

    fn push(&mut self, expr: Expr) -> ExprId {
        if expr == Expr::Unknown {
            return ExprId::UNKNOWN;
        }
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    fn list(&mut self, items: &[ExprId]) -> List {
        let start = self.facts.lists.len() as u32;
        self.facts.lists.extend_from_slice(items);
        List { start, length: items.len() as u32 }
    }
}
