//! What a parameter without a declared type is given: by the type that a lambda's context asks for, or else by the calls.

use hilt_syntax::facts::{self, ExprId, Kind, Usage};
use rustc_hash::FxHashMap;

use crate::{
    handles::{Expr, File, Scope},
    resolver::Resolver,
    value::Value,
};

const MAX_CALLS: usize = 8;

/// The calls in a file, by the name that they call.
pub(crate) type CallsByName<'a> = FxHashMap<&'a str, Vec<Expr<'a>>>;

impl<'a> Resolver<'a> {
    pub(crate) fn passed(&mut self, function: Scope<'a>, position: usize) -> Value<'a> {
        let file = function.file;
        let Some(expected) = function.get().expected else {
            let injected =
                parameter_name(function, position).and_then(|name| (file.dialect.injected)(self, function, name));
            return injected.unwrap_or_else(|| self.passed_by_calls(function, position));
        };
        self.eval(file.at(expected)).map(|expected| match self.as_function(file, expected) {
            Value::Function(scope, bindings) => self.parameter(scope, position).with(&bindings),
            _ => Value::Unknown,
        })
    }

    /// Only in the file that is being resolved: other files depend on a function's text, and not on its callers'.
    fn passed_by_calls(&mut self, function: Scope<'a>, position: usize) -> Value<'a> {
        let file = function.file;
        let is_constructor = function.symbol().is_some_and(|it| it.kind() == Some(Kind::Constructor));
        let named = if is_constructor { function.parent() } else { Some(function) };
        let Some(symbol) = named.and_then(Scope::symbol).filter(|_| self.is_subject(file)) else {
            return Value::Unknown;
        };
        let calls = self.calls_by_name.get_or_insert_with(|| calls_by_name(file)).get(symbol.name());
        let calls: Vec<Expr<'a>> = calls.into_iter().flatten().take(MAX_CALLS).copied().collect();
        Value::either(calls.into_iter().map(|call| {
            let facts::Expr::Call { callee, arguments, .. } = call.get() else { return Value::Unknown };
            let is_ours = self.meanings(file.at(callee), Usage::Value).iter().any(|it| it.symbol() == Some(symbol));
            let argument = file.facts()[arguments].get(position).filter(|_| is_ours);
            argument.map_or(Value::Unknown, |&argument| self.eval(file.at(argument)))
        }))
    }
}

fn parameter_name(function: Scope<'_>, position: usize) -> Option<&str> {
    let (facts, wanted) = (function.file.facts(), facts::Expr::Parameter(function.id, position as u32));
    let mut symbols = facts.symbols_in(function.id).iter().map(|&id| function.file.at(id));
    symbols.find(|it| it.get().value.is_some_and(|value| facts[value] == wanted)).map(|it| it.name())
}

fn calls_by_name(file: File<'_>) -> CallsByName<'_> {
    let mut calls = CallsByName::default();
    for (id, expr) in (0..).map(ExprId).zip(&file.facts().exprs) {
        if let facts::Expr::Call { callee, .. } = expr
            && let Some(name) = file.facts().last_name(*callee)
        {
            calls.entry(name).or_default().push(file.at(id));
        }
    }
    calls
}
