//! Chooses among the symbols of one scope that share a name: a type and a value, overloads, a variable's assignments.

use hilt_syntax::facts::{Binding, Kind, Marks, ScopeKind, SymbolId, Usage, Visibility};
use smallvec::SmallVec;

use crate::{
    handles::{Scope, Symbol},
    names::{View, prefer},
    resolver::Resolver,
};

type Symbols<'a> = SmallVec<[Symbol<'a>; 4]>;

/// Further assignments and overloads are not looked at.
const MAX_NAMESAKES: usize = 64;

impl<'a> Resolver<'a> {
    pub(crate) fn select(&mut self, scope: Scope<'a>, name: &str, usage: Usage, view: View) -> Symbols<'a> {
        let byte = match view {
            View::At(byte) => Some(byte),
            View::Enclosed(byte) => scope.get().is_local.then_some(byte),
            View::Outside => None,
        };
        let mut namesakes = self.named(scope, name);
        if namesakes.len() > MAX_NAMESAKES {
            let is_earlier = |&id: &SymbolId| byte.is_some_and(|byte| scope.file.at(id).get().visible.start <= byte);
            namesakes =
                &namesakes[namesakes.partition_point(is_earlier).saturating_sub(MAX_NAMESAKES)..][..MAX_NAMESAKES];
        }
        let namesakes = namesakes.iter().map(|&id| scope.file.at(id));
        let mut symbols: Symbols<'a> = namesakes.filter(|&it| is_seen(it, view) && suits(it, usage)).collect();
        if symbols.is_empty() {
            return symbols;
        }
        let is_in_force = |it: &Symbol<'a>| byte.is_some_and(|byte| it.get().visible.contains(&byte));
        symbols.retain(|it| it.get().binding != Binding::Narrowing || is_in_force(it) && self.narrows(*it));
        if byte.is_some() {
            let is_in_force = |it: &Symbol<'a>| is_in_force(it) || !is_sequential(*it);
            // What is bound only later is meant by a function that runs later, or by the next turn of a loop.
            match view {
                View::At(_) if scope.get().is_local || scope.get().kind.has_members() => {
                    symbols.retain(|it| is_in_force(it))
                }
                _ => prefer(&mut symbols, is_in_force),
            }
        }
        prefer(&mut symbols, |it| it.get().binding == Binding::Export);
        prefer(&mut symbols, |&it| is_likely(it, usage));
        prefer(&mut symbols, |it| !it.is(Marks::SETTER));
        if let Usage::Callee(count) = usage {
            prefer(&mut symbols, |&it| takes(it, count.into()));
        }
        if !scope.get().kind.has_members() {
            // A prototype gives way to its definition.
            prefer(&mut symbols, |it| it.get().marks & (Marks::ABSTRACT | Marks::OVERLOAD) != Marks::ABSTRACT);
        }
        if view == View::Outside && scope.get().kind.has_members() {
            prefer(&mut symbols, |it| it.get().ty.is_some() || it.get().body.is_some());
        } else {
            keep_reaching(&mut symbols, byte.unwrap_or(u32::MAX));
        }
        symbols
    }

    fn narrows(&mut self, narrowing: Symbol<'a>) -> bool {
        self.symbol_value(narrowing).is_known()
    }
}

fn is_seen(symbol: Symbol<'_>, view: View) -> bool {
    let it = symbol.get();
    match (view, it.binding) {
        _ if it.marks.contains(Marks::TITLED) => false,
        // A package is found by its name, whichever files add to it.
        _ if symbol.body().is_some_and(|body| body.get().kind == ScopeKind::Package) => false,
        (View::Outside, Binding::Parameter | Binding::Narrowing) => false,
        (View::Outside, Binding::TypeParameter) => !symbol.scope().get().kind.has_members(),
        (View::Outside, Binding::Export) => true,
        (View::Outside, _) if symbol.scope().get().kind.has_members() => true,
        (View::Outside, _) => it.visibility != Visibility::Private || !symbol.file.dialect.hides_private,
        (_, binding) => binding != Binding::Export,
    }
}

/// Whether the usage can mean it at all.
pub(crate) fn suits(symbol: Symbol<'_>, usage: Usage) -> bool {
    let dialect = symbol.file.dialect;
    let is_data = match symbol.get().binding {
        Binding::Defined(Kind::Constructor) if dialect.has_implicit_this => return false,
        Binding::Defined(kind) if kind.is_callable() => {
            return !usage.is_type()
                || usage == Usage::Qualifier && (dialect.is_sequential || dialect.has_prototypes)
                || usage == Usage::Base;
        }
        Binding::Defined(kind) => kind.is_data(),
        binding => matches!(binding, Binding::Parameter | Binding::Narrowing),
    };
    match usage {
        // In Python a type can be kept in a variable, and a base class anywhere.
        Usage::Type | Usage::Qualifier => {
            !is_data
                || dialect.is_sequential && !symbol.scope().get().is_local && !symbol.scope().get().kind.has_members()
        }
        Usage::Callee(_) => {
            let is_field = symbol.kind() == Some(Kind::Field);
            !is_data || !dialect.never_called.contains(if is_field { &Kind::Field } else { &Kind::Variable })
        }
        Usage::Value => {
            symbol.get().binding != Binding::TypeParameter || dialect.has_implicit_this || dialect.is_sequential
        }
        Usage::Base | Usage::Import => true,
    }
}

/// Whether the usage prefers it to a namesake of another sort.
fn is_likely(symbol: Symbol<'_>, usage: Usage) -> bool {
    let Binding::Defined(kind) = symbol.get().binding else { return true };
    match usage {
        _ if symbol.file.dialect.is_sequential => true,
        // An object beside the class of its name.
        Usage::Callee(_) | Usage::Type | Usage::Base if kind == Kind::Class => !symbol.is(Marks::STATIC),
        Usage::Callee(_) => kind.is_callable() || kind == Kind::Variable,
        Usage::Value if !symbol.file.dialect.never_called.is_empty() && kind.is_callable() => false,
        Usage::Value => !matches!(kind, Kind::Interface | Kind::Alias | Kind::Macro),
        Usage::Type | Usage::Base => !kind.is_data() && !kind.is_callable() && kind != Kind::Namespace,
        Usage::Qualifier | Usage::Import => true,
    }
}

pub(crate) fn takes(symbol: Symbol<'_>, count: usize) -> bool {
    let Some(function) =
        symbol.body().filter(|_| matches!(symbol.get().binding, Binding::Defined(kind) if kind.is_callable()))
    else {
        return true;
    };
    let it = function.get();
    count >= it.required_parameters as usize && (count <= it.parameters.len() || it.marks.contains(Marks::VARIADIC))
}

/// Whether it comes to be when its statement runs, and replaces what had the name.
fn is_sequential(symbol: Symbol<'_>) -> bool {
    match symbol.get().binding {
        Binding::Parameter | Binding::Narrowing => true,
        Binding::Defined(kind) if kind.is_data() => true,
        Binding::TypeParameter => false,
        _ => symbol.file.dialect.is_sequential && !symbol.is(Marks::OVERLOAD),
    }
}

/// Drops the bindings that a later one has surely replaced by this byte.
fn keep_reaching(symbols: &mut Symbols<'_>, byte: u32) {
    let replaces = |it: &Symbol<'_>| {
        is_sequential(*it) && (byte <= it.get().certain_until || it.get().binding == Binding::Narrowing)
    };
    let last = symbols.iter().rposition(replaces).unwrap_or(0);
    let mut position = 0..;
    symbols.retain(|it| position.next() >= Some(last) || !is_sequential(*it) && it.get().binding != Binding::Import);
}
