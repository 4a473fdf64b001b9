//! A syntax tree as one array in document order, which is far quicker to go through again and again than tree-sitter's.
//!
//! Comments are left out, and so are the tokens that no rule mentions.

use std::{iter, ops::Range};

use super::Query;

pub(crate) type NodeId = u32;

pub(crate) struct Tree<'a> {
    pub(crate) text: &'a str,
    nodes: Vec<Node>,
}

pub(super) struct Node {
    pub(super) kind: u16,
    pub(super) field: u16,
    pub(super) is_named: bool,
    parent: NodeId,
    /// The first node that is not below it.
    pub(super) after: NodeId,
    bytes: Range<u32>,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(parsed: &tree_sitter::Tree, text: &'a str, query: &Query) -> Self {
        let mut nodes: Vec<Node> = Vec::with_capacity(parsed.root_node().descendant_count() * 2 / 3);
        let mut cursor = parsed.walk();
        let mut parent = 0;
        loop {
            let (node, id) = (cursor.node(), nodes.len() as NodeId);
            let kind = node.kind_id();
            // An error's kind lies beyond the grammar's. What is below it may still be sound.
            let has = |table: &[bool]| table.get(usize::from(kind)).is_none_or(|&has| has);
            if id == 0 || has(&query.is_kept) && (!node.is_extra() || node.is_error()) {
                let field = cursor.field_id().map_or(0, u16::from);
                let bytes = node.start_byte() as u32..node.end_byte() as u32;
                nodes.push(Node { kind, field, is_named: has(&query.is_named), parent, after: id + 1, bytes });
                if cursor.goto_first_child() {
                    parent = id;
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { text, nodes };
                }
                nodes[parent as usize].after = nodes.len() as NodeId;
                parent = nodes[parent as usize].parent;
            }
        }
    }

    pub(crate) fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(crate) fn bytes(&self, id: NodeId) -> Range<u32> {
        self.node(id).bytes.clone()
    }

    pub(crate) fn text(&self, id: NodeId) -> &'a str {
        self.slice(self.bytes(id))
    }

    pub(crate) fn slice(&self, bytes: Range<u32>) -> &'a str {
        self.text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
    }

    /// The root is its own parent.
    pub(crate) fn parent(&self, id: NodeId) -> NodeId {
        self.node(id).parent
    }

    pub(crate) fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(Some(id), |&inner| (inner != 0).then(|| self.parent(inner))).skip(1)
    }

    /// The node and all below it.
    pub(crate) fn subtree(&self, id: NodeId) -> Range<NodeId> {
        id..self.node(id).after
    }

    pub(crate) fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.siblings(id + 1..self.node(id).after)
    }

    /// The first node of the range and its later siblings.
    pub(super) fn siblings(&self, range: Range<NodeId>) -> impl Iterator<Item = NodeId> {
        let inside = move |id: NodeId| (id < range.end).then_some(id);
        iter::successors(inside(range.start), move |&id| inside(self.node(id).after))
    }

    /// Whether no sibling is of its kind.
    pub(crate) fn is_unique(&self, id: NodeId) -> bool {
        self.children(self.parent(id)).all(|other| other == id || self.node(other).kind != self.node(id).kind)
    }
}
