//! Which of the functions of one name a call means.

use hilt_syntax::facts::{Marks, ScopeKind, Usage};

use crate::{
    calls::{Arguments, parts},
    handles::{Expr, Symbol},
    names::{Meaning, Meanings, prefer},
    resolver::Resolver,
    value::Value,
};

/// What an argument adds to an overload's fitness.
const SAME_TYPE: i32 = 4;
const ACCEPTED: i32 = 2;
const REFUSED: i32 = -8;

impl<'a> Resolver<'a> {
    /// What the name that is called means, without the overloads that the arguments rule out.
    pub(crate) fn callees(&mut self, call: Expr<'a>, name: Expr<'a>) -> Meanings<'a> {
        let Some((_, arguments)) = parts(call) else { return Meanings::new() };
        let mut found = self.meanings(name, Usage::Callee(arguments.values.len().min(u8::MAX.into()) as u8));
        // What CommonJS exports as a whole.
        if let [Meaning::Value(module @ Value::Module(_))] = found.as_slice() {
            found = self.member(call.file, &module.clone(), "default", Usage::Value);
        }
        let has_signatures = found.iter().any(|it| it.is(Marks::OVERLOAD));
        if found.len() > 1 && (call.file.dialect.has_overloads || has_signatures) {
            prefer(&mut found, |it| it.is(Marks::OVERLOAD));
            let best = found.iter().map(|it| self.fitness(it, arguments)).max();
            found.retain(|it| Some(self.fitness(it, arguments)) == best);
            // Of one function's signatures, the first that fits is taken.
            found.dedup_by_key(|it| it.symbol().map(|it| (it.file, it.get().id)));
        }
        found
    }

    /// How well the arguments suit the parameters. It only compares overloads.
    fn fitness(&mut self, callee: &Meaning<'a>, arguments: Arguments<'a>) -> i32 {
        let Some(function) = callee.symbol().and_then(Symbol::body) else { return 0 };
        let mut fitness = -i32::from(function.get().marks.contains(Marks::VARIADIC));
        if !arguments.types.is_empty() && arguments.types.len() != function.get().type_parameters.len() {
            fitness += REFUSED;
        }
        for (&ty, &argument) in function.get().parameters.iter().zip(arguments.values) {
            let (wanted, given) = (self.declared(function.file, ty), self.eval(arguments.file.at(argument)));
            let given = self.concrete(arguments.file, &given);
            let suits = wanted.alternatives().iter().map(|wanted| match (wanted, &given) {
                (Value::Instance(wanted, _), Value::Instance(given, _)) if wanted == given => SAME_TYPE,
                (Value::Instance(wanted, _), _) if wanted.file.id.is_none() && wanted.name() == Some("Object") => 0,
                (Value::Instance(wanted, _), Value::Instance(..)) if wanted.get().kind == ScopeKind::Record => 0,
                (Value::Instance(wanted, _), Value::Instance(..)) => {
                    if self.upcast(arguments.file, &given, *wanted).is_some() { ACCEPTED } else { REFUSED }
                }
                (Value::Function(..), Value::Function(..)) => ACCEPTED,
                (Value::Function(..), Value::Instance(..)) => REFUSED,
                _ => 0,
            });
            fitness += suits.max().unwrap_or(0);
        }
        fitness
    }
}
