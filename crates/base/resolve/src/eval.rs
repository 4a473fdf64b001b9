//! The values of expressions and symbols, worked out on demand.

use hilt_syntax::facts::{self, Binding, ExprId, Kind, List, Marks, ScopeKind, Usage};

use crate::{
    handles::{Expr, File, Scope, Symbol},
    names::Meaning,
    resolver::Resolver,
    value::{Bindings, Value},
};

/// The prelude method that a subscript calls, in every language.
pub(crate) const SUBSCRIPT: &str = "__getitem__";

impl<'a> Resolver<'a> {
    pub(crate) fn eval(&mut self, expr: Expr<'a>) -> Value<'a> {
        if expr.id == ExprId::UNKNOWN {
            return Value::Unknown;
        }
        if let Some(known) = self.values.get(&expr) {
            return known.clone();
        }
        self.bounded(|resolver| {
            resolver.values.insert(expr, Value::Unknown);
            let value = resolver.compute(expr);
            resolver.values.insert(expr, value.clone());
            value
        })
    }

    fn compute(&mut self, expr: Expr<'a>) -> Value<'a> {
        use facts::Expr as E;
        let file = expr.file;
        match expr.get() {
            E::Unknown | E::Nothing => Value::Unknown,
            E::Name(site) | E::Member(_, site) => {
                let meanings = self.meanings(expr, site.usage);
                Value::either(meanings.iter().map(|meaning| self.value(meaning)))
            }
            E::Module(site) => self.module(file.at(site.scope), &file.facts()[site.name]),
            E::Call { .. } => self.call_result(expr),
            E::Apply(generic, arguments) => self.apply(file.at(generic), arguments),
            E::Builtin(name, arguments) => {
                let arguments: Vec<_> = self.eval_all(file, arguments).iter().map(Value::instance).collect();
                self.builtin(file, &file.facts()[name], arguments)
            }
            E::Instance(ty) => self.eval(file.at(ty)).instance(),
            E::TypeOf(value) => self.eval(file.at(value)).type_of(),
            E::Either(values) => Value::either(self.eval_all(file, values)),
            E::Tuple(items) => Value::Tuple(self.eval_all(file, items).into()),
            E::Item(whole, position) => {
                self.eval(file.at(whole)).map(|whole| self.item(file, whole, position as usize))
            }
            E::Matched { value, ty } => self.matched(file.at(value), file.at(ty)),
            E::Unmatched { value, ty } => self.unmatched(file.at(value), file.at(ty)),
            E::Otherwise(first, second) => self.eval(file.at(first)).or_else(|| self.eval(file.at(second))),
            E::Literal(scope) => match file.facts()[scope].kind {
                ScopeKind::Function => Value::Function(file.at(scope), Bindings::default()),
                _ => Value::Instance(file.at(scope), Bindings::default()),
            },
            E::This(scope) => self.this(file.at(scope)),
            E::Super(scope) => owner_of_this(file.at(scope)).map_or(Value::Unknown, Value::Super),
            E::Parameter(function, position) => self.passed(file.at(function), position as usize),
            E::Expected(call, position) => self.expected(file.at(call), position as usize),
        }
    }

    pub(crate) fn eval_all(&mut self, file: File<'a>, list: List) -> Vec<Value<'a>> {
        file.facts()[list].iter().map(|&id| self.eval(file.at(id))).collect()
    }

    /// An instance of a declared type.
    pub(crate) fn declared(&mut self, file: File<'a>, ty: Option<ExprId>) -> Value<'a> {
        ty.map_or(Value::Unknown, |ty| self.eval(file.at(ty)).instance())
    }

    pub(crate) fn value(&mut self, meaning: &Meaning<'a>) -> Value<'a> {
        match meaning {
            Meaning::Value(value) => value.clone(),
            Meaning::Symbol { symbol, bindings, .. } => self.symbol_value(*symbol).with(bindings),
        }
    }

    pub(crate) fn symbol_value(&mut self, symbol: Symbol<'a>) -> Value<'a> {
        let (file, it) = (symbol.file, symbol.get());
        let Some(body) = symbol.body() else {
            return match it.binding {
                // A `where` clause names it again.
                Binding::TypeParameter => {
                    Value::Parameter(file.at(file.facts().named(it.scope, symbol.name())[0])).type_of()
                }
                _ => self.declared(file, it.ty).or_else(|| self.eval(file.at(it.value.unwrap_or_default()))),
            };
        };
        match (it.binding, body.get().kind) {
            (Binding::Defined(Kind::Alias), _) => self.declared(file, body.get().ty).type_of(),
            (_, ScopeKind::Function) if it.marks.contains(Marks::GETTER) => self.result(body),
            (_, ScopeKind::Function) => Value::Function(body, Bindings::default()),
            (_, ScopeKind::Namespace) => Value::Module(body),
            (_, ScopeKind::Package) => Value::Package(body.package().unwrap_or_default().into()),
            _ => Value::Instance(body, Bindings::default()).type_of(),
        }
    }

    pub(crate) fn module(&mut self, from: Scope<'a>, name: &'a str) -> Value<'a> {
        if let Some(known) = self.modules.get(&(from, name)) {
            return known.clone();
        }
        self.modules.insert((from, name), Value::Unknown);
        let module = (from.file.dialect.module)(self, from, name).unwrap_or(Value::External);
        self.modules.insert((from, name), module.clone());
        module
    }

    fn this(&mut self, scope: Scope<'a>) -> Value<'a> {
        // TypeScript lets a function declare the type of its `this`.
        let mut locals = scope.outward().take_while(|scope| !scope.get().kind.has_members());
        let declared = locals.find_map(|scope| scope.file.facts().named(scope.id, "this").first());
        match declared.map(|&id| self.declared(scope.file, scope.file.facts()[id].ty)) {
            Some(value) if value.is_known() => value,
            _ => owner_of_this(scope).map_or(Value::Unknown, Value::This),
        }
    }

    pub(crate) fn builtin(&mut self, file: File<'a>, name: &str, arguments: Vec<Value<'a>>) -> Value<'a> {
        let prelude = self.prelude(file.dialect);
        let class = prelude.file.facts().named(prelude.id, name).first().and_then(|&id| prelude.file.at(id).body());
        class.map_or(Value::External, |class| Value::Instance(class, self.bind_in_order(class, arguments)))
    }

    fn apply(&mut self, generic: Expr<'a>, arguments: List) -> Value<'a> {
        let file = generic.file;
        // An alias is gone once it is evaluated, and its parameters with it.
        let alias = self.alias(generic);
        self.eval(generic).map(|value| {
            let (scope, is_type) = match (value, alias) {
                (Value::Type(_), Some(alias)) => (alias, true),
                (Value::Type(instance), None) => match **instance {
                    Value::Instance(scope, _) => (scope, true),
                    _ => return value.clone(),
                },
                (Value::Function(scope, _), _) => (*scope, false),
                (Value::External, _) if self.is_type_position(generic) => return Value::External,
                _ => return self.subscript(file, value, arguments),
            };
            let types = self.eval_all(file, arguments).iter().map(Value::instance).collect();
            let bindings = self.bind_in_order(scope, types);
            if is_type && alias.is_none() { Value::Instance(scope, bindings).type_of() } else { value.with(&bindings) }
        })
    }

    fn is_type_position(&self, expr: Expr<'a>) -> bool {
        matches!(expr.get(), facts::Expr::Name(site) | facts::Expr::Member(_, site) if site.usage != Usage::Value)
    }

    fn alias(&mut self, expr: Expr<'a>) -> Option<Scope<'a>> {
        let (facts::Expr::Name(site) | facts::Expr::Member(_, site)) = expr.get() else { return None };
        let symbol = site.usage.is_type().then(|| self.meanings(expr, site.usage))?.first()?.symbol()?;
        symbol.body().filter(|_| symbol.kind() == Some(Kind::Alias))
    }

    pub(crate) fn bind_in_order(&mut self, generic: Scope<'a>, arguments: Vec<Value<'a>>) -> Bindings<'a> {
        let parameters = self.type_parameters(generic);
        parameters.into_iter().map(Some).zip(arguments).filter(|(_, value)| value.is_known()).collect()
    }

    pub(crate) fn type_parameters(&mut self, generic: Scope<'a>) -> Vec<Symbol<'a>> {
        let (file, it) = (generic.file, generic.get());
        let mut parameters: Vec<_> = it.type_parameters.iter().map(|&id| file.at(id)).collect();
        // Python's `class Stack(Generic[T])`.
        if parameters.is_empty() && it.kind == ScopeKind::Type {
            for &base in &it.values {
                let facts::Expr::Apply(_, arguments) = file.facts()[base] else { continue };
                for argument in self.eval_all(file, arguments) {
                    match argument.instance() {
                        Value::Parameter(parameter) if !parameters.contains(&parameter) => parameters.push(parameter),
                        _ => {}
                    }
                }
            }
        }
        parameters
    }

    fn subscript(&mut self, file: File<'a>, whole: &Value<'a>, arguments: List) -> Value<'a> {
        let key = file.facts()[arguments].first().map(|&id| file.facts()[id]);
        let Some(facts::Expr::Builtin(name, _)) = key else { return self.call_method(file, whole, SUBSCRIPT) };
        let key = &file.facts()[name];
        match (key.parse(), whole) {
            (Ok(position), Value::Tuple(_)) => self.item(file, whole, position),
            _ if key == "slice" => whole.clone(),
            _ => self.call_method(file, whole, SUBSCRIPT),
        }
    }

    pub(crate) fn item(&mut self, file: File<'a>, whole: &Value<'a>, position: usize) -> Value<'a> {
        match whole {
            Value::Tuple(items) => items.get(position).cloned().unwrap_or_default(),
            Value::This(_) => self.concrete(file, whole).map(|whole| self.item(file, whole, position)),
            Value::Instance(scope, bindings) if position < scope.get().parameters.len() => {
                self.declared(scope.file, scope.get().parameters[position]).with(bindings)
            }
            _ => self.call_method(file, whole, SUBSCRIPT),
        }
    }

    /// A variant or a subtype takes its type arguments from the value.
    fn matched(&mut self, value: Expr<'a>, ty: Expr<'a>) -> Value<'a> {
        let (file, whole) = (value.file, self.eval(value));
        let whole = self.concrete(file, &whole);
        self.eval(ty).instance().map(|instance| {
            let (Value::Instance(scope, own), [Value::Instance(general, known), ..]) = (instance, whole.alternatives())
            else {
                return instance.clone();
            };
            let open = Value::Instance(*scope, self.open_bindings(*scope));
            let as_general = Value::Instance(*general, self.upcast(file, &open, *general).unwrap_or_default());
            Value::Instance(*scope, own.and(&self.solve(file, &as_general, &whole)).and(known))
        })
    }

    fn unmatched(&mut self, value: Expr<'a>, ty: Expr<'a>) -> Value<'a> {
        let excluded = self.eval(ty).instance();
        self.eval(value).map(|one| {
            let mut is_of = |ty: &Value<'a>| matches!(ty, Value::Instance(scope, _) if self.upcast(value.file, one, *scope).is_some());
            if excluded.alternatives().iter().any(&mut is_of) { Value::Unknown } else { one.clone() }
        })
    }

    /// Each type parameter stands for itself.
    pub(crate) fn open_bindings(&mut self, generic: Scope<'a>) -> Bindings<'a> {
        self.type_parameters(generic).into_iter().map(|it| (Some(it), Value::Parameter(it))).collect()
    }
}

/// The type whose instance `this` is in a scope.
fn owner_of_this(scope: Scope<'_>) -> Option<Scope<'_>> {
    for inner in scope.outward() {
        let (it, parent) = (inner.get(), inner.parent());
        let is_unbound = it.kind == ScopeKind::Function && it.marks.contains(Marks::UNBOUND);
        match it.kind {
            ScopeKind::Type | ScopeKind::Extension => return Some(inner),
            _ if is_unbound => return parent.filter(|parent| parent.get().kind.has_members()),
            _ => {}
        }
    }
    None
}
