//! A type's bases, and what it has from them.

use hilt_syntax::facts::{Kind, ScopeKind};

use crate::{
    handles::{Expr, File, Scope},
    keys::Label,
    members::{Wanted, fits},
    names::{Meaning, Meanings},
    resolver::Resolver,
    value::{Bindings, Value},
};

impl<'a> Resolver<'a> {
    pub(crate) fn bases(&mut self, scope: Scope<'a>, bindings: &Bindings<'a>) -> Vec<Value<'a>> {
        let mut sources = vec![(scope, bindings.clone())];
        if let Some(name) = scope.name().filter(|_| scope.get().kind == ScopeKind::Type) {
            sources.extend(self.extensions(
                scope.file,
                &Value::Instance(scope, bindings.clone()),
                name,
                Label::AddsBases { family: scope.file.dialect.family, owner: name },
            ));
        }
        let mut bases = Vec::new();
        for (source, bindings) in sources {
            bases.extend(source.get().values.iter().map(|&base| self.base(source.file.at(base)).with(&bindings)));
        }
        if scope.symbol().is_some_and(|it| it.kind() == Some(Kind::Variant)) {
            bases.extend(scope.parent().map(|parent| Value::Instance(parent, bindings.clone())));
        }
        bases
    }

    pub(crate) fn base(&mut self, base: Expr<'a>) -> Value<'a> {
        self.eval(base).map(|it| if let Value::Package(_) = it { it.clone() } else { it.instance() })
    }

    /// From the first base that has it, unless a later one overrides that.
    pub(crate) fn inherited(&mut self, bases: &[Value<'a>], wanted: Wanted<'a>) -> Meanings<'a> {
        let mut best = Meanings::new();
        for base in bases {
            for base in self.concrete(wanted.from, base).alternatives() {
                let found = self.base_member(base, wanted);
                let owners = [&best, &found].map(|it| it.first().and_then(Meaning::symbol).map(|it| it.scope()));
                let is_better = match owners {
                    [Some(old), Some(new)] => {
                        let overrides = old != new && self.upcast(wanted.from, &Value::This(new), old).is_some();
                        overrides || !fits(&best, wanted) && fits(&found, wanted)
                    }
                    [None, new] => best.is_empty() || new.is_some(),
                    [Some(_), None] => false,
                };
                best = if is_better { found } else { best };
            }
        }
        best
    }

    /// A base that is reached along several paths is searched once.
    fn base_member(&mut self, base: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
        let Value::Instance(scope, _) = base else { return self.concrete_member(base, wanted) };
        let key = (*scope, wanted.name, wanted.usage);
        if let Some(known) = self.scope_members.get(&key) {
            return known.clone();
        }
        self.scope_members.insert(key, Meanings::new());
        let found = self.bounded(|resolver| resolver.concrete_member(base, wanted));
        // What is found depends on the base's type arguments.
        match found.iter().all(Meaning::is_external) {
            true => self.scope_members.insert(key, found.clone()),
            false => self.scope_members.remove(&key),
        };
        found
    }

    /// The type arguments that the value has as an instance of this type, if it is one.
    pub(crate) fn upcast(&mut self, from: File<'a>, value: &Value<'a>, ancestor: Scope<'a>) -> Option<Bindings<'a>> {
        self.concrete(from, value).alternatives().iter().find_map(|one| match one {
            Value::Instance(scope, bindings) if *scope == ancestor => Some(bindings.clone()),
            Value::Instance(scope, bindings) if self.unrelated.insert((*scope, ancestor)) => self.bounded(|resolver| {
                let found =
                    resolver.bases(*scope, bindings).iter().find_map(|base| resolver.upcast(from, base, ancestor))?;
                resolver.unrelated.remove(&(*scope, ancestor));
                Some(found)
            }),
            _ => None,
        })
    }
}
