//! Turns the names in one file into the edges of the graph.

use hilt_syntax::facts::{self, Binding, ExprId, Facts, Kind, Site, SymbolId, Usage};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    FileId,
    dialect::file_name,
    enclosing::Enclosing,
    handles::{Expr, File, Symbol},
    members::Wanted,
    names::{Meaning, Meanings},
    resolver::Resolver,
    value::Value,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The id of a declaration in the file, or 0 for its top level.
    pub from: u32,
    pub line: u32,
    pub relation: Relation,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Call,
    Import,
    Inherit,
    /// From a method to the one that it overrides or implements. It is unresolved if a base outside the project may have one.
    Override,
    TypeUse,
    /// As a value.
    Mention,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol {
        file: FileId,
        /// The id of a declaration, or 0 for the file itself.
        symbol: u32,
        /// As it is defined.
        name: String,
        confidence: Confidence,
    },
    /// The receiver's type is unknown, or several definitions fit. Whatever has this name is only a guess.
    Unresolved { name: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Confidence {
    /// By scopes and imports alone.
    Certain,
    /// By the type of the receiver, or as the nearest of several definitions.
    Inferred,
}

impl<'a> Resolver<'a> {
    pub(crate) fn edges(&mut self, file: File<'a>) -> Vec<Edge> {
        let facts = file.facts();
        let (calls, enclosing) = (calls_by_name(facts), Enclosing::new(facts));
        let mut edges = Vec::new();
        for expr in (0..facts.exprs.len() as u32).map(|id| file.at(ExprId(id))) {
            let (facts::Expr::Name(site) | facts::Expr::Member(_, site) | facts::Expr::Module(site)) = expr.get()
            else {
                continue;
            };
            if site.line > 0 {
                self.start_name();
                let targets = self.targets(expr, site, calls.get(&expr.id).map(|&call| file.at(call)));
                let (line, relation) =
                    (site.line, if self.is_bare_call(expr, site) { Relation::Call } else { relation(site.usage) });
                edges.extend(targets.into_iter().map(|target| Edge {
                    from: enclosing.at(site.byte),
                    line,
                    relation,
                    target,
                }));
            }
        }
        for symbol in (0..facts.symbols.len() as u32).map(|id| file.at(SymbolId(id))) {
            if let Some(method) = facts.declaration(symbol.get()).filter(|it| it.kind == Kind::Method) {
                self.start_name();
                let targets = self.overridden(symbol).into_iter();
                edges.extend(targets.map(|target| Edge {
                    from: method.id,
                    line: method.line,
                    relation: Relation::Override,
                    target,
                }));
            }
        }
        without_repeats(edges)
    }

    fn is_bare_call(&mut self, expr: Expr<'a>, site: Site) -> bool {
        let is_getter = |it: &Meaning<'a>| it.is(facts::Marks::GETTER);
        expr.file.dialect.calls_without_parentheses
            && site.usage == Usage::Value
            && self.meanings(expr, site.usage).iter().any(is_getter)
    }

    fn targets(&mut self, expr: Expr<'a>, site: Site, call: Option<Expr<'a>>) -> Vec<Target> {
        let mut found = match call {
            Some(call) => self.callees(call, expr),
            None => self.meanings(expr, site.usage),
        };
        let is_call = matches!(site.usage, Usage::Callee(_));
        if found.iter().all(Meaning::is_unknown) || is_call && is_ambiguous(expr.file, &found) {
            let is_guessable = is_call || site.usage == Usage::Value;
            return is_guessable
                .then(|| Target::Unresolved { name: expr.file.facts()[site.name].to_owned() })
                .into_iter()
                .collect();
        }
        if !is_call {
            found.retain(|it| it.symbol().is_none_or(|it| it.get().binding != Binding::Defined(Kind::Field)));
        }
        let is_component =
            |it: &Meaning<'a>| matches!(it, Meaning::Value(Value::Module(scope)) if scope.file.is_component());
        let is_whole = site.usage == Usage::Import || is_call && found.iter().all(is_component);
        found.iter().filter_map(|meaning| target(meaning).or_else(|| module(meaning).filter(|_| is_whole))).collect()
    }

    fn overridden(&mut self, method: Symbol<'a>) -> Vec<Target> {
        let (file, scope) = (method.file, method.scope());
        let count = method.body().map_or(0, |body| body.get().parameters.len());
        let wanted = Wanted { from: file, name: method.name(), usage: Usage::Callee(count as u8) };
        let mut bases: Vec<_> = scope.get().values.iter().map(|&base| self.base(file.at(base))).collect();
        bases.extend(scope.get().expected.map(|expected| self.eval(file.at(expected))));
        let found: Meanings<'a> = bases.chunks(1).flat_map(|base| self.inherited(base, wanted)).collect();
        let targets: Vec<_> = found.iter().filter_map(target).collect();
        let is_foreign = !found.is_empty()
            || bases.iter().any(|base| !matches!(base, Value::Instance(scope, _) if scope.file.id.is_some()));
        if targets.is_empty() && is_foreign {
            vec![Target::Unresolved { name: method.name().to_owned() }]
        } else {
            targets
        }
    }
}

fn target(meaning: &Meaning<'_>) -> Option<Target> {
    let &Meaning::Symbol { symbol, confidence, .. } = meaning else { return None };
    let (file, id) = (symbol.file.id?, symbol.get().id);
    (id != 0).then(|| Target::Symbol { file, symbol: id, name: symbol.name().to_owned(), confidence })
}

/// A module is imported, and a Vue component is also called.
fn module(meaning: &Meaning<'_>) -> Option<Target> {
    let Meaning::Value(Value::Module(scope)) = meaning else { return None };
    Some(Target::Symbol {
        file: scope.file.id?,
        symbol: scope.symbol().map_or(0, |it| it.get().id),
        name: scope.name().unwrap_or(file_name(scope.file.path())).to_owned(),
        confidence: Confidence::Certain,
    })
}

/// Whether these are rivals, of which the compiler picks one. The members of a union's types are all meant.
fn is_ambiguous(file: File<'_>, found: &Meanings<'_>) -> bool {
    let mut symbols = found.iter().filter_map(Meaning::symbol).filter(|it| it.get().id != 0);
    let Some(first) = symbols.next() else { return false };
    let is_partial = first.is(facts::Marks::PARTIAL);
    !is_partial
        && symbols.any(|other| {
            let is_distinct = (other.file, other.get().id) != (first.file, first.get().id);
            let is_shared = other.file != first.file && other.scope().package().is_some();
            is_distinct && (is_shared || file.dialect.has_overloads && other.scope().name() == first.scope().name())
        })
}

fn relation(usage: Usage) -> Relation {
    match usage {
        Usage::Callee(_) => Relation::Call,
        Usage::Import => Relation::Import,
        Usage::Base => Relation::Inherit,
        Usage::Type | Usage::Qualifier => Relation::TypeUse,
        Usage::Value => Relation::Mention,
    }
}

fn calls_by_name(facts: &Facts) -> FxHashMap<ExprId, ExprId> {
    let calls = (0..).map(ExprId).zip(&facts.exprs).filter_map(|(id, expr)| match *expr {
        facts::Expr::Call { callee, .. } => {
            Some((if let facts::Expr::Apply(name, _) = facts[callee] { name } else { callee }, id))
        }
        _ => None,
    });
    calls.collect()
}

/// Each call keeps its line. Of the rest, one edge says all.
fn without_repeats(mut edges: Vec<Edge>) -> Vec<Edge> {
    let mut seen = FxHashSet::default();
    let is_first: Vec<bool> = (edges.iter())
        .map(|edge| match (edge.relation, &edge.target) {
            (Relation::Call, target) => seen.insert((edge.from, edge.line, edge.relation, target)),
            (Relation::Mention, target @ Target::Unresolved { .. }) => seen.insert((0, 0, edge.relation, target)),
            (relation, target) => seen.insert((edge.from, 0, relation, target)),
        })
        .collect();
    let mut is_first = is_first.into_iter();
    edges.retain(|_| is_first.next() == Some(true));
    edges
}
