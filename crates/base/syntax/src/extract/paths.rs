//! Records qualified names. One grammar nests their steps and another lists them, so a query may capture either.

use super::{Extractor, roles::Match};
use crate::{
    facts::{Expr, ExprId, Usage},
    query::{
        NodeId,
        vocabulary::{Expression, Part},
    },
};

impl<'a> Extractor<'a> {
    /// A part that is one expression, or the steps of a path.
    pub(super) fn joined<Role>(&mut self, it: Match<'a, Role>, part: Part, usage: Usage) -> Option<ExprId> {
        match it.all(part).nth(1) {
            None => it.first(part).map(|only| self.part(only, usage)),
            Some(_) => Some(self.path(&it.nodes(part), None, usage)),
        }
    }

    /// The usage is the last step's.
    pub(super) fn path(&mut self, nodes: &[NodeId], root: Option<ExprId>, usage: Usage) -> ExprId {
        let own_root = nodes.first().filter(|&&first| root.is_none() && self.roles.expression(first).is_some());
        let later = &nodes[usize::from(own_root.is_some())..];
        let steps: Vec<NodeId> = later.iter().flat_map(|&node| self.steps(node)).collect();
        let usage_with = |steps_left: usize| if steps_left == 0 { usage } else { Usage::Qualifier };
        let mut object = own_root.map(|&first| self.expr(first, usage_with(steps.len()))).or(root);
        for (done, &step) in (1..).zip(&steps) {
            let site = self.site(step, usage_with(steps.len() - done));
            object = Some(self.push(object.map_or(Expr::Name(site), |object| Expr::Member(object, site))));
        }
        // Type arguments within a step are still to be recorded.
        later.iter().for_each(|&node| _ = self.lowered[node as usize].get_or_insert(ExprId::UNKNOWN));
        object.unwrap_or_default()
    }

    /// The names in a path, from its first to its last.
    pub(super) fn steps(&self, node: NodeId) -> Vec<NodeId> {
        let (mut steps, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            match self.roles.expression(node) {
                Some(it) if matches!(it.role, Expression::Path | Expression::Apply) => pending.extend(it.path()),
                Some(it) if it.role == Expression::Name => steps.push(it.name()),
                _ => steps.push(node),
            }
        }
        steps.reverse();
        steps
    }
}
