//! The members of a value: its type's own, those that extensions add, and those that it inherits.

use hilt_syntax::facts::{Binding, Kind, Marks, ScopeKind, Usage};
use smallvec::smallvec;

use crate::{
    Confidence,
    calls::CALL,
    eval::SUBSCRIPT,
    keys::Label,
    names::{Meaning, Meanings, View, prefer},
    resolver::{Expr, File, Resolver, Scope},
    select::takes,
    value::{Bindings, Value},
};

/// What is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) from: File<'a>,
    pub(crate) name: &'a str,
    pub(crate) usage: Usage,
}

impl<'a> Resolver<'a> {
    pub(crate) fn member(&mut self, from: File<'a>, value: &Value<'a>, name: &'a str, usage: Usage) -> Meanings<'a> {
        let wanted = Wanted { from, name, usage };
        let each = |one: &Value<'a>| self.bounded(|resolver| resolver.member_of_one(one, wanted));
        value.alternatives().iter().flat_map(each).collect()
    }

    fn member_of_one(&mut self, value: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
        let Wanted { from, name, usage } = wanted;
        match value {
            Value::Unknown => Meanings::new(),
            // The project may have added it to a type from outside.
            Value::External
                if from.dialect.extends_outside_types
                    && self.exists(Label::Extends { family: from.dialect.family, owner: "", member: name }) =>
            {
                Meanings::new()
            }
            Value::External => smallvec![Meaning::Value(Value::External)],
            Value::Module(_) | Value::Package(_) => self.module_member(value, wanted),
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                name.parse().map(|position| Meaning::Value(self.item(from, value, position))).into_iter().collect()
            }
            Value::Type(instance) => {
                let mut found = self.member(from, instance, name, usage);
                prefer(&mut found, |it| it.symbol().is_some_and(|it| it.get().marks.contains(Marks::STATIC)));
                adjust(&mut found, |_, confidence| *confidence = Confidence::Certain);
                found
            }
            Value::Super(owner) => {
                let this = Value::This(*owner);
                let bases = match self.concrete(from, &this) {
                    Value::Instance(scope, bindings) => self.bases(scope, &bindings),
                    _ => Vec::new(),
                };
                called_on(self.inherited(&bases, wanted), &this)
            }
            _ => called_on(self.instance_member(value, wanted), value),
        }
    }

    fn module_member(&mut self, module: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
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

    fn instance_member(&mut self, value: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
        let from = wanted.from;
        let concrete = self.concrete(from, value);
        let mut found = Meanings::new();
        for one in concrete.alternatives() {
            found.extend(self.concrete_member(one, wanted));
        }
        if let (true, Value::This(scope)) = (found.is_empty(), value) {
            // An extension of a type that is not known still knows its own members.
            found = self.own_member(*scope, wanted.name, wanted.usage, View::Outside);
        }
        // The bounds of a type parameter all hold at once.
        prefer(&mut found, |it| !it.is_external());
        if found.iter().any(|it| !it.is_external()) {
            return found;
        }
        let mut more = self.added(value, "*", wanted);
        if let Some(forward) =
            from.dialect.forwards_through.filter(|&forward| more.is_empty() && forward != wanted.name)
        {
            let inner = self.call_method(from, value, forward);
            more = if inner == *value { more } else { self.member(from, &inner, wanted.name, wanted.usage) };
            if !inner.is_known()
                && self.member(from, value, forward, Usage::Callee(0)).iter().any(|it| it.symbol().is_some())
            {
                return Meanings::new();
            }
        }
        let is_sequence = matches!(concrete, Value::Instance(scope, _) if scope.name() == Some(from.dialect.sequence));
        if from.dialect.subscripts_members && more.is_empty() && !is_sequence && !wanted.name.starts_with("__") {
            more.extend(Some(self.call_method(from, value, SUBSCRIPT)).filter(Value::is_known).map(Meaning::Value));
        }
        let is_builtin = matches!(concrete, Value::Instance(scope, _) if scope.file.id.is_none());
        match (more.is_empty(), is_builtin) {
            (false, _) => more,
            (true, true) => smallvec![Meaning::Value(Value::External)],
            (true, false) => found,
        }
    }

    /// The instances of known types that the value can stand for.
    pub(crate) fn concrete(&mut self, from: File<'a>, value: &Value<'a>) -> Value<'a> {
        self.bounded(|resolver| {
            let closer = match value {
                Value::This(scope) if scope.get().kind == ScopeKind::Extension => {
                    resolver.declared(scope.file, scope.get().ty)
                }
                Value::This(scope) => return Value::Instance(*scope, Bindings::default()),
                Value::Parameter(parameter) => {
                    let clauses = parameter.file.facts().named(parameter.get().scope, parameter.name());
                    Value::either(
                        clauses.iter().map(|&id| resolver.declared(parameter.file, parameter.file.facts()[id].ty)),
                    )
                }
                Value::Tuple(items) => {
                    return resolver.builtin(from, from.dialect.sequence, vec![Value::either(items.iter().cloned())]);
                }
                Value::Either(_) => value.clone(),
                other => return other.clone(),
            };
            closer.map(|one| resolver.concrete(from, one))
        })
    }

