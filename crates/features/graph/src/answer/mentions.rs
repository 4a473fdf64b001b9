//! Where names are written in the source files. This covers strings, macros and whatever else gives no edge.

use hilt_index::{Result, Symbol};
use rustc_hash::FxHashMap;

use super::Inquiry;

const MAX_PLACES: usize = 3;

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) count: usize,
    /// The first few, as `path:line`.
    pub(super) places: Vec<String>,
}

impl Inquiry<'_> {
    /// By name. It reads every file.
    pub(super) fn mentions<'s>(&self, symbols: &[&'s Symbol]) -> Result<FxHashMap<&'s str, Mentions>> {
        let mut found: FxHashMap<&str, Mentions> =
            symbols.iter().map(|symbol| (symbol.name.as_str(), Mentions::default())).collect();
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == '_';
        let odd: Vec<&str> = found.keys().copied().filter(|name| !name.chars().all(is_plain)).collect();
        for file in self.graph.files("")?.iter().filter(|_| !symbols.is_empty()) {
            self.graph.control.check()?;
            let text = self.graph.text(file).unwrap_or_default();
            let words = text.split(|letter| !is_plain(letter)).filter(|word| !word.is_empty());
            for word in words.chain(odd.iter().flat_map(|name| text.matches(name))) {
                let Some(Mentions { count, places }) = found.get_mut(word) else { continue };
                *count += 1;
                if places.len() < MAX_PLACES {
                    let before = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
                    places.push(format!("{}:{}", file.path, before.matches('\n').count() + 1));
                }
            }
        }
        Ok(found)
    }
}
