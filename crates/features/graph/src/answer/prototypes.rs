//! In C and C++, a function's prototype and its definition are one thing, though the index has both.

use hilt_index::{Edge, Result, Symbol, Visibility};

use super::{
    Inquiry,
    labels::parameters,
    roles::{are_related, is_callable},
};

impl Inquiry<'_> {
    /// The definitions of a prototype, or the prototypes of a definition.
    pub(super) fn counterparts(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        if !matches!(symbol.file.language.as_str(), "c" | "cpp") || !is_callable(symbol) {
            return Ok(Vec::new());
        }
        let named = self.exactly(&symbol.name)?;
        if symbol.is_prototype {
            return Ok(definitions(symbol, &named).cloned().collect());
        }
        let is_its = |other: &&Symbol| {
            other.is_prototype
                && may_define(symbol, other)
                && definitions(other, &named).any(|found| found.id == symbol.id)
        };
        Ok(named.iter().filter(is_its).cloned().collect())
    }

    /// Those to its counterparts too.
    pub(super) fn edges_to(&self, symbol: &Symbol) -> Result<Vec<Edge>> {
        let mut edges = self.graph.edges_to(symbol.id)?;
        for other in self.counterparts(symbol)? {
            edges.extend(self.graph.edges_to(other.id)?);
        }
        Ok(edges)
    }

    /// Each prototype gives way to its definitions, if it has any.
    pub(super) fn defined(&self, symbols: Vec<Symbol>) -> Result<Vec<Symbol>> {
        let (prototypes, mut defined): (Vec<_>, Vec<_>) = symbols.into_iter().partition(|symbol| symbol.is_prototype);
        let mut named: Vec<Symbol> = Vec::new();
        for prototype in prototypes {
            if named.first().is_none_or(|first| first.name != prototype.name) {
                named = self.exactly(&prototype.name)?;
            }
            let found: Vec<Symbol> = definitions(&prototype, &named).cloned().collect();
            for symbol in if found.is_empty() { vec![prototype] } else { found } {
                if defined.iter().all(|known| known.id != symbol.id) {
                    defined.push(symbol);
                }
            }
        }
        Ok(defined)
    }
}

/// Of several overloads, those whose parameters are the most alike. There can be one for each platform.
fn definitions<'a>(prototype: &'a Symbol, named: &'a [Symbol]) -> impl Iterator<Item = &'a Symbol> {
    let fit = |other: &Symbol| {
        let likeness = may_define(other, prototype).then(|| likeness(prototype, other))??;
        Some((likeness, other.file.id == prototype.file.id))
    };
    let best = named.iter().filter_map(fit).max();
    named.iter().filter(move |other| best.is_some() && fit(other) == best)
}

fn may_define(definition: &Symbol, prototype: &Symbol) -> bool {
    let is_static = |symbol: &Symbol| symbol.owner.is_none() && symbol.visibility == Visibility::Private;
    !definition.is_prototype
        && definition.kind != hilt_index::Kind::Macro
        && is_callable(definition)
        && (&definition.name, &definition.owner) == (&prototype.name, &prototype.owner)
        && are_related(&definition.file, &prototype.file)
        && (definition.file.id == prototype.file.id || !(is_static(definition) || is_static(prototype)))
}

/// How many words their parameters share. `None` if they are different overloads.
fn likeness(prototype: &Symbol, definition: &Symbol) -> Option<usize> {
    let (Some(ours), Some(theirs), "cpp") = (types(prototype), types(definition), &*definition.file.language) else {
        return Some(0);
    };
    let shared = |(ours, theirs): (&Vec<&str>, &Vec<&str>)| {
        // The last word may be the parameter's name, on which the two need not agree.
        let is_in =
            |one: &[&str], other: &[&str]| one.iter().rev().nth(1).or(one.last()).is_none_or(|it| other.contains(it));
        (is_in(ours, theirs) || is_in(theirs, ours)).then(|| ours.iter().filter(|word| theirs.contains(word)).count())
    };
    (ours.len() == theirs.len()).then(|| ours.iter().zip(&theirs).map(shared).sum())?
}

/// The words of each parameter, without its default. `None` if the signature is cut.
fn types(function: &Symbol) -> Option<Vec<Vec<&str>>> {
    let mut depth = 0;
    let ends_one = |letter: char| {
        depth += i32::from("(<[{".contains(letter)) - i32::from(")>]}".contains(letter));
        letter == ',' && depth == 0
    };
    let each = parameters(function)?.split(ends_one).filter(|written| !matches!(written.trim(), "" | "void"));
    Some(each.map(words).collect())
}

fn words(parameter: &str) -> Vec<&str> {
    let declared = parameter.split('=').next().unwrap_or(parameter);
    let words = declared.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !matches!(*word, "" | "const")).collect()
}
