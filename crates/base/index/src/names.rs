//! Finds symbols by parts of their names.
//!
//! Each file has one text with a line for each symbol. A pass over all of them takes about a millisecond for ten
//! thousand symbols, finds parts of words too, and costs a build next to nothing, unlike a full-text index.

use hilt_resolve::FileId;
use hilt_syntax::Facts;
use memchr::{memchr, memmem::Finder, memrchr};

use crate::{Graph, Result, Symbol, SymbolId, store};

/// A line starts with the symbol's id, in hexadecimal with the digits A to P, which no term can match.
const ID_BYTES: usize = 8;

/// A symbol whose name or owner holds some of the terms. Each set has a bit for each term.
#[derive(Clone, Copy)]
pub struct Hit {
    /// It may be in a hidden file: see [`Graph::symbol`].
    pub id: SymbolId,
    pub in_name: u32,
    pub in_owner: u32,
    pub in_path: u32,
    /// Of the [`squashed`] name.
    pub name_bytes: usize,
}

/// The words of `parseHTTPHeader` or `parse_http_header`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|letter: char| !letter.is_alphanumeric()) {
        let letters: Vec<char> = part.chars().collect();
        let starts_word = |at: usize| {
            let is_before_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            letters[at].is_uppercase() && (!letters[at - 1].is_uppercase() || is_before_lower)
        };
        let mut start = 0;
        for end in (1..=letters.len()).filter(|at| *at == letters.len() || starts_word(*at)) {
            words.push(letters[start..end].iter().flat_map(|letter| letter.to_lowercase()).collect());
            start = end;
        }
    }
    words
}

/// Its [`words`] with nothing between them.
pub fn squashed(name: &str) -> String {
    letters(name).collect()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

pub(crate) fn of(facts: &Facts) -> String {
    let mut text = String::new();
    for found in facts.declarations() {
        let id = (0..ID_BYTES).rev().map(|digit| char::from(b'A' + (found.id >> (4 * digit) & 15) as u8));
        text.extend(id.chain(letters(found.name)).chain([' ']));
        text.extend(letters(found.owner.unwrap_or_default()).chain(['\n']));
    }
    text
}

/// The id, the name and the owner.
fn parse(file: FileId, line: &str) -> Option<(SymbolId, &str, &str)> {
    let (id, rest) = line.split_at_checked(ID_BYTES)?;
    let (name, owner) = rest.split_at(memchr(b' ', rest.as_bytes())?);
    let id = id.bytes().fold(0, |id, digit| id << 4 | u32::from(digit.wrapping_sub(b'A') & 15));
    Some((SymbolId::new(file, id), name, owner))
}

impl Graph<'_> {
    /// For up to 32 terms in lower case, in the files whose paths pass. Also returns how many symbols those have.
    pub fn hits(&self, terms: &[String], passes: impl Fn(&str) -> bool) -> Result<(Vec<Hit>, usize)> {
        let finders: Vec<Finder<'_>> = terms.iter().take(32).map(Finder::new).collect();
        let found_in = |text: &str| {
            let bits =
                finders.iter().enumerate().map(|(at, term)| u32::from(term.find(text.as_bytes()).is_some()) << at);
            bits.sum()
        };
        let (mut hits, mut total, mut starts) = (Vec::new(), 0, Vec::new());
        self.each_text(|file, path, text| {
            if !passes(path) {
                return;
            }
            total += memchr::memchr_iter(b'\n', text.as_bytes()).count();
            let places = finders.iter().flat_map(|term| term.find_iter(text.as_bytes()));
            starts.extend(places.map(|at| memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)));
            starts.sort_unstable();
            starts.dedup();
            let in_path = if starts.is_empty() { 0 } else { found_in(&squashed(path)) };
            for (id, name, owner) in starts.drain(..).filter_map(|start| parse(file, text[start..].lines().next()?)) {
                let (in_name, in_owner) = (found_in(name), found_in(owner));
                hits.push(Hit { id, in_name, in_owner, in_path, name_bytes: name.len() });
            }
        })?;
        Ok((hits, total))
    }

    /// Symbols with different names that are a slip of the pen away, the nearest first.
    pub fn near(&self, name: &str, most: usize) -> Result<Vec<Symbol>> {
        let wanted = squashed(name);
        let (slips, mut near) = ((wanted.len() / 4).clamp(1, 3), Vec::new());
        self.each_text(|file, _, text| {
            let names = text.lines().filter_map(|line| parse(file, line));
            let alike = names.filter(|(_, name, _)| name.len().abs_diff(wanted.len()) <= slips);
            let distances = alike.map(|(id, name, _)| (strsim::osa_distance(name, &wanted), id));
            near.extend(distances.filter(|(distance, _)| *distance <= slips));
        })?;
        near.sort_by_key(|(distance, _)| *distance);
        let mut symbols: Vec<Symbol> = Vec::new();
        for (_, id) in near {
            if symbols.len() == most {
                break;
            }
            symbols.extend(self.symbol(id)?.filter(|found| symbols.iter().all(|other| other.name != found.name)));
        }
        Ok(symbols)
    }

    /// In the order of the paths.
    fn each_text(&self, mut take: impl FnMut(FileId, &str, &str)) -> Result<()> {
        let sql = "SELECT id, path, text FROM files CROSS JOIN names ON file = id ORDER BY path";
        let taken = self.select(sql, [], |row| {
            let text = |column| row.get_ref(column)?.as_str().map_err(|_| store::damaged());
            take(row.get(0)?, text(1)?, text(2)?);
            Ok(None::<()>)
        });
        taken.map(drop)
    }
}
