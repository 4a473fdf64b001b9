//! Tells symbols of one name apart: overloads by their parameters, and local functions by the function around them.

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Result, Symbol};

use super::{Inquiry, brief, name, roles::is_callable};

impl Inquiry<'_> {
    /// The function that a local one is declared in.
    pub(super) fn enclosing(&self, symbol: &Symbol) -> Result<Option<Symbol>> {
        let outer = symbol.parent.filter(|_| symbol.owner.is_none() && !symbol.is_test);
        Ok(outer.map(|outer| self.graph.symbol(outer)).transpose()?.flatten().filter(is_callable))
    }

    /// Names a local function as `outer.inner`, which a target may do too.
    pub(super) fn placed(&self, symbol: &Symbol, entry: Entry) -> Result<Entry> {
        Ok(match self.enclosing(symbol)? {
            Some(outer) => Entry { name: format!("{}.{}", name(&outer), entry.name), ..entry },
            None => entry,
        })
    }

    /// With its parameters, if it shares its name with another of the meanings.
    pub(super) fn alternative(&self, symbol: &Symbol, meanings: &[Symbol]) -> Result<Entry> {
        let is_namesake =
            |other: &Symbol| other.id != symbol.id && (&other.name, &other.owner) == (&symbol.name, &symbol.owner);
        let code = match from_parameters(symbol) {
            Some(rest) if is_callable(symbol) && meanings.iter().any(is_namesake) => {
                parameters(symbol).map_or_else(|| format!("({rest}"), |all| format!("({all})"))
            }
            _ => String::new(),
        };
        self.placed(symbol, Entry { code, ..brief(symbol) })
    }
}

/// What is between its brackets. `None` if it has none, or the signature is cut before they close.
pub(super) fn parameters(function: &Symbol) -> Option<&str> {
    let (rest, mut depth) = (from_parameters(function)?, 1);
    let end = rest.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })?;
    Some(&rest[..end])
}

/// The signature after the first bracket that follows the name. An annotation or a receiver may have one before.
fn from_parameters(Symbol { signature, name, .. }: &Symbol) -> Option<&str> {
    let after = whole_words(signature, name).map(|(_, after)| after).next()?;
    Some(after.split_once('(')?.1)
}

/// The text before and after each place where the name is not part of a longer one.
pub(super) fn whole_words<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sides = text.match_indices(name).map(move |(at, _)| (&text[..at], &text[at + name.len()..]));
    sides.filter(|(before, after)| !before.ends_with(is_in_name) && !after.starts_with(is_in_name))
}

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
