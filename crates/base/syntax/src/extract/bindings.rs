//! Records the statements that give a value to a pattern: variables, fields, parameters and imports.
//!
//! An import is taken as a pattern over a module, so `use a::{b, c as d}` and `const {b, c: d} = a` are one case.

use std::ops::Range;

use super::{Extractor, MAX_DEPTH, roles::Match};
use crate::{
    facts::{Binding, Expr, ExprId, Kind, Marks, ScopeId, ScopeKind, Site, Usage},
    query::{
        Capture, NodeId,
        vocabulary::{Expression, Part, Statement, Target},
    },
};

/// What all names of one statement share.
struct Context<'a> {
    statement: Match<'a, Statement>,
    binding: Binding,
    scope: ScopeId,
    visible: Range<u32>,
}

#[derive(Clone, Copy, Default)]
struct Given {
    ty: Option<ExprId>,
    value: Option<ExprId>,
}

impl<'a> Extractor<'a> {
    pub(super) fn bindings(&mut self, binding: Binding, statement: Match<'a, Statement>) {
        let around = self.scope_around[statement.node as usize];
        let marks = self.marks(statement.node);
        let hoisted = self.nearest(around, |kind| kind != ScopeKind::Block).filter(|_| marks.contains(Marks::HOISTED));
        let context =
            Context { statement, binding, scope: hoisted.unwrap_or(around), visible: self.visible(statement) };
        let mut given = self.given(&context);
        if binding == Binding::Parameter {
            given = self.parameter(&context, given, marks);
        }
        for pattern in statement.all(Part::Pattern) {
            let given = if pattern.label.through.is_empty() { given } else { self.given_through(given, pattern) };
            self.bind(pattern.node, given, &context);
        }
        if let (Some(name), None) = (statement.given_name, statement.part(Part::Pattern)) {
            self.bind_name(name, statement.node, given, &context);
        }
    }

    fn visible(&self, statement: Match<'a, Statement>) -> Range<u32> {
        if let Some(within) = statement.part(Part::Within) {
            return self.tree.bytes(within);
        }
        match statement.role {
            Statement::Narrowing | Statement::Exclusion => {
                self.tree.bytes(statement.node).end..self.branch_end(statement.node)
            }
            _ => statement.parts().map(|part| self.tree.bytes(part).end).max().unwrap_or(0)..u32::MAX,
        }
    }

    fn given(&mut self, context: &Context<'a>) -> Given {
        let statement = context.statement;
        let ty = statement.first(Part::Type).map(|ty| self.part(ty, Usage::Type));
        let value = match statement.part(Part::From) {
            Some(path) => Some(self.module(path)),
            None => self.joined(statement, Part::Value, context.usage()),
        };
        match (ty, value) {
            (Some(ty), Some(value)) if statement.role == Statement::Exclusion => {
                return Given { ty: None, value: Some(self.push(Expr::Unmatched { value, ty })) };
            }
            (Some(ty), Some(value)) => self.expect(value, |extractor| extractor.instance(ty)),
            (None, Some(value)) => self.expect_of_field(value, context),
            _ => {}
        }
        Given { ty, value }
    }

    fn expect_of_field(&mut self, value: ExprId, context: &Context<'a>) {
        let record = &self.facts[context.scope];
        let expected = record.expected.filter(|_| record.kind == ScopeKind::Record);
        if let Some((record, key)) = expected.zip(context.statement.part(Part::Pattern)) {
            self.expect(value, |extractor| {
                let site = extractor.implied_site(extractor.tree.text(key), key, Usage::Value);
                extractor.push(Expr::Member(record, site))
            });
        }
    }

