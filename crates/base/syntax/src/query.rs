//! A language's query files, which say what its syntax means in the terms of [`vocabulary`].
//!
//! They are written in a subset of tree-sitter's query language, and run by a matcher of our own. tree-sitter analyses
//! the grammar's parse table for each rule that it compiles, which takes milliseconds, and an update has only a few.

mod matcher;
mod parse;
mod tree;
pub(crate) mod vocabulary;

pub(crate) use matcher::{Capture, Matcher};
pub(crate) use tree::{NodeId, Tree};
use vocabulary::Tag;

pub(crate) struct Query {
    rules: Vec<Rule>,
    /// For each kind of node, the rules that begin with it.
    rules_by_kind: Vec<Vec<u16>>,
    /// For each kind of node, whether it is named, or a token that a rule mentions.
    is_kept: Vec<bool>,
    is_named: Vec<bool>,
}

pub(crate) struct Rule {
    pattern: Pattern,
    pub(crate) labels: Vec<Label>,
    /// From `#name!`: the name of something that has none in the source.
    pub(crate) name: Option<&'static str>,
}

/// A capture's name within one rule.
pub(crate) struct Label {
    name: &'static str,
    pub(crate) tag: Tag,
    conditions: Vec<Condition>,
    /// From `#odd?`: it is the first, third or fifth of its named siblings, and so on.
    is_odd: bool,
    /// From `#through!`: members that the language takes of the captured value without a word, such as `next()`.
    /// One that ends in `?` is skipped if the value lacks it.
    pub(crate) through: Vec<&'static str>,
}

struct Condition {
    test: fn(text: &str, word: &str) -> bool,
    words: Vec<&'static str>,
    is_negated: bool,
}

#[derive(Default)]
struct Pattern {
    shape: Shape,
    field: Option<u16>,
    /// Indexes into the rule's labels.
    captures: Vec<u8>,
    is_optional: bool,
    is_repeated: bool,
    /// No named node lies between it and the pattern before it, or the start of its parent.
    is_anchored: bool,
    is_last: bool,
}

#[derive(Default)]
enum Shape {
    /// A kind or a field that this grammar lacks. Related languages share a query file.
    #[default]
    Impossible,
    /// With no kind, any named node.
    Node {
        kind: Option<u16>,
        children: Vec<Pattern>,
        absent_fields: Vec<u16>,
    },
    OneOf(Vec<Pattern>),
}

impl Query {
    /// The error quotes the place in the file.
    pub(crate) fn new(grammar: &tree_sitter::Language, files: &[&'static str]) -> Result<Self, String> {
        let is_named: Vec<bool> =
            (0..grammar.node_kind_count()).map(|kind| grammar.node_kind_is_named(kind as u16)).collect();
        let mut is_kept = is_named.clone();
        let mut rules = Vec::new();
        for file in files {
            rules.extend(parse::rules(grammar, file, &mut is_kept)?);
        }
        let mut rules_by_kind = vec![Vec::new(); is_named.len()];
        for (index, rule) in rules.iter().enumerate() {
            rule.pattern.each_kind(&mut |kind| {
                let of_kind: &mut Vec<u16> = &mut rules_by_kind[usize::from(kind)];
                if of_kind.last() != Some(&(index as u16)) {
                    of_kind.push(index as u16);
                }
            });
        }
        Ok(Self { rules, rules_by_kind, is_kept, is_named })
    }
}

impl Pattern {
    fn each_kind(&self, visit: &mut dyn FnMut(u16)) {
        match &self.shape {
            Shape::Node { kind: Some(kind), .. } => visit(*kind),
            Shape::OneOf(choices) => choices.iter().for_each(|choice| choice.each_kind(visit)),
            Shape::Node { kind: None, .. } | Shape::Impossible => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::language::LANGUAGES;

    /// A misspelt kind would otherwise just never match.
    #[test]
    fn queries_name_only_what_their_grammars_have() {
        let mut lacking_everywhere = BTreeMap::new();
        for language in LANGUAGES {
            let grammar = (language.grammar)();
            Query::new(&grammar, language.queries).unwrap();
            for file in language.queries {
                let lacking = parse::unknown_words(&grammar, file);
                let so_far = lacking_everywhere.entry(*file).or_insert_with(|| lacking.clone());
                so_far.retain(|word| lacking.contains(word));
            }
        }
        assert_eq!(lacking_everywhere.into_values().flatten().collect::<Vec<_>>(), [""; 0]);
    }
}
