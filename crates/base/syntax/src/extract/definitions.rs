//! Records the statements that define one named thing, most of them with a scope of its own.

use super::{Extractor, Origin, roles::Match};
use crate::{
    facts::{Binding, Expr, ExprId, Kind, Marks, ScopeId, ScopeKind, Site, Symbol, SymbolId, Usage, Visibility},
    query::{
        NodeId,
        vocabulary::{Part, Statement},
    },
};

impl<'a> Extractor<'a> {
    pub(super) fn statement(&mut self, statement: Match<'a, Statement>) {
        let around = self.scope_around[statement.node as usize];
        if self.roles.marks(statement.node).contains(Marks::ONWARD) {
            self.drafts[around.0 as usize].visibility = self.roles.visibility(statement.node);
        }
        match statement.role {
            Statement::Function => self.definition(Kind::Function, statement),
            Statement::Constructor => self.definition(Kind::Constructor, statement),
            Statement::Macro => self.definition(Kind::Macro, statement),
            Statement::Class => self.definition(Kind::Class, statement),
            Statement::Interface => self.definition(Kind::Interface, statement),
            Statement::Enum => self.definition(Kind::Enum, statement),
            Statement::Variant => self.definition(Kind::Variant, statement),
            Statement::Alias => self.definition(Kind::Alias, statement),
            Statement::Namespace | Statement::Package => self.definition(Kind::Namespace, statement),
            Statement::Extension => self.extension(statement),
            Statement::TypeParameter => self.type_parameter(statement, around),
            Statement::Variable | Statement::Assignment => self.bindings(Binding::Defined(Kind::Variable), statement),
            Statement::Parameter => self.bindings(Binding::Parameter, statement),
            Statement::Import => self.bindings(Binding::Import, statement),
            Statement::Export => self.bindings(Binding::Export, statement),
            Statement::Narrowing | Statement::Exclusion => self.bindings(Binding::Narrowing, statement),
            Statement::Mixin => self.mixin(statement, around),
            Statement::Return => {
                if let Some(function) = self.nearest(around, |kind| kind == ScopeKind::Function) {
                    self.results(statement, function);
                }
            }
            Statement::None => {}
        }
    }

    fn definition(&mut self, kind: Kind, definition: Match<'a, Statement>) {
        let body = self.scope_opened[&definition.node];
        let scope = self.facts[body].parent.unwrap_or_default();
        match definition.part(Part::Owner) {
            Some(package) if !kind.is_callable() => {
                let site = self.site(package, Usage::Qualifier);
                self.facts[scope].ty = Some(self.push(Expr::Name(Site { line: 0, ..site })));
            }
            Some(_) => self.facts[scope].ty = self.joined(definition, Part::Owner, Usage::Qualifier),
            None => {}
        }
        self.header(definition, body);
        let kind = if kind == Kind::Function && self.facts[scope].kind.has_members() { Kind::Method } else { kind };
        let Some((name, text)) = self.defined_name(definition) else { return };
        let id = self.push_symbol(Binding::Defined(kind), text, definition.node, name, scope);
        let body_start = definition.part(Part::Body).map(|body| self.tree.bytes(body).start);
        self.origins[id.0 as usize].body_start = body_start;
        self.facts[id].body = Some(body);
        self.facts[body].symbol = Some(id);
        if kind.is_callable() && body_start.is_none() {
            self.facts[id].marks |= Marks::ABSTRACT;
        }
        // What implements a trait is called through the trait.
        if self.facts[scope].kind == ScopeKind::Extension && !self.facts[scope].values.is_empty() {
            self.facts[id].marks |= Marks::IMPLICIT;
        }
        if definition.role == Statement::Package {
            self.global_text.push(text);
        }
    }

    fn defined_name(&mut self, definition: Match<'a, Statement>) -> Option<(NodeId, &'a str)> {
        let written = definition.part(Part::Name).map(|name| self.take_text(name));
        Some((definition.name(), definition.given_name.or(written).filter(|name| !name.is_empty())?))
    }

    /// Records the parts that all openers of a scope may have.
    pub(super) fn header<Role: Copy>(&mut self, opener: Match<'a, Role>, scope: ScopeId) {
        if let Some(ty) = opener.first(Part::Type) {
            self.facts[scope].ty = Some(self.part(ty, Usage::Type));
        }
        self.bases(opener, scope);
        self.results(opener, scope);
    }