    fn parameter(&mut self, context: &Context<'a>, given: Given, marks: Marks) -> Given {
        let scope = context.scope;
        let function = &self.facts[scope];
        let is_method = function.parent.is_some_and(|parent| self.facts[parent].kind.has_members());
        if marks.contains(Marks::RECEIVER)
            && (given.ty.is_some() || is_method && !function.marks.contains(Marks::STATIC))
        {
            let is_classwide = function.marks.contains(Marks::CLASSWIDE);
            self.drafts[scope.0 as usize].receiver = context.statement.part(Part::Pattern).map(|it| self.tree.text(it));
            let this = self.push(Expr::This(scope));
            let value = if is_classwide { self.push(Expr::TypeOf(this)) } else { this };
            return Given { value: Some(value), ..given };
        }
        let position = function.parameters.len() as u32;
        let is_required = given.value.is_none() && !marks.intersects(Marks::OPTIONAL | Marks::VARIADIC);
        let function = &mut self.facts[scope];
        // Go writes `a, b int`.
        for _ in 0..context.statement.all(Part::Pattern).count().max(1) {
            function.parameters.push(given.ty);
            function.required_parameters += u32::from(is_required);
        }
        function.marks |= marks & Marks::VARIADIC;
        if given.ty.is_some() || marks.contains(Marks::VARIADIC) {
            return given;
        }
        let passed = self.push(Expr::Parameter(scope, position));
        let value = given.value.map_or(passed, |default| self.push(Expr::Otherwise(passed, default)));
        Given { ty: None, value: Some(value) }
    }

    fn bind(&mut self, node: NodeId, given: Given, context: &Context<'a>) {
        let Some(target) = self.roles.target(node).filter(|_| self.depth < MAX_DEPTH) else { return };
        self.depth += 1;
        match target.role {
            Target::Name => {
                // The name that a test narrows is also a use of it.
                if context.binding == Binding::Narrowing {
                    self.expr(node, Usage::Value);
                }
                let text = self.take_text(target.name());
                self.bind_name(target.given_name.unwrap_or(text), target.name(), given, context);
            }
            Target::Member => self.bind_member(target, given, context),
            Target::Tuple | Target::Same => self.bind_parts(target, given, context),
            Target::All => {
                let root = self.value_of(given);
                let value = self.path(&target.nodes(Part::Key), root, Usage::Qualifier);
                self.facts[context.scope].wildcards.push((value, context.binding));
                self.global_text.push(self.tree.text(context.statement.node));
            }
            Target::Attribute => self.bind_attribute(target, given, context),
        }
        self.depth -= 1;
    }

    fn bind_member(&mut self, target: Match<'a, Target>, given: Given, context: &Context<'a>) {
        let keys = Some(target.nodes(Part::Key)).filter(|keys| !keys.is_empty()).unwrap_or_else(|| vec![target.node]);
        let (root, key) = (self.value_of(given), keys[keys.len() - 1]);
        let value = match target.given_name.zip(root) {
            Some((name, root)) => {
                let site = self.implied_site(name, key, context.usage());
                let line = self.line(site.byte);
                self.push(Expr::Member(root, Site { line, ..site }))
            }
            None => self.path(&keys, root, context.usage()),
        };
        let given = Given { ty: None, value: Some(value) };
        let inside = self.tree.subtree(target.node);
        // One match can make several nodes targets, and then they all have its parts.
        let patterns = || target.all(Part::Pattern).filter(|pattern| inside.contains(&pattern.node));
        if patterns().next().is_none() || patterns().any(|pattern| pattern.node == target.node) {
            let last = self.steps(key).pop().unwrap_or(key);
            let text = self.take_text(last);
            self.bind_name(text, last, given, context);
        }
        patterns().filter(|it| it.node != target.node).for_each(|pattern| self.bind(pattern.node, given, context));
    }

    fn bind_parts(&mut self, target: Match<'a, Target>, mut given: Given, context: &Context<'a>) {
        if let Some(ty) = target.first(Part::Type) {
            let (ty, value) = (self.part(ty, Usage::Type), self.value_of(given).unwrap_or_default());
            given = Given { ty: None, value: Some(self.push(Expr::Matched { value, ty })) };
        }
        let commas = target.nodes(Part::Key);
        for (position, pattern) in (0..).zip(target.all(Part::Pattern).filter(|pattern| pattern.node > target.node)) {
            let commas = commas.partition_point(|&comma| comma < pattern.node) as u32;
            let (mut given, position) = (given, commas.max(position));
            if target.role == Target::Tuple {
                given = Given { ty: None, value: self.value_of(given).map(|it| self.push(Expr::Item(it, position))) };
            }
            if !pattern.label.through.is_empty() {
                given = self.given_through(given, pattern);
            }
            self.bind(pattern.node, given, context);
        }
    }

