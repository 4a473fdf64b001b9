//! The members of a value: its type's own, those that extensions add, and those that it inherits.

use hilt_syntax::facts::{Kind, Marks, ScopeKind, Usage};
use smallvec::smallvec;

use crate::{
    Confidence,
    calls::CALL,
    eval::SUBSCRIPT,
    handles::File,
    keys::Label,
    names::{Meaning, Meanings, View, prefer},
    resolver::Resolver,
    select::takes,
    sharing::ANY_TYPE,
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
                    && self.exists(Label::AddsMember { family: from.dialect.family, owner: None, member: name }) =>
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
                prefer(&mut found, |it| it.is(Marks::STATIC));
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
        self.indirect_member(value, &concrete, wanted).unwrap_or_else(|| match concrete {
            Value::Instance(scope, _) if scope.file.id.is_none() => smallvec![Meaning::Value(Value::External)],
            _ => found,
        })
    }

    /// One that the type lacks, from an extension of all types, from what the value points to, or by subscript.
    fn indirect_member(&mut self, value: &Value<'a>, concrete: &Value<'a>, wanted: Wanted<'a>) -> Option<Meanings<'a>> {
        let Wanted { from, name, usage } = wanted;
        let added = self.added_members(value, ANY_TYPE, wanted);
        if !added.is_empty() {
            return Some(added);
        }
        if let Some(forward) = from.dialect.forwards_through.filter(|&forward| forward != name) {
            let forwards = self.member(from, value, forward, Usage::Callee(0)).iter().any(|it| it.symbol().is_some());
            let inner = forwards.then(|| self.call_method(from, value, forward)).filter(|inner| inner != value)?;
            return Some(self.member(from, &inner, name, usage));
        }
        let is_sequence = matches!(concrete, Value::Instance(scope, _) if scope.name() == Some(from.dialect.sequence));
        let is_key = from.dialect.subscripts_members && !is_sequence && !name.starts_with("__");
        let item = is_key.then(|| self.call_method(from, value, SUBSCRIPT)).filter(Value::is_known)?;
        Some(smallvec![Meaning::Value(item)])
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
            Value::Function(scope, _) => {
                return scope.name().map(|name| self.added_members(instance, name, wanted)).unwrap_or_default();
            }
            Value::External => return smallvec![Meaning::Value(Value::External)],
            _ => return Meanings::new(),
        };
        let mut found = self.own_member(scope, wanted.name, wanted.usage, View::Outside);
        adjust(&mut found, |own, _| *own = bindings.clone());
        let is_interface = scope.symbol().is_some_and(|it| it.kind() == Some(Kind::Interface));
        let is_promise = |it: &Meaning<'a>| !is_interface && it.is(Marks::ABSTRACT);
        if let Some(name) = scope.name().filter(|_| !fits(&found, wanted) || found.iter().any(is_promise)) {
            found.extend(self.added_members(instance, name, wanted));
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
}

/// Whether the search can stop: where methods are overloaded, a base may have the one that takes these arguments.
pub(crate) fn fits(found: &Meanings<'_>, wanted: Wanted<'_>) -> bool {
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

pub(crate) fn adjust<'a>(found: &mut Meanings<'a>, change: impl Fn(&mut Bindings<'a>, &mut Confidence)) {
    for meaning in found {
        if let Meaning::Symbol { bindings, confidence, .. } = meaning {
            change(bindings, confidence);
        }
    }
}
