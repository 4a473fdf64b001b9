//! Records expressions and types. Each node is recorded once, with the usage that its context gives it.

use super::{Extractor, MAX_DEPTH, roles::Match};
use crate::{
    facts::{Expr, ExprId, List, ScopeId, Usage},
    query::{
        Capture, NodeId,
        vocabulary::{Expression, Part},
    },
};

/// The first few items of a literal tell its type.
const SAMPLED_ITEMS: usize = 4;

impl<'a> Extractor<'a> {
    pub(super) fn expr(&mut self, node: NodeId, usage: Usage) -> ExprId {
        if let Some(known) = self.lowered[node as usize] {
            return known;
        }
        let Some(expression) = self.roles.expression(node).filter(|_| self.depth < MAX_DEPTH) else {
            return ExprId::UNKNOWN;
        };
        // No query can make a node a part of itself.
        self.lowered[node as usize] = Some(ExprId::UNKNOWN);
        self.depth += 1;
        let id = self.lower(expression, usage);
        self.depth -= 1;
        self.lowered[node as usize] = Some(id);
        id
    }

    fn lower(&mut self, it: Match<'a, Expression>, usage: Usage) -> ExprId {
        let scope = self.scope_around[it.node as usize];
        let inner_usage = if usage.is_type() { Usage::Type } else { Usage::Value };
        let expr = match it.role {
            Expression::TypeName if usage == Usage::Value => self.reference(it, Usage::Type),
            Expression::Path => return self.path(&it.path(), None, usage),
            Expression::Name | Expression::TypeName | Expression::Member => self.reference(it, usage),
            Expression::Module => return self.module(it.name()),
            Expression::Call => return self.call(it),
            Expression::Apply => {
                // In `handlers[key]()` it is not `handlers` that is called.
                let usage = if matches!(usage, Usage::Callee(_)) && it.first(Part::Argument).is_some() {
                    Usage::Value
                } else {
                    usage
                };
                let object = self.joined(it, Part::Object, usage).unwrap_or_default();
                let mut arguments = self.parts(it, Part::Argument, inner_usage);
                arguments.extend(self.parts(it, Part::TypeArgument, Usage::Type));
                Expr::Apply(object, self.list(&arguments))
            }
            Expression::Builtin => self.builtin(it, inner_usage),
            Expression::Instance => self.cast(it),
            Expression::TypeOf => Expr::TypeOf(self.single(it, Part::Value, Usage::Value)),
            Expression::Same => return self.same(it, usage),
            Expression::Tuple => Expr::Tuple(self.part_list(it, Part::Value, inner_usage)),
            Expression::Lambda | Expression::Record => {
                let opened = self.scope_opened[&it.node];
                self.header(it, opened);
                Expr::Literal(opened)
            }
            Expression::This => Expr::This(scope),
            Expression::ThisType => Expr::TypeOf(self.push(Expr::This(scope))),
            Expression::Super => Expr::Super(scope),
            Expression::Nothing => Expr::Nothing,
            Expression::Quoted | Expression::Unknown | Expression::None => Expr::Unknown,
        };
        if matches!(it.role, Expression::This | Expression::ThisType | Expression::Super | Expression::Unknown) {
            self.take_text(it.node);
        }
        self.push(expr)
    }

    fn reference(&mut self, it: Match<'a, Expression>, usage: Usage) -> Expr {
        let object = self.joined(it, Part::Object, if usage.is_type() { Usage::Qualifier } else { Usage::Value });
        let object = object.or((it.role == Expression::Member).then_some(ExprId::UNKNOWN));
        let mut site = self.site(it.name(), usage);
        site.name = it.given_name.map_or(site.name, |name| self.intern(name));
        object.map_or(Expr::Name(site), |object| Expr::Member(object, site))
    }

    pub(super) fn module(&mut self, path: NodeId) -> ExprId {
        let site = self.site(path, Usage::Import);
        self.push(Expr::Module(site))
    }

    fn call(&mut self, call: Match<'a, Expression>) -> ExprId {
        let usage = Usage::Callee(call.all(Part::Argument).count().min(u8::MAX.into()) as u8);
        let callee = match call.first(Part::Callee) {
            Some(callee) => self.part(callee, usage),
            None => {
                let callee = self.reference(call, usage);
                self.push(callee)
            }
        };
        let passed = self.parts(call, Part::Argument, Usage::Value);
        let (arguments, type_arguments) = (self.list(&passed), self.part_list(call, Part::TypeArgument, Usage::Type));
        let id = self.push(Expr::Call { callee, arguments, type_arguments });
        for (position, argument) in (0..).zip(passed) {
            self.expect(argument, |extractor| extractor.push(Expr::Expected(id, position)));
        }
        id
    }