    fn bind_attribute(&mut self, target: Match<'a, Target>, given: Given, context: &Context<'a>) {
        let object = target.part(Part::Object);
        let is_this = object.is_none_or(|it| self.roles.expression(it).is_some_and(|it| it.role == Expression::This));
        let text = object.map(|object| self.tree.text(object));
        let method = self.facts.outward(context.scope).find(|&scope| match self.facts[scope].parent {
            Some(parent) if is_this => self.facts[parent].kind.has_members(),
            _ => self.drafts[scope.0 as usize].receiver == text,
        });
        if let Some(scope) = method.and_then(|method| self.facts[method].parent) {
            let text = self.take_text(target.name());
            self.add_binding(text, target.name(), given, &Context { scope, visible: 0..u32::MAX, ..*context });
        }
    }

    fn bind_name(&mut self, text: &'a str, node: NodeId, given: Given, context: &Context<'a>) {
        if context.statement.role == Statement::Assignment {
            let name = self.intern(text);
            let first = self.facts.outward(context.scope).find_map(|scope| self.first_symbols.get(&(scope, name)));
            let Some(declared) = first.map(|&id| &self.facts[id]) else { return };
            if declared.ty.is_none() && declared.value.is_none_or(|value| self.facts[value] == Expr::Nothing) {
                let (scope, visible) = (declared.scope, context.visible.clone());
                self.add_binding(text, node, given, &Context { scope, visible, ..*context });
            }
            return;
        }
        let is_property = self.roles.marks(context.statement.node).contains(Marks::PROPERTY);
        let class = self.nearest(context.scope, |kind| kind == ScopeKind::Type).filter(|_| is_property);
        if class != Some(context.scope) {
            self.add_binding(text, node, given, context);
        }
        if let Some(scope) = class {
            let binding = Binding::Defined(Kind::Variable);
            self.add_binding(text, node, given, &Context { binding, scope, visible: 0..u32::MAX, ..*context });
        }
    }

    fn add_binding(&mut self, text: &'a str, node: NodeId, given: Given, context: &Context<'a>) {
        let literal = given.value.and_then(|value| self.literal(value));
        let lambda = literal.filter(|&scope| self.facts[scope].kind == ScopeKind::Function);
        let binding = match (context.binding, self.facts[context.scope].kind.has_members(), lambda) {
            (Binding::Defined(_), true, Some(_)) => Binding::Defined(Kind::Method),
            (Binding::Defined(_), true, None) => Binding::Defined(Kind::Field),
            (Binding::Defined(_) | Binding::Export, false, Some(_)) => Binding::Defined(Kind::Function),
            (other, ..) => other,
        };
        let id = self.push_symbol(binding, text, context.statement.node, node, context.scope);
        let symbol = &mut self.facts[id];
        (symbol.ty, symbol.value, symbol.visible) = (given.ty, given.value, context.visible.clone());
        if context.statement.role == Statement::Assignment {
            symbol.certain_until = 0;
        }
        if let Some(scope) = literal {
            self.facts[scope].symbol.get_or_insert(id);
            self.origins[id.0 as usize].body_start = lambda.map(|scope| self.facts[scope].body_start);
        }
    }

    fn value_of(&mut self, given: Given) -> Option<ExprId> {
        given.ty.map(|ty| self.instance(ty)).or(given.value)
    }

    fn given_through(&mut self, given: Given, pattern: Capture<'a>) -> Given {
        Given { ty: None, value: self.value_of(given).map(|value| self.through(value, pattern)) }
    }
}

impl Context<'_> {
    fn usage(&self) -> Usage {
        if matches!(self.binding, Binding::Import | Binding::Export) { Usage::Import } else { Usage::Value }
    }
}
