//! Ranks symbols by the words of their names, owners and paths. A rare word counts for more.
//!
//! All hits get a rough score from what the index tells of them. Only the best are loaded, and scored in full.

use hilt_index::{Error, Hit, Result, Symbol, squashed, words};

use super::{
    Inquiry,
    roles::{is_callable, is_test_code, is_type, is_within},
    share,
};

const MAX_TERMS: usize = 12;
/// Beyond those that are shown.
const RESCORED: usize = 80;
const FILLERS: [&str; 10] = ["a", "an", "the", "of", "that", "which", "where", "how", "does", "function"];
/// A term's weight by where it is found.
const IN_OWNER: f64 = 0.6;
const IN_PATH: f64 = 0.35;
const INSIDE_A_WORD: f64 = 0.3;

struct Term {
    stem: String,
    rarity: f64,
}

impl Inquiry<'_> {
    pub(super) fn search(&mut self) -> Result<()> {
        let target = self.request.target.trim();
        let scoped = target.split_once(':').filter(|(_, words)| !words.starts_with(':'));
        let scoped = scoped.and_then(|(path, words)| Some((self.scope(path).ok()?.0, words)));
        let (scope, query) = scoped.unwrap_or((String::new(), target));
        if words(query).is_empty() {
            return Err(Error::Refused("Search for words or parts of names. For other text, use grep.".to_owned()));
        }
        let limit = self.request.limit.unwrap_or(self.by_detail(8, 15, 100));
        let mut found = self.ranked(query, &scope, limit.saturating_add(1))?;
        if found.is_empty() {
            found = self.graph.near(query, limit)?;
            found.retain(|symbol| is_within(&symbol.file.path, &scope));
            self.explain(
                "No name holds any of these words. Only names are searched: for comments and strings, use grep.",
            )?;
        }
        if found.len() > limit {
            found.truncate(limit);
            self.note("Weaker matches are left out. Add words, or narrow it with folder:words.");
        }
        self.list("matches", "Best matches", found.iter().map(|symbol| self.entry(symbol)).collect(), limit);
        Ok(())
    }

    pub(super) fn ranked(&self, query: &str, scope: &str, most: usize) -> Result<Vec<Symbol>> {
        let stems = stems(query);
        let (hits, total) = self.graph.hits(&stems, |path| is_within(path, scope))?;
        let term = |(at, stem)| {
            let holders = hits.iter().filter(|hit| (hit.in_name | hit.in_owner) >> at & 1 == 1).count();
            // A word that only paths have would otherwise outweigh all others.
            Term { stem, rarity: (total as f64 / (holders + 20) as f64).ln_1p() }
        };
        let terms: Vec<Term> = stems.into_iter().enumerate().map(term).collect();
        let mut rough: Vec<(f64, &Hit)> = hits.iter().map(|hit| (relevance(hit, &terms, |_| true), hit)).collect();
        rough.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut scored, whole) = (Vec::new(), squashed(query));
        for (_, hit) in rough {
            if scored.len() >= most.saturating_add(RESCORED) {
                break;
            }
            let Some(symbol) = self.graph.symbol(hit.id)? else { continue };
            let (words, name) = (words(&symbol.name), squashed(&symbol.name));
            let starts = || words.iter().scan(0, |end, word| Some(std::mem::replace(end, *end + word.len())));
            let starts_word = |stem: &str| starts().any(|start| name[start..].starts_with(stem));
            let is_exact = [&symbol.name, &symbol.qualified()].iter().any(|name| squashed(name) == whole);
            let score = relevance(hit, &terms, starts_word) * if is_exact { 2.0 } else { 1.0 };
            scored.push((score * self.prominence(&symbol, &whole)?, symbol));
        }
        scored.sort_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.place().cmp(&other.1.place())));
        Ok(scored.into_iter().take(most).map(|(_, symbol)| symbol).collect())
    }

    fn prominence(&self, symbol: &Symbol, query: &str) -> Result<f64> {
        let kind = if is_callable(symbol) || is_type(symbol) { 1.0 } else { 0.7 };
        let role = if is_test_code(symbol) && !query.contains("test") { 0.6 } else { 1.0 };
        Ok(kind * role * (1.0 + 0.25 * share(self.graph.popularity(symbol.id)? as usize, 50)))
    }
}

/// A name that holds little else than the terms is the better match.
fn relevance(hit: &Hit, terms: &[Term], starts_word: impl Fn(&str) -> bool) -> f64 {
    let (mut sum, mut covered) = (0.0, 0);
    for (at, Term { stem, rarity }) in terms.iter().enumerate() {
        let has = |set: u32| set >> at & 1 == 1;
        let weight = match () {
            () if has(hit.in_name) && starts_word(stem) => {
                covered += stem.len();
                1.0
            }
            () if has(hit.in_owner) => IN_OWNER,
            () if has(hit.in_path) => IN_PATH,
            () if has(hit.in_name) => INSIDE_A_WORD,
            () => 0.0,
        };
        sum += weight * rarity;
    }
    sum * (1.0 + 0.4 * (covered as f64 / hit.name_bytes.max(1) as f64).min(1.0))
}

/// Without their endings, so that `parsing` finds `parse` and `parser`.
fn stems(query: &str) -> Vec<String> {
    let mut words = words(query);
    if query.contains(' ') && words.iter().any(|word| !FILLERS.contains(&word.as_str())) {
        words.retain(|word| !FILLERS.contains(&word.as_str()));
    }
    let mut stems = Vec::new();
    for word in &words {
        let stem = ["ing", "ion", "ies", "es", "ed", "s", "e"].iter().filter_map(|end| word.strip_suffix(end));
        let stem = stem.into_iter().find(|stem| stem.len() >= 4).unwrap_or(word).to_owned();
        if stems.len() < MAX_TERMS && !stems.contains(&stem) {
            stems.push(stem);
        }
    }
    stems
}
