//! What modules and packages offer to the files that import them.

use hilt_syntax::facts::{Binding, Kind, Marks, ScopeKind, Usage};
use smallvec::smallvec;

use crate::{
    Confidence,
    dialect::closeness,
    handles::{File, Scope, Symbol},
    keys::Label,
    members::{Wanted, adjust},
    names::{Meaning, Meanings, View, prefer},
    resolver::Resolver,
    sharing::subpackage,
    value::Value,
};

impl<'a> Resolver<'a> {
    pub(crate) fn module_member(&mut self, module: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
        let Wanted { from, name, usage } = wanted;
        let mut found = match module {
            Value::Module(scope) if name == "default" && scope.file.is_component() => {
                smallvec![Meaning::Value(module.clone())]
            }
            Value::Module(scope) => self.scope_member(*scope, name, usage),
            Value::Package(package) => self.package_or_member(from, package, name, usage),
            _ => Meanings::new(),
        };
        if found.iter().all(Meaning::is_unknown) {
            let is_builtin = matches!(module, Value::Module(scope) if scope.file.id.is_none());
            let inner = (from.dialect.submodule)(self, module, name);
            let outside = (is_builtin || matches!(module, Value::Package(_))).then_some(Value::External);
            found = inner.or(outside).map(Meaning::Value).into_iter().collect();
        }
        found
    }

    /// A member of a file or a namespace, as its importers see it.
    pub(crate) fn scope_member(&mut self, scope: Scope<'a>, name: &'a str, usage: Usage) -> Meanings<'a> {
        if let Some(known) = self.scope_members.get(&(scope, name, usage)) {
            return known.clone();
        }
        // Modules may import each other. What is found within such a cycle holds only for this search.
        let is_outermost = !self.searches.contains_key(name);
        if !self.searches.entry(name).or_default().insert(scope) {
            return Meanings::new();
        }
        let mut found = self.own_member(scope, name, usage, View::Outside);
        if found.is_empty() {
            found = self.wildcard_member(scope, name, usage, View::Outside);
        }
        if !found.is_empty() {
            self.searches.entry(name).or_default().remove(&scope);
        }
        if is_outermost {
            self.searches.remove(name);
            self.scope_members.insert((scope, name, usage), found.clone());
        }
        found
    }

    pub(crate) fn wildcard_member(
        &mut self,
        scope: Scope<'a>,
        name: &'a str,
        usage: Usage,
        view: View,
    ) -> Meanings<'a> {
        for &(wildcard, binding) in scope.get().wildcards.iter().rev() {
            if binding == Binding::Export && view != View::Outside {
                continue;
            }
            for whole in self.eval(scope.file.at(wildcard)).alternatives() {
                let mut found = match whole {
                    Value::Module(_) if !(scope.file.dialect.may_be_imported)(self, name) => continue,
                    Value::Module(module) => self.bounded(|resolver| resolver.scope_member(*module, name, usage)),
                    Value::Package(package) => self.package_member(scope.file, package, name, usage),
                    other => self.member(scope.file, other, name, usage),
                };
                // `use Enum::*` brings the variants, and not the methods.
                let is_added =
                    |it: &Meaning<'a>| it.symbol().is_some_and(|it| it.scope().get().kind == ScopeKind::Extension);
                found.retain(|meaning| !meaning.is_external() && !meaning.is_unknown() && !is_added(meaning));
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Meanings::new()
    }

    pub(crate) fn package_member(
        &mut self,
        from: File<'a>,
        package: &str,
        name: &'a str,
        usage: Usage,
    ) -> Meanings<'a> {
        let mut found = Meanings::new();
        for scope in self.labelled_scopes(Label::InPackage { family: from.dialect.family, package, name }) {
            let symbols = self.select(scope, name, usage, View::Outside).into_iter();
            found.extend(symbols.filter(|symbol| symbol.kind().is_some()).map(Meaning::from));
        }
        prefer(&mut found, |it| it.symbol().is_some_and(|it| !it.is(Marks::ABSTRACT)));
        // A tree may hold several programs, or copies of a library, each with its own definition of a name.
        let nearness = |it: &Meaning<'a>| it.symbol().map(|it| closeness(it.file.path(), from.path()));
        let (nearest, rivals) = (found.iter().map(nearness).max(), found.len());
        let has_overloads = from.dialect.has_overloads
            && found.iter().all(|it| it.symbol().and_then(Symbol::kind) == Some(Kind::Function));
        found.retain(|it| has_overloads || it.is(Marks::PARTIAL) || Some(nearness(it)) == nearest);
        if found.len() < rivals {
            adjust(&mut found, |_, confidence| *confidence = Confidence::Inferred);
        }
        found
    }

    pub(crate) fn package_or_member(
        &mut self,
        from: File<'a>,
        package: &str,
        name: &'a str,
        usage: Usage,
    ) -> Meanings<'a> {
        let (found, inner) = (self.package_member(from, package, name, usage), subpackage(package, name));
        if found.is_empty() && self.exists(Label::Package { family: from.dialect.family, name: &inner }) {
            return smallvec![Meaning::Value(Value::Package(inner.into()))];
        }
        found
    }
}
