//! Which symbol of a file's earlier version became which of the later one. Ids cannot tell: overloads' go by position.

use std::thread;

use hilt_index::Symbol;
use hilt_syntax::Source;
use rustc_hash::FxHashMap;

pub(super) struct Version {
    pub(super) symbol: Symbol,
    /// Whole, and without its layout.
    pub(super) signature: String,
}

impl Version {
    /// Of one file, which has this text.
    pub(super) fn all(symbols: Vec<Symbol>, text: &str) -> Vec<Self> {
        let is_cut = |symbol: &Symbol| symbol.signature.ends_with('…');
        let first_cut = symbols.iter().find(|symbol| is_cut(symbol));
        let whole = first_cut.and_then(|symbol| signatures(&symbol.file.path, text)).unwrap_or_default();
        let version = |symbol: Symbol| {
            let written = is_cut(&symbol).then(|| whole.get(&(symbol.line, symbol.name.clone()))).flatten();
            let words = written.copied().unwrap_or(&symbol.signature).split_whitespace();
            Self { signature: words.collect::<String>().replace(",)", ")"), symbol }
        };
        symbols.into_iter().map(version).collect()
    }
}

/// Each later one with the one that it was, if any, and then those that are gone. Equal signatures are paired first.
pub(super) fn pair(before: Vec<Version>, after: Vec<Version>) -> (Vec<(Option<Version>, Version)>, Vec<Version>) {
    let key = |Version { symbol, .. }: &Version| (symbol.parent, symbol.qualified());
    let mut namesakes = FxHashMap::<_, Vec<Version>>::default();
    before.into_iter().for_each(|version| namesakes.entry(key(&version)).or_default().push(version));
    let mut take = |later: &Version, fits: &dyn Fn(&Version) -> bool| {
        let earlier = namesakes.get_mut(&key(later))?;
        earlier.iter().position(fits).map(|at| earlier.remove(at))
    };
    let alike = |later: Version| (take(&later, &|earlier| earlier.signature == later.signature), later);
    let mut pairs: Vec<_> = after.into_iter().map(alike).collect();
    for (earlier, later) in pairs.iter_mut().filter(|(earlier, _)| earlier.is_none()) {
        *earlier = take(later, &|_| true);
    }
    (pairs, namesakes.into_values().flatten().collect())
}

/// By line and name. The index keeps only the start of a long one.
fn signatures<'t>(path: &str, text: &'t str) -> Option<FxHashMap<(u32, String), &'t str>> {
    let parse = || {
        let facts = Source::new(path, text)?.facts();
        let signatures = facts.declarations().filter_map(|found| {
            let written = text.get(found.signature.start as usize..found.signature.end as usize)?;
            Some(((found.line, found.name.to_owned()), written))
        });
        Some(signatures.collect())
    };
    let parser = thread::Builder::new().stack_size(hilt_resolve::STACK);
    thread::scope(|scope| parser.spawn_scoped(scope, parse).ok()?.join().ok()?)
}