    /// Without `this` bound, as the receiver may be of a subtype.
    pub(crate) fn concrete_member(&mut self, instance: &Value<'a>, wanted: Wanted<'a>) -> Meanings<'a> {
        let (scope, bindings) = match instance {
            Value::Instance(scope, bindings) => (*scope, bindings),
            // A Ruby module that is mixed in.
            Value::Package(package) => return self.package_member(wanted.from, package, wanted.name, wanted.usage),
            Value::Function(..) if wanted.name == CALL => return smallvec![Meaning::Value(instance.clone())],
            Value::External => return smallvec![Meaning::Value(Value::External)],
            _ => return Meanings::new(),
        };
        let mut found = self.own_member(scope, wanted.name, wanted.usage, View::Outside);
        adjust(&mut found, |own, _| *own = bindings.clone());
        let is_interface = scope.symbol().is_some_and(|it| it.get().binding == Binding::Defined(Kind::Interface));
        let is_promise =
            |it: &Meaning<'a>| !is_interface && it.symbol().is_some_and(|it| it.get().marks.contains(Marks::ABSTRACT));
        if let Some(name) = scope.name().filter(|_| !fits(&found, wanted) || found.iter().any(is_promise)) {
            found.extend(self.added(instance, name, wanted));
            prefer(&mut found, |it| !is_promise(it));
        }
        if !fits(&found, wanted) {
            let bases = self.bases(scope, bindings);
            let inherited = self.inherited(&bases, wanted);
            found = if found.is_empty() || fits(&inherited, wanted) { inherited } else { found };
        }
        if let (true, Some(expected)) = (found.is_empty(), scope.get().expected) {
            let expected = self.eval(scope.file.at(expected));
            found = self.member(wanted.from, &expected, wanted.name, wanted.usage);
        }
        found
    }

    /// By extensions of a type with this name.
    fn added(&mut self, instance: &Value<'a>, owner: &str, wanted: Wanted<'a>) -> Meanings<'a> {
        let mut found = Meanings::new();
        for (extension, bindings) in self.extensions(instance, owner, wanted.from, wanted.name) {
            let mut members = self.own_member(extension, wanted.name, wanted.usage, View::Outside);
            adjust(&mut members, |own, _| *own = bindings.clone());
            found.extend(members);
        }
        // A type's own method comes before a trait's.
        prefer(&mut found, |it| it.symbol().is_some_and(|it| it.scope().get().values.is_empty()));
        found
    }

    fn extensions(
        &mut self,
        instance: &Value<'a>,
        owner: &str,
        from: File<'a>,
        member: &str,
    ) -> Vec<(Scope<'a>, Bindings<'a>)> {
        let mut files = self.labelled(Label::Extends { family: from.dialect.family, owner, member });
        if owner == "*" || matches!(instance, Value::Instance(scope, _) if scope.file.id.is_none()) {
            files.push(self.prelude(from.dialect).file);
        }
        let mut found = Vec::new();
        for scope in
            files.into_iter().flat_map(File::scopes).filter(|it| it.file.unit().extended_name(it.id) == Some(owner))
        {
            let is_relevant =
                if member.is_empty() { !scope.get().values.is_empty() } else { !self.named(scope, member).is_empty() };
            if is_relevant {
                found.extend(self.extends(scope, instance).map(|bindings| (scope, bindings)));
            }
        }
        found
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
            _ => types.any(|ty| matches!(instance, Value::Instance(scope, _) if *scope == ty)),
        };
        applies.then(|| self.solve(file, &owner, instance))
    }

    pub(crate) fn bases(&mut self, scope: Scope<'a>, bindings: &Bindings<'a>) -> Vec<Value<'a>> {
        let mut sources = vec![(scope, bindings.clone())];
        if let Some(name) = scope.name().filter(|_| scope.get().kind == ScopeKind::Type) {
            sources.extend(self.extensions(&Value::Instance(scope, bindings.clone()), name, scope.file, ""));
        }
        let mut bases = Vec::new();
        for (source, bindings) in sources {
            bases.extend(source.get().values.iter().map(|&base| self.base(source.file.at(base)).with(&bindings)));
        }
        if scope.symbol().is_some_and(|it| it.get().binding == Binding::Defined(Kind::Variant)) {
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
                let found = self.bounded(|resolver| resolver.concrete_member(base, wanted));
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

    /// The type arguments that the value has as an instance of this type, if it is one.
    pub(crate) fn upcast(&mut self, from: File<'a>, value: &Value<'a>, ancestor: Scope<'a>) -> Option<Bindings<'a>> {
        self.concrete(from, value).alternatives().iter().find_map(|one| match one {
            Value::Instance(scope, bindings) if *scope == ancestor => Some(bindings.clone()),
            Value::Instance(scope, bindings) => self.bounded(|resolver| {
                resolver.bases(*scope, bindings).iter().find_map(|base| resolver.upcast(from, base, ancestor))
            }),
            _ => None,
        })
    }
}

/// Whether the search can stop: where methods are overloaded, a base may have the one that takes these arguments.
fn fits(found: &Meanings<'_>, wanted: Wanted<'_>) -> bool {
    match wanted.usage {
        Usage::Callee(count) if wanted.from.dialect.has_overloads => {
            found.iter().any(|it| it.symbol().is_none_or(|symbol| takes(symbol, count.into())))
        }
        _ => !found.is_empty(),
    }
}

fn called_on<'a>(mut found: Meanings<'a>, receiver: &Value<'a>) -> Meanings<'a> {
    let this = Bindings::this(receiver.clone());
    let is_exact = matches!(receiver, Value::This(_));
    adjust(&mut found, |bindings, confidence| {
        *bindings = bindings.and(&this);
        *confidence = if is_exact { Confidence::Certain } else { Confidence::Inferred };
    });
    found
}

fn adjust<'a>(found: &mut Meanings<'a>, change: impl Fn(&mut Bindings<'a>, &mut Confidence)) {
    for meaning in found {
        if let Meaning::Symbol { bindings, confidence, .. } = meaning {
            change(bindings, confidence);
        }
    }
}

fn qualified_name(scope: Scope<'_>) -> Vec<&str> {
    scope.outward().filter_map(Scope::name).collect()
}
