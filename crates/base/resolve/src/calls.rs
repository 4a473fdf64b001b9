//! Calls: which overload is meant, what it returns, and what the parameters of a lambda that is passed to it are.

use hilt_syntax::facts::{self, Binding, ExprId, Kind, Marks, ScopeKind, Usage};

use crate::{
    names::{Meaning, Meanings, prefer},
    resolver::{Expr, File, Resolver, Scope, Symbol},
    value::{Bindings, Value},
};

/// The member that makes an instance callable, in every language.
pub(crate) const CALL: &str = "__call__";

#[derive(Clone, Copy)]
struct Arguments<'a> {
    file: File<'a>,
    values: &'a [ExprId],
    types: &'a [ExprId],
}

/// A way to call a value.
struct Signature<'a> {
    /// Has the parameters.
    scope: Scope<'a>,
    bindings: Bindings<'a>,
    /// If it is a constructor's.
    made: Option<Value<'a>>,
}

type Solved<'a> = Vec<(Symbol<'a>, Value<'a>)>;

impl<'a> Resolver<'a> {
    pub(crate) fn call_result(&mut self, call: Expr<'a>) -> Value<'a> {
        let Some((_, arguments)) = parts(call) else { return Value::Unknown };
        self.callee_value(call).map(|callee| self.call(callee, arguments))
    }

    pub(crate) fn call_method(&mut self, file: File<'a>, receiver: &Value<'a>, name: &'a str) -> Value<'a> {
        let methods = self.member(file, receiver, name, Usage::Callee(0));
        let methods = Value::either(methods.iter().map(|method| self.value(method)));
        methods.map(|method| self.call(method, Arguments { file, values: &[], types: &[] }))
    }

    /// What the name that is called means, with the overloads that the arguments rule out left out.
    pub(crate) fn callees(&mut self, call: Expr<'a>, name: Expr<'a>) -> Meanings<'a> {
        let Some((_, arguments)) = parts(call) else { return Meanings::new() };
        let mut found = self.meanings(name, Usage::Callee(arguments.values.len().min(u8::MAX.into()) as u8));
        // What CommonJS exports as a whole.
        if let [Meaning::Value(module @ Value::Module(_))] = found.as_slice() {
            found = self.member(call.file, &module.clone(), "default", Usage::Value);
        }
        let is_overload = |it: &Meaning<'a>| it.symbol().is_some_and(|it| it.get().marks.contains(Marks::OVERLOAD));
        if found.len() > 1 && (call.file.dialect.has_overloads || found.iter().any(is_overload)) {
            prefer(&mut found, is_overload);
            let best = found.iter().map(|it| self.fitness(it, arguments)).max();
            found.retain(|it| Some(self.fitness(it, arguments)) == best);
            // Signatures of one function are tried in order.
            let mut seen = Vec::new();
            found.retain(|it| {
                !is_overload(it)
                    || it.symbol().map(|it| (it.file, it.get().id)).is_some_and(|key| {
                        !seen.contains(&key) && {
                            seen.push(key);
                            true
                        }
                    })
            });
        }
        found
    }

    /// How well the arguments suit the parameters. It only compares overloads.
    fn fitness(&mut self, callee: &Meaning<'a>, arguments: Arguments<'a>) -> i32 {
        let Some(function) = callee.symbol().and_then(Symbol::body) else { return 0 };
        let mut fitness = -i32::from(function.get().marks.contains(Marks::VARIADIC));
        for (&ty, &argument) in function.get().parameters.iter().zip(arguments.values) {
            let (wanted, given) = (self.declared(function.file, ty), self.eval(arguments.file.at(argument)));
            let given = self.concrete(arguments.file, &given);
            let suits = wanted.alternatives().iter().map(|wanted| match (wanted, &given) {
                (Value::Instance(wanted, _), Value::Instance(given, _)) if wanted == given => 4,
                (Value::Instance(wanted, _), Value::Instance(..)) if wanted.get().kind == ScopeKind::Record => 0,
                (Value::Instance(wanted, _), Value::Instance(..)) => {
                    if self.upcast(arguments.file, &given, *wanted).is_some() { 2 } else { -8 }
                }
                (Value::Function(..), Value::Function(..)) => 2,
                (Value::Function(..), Value::Instance(..)) => -8,
                _ => 0,
            });
            fitness += suits.max().unwrap_or(0);
        }
        fitness
    }

    fn callee_value(&mut self, call: Expr<'a>) -> Value<'a> {
        let Some((callee, _)) = parts(call) else { return Value::Unknown };
        match callee.get() {
            facts::Expr::Name(_) | facts::Expr::Member(..) => {
                let callees = self.callees(call, callee);
                Value::either(callees.iter().map(|callee| match callee {
                    // In Python and TypeScript it is the getter's value that is called.
                    Meaning::Symbol { symbol, bindings, .. }
                        if call.file.dialect.has_implicit_this && symbol.get().marks.contains(Marks::GETTER) =>
                    {
                        symbol.body().map_or(Value::Unknown, |body| Value::Function(body, bindings.clone()))
                    }
                    _ => self.value(callee),
                }))
            }
            _ => self.eval(callee),
        }
    }

    fn call(&mut self, callee: &Value<'a>, arguments: Arguments<'a>) -> Value<'a> {
        let Some(signature) = self.signature(arguments.file, callee) else {
            // What an outside class makes is outside too, but an outside function may return anything.
            return if let Value::Type(instance) = callee { (**instance).clone() } else { Value::Unknown };
        };
        let result = signature.made.clone().unwrap_or_else(|| self.result(signature.scope));
        let bindings = if result.is_open() { self.infer(&signature, arguments, None) } else { signature.bindings };
        result.with(&bindings)
    }

    fn signature(&mut self, file: File<'a>, callee: &Value<'a>) -> Option<Signature<'a>> {
        match callee {
            Value::Function(scope, bindings) => {
                Some(Signature { scope: *scope, bindings: bindings.clone(), made: None })
            }
            Value::Type(instance) => match &**instance {
                Value::Instance(class, bindings) => Some(self.constructor(*class, bindings)),
                _ => None,
            },
            Value::Unknown | Value::External | Value::Module(_) | Value::Package(_) => None,
            _ => self.bounded(|resolver| {
                let mut callables = resolver.concrete(file, callee).alternatives().to_vec();
                callables.retain(|it| matches!(it, Value::Function(..)));
                let members = resolver.member(file, callee, CALL, Usage::Value);
                callables.extend(members.iter().map(|member| resolver.value(member)));
                callables.iter().find_map(|callable| resolver.signature(file, callable))
            }),
        }
    }

