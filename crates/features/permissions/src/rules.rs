//! The rules in force, and which of them bear on a claim.
//!
//! `claude` and `dirge` compile the two syntaxes to one [`Rule`]. `document` reads them from a settings file, `live`
//! follows the files as they change, and `session` holds the rules that have no file.

pub(crate) mod claude;
pub(crate) mod default_mode;
mod dirge;
mod document;
mod finding;
pub(crate) mod live;
pub(crate) mod path;
mod rule;
mod safeguards;
pub(crate) mod save;
pub(crate) mod session;
mod slips;
mod wildcard;

use std::{collections::HashSet, sync::Arc};

use hilt_ext::{protocol::method::permissions::Ruling, tool_names::Class};
use hilt_sys::AbsPath;

pub(crate) use self::{
    finding::Finding,
    rule::{Origin, Rule},
};
use crate::claims::{Object, Zone};

/// Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    lists: Vec<Arc<List>>,
    /// dirge's `"*"`, the strictest of all files: what takes the place of asking by default.
    pub(crate) fallback: Option<Arc<Rule>>,
    /// They count as part of the working folder.
    pub(crate) additional_folders: Vec<AbsPath>,
}

struct List {
    kind: Kind,
    /// Each with its class, which rules out most of them at a glance.
    rules: Vec<(Option<Class>, Arc<Rule>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Every match counts.
    Unordered,
    /// The last match counts.
    Ordered,
    /// The same, for paths outside the working folder only.
    External,
}

/// The rules that bear on one claim.
pub(crate) struct Matches<'a>(Vec<&'a Arc<Rule>>);

impl Rules {
    pub(crate) fn add(&mut self, kind: Kind, rules: Vec<Arc<Rule>>) {
        if !rules.is_empty() {
            let rules = rules.into_iter().map(|rule| (rule.class, rule)).collect();
            self.lists.push(Arc::new(List { kind, rules }));
        }
    }

    pub(crate) fn matching(&self, tool: &str, class: Class, object: &Object) -> Matches<'_> {
        let is_outside = object.file().is_some_and(|file| file.zone == Zone::Outside);
        let mut found = Vec::new();
        for list in self.lists.iter().filter(|list| is_outside || list.kind != Kind::External) {
            let of_class = list.rules.iter().filter(|(own, _)| own.is_none_or(|own| own == class));
            let mut covering = of_class.map(|(_, rule)| rule).filter(|rule| rule.covers(tool, class, object));
            match list.kind {
                Kind::Unordered => found.extend(covering),
                Kind::Ordered | Kind::External => found.extend(covering.next_back()),
            }
        }
        Matches(found)
    }

    /// The deny rule that keeps a file from being read. It also keeps every other tool from the file.
    fn read_denial(&self, object: &Object) -> Option<&Arc<Rule>> {
        self.matching("read", Class::Read, object).with(Ruling::Deny).find(|rule| rule.class == Some(Class::Read))
    }

    /// All that may keep a file from being read.
    pub(crate) fn read_denials(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.iter().filter(|rule| rule.ruling == Ruling::Deny && rule.class.is_none_or(|class| class == Class::Read))
    }

    /// Whether it is a secret that no allow rule singles out. A rule that takes in everything around it does not.
    pub(crate) fn keeps_secret(&self, tool: &str, class: Class, object: &Object) -> bool {
        let Some(file) = object.file().filter(|file| file.is_secret()) else { return false };
        let lifts =
            |tool, class| self.matching(tool, class, object).with(Ruling::Allow).any(|rule| rule.singles_out(file));
        !lifts(tool, class) && !lifts("read", Class::Read)
    }

    /// These, and the deny and ask rules of `other` that they lack.
    fn tightened_by(mut self, other: &Self) -> Self {
        let known: HashSet<_> = self.iter().map(|rule| (rule.ruling as u8, rule.text.clone())).collect();
        let is_new = |rule: &&Arc<Rule>| {
            rule.ruling != Ruling::Allow && !known.contains(&(rule.ruling as u8, rule.text.clone()))
        };
        for list in &other.lists {
            self.add(list.kind, list.rules.iter().map(|(_, rule)| rule).filter(is_new).cloned().collect());
        }
        self
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.lists.iter().flat_map(|list| &list.rules).map(|(_, rule)| rule)
    }
}

impl<'a> Matches<'a> {
    pub(crate) fn with(&self, ruling: Ruling) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.0.iter().copied().filter(move |rule| rule.ruling == ruling)
    }

    pub(crate) fn first(&self, ruling: Ruling) -> Option<&'a Arc<Rule>> {
        self.with(ruling).next()
    }
}
