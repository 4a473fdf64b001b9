//! Reads a query file.
//!
//! It may have nodes, `(_)`, tokens, fields, `!field`, `[...]`, `?`, `*`, `+` and anchors. A rule begins with a kind of
//! node, and parentheses around it may hold predicates, each of which holds if any of its words does: `#eq?`,
//! `#any-of?`, `#prefix?`, `#suffix?`, `#contains?` and `#capitalized?`, also after `not-`.

use tree_sitter::Language;

use super::{Condition, Label, Pattern, Rule, Shape, vocabulary::Tag};

/// Marks the tokens that the rules mention in `is_kept`.
pub(super) fn rules(grammar: &Language, file: &'static str, is_kept: &mut [bool]) -> Result<Vec<Rule>, String> {
    let mut reader = Reader::new(grammar, file, is_kept);
    reader.rules().ok_or_else(|| format!("a query is wrong before: {:.80}", reader.rest))
}

#[cfg(test)]
pub(super) fn unknown_words(grammar: &Language, file: &'static str) -> Vec<&'static str> {
    let mut is_kept = vec![false; grammar.node_kind_count()];
    let mut reader = Reader::new(grammar, file, &mut is_kept);
    reader.rules();
    reader.unknown_words
}

struct Reader<'a> {
    grammar: &'a Language,
    rest: &'static str,
    is_kept: &'a mut [bool],
    unknown_words: Vec<&'static str>,
    labels: Vec<Label>,
    name: Option<&'static str>,
}

impl<'a> Reader<'a> {
    fn new(grammar: &'a Language, rest: &'static str, is_kept: &'a mut [bool]) -> Self {
        Self { grammar, rest, is_kept, unknown_words: Vec::new(), labels: Vec::new(), name: None }
    }

    fn rules(&mut self) -> Option<Vec<Rule>> {
        let mut rules = Vec::new();
        while !self.peek().is_empty() {
            let pattern = self.pattern()?;
            if matches!(pattern.shape, Shape::Node { kind: None, .. }) {
                return None;
            }
            rules.push(Rule { pattern, labels: std::mem::take(&mut self.labels), name: self.name.take() });
        }
        Some(rules)
    }

    fn pattern(&mut self) -> Option<Pattern> {
        let field = self.peek().starts_with(char::is_lowercase).then(|| self.field());
        if field.is_some() && !self.eat(":") {
            return None;
        }
        let mut pattern = if self.eat("[") {
            let mut choices = Vec::new();
            while !self.eat("]") {
                choices.push(self.pattern()?);
            }
            Pattern { shape: Shape::OneOf(choices), ..Pattern::default() }
        } else if !self.eat("(") {
            let token = self.string()?;
            Pattern { shape: self.shape(token, self.grammar.id_for_node_kind(token, false)), ..Pattern::default() }
        } else if self.peek().starts_with(['(', '[', '"']) {
            let inner = self.pattern()?;
            while !self.eat(")") {
                self.eat("(#").then(|| self.predicate())??;
            }
            inner
        } else {
            self.node()?
        };
        match field {
            Some(None) => pattern.shape = Shape::Impossible,
            Some(known) => pattern.field = known,
            None => {}
        }
        if let Some(quantifier) = ["?", "*", "+"].into_iter().find(|quantifier| self.eat(quantifier)) {
            (pattern.is_optional, pattern.is_repeated) = (quantifier != "+", quantifier != "?");
        }
        while self.eat("@") {
            pattern.captures.push(self.label()? as u8);
        }
        Some(pattern)
    }

    fn node(&mut self) -> Option<Pattern> {
        let mut shape = match self.word() {
            "_" => Shape::Node { kind: None, children: Vec::new(), absent_fields: Vec::new() },
            kind => self.shape(kind, self.grammar.id_for_node_kind(kind, true)),
        };
        let (mut inner, mut absent): (Vec<Pattern>, _) = (Vec::new(), Vec::new());
        loop {
            let is_anchored = self.eat(".");
            if self.eat(")") {
                inner.last_mut().into_iter().for_each(|last| last.is_last = is_anchored);
                break;
            } else if self.eat("(#") {
                self.predicate()?;
            } else if self.eat("!") {
                absent.extend(self.field());
            } else {
                inner.push(Pattern { is_anchored, ..self.pattern()? });
            }
        }
        if let Shape::Node { children, absent_fields, .. } = &mut shape {
            (*children, *absent_fields) = (inner, absent);
        }
        Some(Pattern { shape, ..Pattern::default() })
    }

    fn shape(&mut self, word: &'static str, kind: u16) -> Shape {
        if kind == 0 || !self.grammar.node_kind_is_visible(kind) {
            self.unknown_words.push(word);
            return Shape::Impossible;
        }
        self.is_kept[usize::from(kind)] = true;
        Shape::Node { kind: Some(kind), children: Vec::new(), absent_fields: Vec::new() }
    }

    fn field(&mut self) -> Option<u16> {
        let word = self.word();
        let field = self.grammar.field_id_for_name(word);
        self.unknown_words.extend(field.is_none().then_some(word));
        field.map(u16::from)
    }

    fn predicate(&mut self) -> Option<()> {
        let name = self.word();
        if self.eat("!") && name == "name" {
            self.name = Some(self.string()?);
            return self.eat(")").then_some(());
        }
        self.eat("?");
        let label = self.eat("@").then(|| self.label())??;
        let mut words = Vec::new();
        while !self.eat(")") {
            words.push(self.string()?);
        }
        let test: fn(&str, &str) -> bool = match name.trim_start_matches("not-") {
            "through" => {
                self.labels[label].through = words;
                return Some(());
            }
            "odd" => {
                self.labels[label].is_odd = true;
                return Some(());
            }
            "eq" | "any-of" => |text, word| text == word,
            "prefix" => |text, word| text.starts_with(word),
            "suffix" => |text, word| text.ends_with(word),
            "contains" => |text, word| text.contains(word),
            "capitalized" => {
                words.push("");
                |text, _| text.starts_with(char::is_uppercase)
            }
            _ => return None,
        };
        self.labels[label].conditions.push(Condition { test, words, is_negated: name.starts_with("not-") });
        Some(())
    }

    fn label(&mut self) -> Option<usize> {
        let name = self.word();
        if self.labels.iter().all(|label| label.name != name) {
            self.labels.push(Label {
                name,
                tag: Tag::named(name)?,
                conditions: Vec::new(),
                is_odd: false,
                through: Vec::new(),
            });
        }
        self.labels.iter().position(|label| label.name == name)
    }

    /// What is left, after white space and comments.
    fn peek(&mut self) -> &'static str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        self.rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek().strip_prefix(token).map(|after| self.rest = after).is_some()
    }

    fn word(&mut self) -> &'static str {
        let rest = self.peek();
        let word;
        (word, self.rest) =
            rest.split_at(rest.find(|one: char| !one.is_alphanumeric() && !"_.-".contains(one)).unwrap_or(rest.len()));
        word
    }

    fn string(&mut self) -> Option<&'static str> {
        let string;
        (string, self.rest) = self.peek().strip_prefix('"')?.split_once('"')?;
        Some(string)
    }
}