    fn bases<Role>(&mut self, opener: Match<'a, Role>, scope: ScopeId) {
        let usage = if self.facts[scope].kind == ScopeKind::Record { Usage::Value } else { Usage::Base };
        let bases = self.parts(opener, Part::Base, usage);
        self.facts[scope].values.extend(bases);
    }

    fn results<Role>(&mut self, statement: Match<'a, Role>, function: ScopeId) {
        for value in statement.all(Part::Value) {
            let result = self.part(value, Usage::Value);
            match self.facts[function].ty {
                Some(ty) => self.expect(result, |extractor| extractor.instance(ty)),
                None => self.facts[function].values.push(result),
            }
        }
    }

    fn extension(&mut self, extension: Match<'a, Statement>) {
        let scope = self.scope_opened[&extension.node];
        self.facts[scope].ty = extension.first(Part::Owner).map(|owner| self.part(owner, Usage::Qualifier));
        self.bases(extension, scope);
        let whole = self.tree.bytes(extension.node);
        let header_end = extension.part(Part::Body).map_or(whole.end, |body| self.tree.bytes(body).start);
        self.global_text.push(self.tree.slice(whole.start..header_end));
    }

    fn mixin(&mut self, mixin: Match<'a, Statement>, around: ScopeId) {
        if let Some(owner) = self.nearest(around, ScopeKind::has_members) {
            self.bases(mixin, owner);
            self.global_text.extend([self.written_name(owner), self.tree.text(mixin.node)]);
        }
    }

    fn written_name(&self, scope: ScopeId) -> &'a str {
        self.facts[scope].symbol.map_or("", |id| self.tree.text(self.origins[id.0 as usize].name))
    }

    fn type_parameter(&mut self, parameter: Match<'a, Statement>, around: ScopeId) {
        let scope = parameter.part(Part::Within).and_then(|it| self.scope_opened.get(&it)).copied().unwrap_or(around);
        let Some((name, text)) = self.defined_name(parameter) else { return };
        let id = self.push_symbol(Binding::TypeParameter, text, parameter.node, name, scope);
        let bounds = self.parts(parameter, Part::Type, Usage::Type);
        self.facts[id].ty = Some(self.either(&bounds)).filter(|&bound| bound != ExprId::UNKNOWN);
        // A `where` clause names it again.
        if self.first_symbols[&(scope, self.facts[id].name)] == id {
            self.facts[scope].type_parameters.push(id);
        }
    }

    pub(super) fn push_symbol(
        &mut self,
        binding: Binding,
        text: &'a str,
        statement: NodeId,
        name_node: NodeId,
        scope: ScopeId,
    ) -> SymbolId {
        let (tree, roles) = (self.tree, self.roles);
        let mut whole = statement;
        for wrapper in self.wrapped(statement).skip(1) {
            // Of several declarators, each has only its own extent.
            if tree.parent(whole) == wrapper && tree.is_unique(whole) {
                whole = wrapper;
            }
        }
        let visibility = self.wrapped(statement).chain([name_node]).find_map(|node| roles.visibility(node));
        let is_inner = matches!(self.facts[scope].kind, ScopeKind::Function | ScopeKind::Block);
        let visibility = visibility.or(is_inner.then_some(Visibility::Private));
        let (id, name) = (SymbolId(self.facts.symbols.len() as u32), self.intern(text));
        self.facts.symbols.push(Symbol {
            name,
            binding,
            visibility: visibility.or(self.drafts[scope.0 as usize].visibility).unwrap_or(Visibility::Public),
            marks: self.marks(statement) | roles.marks(name_node),
            scope,
            body: None,
            ty: None,
            value: None,
            visible: tree.bytes(statement).end..u32::MAX,
            certain_until: self.branch_end(statement),
            id: 0,
            place: None,
        });
        self.origins.push(Origin { statement, name: name_node, bytes: tree.bytes(whole), body_start: None });
        self.first_symbols.entry((scope, name)).or_insert(id);
        id
    }

    /// The end of the innermost branch around the node, within its scope.
    pub(super) fn branch_end(&self, node: NodeId) -> u32 {
        let opener = self.drafts[self.scope_around[node as usize].0 as usize].node;
        let mut within_scope =
            self.tree.ancestors(node).take_while(|&outer| outer > opener).take(super::MAX_DEPTH as usize);
        let branch = within_scope.find(|&outer| self.roles.marks(outer).contains(Marks::BRANCH));
        branch.map_or(u32::MAX, |branch| self.tree.bytes(branch).end)
    }
}
