//! Opens the scopes, and notes the one that each node stands in.

use super::{Extractor, roles::Match};
use crate::{
    facts::{Marks, Scope, ScopeId, ScopeKind, Visibility},
    query::{
        NodeId,
        vocabulary::{Expression, Part, Statement},
    },
};

/// Scopes beyond this depth are merged into the one around them, as every lookup walks outward.
const MAX_NESTING: u32 = 128;

/// What is known of a scope only during extraction.
#[derive(Default)]
pub(super) struct Draft<'a> {
    pub(super) node: NodeId,
    body: Option<NodeId>,
    nesting: u32,
    /// The name of a method's first parameter, in a language that spells it out.
    pub(super) receiver: Option<&'a str>,
    /// From the last label such as `private:`.
    pub(super) visibility: Option<Visibility>,
}

impl Extractor<'_> {
    pub(super) fn open_scopes(&mut self) {
        let (tree, roles) = (self.tree, self.roles);
        let mut scope_inside = vec![ScopeId::FILE; tree.ids().len()];
        for node in tree.ids() {
            let parent = tree.parent(node) as usize;
            let around = scope_inside[parent];
            self.scope_around.push(around);
            let (statement, expression) = (roles.statement(node), roles.expression(node));
            let opened = match (statement.and_then(|it| kind_of(it.role)), expression.map(|it| it.role)) {
                (Some(kind), _) => statement.map(|statement| self.open_definition(kind, statement, around)),
                (_, Some(Expression::Lambda)) => expression.map(|it| self.open(ScopeKind::Function, it, around)),
                (_, Some(Expression::Record)) => expression.map(|it| self.open(ScopeKind::Record, it, around)),
                _ if roles.is_block(node) && self.is_new_block(node, around) => {
                    Some(self.push_scope(ScopeKind::Block, node, around))
                }
                _ => None,
            };
            let inside = opened.filter(|scope| self.drafts[scope.0 as usize].nesting <= MAX_NESTING).unwrap_or(around);
            scope_inside[node as usize] = inside;
            self.scope_opened.extend(opened.map(|scope| (node, scope)));
            if statement.is_some_and(|it| it.role == Statement::Package && it.part(Part::Body).is_none()) {
                scope_inside[parent] = inside;
            }
        }
    }

    /// A definition's body is part of the definition's scope.
    fn is_new_block(&self, node: NodeId, around: ScopeId) -> bool {
        self.drafts[around.0 as usize].body != Some(node)
    }

    fn open_definition(&mut self, kind: ScopeKind, definition: Match<'_, Statement>, around: ScopeId) -> ScopeId {
        let around = match definition.part(Part::Owner).map(|_| kind) {
            Some(ScopeKind::Function) => self.push_scope(ScopeKind::Extension, definition.node, around),
            Some(ScopeKind::Type) => self.push_scope(ScopeKind::Package, definition.node, around),
            _ => around,
        };
        self.open(kind, definition, around)
    }

    fn open<Role>(&mut self, kind: ScopeKind, opener: Match<'_, Role>, around: ScopeId) -> ScopeId {
        let scope = self.push_scope(kind, opener.node, around);
        let body = opener.part(Part::Body);
        self.drafts[scope.0 as usize].body = body;
        self.facts[scope].body_start = self.tree.bytes(body.unwrap_or(opener.node)).start;
        self.facts[scope].marks = self.marks(opener.node);
        scope
    }

    fn push_scope(&mut self, kind: ScopeKind, node: NodeId, parent: ScopeId) -> ScopeId {
        let is_local = self.facts[parent].is_local || matches!(kind, ScopeKind::Function | ScopeKind::Block);
        self.facts.scopes.push(Scope { kind, parent: Some(parent), is_local, ..Scope::default() });
        self.drafts.push(Draft { node, nesting: self.drafts[parent.0 as usize].nesting + 1, ..Draft::default() });
        ScopeId(self.drafts.len() as u32 - 1)
    }

    /// The node, and then the wrappers around it.
    pub(super) fn wrapped(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let wrappers = self.tree.ancestors(node).take_while(|&outer| self.roles.marks(outer).contains(Marks::WRAPPER));
        [node].into_iter().chain(wrappers)
    }

    pub(super) fn marks(&self, node: NodeId) -> Marks {
        self.wrapped(node).map(|one| self.roles.marks(one)).collect()
    }

    pub(super) fn nearest(&self, scope: ScopeId, fits: impl Fn(ScopeKind) -> bool) -> Option<ScopeId> {
        self.facts.outward(scope).find(|&outer| fits(self.facts[outer].kind))
    }
}

fn kind_of(statement: Statement) -> Option<ScopeKind> {
    use Statement::*;
    Some(match statement {
        Function | Constructor | Macro => ScopeKind::Function,
        Class | Interface | Enum | Variant | Alias => ScopeKind::Type,
        Namespace => ScopeKind::Namespace,
        Package => ScopeKind::Package,
        Extension => ScopeKind::Extension,
        _ => return Option::None,
    })
}

impl ScopeKind {
    pub fn has_members(self) -> bool {
        matches!(self, Self::Type | Self::Record | Self::Extension)
    }
}
