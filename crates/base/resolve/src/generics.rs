//! Works out what type parameters stand for, by laying a declared type over the value that is given for it.

use crate::{
    calls::Arguments,
    handles::{File, Symbol},
    resolver::Resolver,
    value::{Bindings, Value},
};

pub(crate) type Solved<'a> = Vec<(Symbol<'a>, Value<'a>)>;

impl<'a> Resolver<'a> {
    /// The type parameters in `wanted`, as they must be for `given` to be one.
    pub(crate) fn solve(&mut self, file: File<'a>, wanted: &Value<'a>, given: &Value<'a>) -> Bindings<'a> {
        let mut solved = Solved::new();
        self.unify(file, wanted, given, &mut solved);
        solved.into_iter().map(|(parameter, value)| (Some(parameter), value)).collect()
    }

    pub(crate) fn unify(&mut self, file: File<'a>, wanted: &Value<'a>, given: &Value<'a>, solved: &mut Solved<'a>) {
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
}
