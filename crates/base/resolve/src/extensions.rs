//! What is added to a type away from its definition: `impl` blocks, receivers, partial classes, extension functions.

use hilt_syntax::facts::ScopeKind;

use crate::{
    handles::{File, Scope},
    keys::Label,
    members::{Wanted, adjust},
    names::{Meanings, View, prefer},
    resolver::Resolver,
    sharing::ANY_TYPE,
    value::{Bindings, Value},
};

/// An extension, with what its type parameters stand for.
pub(crate) type Applied<'a> = (Scope<'a>, Bindings<'a>);

impl<'a> Resolver<'a> {
    /// By the extensions of types with the owner's name.
    pub(crate) fn added_members(&mut self, instance: &Value<'a>, owner: &str, wanted: Wanted<'a>) -> Meanings<'a> {
        let label = Label::AddsMember { family: wanted.from.dialect.family, owner: Some(owner), member: wanted.name };
        let mut found = Meanings::new();
        for (extension, bindings) in self.extensions(wanted.from, instance, owner, label) {
            let mut members = self.own_member(extension, wanted.name, wanted.usage, View::Outside);
            adjust(&mut members, |own, _| *own = bindings.clone());
            found.extend(members);
        }
        // A type's own method comes before a trait's.
        prefer(&mut found, |it| it.symbol().is_some_and(|it| it.scope().get().values.is_empty()));
        found
    }

    pub(crate) fn extensions(
        &mut self,
        from: File<'a>,
        instance: &Value<'a>,
        owner: &str,
        label: Label<'_>,
    ) -> Vec<Applied<'a>> {
        // Most types have none, and each question that is asked must be stored.
        let is_extended = self.exists(Label::Extends { family: from.dialect.family, owner });
        let mut scopes = if is_extended { self.labelled_scopes(label) } else { Vec::new() };
        if owner == ANY_TYPE || matches!(instance, Value::Instance(scope, _) if scope.file.id.is_none()) {
            scopes.extend(self.prelude(from.dialect).file.labelled_scopes(label.key()));
        }
        scopes.into_iter().filter_map(|scope| Some((scope, self.extends(scope, instance)?))).collect()
    }

    /// What the extension's type parameters stand for, if it applies to the instance.
    fn extends(&mut self, extension: Scope<'a>, instance: &Value<'a>) -> Option<Bindings<'a>> {
        if extension.get().kind == ScopeKind::Type {
            let Value::Instance(scope, bindings) = instance else { return None };
            return (extension != *scope && qualified_name(extension) == qualified_name(*scope))
                .then(|| bindings.clone());
        }
        let (file, owner) = (extension.file, self.declared(extension.file, extension.get().ty));
        let required = self.concrete(file, &owner);
        let mut types = required
            .alternatives()
            .iter()
            .filter_map(|it| if let Value::Instance(scope, _) = it { Some(*scope) } else { None })
            .peekable();
        let applies = match owner {
            Value::Parameter(_) => types.all(|bound| self.upcast(file, instance, bound).is_some()),
            Value::Function(..) => owner == *instance,
            _ => types.any(|ty| matches!(instance, Value::Instance(scope, _) if *scope == ty)),
        };
        applies.then(|| self.solve(file, &owner, instance))
    }
}

fn qualified_name(scope: Scope<'_>) -> Vec<&str> {
    scope.outward().filter_map(Scope::name).collect()
}
