//! Drops the guesses that their own lines rule out, as `Token.of(…)` does one for `List.of`.

use hilt_index::{Relation, Result, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Inquiry,
    labels::{is_in_name, whole_words},
    reach::Use,
};

impl Inquiry<'_> {
    /// It reads the files of the guesses, which is too slow for a question about many symbols.
    pub(super) fn plausible_uses(&self, symbol: &Symbol) -> Result<Vec<Use>> {
        let mut uses = self.guessed_uses(symbol)?;
        let rivals = if uses.is_empty() { FxHashSet::default() } else { self.rival_owners(symbol)? };
        if rivals.is_empty() {
            return Ok(uses);
        }
        let mut by_file = FxHashMap::<_, Vec<&mut Use>>::default();
        uses.iter_mut().for_each(|how| by_file.entry(how.user.file.id).or_default().push(how));
        for uses in by_file.into_values() {
            self.graph.control.check()?;
            let text = uses.first().and_then(|how| self.graph.text(&how.user.file)).unwrap_or_default();
            let lines: Vec<&str> = text.lines().collect();
            let is_ruled_out = |number: u32| {
                let line = lines.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default();
                let mut places = whole_words(line, &symbol.name).peekable();
                places.peek().is_some()
                    && places.all(|(before, _)| qualifier(before).is_some_and(|owner| rivals.contains(owner)))
            };
            uses.into_iter().for_each(|how| how.lines.retain(|line| !is_ruled_out(*line)));
        }
        uses.retain(|how| !how.lines.is_empty());
        Ok(uses)
    }

    /// The other types that have a member of its name. A call that names one above its own may still reach it.
    fn rival_owners(&self, symbol: &Symbol) -> Result<FxHashSet<String>> {
        let owners = self.exactly(&symbol.name)?.into_iter().filter_map(|other| other.owner);
        let mut rivals: FxHashSet<String> = owners.filter(|owner| owner.starts_with(char::is_uppercase)).collect();
        rivals.retain(|owner| symbol.owner.as_ref() != Some(owner));
        for overridden in self.above(symbol, Relation::Override)? {
            rivals.remove(&overridden.owner.unwrap_or_default());
        }
        Ok(rivals)
    }
}

/// `Token` at the end of `Token.`, `Token::` or `Token.<T>`, unless it may be a field of that name.
fn qualifier(before: &str) -> Option<&str> {
    let before = before
        .rsplit_once(".<")
        .filter(|(_, types)| types.ends_with('>') && !types.contains('('))
        .map_or_else(|| before.strip_suffix('.').or_else(|| before.strip_suffix("::")), |(before, _)| Some(before))?;
    let rest = before.trim_end_matches(is_in_name);
    (!rest.ends_with('.') && !rest.ends_with("->")).then(|| &before[rest.len()..])
}
