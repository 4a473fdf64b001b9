//! What a name means where it is written: the scopes around it, their imports, the package, the prelude.

use hilt_syntax::facts::{self, Binding, Marks, ScopeKind, Site, SymbolId, Usage};
use smallvec::{SmallVec, smallvec};

use crate::{
    Confidence,
    handles::{Expr, File, Scope, Symbol},
    resolver::Resolver,
    select::suits,
    value::{Bindings, Value},
};

#[derive(Clone)]
pub(crate) enum Meaning<'a> {
    Symbol {
        symbol: Symbol<'a>,
        bindings: Bindings<'a>,
        confidence: Confidence,
    },
    /// Such as a module, or something outside the project.
    Value(Value<'a>),
}

/// Empty if it is unknown.
pub(crate) type Meanings<'a> = SmallVec<[Meaning<'a>; 1]>;

/// From where a scope's symbols are seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// By code that runs at this byte.
    At(u32),
    /// By a function that is written at this byte, and runs later.
    Enclosed(u32),
    /// As members.
    Outside,
}

impl<'a> Meaning<'a> {
    pub(crate) fn symbol(&self) -> Option<Symbol<'a>> {
        match self {
            Self::Symbol { symbol, .. } => Some(*symbol),
            Self::Value(_) => None,
        }
    }

    pub(crate) fn is(&self, marks: Marks) -> bool {
        self.symbol().is_some_and(|symbol| symbol.is(marks))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Value(Value::Unknown))
    }

    pub(crate) fn is_external(&self) -> bool {
        matches!(self, Self::Value(Value::External))
    }
}

impl<'a> Resolver<'a> {
    /// Of a name or a member. An import is asked with the usage of the name that it is found for.
    pub(crate) fn meanings(&mut self, expr: Expr<'a>, usage: Usage) -> Meanings<'a> {
        let file = expr.file;
        self.bounded(|resolver| match expr.get() {
            facts::Expr::Name(site) => resolver.lexical(file, Site { usage, ..site }),
            facts::Expr::Member(object, site) => {
                let object = resolver.eval(file.at(object));
                resolver.member(file, &object, &file.facts()[site.name], usage)
            }
            _ => smallvec![Meaning::Value(resolver.eval(expr))],
        })
    }

    fn lexical(&mut self, file: File<'a>, site: Site) -> Meanings<'a> {
        let (name, usage) = (&file.facts()[site.name], site.usage);
        let mut view = View::At(site.byte);
        for scope in file.at(site.scope).outward() {
            let found = match scope.get().kind.has_members() {
                true => self.within_type(scope, name, site, view),
                false => self.within_scope(scope, name, usage, view),
            };
            if !found.is_empty() {
                return found;
            }
            if scope.get().kind == ScopeKind::Function && site.byte >= scope.get().body_start {
                view = View::Enclosed(site.byte);
            }
        }
        let global = (file.dialect.global)(self, file.at(site.scope), name, usage);
        if !global.is_empty() {
            return global;
        }
        let prelude = self.prelude(file.dialect);
        let builtin = self.scope_member(prelude, name, usage);
        if builtin.is_empty() { smallvec![Meaning::Value(Value::External)] } else { builtin }
    }

    fn within_type(&mut self, scope: Scope<'a>, name: &'a str, site: Site, view: View) -> Meanings<'a> {
        let (file, it) = (scope.file, scope.get());
        let own = self.named(scope, name);
        let is_parameter =
            |id: &SymbolId| matches!(file.facts()[*id].binding, Binding::TypeParameter | Binding::Parameter);
        let parameter = own.iter().find(|id| is_parameter(id) && suits(file.at(**id), site.usage));
        if let Some(&parameter) = parameter {
            return self.follow(file.at(parameter), site.usage);
        }
        if site.byte < it.body_start || it.kind == ScopeKind::Record {
            return Meanings::new();
        }
        if file.dialect.has_implicit_this {
            let imported = self.wildcard_member(scope, name, site.usage, view);
            let mut members = self.member(file, &Value::This(scope), name, site.usage);
            members.retain(|member| member.symbol().is_some());
            return if members.is_empty() { imported } else { members };
        }
        let sees_members = file.dialect.is_sequential && view == View::At(site.byte);
        if sees_members { self.within_scope(scope, name, site.usage, view) } else { Meanings::new() }
    }

    fn within_scope(&mut self, scope: Scope<'a>, name: &'a str, usage: Usage, view: View) -> Meanings<'a> {
        let mut found = self.own_member(scope, name, usage, view);
        let package = scope.package();
        // Overloads, and the definition that a prototype promises, may be in the package's other files.
        let is_promise = |found: &Meanings<'a>| found.iter().all(|it| it.is(Marks::ABSTRACT));
        if let Some(package) = package.filter(|_| is_promise(&found)) {
            let shared = self.package_member(scope.file, package, name, usage);
            found = if shared.is_empty() { found } else { shared };
        }
        if found.len() != 1 && found.iter().all(|it| it.symbol().is_some_and(|it| it.file != scope.file)) {
            // Of rivals in the package, an include may pick one.
            let imported = self.wildcard_member(scope, name, usage, view);
            found = if found.is_empty() || !is_promise(&imported) { imported } else { found };
        }
        if let Some(package) = package.filter(|_| scope.file.dialect.sees_outer_packages) {
            for end in [package.len()].into_iter().chain(package.rmatch_indices('.').map(|(at, _)| at)) {
                if found.is_empty() {
                    found = self.package_or_member(scope.file, &package[..end], name, usage);
                }
            }
        }
        found
    }

    /// Among the scope's own symbols, with imports followed.
    pub(crate) fn own_member(&mut self, scope: Scope<'a>, name: &str, usage: Usage, view: View) -> Meanings<'a> {
        self.select(scope, name, usage, view).into_iter().flat_map(|symbol| self.follow(symbol, usage)).collect()
    }

    fn follow(&mut self, symbol: Symbol<'a>, usage: Usage) -> Meanings<'a> {
        match (symbol.get().binding, symbol.get().value) {
            (Binding::Import | Binding::Export, Some(value)) => {
                // The first `walk` of `use walk::walk` is not the import itself.
                if self.following.contains(&symbol) {
                    return Meanings::new();
                }
                self.following.push(symbol);
                let found = self.meanings(symbol.file.at(value), usage);
                self.following.pop();
                // An import that leads nowhere still hides what else has the name.
                if found.is_empty() && symbol.get().binding == Binding::Import {
                    smallvec![Meaning::Value(Value::Unknown)]
                } else {
                    found
                }
            }
            _ => smallvec![symbol.into()],
        }
    }
}

impl<'a> From<Symbol<'a>> for Meaning<'a> {
    fn from(symbol: Symbol<'a>) -> Self {
        Self::Symbol { symbol, bindings: Bindings::default(), confidence: Confidence::Certain }
    }
}

/// Keeps those that pass, unless none does.
pub(crate) fn prefer<A: smallvec::Array>(items: &mut SmallVec<A>, mut passes: impl FnMut(&A::Item) -> bool) {
    if items.len() > 1 && items.iter().any(&mut passes) {
        items.retain(|item| passes(item));
    }
}
