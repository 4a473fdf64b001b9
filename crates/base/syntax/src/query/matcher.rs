//! Finds each way in which a rule fits a node, by backtracking. A repeated pattern takes all that it can, once.

use std::ops::Range;

use super::{Label, NodeId, Pattern, Query, Rule, Shape, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Capture<'q> {
    pub(crate) label: &'q Label,
    pub(crate) node: NodeId,
}

pub(crate) struct Matcher<'q, 't> {
    query: &'q Query,
    tree: &'t Tree<'t>,
    labels: &'q [Label],
    captures: Vec<Capture<'q>>,
}

/// What is left to match. It tells whether that succeeded.
type Rest<'r, 'q, 't> = &'r mut dyn FnMut(&mut Matcher<'q, 't>) -> bool;

impl<'q, 't> Matcher<'q, 't> {
    pub(crate) fn new(query: &'q Query, tree: &'t Tree<'t>) -> Self {
        Self { query, tree, labels: &[], captures: Vec::new() }
    }

    pub(crate) fn each_match(&mut self, node: NodeId, found: &mut dyn FnMut(&'q Rule, &[Capture<'q>])) {
        let query = self.query;
        for &index in query.rules_by_kind.get(usize::from(self.tree.node(node).kind)).into_iter().flatten() {
            let rule = &query.rules[usize::from(index)];
            self.labels = &rule.labels;
            self.fit(&rule.pattern, node, &mut |matcher| {
                found(rule, &matcher.captures);
                true
            });
        }
    }

    /// Most nodes fail here, so this part is inlined.
    #[inline]
    fn fit(&mut self, pattern: &'q Pattern, id: NodeId, rest: Rest<'_, 'q, 't>) -> bool {
        let node = self.tree.node(id);
        let has_kind = match pattern.shape {
            Shape::Impossible => false,
            Shape::Node { kind, .. } => kind.map_or(node.is_named, |kind| kind == node.kind),
            Shape::OneOf(_) => true,
        };
        has_kind && pattern.field.is_none_or(|field| field == node.field) && self.fit_closely(pattern, id, rest)
    }

    fn fit_closely(&mut self, pattern: &'q Pattern, id: NodeId, rest: Rest<'_, 'q, 't>) -> bool {
        if pattern.is_last && !self.is_last(id) {
            return false;
        }
        let tree = self.tree;
        let lacks = |&field: &u16| tree.children(id).all(|child| tree.node(child).field != field);
        let before = self.captures.len();
        let fits = pattern.captures.iter().all(|&label| self.capture(label, id))
            && match &pattern.shape {
                Shape::Node { children, absent_fields, .. } => {
                    absent_fields.iter().all(lacks) && self.sequence(children, id + 1..tree.node(id).after, rest)
                }
                Shape::OneOf(choices) => choices.iter().any(|choice| self.fit(choice, id, rest)),
                Shape::Impossible => false,
            };
        self.captures.truncate(before);
        fits
    }

    fn sequence(&mut self, patterns: &'q [Pattern], nodes: Range<NodeId>, rest: Rest<'_, 'q, 't>) -> bool {
        let Some((pattern, later)) = patterns.split_first() else { return rest(self) };
        if pattern.is_repeated {
            return self.repetition(pattern, later, nodes, rest);
        }
        let tree = self.tree;
        let mut fits = false;
        for id in tree.siblings(nodes.clone()) {
            let after = tree.node(id).after..nodes.end;
            fits |= self.fit(pattern, id, &mut |matcher| matcher.sequence(later, after.clone(), rest));
            if pattern.is_anchored && tree.node(id).is_named {
                break;
            }
        }
        fits || pattern.is_optional && self.sequence(later, nodes, rest)
    }

    fn repetition(
        &mut self,
        pattern: &'q Pattern,
        later: &'q [Pattern],
        nodes: Range<NodeId>,
        rest: Rest<'_, 'q, 't>,
    ) -> bool {
        let (tree, before) = (self.tree, self.captures.len());
        let mut taken = Vec::new();
        let mut next = nodes.start;
        for id in tree.siblings(nodes.clone()) {
            let mut keep = |matcher: &mut Self| {
                taken.extend_from_slice(&matcher.captures[before..]);
                true
            };
            if self.fit(pattern, id, &mut keep) {
                next = tree.node(id).after;
            } else if pattern.is_anchored && tree.node(id).is_named {
                break;
            }
        }
        self.captures.append(&mut taken);
        let fits = (pattern.is_optional || next != nodes.start) && self.sequence(later, next..nodes.end, rest);
        self.captures.truncate(before);
        fits
    }

    fn capture(&mut self, label: u8, node: NodeId) -> bool {
        let label = &self.labels[usize::from(label)];
        self.captures.push(Capture { label, node });
        let tree = self.tree;
        let earlier = || tree.siblings(tree.parent(node) + 1..node).filter(|&it| tree.node(it).is_named).count();
        (!label.is_odd || earlier() % 2 == 0)
            && label.conditions.iter().all(|condition| {
                let text = self.tree.text(node);
                condition.words.iter().any(|word| (condition.test)(text, word)) != condition.is_negated
            })
    }

    fn is_last(&self, id: NodeId) -> bool {
        let tree = self.tree;
        tree.siblings(tree.node(id).after..tree.node(tree.parent(id)).after).all(|later| !tree.node(later).is_named)
    }
}