    fn same(&mut self, it: Match<'a, Expression>, usage: Usage) -> ExprId {
        // Of `(a ? f : g)()`, neither is surely called.
        let is_choice = matches!(usage, Usage::Callee(_)) && it.all(Part::Value).nth(1).is_some();
        let values = self.parts(it, Part::Value, if is_choice { Usage::Value } else { usage });
        let value = self.either(&values);
        if let Some(place) = it.first(Part::Object) {
            self.expect(value, |extractor| extractor.part(place, Usage::Value));
        }
        value
    }

    fn cast(&mut self, it: Match<'a, Expression>) -> Expr {
        let instance = Expr::Instance(self.single(it, Part::Type, Usage::Type));
        let Some(value) = it.first(Part::Value) else { return instance };
        let (instance, value) = (self.push(instance), self.part(value, Usage::Value));
        self.expect(value, |_| instance);
        Expr::Otherwise(instance, value)
    }

    fn builtin(&mut self, it: Match<'a, Expression>, usage: Usage) -> Expr {
        let mut arguments = self.parts(it, Part::Argument, usage);
        let items: Vec<ExprId> = it.all(Part::Value).take(SAMPLED_ITEMS).map(|item| self.part(item, usage)).collect();
        if !items.is_empty() {
            arguments.push(self.either(&items));
        }
        let name = it.given_name.unwrap_or_else(|| self.take_text(it.name()));
        Expr::Builtin(self.intern(name), self.list(&arguments))
    }

    pub(super) fn part(&mut self, capture: Capture<'a>, usage: Usage) -> ExprId {
        let usage = if capture.label.through.is_empty() || usage.is_type() { usage } else { Usage::Value };
        let value = self.expr(capture.node, usage);
        self.through(value, capture)
    }

    pub(super) fn through(&mut self, mut value: ExprId, capture: Capture<'a>) -> ExprId {
        for step in &capture.label.through {
            let required = step.trim_end_matches('?');
            let name = required.trim_end_matches("()");
            let site =
                self.implied_site(name, capture.node, if name == required { Usage::Value } else { Usage::Callee(0) });
            let mut next = self.push(Expr::Member(value, site));
            if name != required {
                next =
                    self.push(Expr::Call { callee: next, arguments: List::default(), type_arguments: List::default() });
            }
            value = if required == *step { next } else { self.push(Expr::Otherwise(next, value)) };
        }
        value
    }

    fn single(&mut self, it: Match<'a, Expression>, part: Part, usage: Usage) -> ExprId {
        it.first(part).map_or(ExprId::UNKNOWN, |capture| self.part(capture, usage))
    }

    pub(super) fn parts<Role>(&mut self, it: Match<'a, Role>, part: Part, usage: Usage) -> Vec<ExprId> {
        it.all(part).map(|capture| self.part(capture, usage)).collect()
    }

    fn part_list(&mut self, it: Match<'a, Expression>, part: Part, usage: Usage) -> List {
        let items = self.parts(it, part, usage);
        self.list(&items)
    }

    pub(super) fn either(&mut self, values: &[ExprId]) -> ExprId {
        match values {
            [] => ExprId::UNKNOWN,
            [only] => *only,
            _ => {
                let values = self.list(values);
                self.push(Expr::Either(values))
            }
        }
    }

    pub(super) fn instance(&mut self, ty: ExprId) -> ExprId {
        self.push(Expr::Instance(ty))
    }

    /// The scope of the lambda or the record that the value is.
    pub(super) fn literal(&self, value: ExprId) -> Option<ScopeId> {
        match self.facts[value] {
            Expr::Literal(scope) => Some(scope),
            Expr::Otherwise(_, inner) => self.literal(inner),
            _ => None,
        }
    }

    /// Tells a lambda or a record what type its context asks for, from which its parameters get theirs.
    pub(super) fn expect(&mut self, value: ExprId, ty: impl FnOnce(&mut Self) -> ExprId) {
        if let Some(scope) = self.literal(value) {
            self.facts[scope].expected = Some(ty(self));
        }
    }
}