    fn constructor(&mut self, class: Scope<'a>, bindings: &Bindings<'a>) -> Signature<'a> {
        let is_variant = class.symbol().is_some_and(|it| it.get().binding == Binding::Defined(Kind::Variant));
        let made = class.parent().filter(|_| is_variant).unwrap_or(class);
        let open = self.open_bindings(made);
        let names = [class.file.dialect.constructor.or(class.name())].into_iter().flatten();
        let constructors: Vec<_> =
            names.flat_map(|name| self.named(class, name)).map(|&id| class.file.at(id)).collect();
        let scope = constructors.into_iter().find_map(Symbol::body).filter(|_| class.get().parameters.is_empty());
        Signature { scope: scope.unwrap_or(class), bindings: bindings.clone(), made: Some(Value::Instance(made, open)) }
    }

    /// What the function returns, in terms of its type parameters.
    pub(crate) fn result(&mut self, function: Scope<'a>) -> Value<'a> {
        let (file, it) = (function.file, function.get());
        self.declared(file, it.ty).or_else(|| Value::either(it.values.iter().map(|&value| self.eval(file.at(value)))))
    }

    /// The signature's bindings, with those that the arguments show. A lambda that is still `pending` shows none,
    /// and neither do the lambdas after it.
    fn infer(&mut self, signature: &Signature<'a>, arguments: Arguments<'a>, pending: Option<usize>) -> Bindings<'a> {
        let (file, function) = (arguments.file, signature.scope);
        let explicit = arguments.types.iter().map(|&ty| self.declared(file, Some(ty))).collect();
        let generic = if let Some(Value::Instance(made, _)) = signature.made { made } else { function };
        let known = self.bind_in_order(generic, explicit).and(&signature.bindings);
        let mut solved = Solved::new();
        for (position, &argument) in arguments.values.iter().enumerate() {
            let is_literal = matches!(file.facts()[argument], facts::Expr::Literal(_));
            if !is_literal || pending.is_none_or(|pending| position < pending) {
                let wanted = self.parameter(function, position);
                if wanted.is_open() {
                    let given = self.eval(file.at(argument));
                    self.unify(file, &wanted, &given, &mut solved);
                }
            }
        }
        known.and(&solved.into_iter().map(|(parameter, value)| (Some(parameter), value)).collect())
    }

    pub(crate) fn parameter(&mut self, function: Scope<'a>, position: usize) -> Value<'a> {
        self.declared(function.file, function.get().parameters.get(position).copied().flatten())
    }

    /// The type parameters in `wanted`, as they must be for `given` to be one.
    pub(crate) fn solve(&mut self, file: File<'a>, wanted: &Value<'a>, given: &Value<'a>) -> Bindings<'a> {
        let mut solved = Solved::new();
        self.unify(file, wanted, given, &mut solved);
        solved.into_iter().map(|(parameter, value)| (Some(parameter), value)).collect()
    }

    fn unify(&mut self, file: File<'a>, wanted: &Value<'a>, given: &Value<'a>, solved: &mut Solved<'a>) {
        if !given.is_known() {
            return;
        }
        self.bounded(|resolver| match (wanted, given) {
            (Value::Parameter(parameter), _) if solved.iter().all(|(done, _)| done != parameter) => {
                solved.push((*parameter, given.clone()));
                let bounds = resolver.concrete(file, wanted);
                bounds
                    .alternatives()
                    .iter()
                    .filter(|it| it.is_open())
                    .for_each(|bound| resolver.unify(file, bound, given, solved));
            }
            (Value::Either(choices), _) => {
                // In `T | Promise<T>`, the bare `T` comes last.
                let (bare, shaped): (Vec<_>, Vec<_>) = choices.iter().partition(|it| matches!(it, Value::Parameter(_)));
                shaped.into_iter().chain(bare).for_each(|choice| resolver.unify(file, choice, given, solved));
            }
            (Value::Type(wanted), Value::Type(given)) => resolver.unify(file, wanted, given, solved),
            (Value::Tuple(wanted), Value::Tuple(given)) => {
                wanted.iter().zip(given.iter()).for_each(|(wanted, given)| resolver.unify(file, wanted, given, solved));
            }
            (Value::Instance(..), Value::Function(..)) => {
                let wanted = resolver.as_function(file, wanted);
                resolver.unify(file, &wanted, given, solved);
            }
            (Value::Instance(scope, wanted), _) => {
                let given = resolver.upcast(file, given, *scope).unwrap_or_default();
                for (key, wanted) in wanted.iter() {
                    given.get(*key).into_iter().for_each(|given| resolver.unify(file, wanted, given, solved));
                }
            }
            (Value::Function(scope, bindings), _) => {
                let wanted = resolver.result(*scope).with(bindings);
                if wanted.is_open() {
                    let given = given.map(|it| resolver.call(it, Arguments { file, values: &[], types: &[] }));
                    resolver.unify(file, &wanted, &given, solved);
                }
            }
            _ => {}
        });
    }

    pub(crate) fn expected(&mut self, call: Expr<'a>, position: usize) -> Value<'a> {
        let Some((_, arguments)) = parts(call) else { return Value::Unknown };
        self.callee_value(call).map(|callee| {
            let Some(signature) = self.signature(call.file, callee) else { return Value::Unknown };
            let wanted = self.parameter(signature.scope, position);
            // For `F: Fn(T)` it is the bound that tells what the lambda gets.
            let wanted = self.concrete(call.file, &wanted);
            if wanted.is_open() { wanted.with(&self.infer(&signature, arguments, Some(position))) } else { wanted }
        })
    }

    /// The function that stands for a type of functions, or for an interface with one method to implement.
    pub(crate) fn as_function(&mut self, file: File<'a>, value: &Value<'a>) -> Value<'a> {
        if let Some(Signature { scope, bindings, .. }) = self.signature(file, value) {
            return Value::Function(scope, bindings);
        }
        let Value::Instance(scope, bindings) = value else { return Value::Unknown };
        let members = scope.file.facts().symbols_in(scope.id).iter().map(|&id| scope.file.at(id));
        match members.filter(|it| it.get().marks.contains(Marks::ABSTRACT)).collect::<Vec<_>>()[..] {
            [only] if file.dialect.has_overloads => self.symbol_value(only).with(bindings),
            _ => Value::Unknown,
        }
    }
}

fn parts(call: Expr<'_>) -> Option<(Expr<'_>, Arguments<'_>)> {
    let facts::Expr::Call { callee, arguments, type_arguments } = call.get() else { return None };
    let (file, facts) = (call.file, call.file.facts());
    Some((file.at(callee), Arguments { file, values: &facts[arguments], types: &facts[type_arguments] }))
}
