//! Calls: what they return, and what they expect of their arguments.

use hilt_syntax::facts::{self, ExprId, Kind, Marks, Usage};

use crate::{
    generics::Solved,
    handles::{Expr, File, Scope, Symbol},
    keys::Label,
    names::Meaning,
    resolver::Resolver,
    value::{Bindings, Value},
};

/// The member that makes an instance callable, in every language.
pub(crate) const CALL: &str = "__call__";

#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    pub(crate) file: File<'a>,
    pub(crate) values: &'a [ExprId],
    pub(crate) types: &'a [ExprId],
}

/// A way to call a value.
struct Signature<'a> {
    /// Has the parameters.
    scope: Scope<'a>,
    bindings: Bindings<'a>,
    /// If it is a constructor's.
    made: Option<Value<'a>>,
}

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

    fn callee_value(&mut self, call: Expr<'a>) -> Value<'a> {
        let Some((callee, _)) = parts(call) else { return Value::Unknown };
        match callee.get() {
            facts::Expr::Name(_) | facts::Expr::Member(..) => {
                let callees = self.callees(call, callee);
                Value::either(callees.iter().map(|callee| match callee {
                    // In Python and TypeScript it is the getter's value that is called.
                    Meaning::Symbol { symbol, bindings, .. }
                        if call.file.dialect.has_implicit_this && symbol.is(Marks::GETTER) =>
                    {
                        symbol.body().map_or(Value::Unknown, |body| Value::Function(body, bindings.clone()))
                    }
                    _ => self.value(callee),
                }))
            }
            _ => self.eval(callee),
        }
    }

    pub(crate) fn call(&mut self, callee: &Value<'a>, arguments: Arguments<'a>) -> Value<'a> {
        let Some(signature) = self.signature(arguments.file, callee) else {
            // What an outside class makes is outside too, but an outside function may return anything.
            return if let Value::Type(instance) = callee { (**instance).clone() } else { Value::Unknown };
        };
        let result = signature.made.clone().unwrap_or_else(|| self.result(signature.scope));
        // A JavaScript function whose prototype has methods stands for its own instances.
        let family = signature.scope.file.dialect.family;
        let name = signature.scope.name().filter(|name| !result.is_known() && name.starts_with(char::is_uppercase));
        if name.is_some_and(|owner| {
            signature.scope.file.dialect.has_prototypes && self.exists(Label::Extends { family, owner })
        }) {
            return callee.clone();
        }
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
        let is_variant = class.symbol().is_some_and(|it| it.kind() == Some(Kind::Variant));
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
        match members.filter(|it| it.is(Marks::ABSTRACT)).collect::<Vec<_>>()[..] {
            [only] if file.dialect.has_overloads => self.symbol_value(only).with(bindings),
            _ => Value::Unknown,
        }
    }
}

pub(crate) fn parts(call: Expr<'_>) -> Option<(Expr<'_>, Arguments<'_>)> {
    let facts::Expr::Call { callee, arguments, type_arguments } = call.get() else { return None };
    let (file, facts) = (call.file, call.file.facts());
    Some((file.at(callee), Arguments { file, values: &facts[arguments], types: &facts[type_arguments] }))
}
