//! Which symbols differ from a git revision.

use std::{
    io::{BufReader, Read},
    ops::Range,
    rc::Rc,
};

use hilt_diff::Comparison;
use hilt_index::{File, ODDLY_NAMED, Result, Symbol, SymbolId, decode, is_source, symbols_in};
use hilt_sys::disk::OpenFolder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Inquiry,
    pairing::{Version, pair},
    roles::{around, folder_of, is_callable, is_type, is_within},
};
use crate::git::Git;

const MODULE_LINES: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Added,
    Body,
    Signature,
    Removed,
    /// Its file was named, and no revision was compared.
    Named,
    /// Of a whole file, whose `left_out` says why.
    NotAnalysed,
}

impl Inquiry<'_> {
    /// In the order of the paths. No scopes stand for the whole folder.
    pub(super) fn changes(&self, scopes: &[String]) -> Result<Vec<(Symbol, Change)>> {
        let git = Git::find(self.workspace, self.graph.control)?;
        let passes = |path: &str| scopes.is_empty() || scopes.iter().any(|scope| is_within(path, scope));
        let files = self.graph.files("")?.into_iter().filter(|file| passes(&file.path));
        let mut files: FxHashMap<String, Rc<File>> = files.map(|file| (file.path.clone(), file)).collect();
        let mut blobs = git.files(self.request.base.as_deref().filter(|base| !base.is_empty()))?;
        let is_sparse = git.repository.git_dir().join("info/sparse-checkout").exists();
        let is_absent = |path: &str| self.graph.root.join(path).symlink_metadata().is_err();
        let is_ours = |path: &str| {
            is_source(path) && passes(path) && !self.graph.hides(path) && !(is_sparse && is_absent(folder_of(path)))
        };
        blobs.retain(|blob| files.contains_key(&blob.path) || is_ours(&blob.path));
        for scope in scopes.iter().filter(|scope| !blobs.iter().any(|blob| is_within(&blob.path, scope))) {
            self.scope(scope)?;
        }
        let mut changes = Vec::new();
        git.read(&blobs, |blob, stored| {
            self.graph.control.check()?;
            changes.extend(match files.remove(&blob.path) {
                Some(file) if file.left_out.is_none() => match decode(stored) {
                    Ok(old) if file.has_text(&old) => Vec::new(),
                    Ok(old) => self.compare(&file, &old)?,
                    Err(why) => vec![not_analysed(&blob.path, &format!("{why} before"))],
                },
                None if is_absent(&blob.path) => all_gone(&blob.path, stored)?,
                _ if self.still_holds(&blob.path, stored) => Vec::new(),
                Some(file) => vec![(Symbol::top_level(&file), Change::NotAnalysed)],
                None => vec![not_analysed(&blob.path, "not indexed")],
            });
            Ok(())
        })?;
        // The index has an oddly named file under a name with escapes, which no revision has. That does not make it new.
        files.retain(|_, file| file.left_out.as_deref() != Some(ODDLY_NAMED));
        for file in files.values().filter(|file| !self.is_in_other_repository(&file.path)) {
            changes.extend(self.all_of(file, Change::Added)?);
        }
        changes.sort_by(|one, other| one.0.place().cmp(&other.0.place()));
        Ok(changes)
    }

    pub(super) fn all_of(&self, file: &Rc<File>, change: Change) -> Result<Vec<(Symbol, Change)>> {
        if file.left_out.is_some() {
            return Ok(vec![(Symbol::top_level(file), Change::NotAnalysed)]);
        }
        let mut symbols: Vec<Symbol> =
            without_locals(self.graph.symbols_of(file)?).into_iter().filter(is_unit).collect();
        symbols.extend((symbols.is_empty() && file.lines > 0).then(|| Symbol::top_level(file)));
        Ok(symbols.into_iter().map(|symbol| (symbol, change)).collect())
    }

    /// Each changed line counts for the innermost symbol around it, before and after. Line ends and blank lines do not.
    fn compare(&self, file: &Rc<File>, old: &str) -> Result<Vec<(Symbol, Change)>> {
        let Some(new) = self.graph.text(file) else { return Ok(vec![not_analysed(&file.path, "unreadable")]) };
        let [old, new] = [old, &new].map(|text| text.replace("\r\n", "\n"));
        if old == new {
            return Ok(Vec::new());
        }
        let [before, after] = [symbols_in(file, &old)?, self.graph.symbols_of(file)?].map(without_locals);
        let (comparison, top_level) = (Comparison::new(old.as_bytes(), new.as_bytes()), Symbol::top_level(file));
        let hunks = comparison.hunks();
        let cut = touched(&before, &top_level, &old, hunks.iter().map(|hunk| hunk.before.clone()));
        let written = touched(&after, &top_level, &new, hunks.iter().map(|hunk| hunk.after.clone()));
        let is_top_touched = cut.contains(&top_level.id) || written.contains(&top_level.id);
        let mut changes = Vec::from_iter(is_top_touched.then_some((top_level, Change::Body)));
        let (pairs, gone) = pair(Version::all(before, &old), Version::all(after, &new));
        for (earlier, Version { symbol, signature }) in pairs {
            let is_written = written.contains(&symbol.id);
            let change = match earlier {
                None if is_unit(&symbol) || is_written => Change::Added,
                Some(earlier) if !is_written && !cut.contains(&earlier.symbol.id) => continue,
                Some(earlier) if earlier.signature != signature && is_unit(&symbol) => Change::Signature,
                Some(_) => Change::Body,
                None => continue,
            };
            changes.push((symbol, change));
        }
        changes.extend(gone.into_iter().map(|version| (version.symbol, Change::Removed)));
        Ok(changes)
    }

    /// Line ends aside. Neither is held in memory, since such a file may be of any size.
    fn still_holds(&self, path: &str, stored: &mut dyn Read) -> bool {
        fn bytes(source: impl Read) -> impl Iterator<Item = u8> {
            BufReader::new(source).bytes().map_while(|byte| byte.ok()).filter(|byte| *byte != b'\r')
        }
        let file = OpenFolder::new(self.graph.root).and_then(|root| root.open(path.as_ref()));
        file.is_ok_and(|file| bytes(file).eq(bytes(stored)))
    }

    /// A submodule's files are not in the revision, and yet not new.
    fn is_in_other_repository(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.graph.root.join(&path[..end]).join(".git").exists())
    }
}

