//! The names that a Vue template uses. Its expressions are copied into a blank text at the offsets that they have in
//! the file, so one parse reads them all.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{
    bounded,
    vue::{self, Markup, Piece, Tag},
};
use crate::Language;

/// Each use of a name is compared with each binding of it.
const MAX_BINDINGS: usize = 2000;

pub(crate) struct TemplateName {
    pub(crate) bytes: Range<usize>,
    /// As a script spells it: `TodoItem` for `<todo-item>`.
    pub(crate) name: String,
    /// It is rendered as a component, called, or handles an event.
    pub(crate) is_call: bool,
}

struct Template<'a> {
    text: &'a str,
    script: Vec<u8>,
    components: Vec<TemplateName>,
    /// The patterns of `v-for` and `v-slot`, each with the element in which its names hold.
    bindings: Vec<(Range<usize>, Range<usize>)>,
    /// The elements that are open, each with the indices of its bindings.
    open: Vec<(&'a str, Range<usize>)>,
}

pub(super) fn names(language: &Language, text: &str) -> Vec<TemplateName> {
    let is_markup = |block: &vue::Block<'_>| block.name == "template" && matches!(block.lang, None | Some("html"));
    let Some(Range { start, end }) = vue::blocks(text).find(is_markup).map(|block| block.content) else {
        return Vec::new();
    };
    let mut template =
        Template { text, script: vec![b' '; end + 1], components: Vec::new(), bindings: Vec::new(), open: Vec::new() };
    for piece in (Markup { text: &text[..end], at: start }) {
        match piece {
            Piece::Open(tag) => template.open(&tag),
            Piece::Close { name, start } => template.close(name, start),
            Piece::Interpolation(code) => template.copy(code, *b"[]"),
        }
    }
    let mut names = template.variables(language);
    names.append(&mut template.components);
    names.sort_by_key(|name| name.bytes.start);
    names
}

impl<'a> Template<'a> {
    fn open(&mut self, tag: &Tag<'a>) {
        let component = tag.name.split('.').next().unwrap_or(tag.name);
        if component.contains(|c: char| c == '-' || c.is_uppercase()) {
            let bytes = tag.start..tag.start + component.len();
            self.components.push(TemplateName { bytes, name: pascal_case(component), is_call: true });
        }
        let is_void = tag.is_self_closing || matches!(tag.name, "img" | "input" | "br" | "hr" | "source" | "col");
        let last = tag.attributes.last().map_or(tag.start, |(_, value)| value.end);
        let (element, first_binding) = (tag.start..if is_void { last } else { self.text.len() }, self.bindings.len());
        for (name, value) in tag.attributes.iter().cloned() {
            if name.starts_with('@') || name.starts_with("v-on:") {
                self.copy(value, *b"{}");
            } else if name.starts_with('#') || name.starts_with("v-slot") {
                self.copy(value.clone(), *b"[]");
                self.bindings.push((value, element.clone()));
            } else if name.starts_with(':') || name.starts_with("v-") {
                self.copy(value.clone(), *b"[]");
                let code = &self.text[value.clone()];
                if name == "v-for"
                    && let Some(length) = code.find(" in ").or_else(|| code.find(" of "))
                {
                    self.script[value.start + length..][..4].copy_from_slice(b" in ");
                    self.bindings.push((value.start..value.start + length, element.clone()));
                }
            }
        }
        if !is_void {
            self.open.push((tag.name, first_binding..self.bindings.len()));
        }
    }

    fn close(&mut self, name: &str, offset: usize) {
        while let Some((opened, bindings)) = self.open.pop() {
            self.bindings[bindings].iter_mut().for_each(|(_, element)| element.end = offset);
            if opened == name {
                break;
            }
        }
    }

    /// Makes a statement of the code, in the place of its quotes and of the `=` before them.
    fn copy(&mut self, code: Range<usize>, [opening, closing]: [u8; 2]) {
        if !code.is_empty() {
            self.script[code.start - 2..code.start].copy_from_slice(&[b';', opening]);
            self.script[code.clone()].copy_from_slice(self.text[code.clone()].as_bytes());
            self.script[code.end] = closing;
        }
    }

    fn variables(&self, language: &Language) -> Vec<TemplateName> {
        let tree = str::from_utf8(&self.script).ok().and_then(|script| bounded::parse(language, script, &[]));
        let mut names = tree.map(|tree| self.identifiers(tree.root_node())).unwrap_or_default();
        let mut scopes: FxHashMap<String, Vec<&Range<usize>>> = FxHashMap::default();
        for (pattern, element) in self.bindings.iter().take(MAX_BINDINGS) {
            let first = names.partition_point(|name| name.bytes.start < pattern.start);
            for bound in names[first..].iter().take_while(|name| name.bytes.end <= pattern.end) {
                scopes.entry(bound.name.clone()).or_default().push(element);
            }
        }
        names.retain(|used| !scopes.get(&used.name).into_iter().flatten().any(|it| it.contains(&used.bytes.start)));
        names
    }

    fn identifiers(&self, root: Node<'_>) -> Vec<TemplateName> {
        let (mut found, mut cursor) = (Vec::new(), root.walk());
        loop {
            let bytes = cursor.node().byte_range();
            if matches!(cursor.node().kind(), "identifier" | "shorthand_property_identifier")
                && let Some(name) = self.text.get(bytes.clone()).filter(|name| !name.is_empty())
            {
                let is_handler = self.script[..bytes.start].ends_with(b";{") && self.script[bytes.end] == b'}';
                let is_call = is_handler || cursor.field_name() == Some("function");
                found.push(TemplateName { bytes, name: name.to_owned(), is_call });
            }
            if cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return found;
                }
            }
        }
    }
}

fn pascal_case(tag: &str) -> String {
    let capitalise = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    tag.split('-').map(capitalise).collect()
}

#[cfg(all(test, feature = "typescript"))]
mod tests {
    use crate::Source;

    #[test]
    fn a_template_uses_what_it_does_not_bind() {
        let text = r##"<!-- <template>{{ commented }}</template> -->
<template>
  <todo-item v-for="({ id }, i) of todos" :key="id" :class="{ done: isDone(i), active }" @remove="remove" />
  <Table title="plain > text"><template #row="{ row }">é {{ format(row.price, `${unit}`) }}</template></Table>
  <p v-if="a < b" @click="count++; save()">{{ row }} {{ id }}</p>
</template>
<script setup lang="ts">const hidden = '{{ nothing }}'</script>"##;
        let names = Source::new("a.vue", text).unwrap().template_names();
        let shown: Vec<_> = names.iter().map(|it| it.name.clone() + if it.is_call { "()" } else { "" }).collect();
        let expected = "TodoItem() todos isDone() active remove() Table() format() unit a b count save() row id";
        assert_eq!(shown.join(" "), expected);
        assert_eq!(&text[names[0].bytes.clone()], "todo-item");
    }
}
