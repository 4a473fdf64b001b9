//! What the queries make of each node.

use std::{num::NonZeroU32, ops::Range};

use crate::{
    facts::{Marks, Visibility},
    query::{
        Capture, Matcher, NodeId, Query, Rule, Tree,
        vocabulary::{Expression, Part, Statement, Tag, Target},
    },
};

pub(super) struct Roles<'q> {
    nodes: Vec<Slots>,
    matches: Vec<(&'q Rule, Tag, Range<u32>)>,
    parts: Vec<Capture<'q>>,
}

/// Counts the matches from 1.
type Slot = Option<NonZeroU32>;

#[derive(Clone, Copy, Default)]
struct Slots {
    statement: Slot,
    expression: Slot,
    target: Slot,
    marks: Marks,
    visibility: Option<Visibility>,
    is_block: bool,
}

/// A node in a role, with its parts.
#[derive(Clone, Copy)]
pub(super) struct Match<'a, Role> {
    pub(super) role: Role,
    pub(super) node: NodeId,
    /// The name that the rule gives it.
    pub(super) given_name: Option<&'static str>,
    parts: &'a [Capture<'a>],
}

impl<'q> Roles<'q> {
    pub(super) fn new(query: &'q Query, tree: &Tree<'_>) -> Self {
        let mut roles =
            Self { nodes: vec![Slots::default(); tree.ids().len()], matches: Vec::new(), parts: Vec::new() };
        let mut matcher = Matcher::new(query, tree);
        for node in tree.ids() {
            matcher.each_match(node, &mut |rule, captures| roles.record(rule, captures));
        }
        roles
    }

    fn record(&mut self, rule: &'q Rule, captures: &[Capture<'q>]) {
        let mut parts = None;
        for capture in captures {
            let slots = &mut self.nodes[capture.node as usize];
            let mut unused = Some(NonZeroU32::MIN);
            let slot = match capture.label.tag {
                Tag::Statement(_) => &mut slots.statement,
                Tag::Expression(_) => &mut slots.expression,
                Tag::Target(_) => &mut slots.target,
                other => {
                    slots.note(other);
                    &mut unused
                }
            };
            if slot.is_none() {
                let parts = parts.get_or_insert_with(|| {
                    let start = self.parts.len() as u32;
                    self.parts.extend(captures.iter().filter(|capture| matches!(capture.label.tag, Tag::Part(_))));
                    start..self.parts.len() as u32
                });
                self.matches.push((rule, capture.label.tag, parts.clone()));
                *slot = NonZeroU32::new(self.matches.len() as u32);
            }
        }
    }

    pub(super) fn statement(&self, node: NodeId) -> Option<Match<'_, Statement>> {
        let role = |tag| if let Tag::Statement(role) = tag { Some(role) } else { None };
        self.get(node, self.nodes[node as usize].statement, role)
    }

    pub(super) fn expression(&self, node: NodeId) -> Option<Match<'_, Expression>> {
        let role = |tag| if let Tag::Expression(role) = tag { Some(role) } else { None };
        self.get(node, self.nodes[node as usize].expression, role)
    }

    pub(super) fn target(&self, node: NodeId) -> Option<Match<'_, Target>> {
        let role = |tag| if let Tag::Target(role) = tag { Some(role) } else { None };
        self.get(node, self.nodes[node as usize].target, role)
    }

    fn get<Role>(&self, node: NodeId, slot: Slot, role: impl Fn(Tag) -> Option<Role>) -> Option<Match<'_, Role>> {
        let (rule, tag, parts) = &self.matches[slot?.get() as usize - 1];
        let parts = &self.parts[parts.start as usize..parts.end as usize];
        Some(Match { role: role(*tag)?, node, given_name: rule.name, parts })
    }

    pub(super) fn marks(&self, node: NodeId) -> Marks {
        self.nodes[node as usize].marks
    }

    pub(super) fn visibility(&self, node: NodeId) -> Option<Visibility> {
        self.nodes[node as usize].visibility
    }

    pub(super) fn is_block(&self, node: NodeId) -> bool {
        self.nodes[node as usize].is_block
    }
}

impl Slots {
    fn note(&mut self, tag: Tag) {
        match tag {
            Tag::Mark(mark) => self.marks |= mark,
            Tag::Visibility(visibility) => _ = self.visibility.get_or_insert(visibility),
            Tag::Scope => self.is_block = true,
            _ => {}
        }
    }
}

impl<'a, Role> Match<'a, Role> {
    pub(super) fn all(&self, part: Part) -> impl Iterator<Item = Capture<'a>> + use<'a, Role> {
        self.parts.iter().copied().filter(move |capture| capture.label.tag == Tag::Part(part))
    }

    pub(super) fn first(&self, part: Part) -> Option<Capture<'a>> {
        self.all(part).next()
    }

    pub(super) fn part(&self, part: Part) -> Option<NodeId> {
        self.first(part).map(|capture| capture.node)
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = NodeId> {
        self.parts.iter().map(|capture| capture.node)
    }

    /// Its `@name`, or else all of it.
    pub(super) fn name(&self) -> NodeId {
        self.all(Part::Name).last().map_or(self.node, |name| name.node)
    }

    pub(super) fn nodes(&self, part: Part) -> Vec<NodeId> {
        self.all(part).map(|capture| capture.node).collect()
    }

    /// Its `@object`s and its `@name`, which may be the last of them.
    pub(super) fn path(&self) -> Vec<NodeId> {
        let mut steps = self.nodes(Part::Object);
        steps.extend(self.all(Part::Name).last().map(|name| name.node));
        steps.dedup();
        steps
    }
}
