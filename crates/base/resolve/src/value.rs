//! What an expression is known to be. A type is a value too, so Python's annotations need no second evaluator.

use std::rc::Rc;

use hilt_syntax::facts::ScopeKind;

use crate::handles::{Scope, Symbol};

const MAX_ALTERNATIVES: usize = 24;
/// Generic types can grow with each substitution.
const MAX_NESTING: u32 = 5;

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Value<'a> {
    #[default]
    Unknown,
    /// Defined outside the project, and so are its members.
    External,
    /// A file or a namespace.
    Module(Scope<'a>),
    /// A name that files share, or a folder.
    Package(Rc<str>),
    Instance(Scope<'a>, Bindings<'a>),
    Function(Scope<'a>, Bindings<'a>),
    /// The type whose instances are this.
    Type(Rc<Value<'a>>),
    /// An instance of a type parameter.
    Parameter(Symbol<'a>),
    /// An instance of this type, or of whichever subtype a method is called on.
    This(Scope<'a>),
    Super(Scope<'a>),
    Tuple(Rc<[Value<'a>]>),
    Either(Rc<[Value<'a>]>),
}

/// What type parameters stand for. With no symbol it is `this`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bindings<'a>(Option<Rc<[Bound<'a>]>>);

type Bound<'a> = (Option<Symbol<'a>>, Value<'a>);

impl<'a> Value<'a> {
    pub(crate) fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut known = smallvec::SmallVec::<[Self; 2]>::new();
        for value in values {
            for one in value.alternatives() {
                if *one != Self::Unknown && known.len() < MAX_ALTERNATIVES && !known.contains(one) {
                    known.push(one.clone());
                }
            }
        }
        if known.len() > 1 { Self::Either(known.into_iter().collect()) } else { known.pop().unwrap_or_default() }
    }

    pub(crate) fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(values) => values,
            one => std::slice::from_ref(one),
        }
    }

    pub(crate) fn map(&self, each: impl FnMut(&Self) -> Self) -> Self {
        Self::either(self.alternatives().iter().map(each))
    }

    pub(crate) fn is_known(&self) -> bool {
        *self != Self::Unknown
    }

    pub(crate) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_known() { self } else { other() }
    }

    pub(crate) fn type_of(self) -> Self {
        if self.is_known() { Self::Type(Rc::new(self)) } else { self }
    }

    /// What has this as its declared type. A function's or a record's type is written as the thing itself.
    pub(crate) fn instance(&self) -> Self {
        match self {
            Self::Type(instance) => (**instance).clone(),
            Self::Tuple(items) => Self::Tuple(items.iter().map(Self::instance).collect()),
            Self::Either(_) => self.map(Self::instance),
            Self::Module(_) | Self::Package(_) => Self::Unknown,
            other => other.clone(),
        }
    }

    pub(crate) fn with(&self, bindings: &Bindings<'a>) -> Self {
        if bindings.is_empty() { self.clone() } else { self.substitute(bindings, MAX_NESTING) }
    }

    fn substitute(&self, bindings: &Bindings<'a>, room: u32) -> Self {
        let Some(room) = room.checked_sub(1) else { return Self::Unknown };
        let inner = |value: &Self| value.substitute(bindings, room);
        let own = |own: &Bindings<'a>| own.iter().map(|(key, value)| (*key, inner(value))).collect::<Bindings<'a>>();
        match self {
            Self::Parameter(parameter) => bindings.get(Some(*parameter)).unwrap_or(self).clone(),
            Self::This(_) => bindings.get(None).unwrap_or(self).clone(),
            // These can mention the parameters of whatever they are written in.
            Self::Function(scope, ours) => Self::Function(*scope, own(ours).and(bindings)),
            Self::Instance(scope, ours) if scope.get().kind == ScopeKind::Record => {
                Self::Instance(*scope, own(ours).and(bindings))
            }
            Self::Instance(scope, ours) => Self::Instance(*scope, own(ours)),
            Self::Type(instance) => inner(instance).type_of(),
            Self::Tuple(items) => Self::Tuple(items.iter().map(inner).collect()),
            Self::Either(_) => self.map(inner),
            Self::Unknown | Self::External | Self::Module(_) | Self::Package(_) | Self::Super(_) => self.clone(),
        }
    }

    /// Whether it may depend on a type parameter.
    pub(crate) fn is_open(&self) -> bool {
        match self {
            Self::Parameter(_) | Self::Function(..) => true,
            Self::Instance(scope, bindings) => {
                scope.get().kind == ScopeKind::Record || bindings.iter().any(|(_, value)| value.is_open())
            }
            Self::Type(instance) => instance.is_open(),
            Self::Tuple(items) | Self::Either(items) => items.iter().any(Self::is_open),
            _ => false,
        }
    }
}

impl<'a> Bindings<'a> {
    pub(crate) fn this(value: Value<'a>) -> Self {
        [(None, value)].into_iter().collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Bound<'a>> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    pub(crate) fn get(&self, key: Option<Symbol<'a>>) -> Option<&Value<'a>> {
        self.iter().find(|(ours, _)| *ours == key).map(|(_, value)| value)
    }

    /// These, and those of the others that these lack.
    pub(crate) fn and(&self, others: &Self) -> Self {
        if self.is_empty() || others.is_empty() {
            return Self(self.0.clone().or(others.0.clone()));
        }
        self.iter().chain(others.iter().filter(|(key, _)| self.get(*key).is_none())).cloned().collect()
    }
}

impl<'a> FromIterator<Bound<'a>> for Bindings<'a> {
    fn from_iter<I: IntoIterator<Item = Bound<'a>>>(bound: I) -> Self {
        let mut bound = bound.into_iter().peekable();
        Self(bound.peek().is_some().then(|| bound.collect()))
    }
}