fn not_analysed(path: &str, why: &str) -> (Symbol, Change) {
    let mut file = File::absent(path.to_owned());
    file.left_out = Some(why.to_owned());
    (Symbol::top_level(&Rc::new(file)), Change::NotAnalysed)
}

/// The file itself, and its functions and types.
fn all_gone(path: &str, stored: &mut dyn Read) -> Result<Vec<(Symbol, Change)>> {
    let file = Rc::new(File::absent(path.to_owned()));
    let symbols = symbols_in(&file, &decode(stored).unwrap_or_default())?;
    let gone = without_locals(symbols).into_iter().filter(is_unit).chain([Symbol::top_level(&file)]);
    Ok(gone.map(|symbol| (symbol, Change::Removed)).collect())
}

/// The innermost symbols around those of the lines that are not blank.
fn touched(
    symbols: &[Symbol],
    top_level: &Symbol,
    text: &str,
    ranges: impl Iterator<Item = Range<u32>>,
) -> FxHashSet<SymbolId> {
    let lines: Vec<&str> = text.lines().collect();
    let is_blank = |at: &u32| lines.get(*at as usize).is_none_or(|line| line.trim().is_empty());
    ranges.flatten().filter(|at| !is_blank(at)).map(|at| around(symbols, at + 1).unwrap_or(top_level).id).collect()
}

/// What a function defines is part of it, unless that is a test, or the function is so long that it serves as a module.
fn without_locals(mut symbols: Vec<Symbol>) -> Vec<Symbol> {
    let mut whole = FxHashSet::default();
    symbols.retain(|symbol| {
        let is_local = !symbol.is_test && symbol.parent.is_some_and(|parent| whole.contains(&parent));
        let is_short = symbol.lines.end() - symbol.lines.start() < MODULE_LINES;
        whole.extend((is_local || (is_callable(symbol) && is_short)).then_some(symbol.id));
        !is_local
    });
    symbols
}

/// What a reviewer reads as one thing.
fn is_unit(symbol: &Symbol) -> bool {
    is_callable(symbol) || is_type(symbol)
}
