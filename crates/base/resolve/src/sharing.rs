//! The scopes of a file that add to something which other files add to as well: a package, or a type.

use hilt_syntax::facts::{Binding, Expr, Facts, Kind, Marks, ScopeId, ScopeKind, Visibility};
use serde::{Deserialize, Serialize};

use crate::{Key, Unit, keys::Label};

/// Stands for the type that a generic extension extends.
pub(crate) const ANY_TYPE: &str = "*";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sharing {
    /// With dots between the parts of each name.
    packages: Vec<(ScopeId, String)>,
    /// Each label, with the scopes that have it. Sorted.
    labels: Vec<(Key, ScopeId)>,
}

impl Sharing {
    pub(crate) fn new(unit: &Unit) -> Self {
        let (facts, dialect) = (&unit.facts, unit.dialect());
        let mut sharing = Self::default();
        for (id, scope) in (0..).map(ScopeId).zip(&facts.scopes).filter(|_| !unit.language().is_empty()) {
            let package = match scope.kind {
                ScopeKind::File => (dialect.package)(unit),
                ScopeKind::Package => facts.scope_name(id).map(|name| {
                    let outer = scope.parent.and_then(|parent| sharing.package(parent));
                    subpackage(outer.unwrap_or_default(), &(dialect.package_name)(name))
                }),
                _ => None,
            };
            match (package, extended_name(facts, id)) {
                (Some(package), _) => sharing.add_package(unit, id, package),
                (None, Some(owner)) => sharing.add_extension(unit, id, owner),
                (None, None) => {}
            }
        }
        sharing.labels.sort_unstable();
        sharing.labels.dedup();
        sharing
    }

    fn add_package(&mut self, unit: &Unit, scope: ScopeId, package: String) {
        let (facts, family) = (&unit.facts, unit.dialect().family);
        let prefixes = package.match_indices('.').map(|(at, _)| &package[..at]).chain([package.as_str()]);
        self.labels.extend(prefixes.map(|name| (Label::Package { family, name }.key(), scope)));
        for symbol in facts.symbols_in(scope).iter().map(|&id| &facts[id]) {
            let is_definition = matches!(symbol.binding, Binding::Defined(kind) if kind != Kind::Namespace);
            if is_definition && symbol.visibility != Visibility::Private {
                self.labels
                    .push((Label::InPackage { family, package: &package, name: &facts[symbol.name] }.key(), scope));
            }
        }
        self.packages.push((scope, package));
    }

    fn add_extension(&mut self, unit: &Unit, scope: ScopeId, owner: &str) {
        let (facts, dialect) = (&unit.facts, unit.dialect());
        let family = dialect.family;
        let mut add = |label: Label<'_>| self.labels.push((label.key(), scope));
        add(Label::Extends { family, owner });
        if !facts[scope].values.is_empty() {
            add(Label::AddsBases { family, owner });
        }
        for member in facts.symbols_in(scope).iter().map(|&id| &facts[facts[id].name]) {
            add(Label::AddsMember { family, owner: Some(owner), member });
            if dialect.extends_outside_types && facts[scope].kind == ScopeKind::Extension {
                add(Label::AddsMember { family, owner: None, member });
            }
        }
    }

    pub(crate) fn package(&self, scope: ScopeId) -> Option<&str> {
        let index = self.packages.binary_search_by_key(&scope, |&(scope, _)| scope).ok()?;
        Some(&self.packages[index].1)
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = Key> {
        self.labels.iter().map(|&(label, _)| label)
    }

    pub(crate) fn scopes(&self, label: Key) -> impl Iterator<Item = ScopeId> {
        let rest = &self.labels[self.labels.partition_point(|&(ours, _)| ours < label)..];
        rest.iter().take_while(move |&&(ours, _)| ours == label).map(|&(_, scope)| scope)
    }
}

fn extended_name(facts: &Facts, id: ScopeId) -> Option<&str> {
    let scope = &facts[id];
    let extends =
        scope.kind == ScopeKind::Extension || scope.kind == ScopeKind::Type && scope.marks.contains(Marks::PARTIAL);
    let name = extends.then(|| facts.scope_name(id))??;
    // Kotlin declares the type parameter on the function.
    let is_generic = scope.ty.is_some_and(|ty| {
        matches!(facts[ty], Expr::Name(site) if facts[site.scope].type_parameters.iter().any(|&it| facts[it].name == site.name))
    });
    Some(if is_generic { ANY_TYPE } else { name })
}

pub(crate) fn subpackage(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}
