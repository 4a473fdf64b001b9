//! Which symbols differ from a git revision.

use std::{ops::Range, rc::Rc};

use hilt_diff::Comparison;
use hilt_index::{File, Result, Symbol, is_source, symbols_in};
use hilt_sys::text::is_obeyed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Inquiry,
    roles::{around, folder_of, is_callable, is_type},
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
}

impl Inquiry<'_> {
    /// In the order of the paths.
    pub(super) fn changes(&self, passes: impl Fn(&str) -> bool) -> Result<Vec<(Symbol, Change)>> {
        let git = Git::find(self.workspace, self.graph.control)?;
        let files = self.graph.files("")?.into_iter().filter(|file| passes(&file.path));
        let mut files: FxHashMap<String, Rc<File>> = files.map(|file| (file.path.clone(), file)).collect();
        let mut blobs = git.files(self.request.base.as_deref().filter(|base| !base.is_empty()))?;
        let is_sparse = git.repository.git_dir().join("info/sparse-checkout").exists();
        let is_absent = |path: &str| self.graph.root.join(path).symlink_metadata().is_err();
        let is_deleted = |path: &str| {
            let is_ours = is_source(path) && passes(path) && !path.contains(is_obeyed) && !self.graph.hides(path);
            is_ours && is_absent(path) && !(is_sparse && is_absent(folder_of(path)))
        };
        blobs.retain(|blob| files.contains_key(&blob.path) || is_deleted(&blob.path));
        let mut changes = Vec::new();
        git.read(&blobs, |blob, old| {
            self.graph.control.check()?;
            match (files.remove(&blob.path), old) {
                (Some(file), Some(old)) if file.left_out.is_none() && !file.has_text(&old) => {
                    changes.extend(self.compare(&file, &old)?);
                }
                (None, Some(old)) => {
                    let gone = symbols_in(&Rc::new(File::absent(blob.path.clone())), &old)?;
                    changes.extend(
                        without_locals(gone).into_iter().filter(is_unit).map(|symbol| (symbol, Change::Removed)),
                    );
                }
                _ => {}
            }
            Ok(())
        })?;
        for file in files.values().filter(|file| !self.is_in_other_repository(&file.path)) {
            changes.extend(self.all_of(file, Change::Added)?);
        }
        changes.sort_by(|one, other| one.0.place().cmp(&other.0.place()));
        Ok(changes)
    }

    pub(super) fn all_of(&self, file: &Rc<File>, change: Change) -> Result<Vec<(Symbol, Change)>> {
        let mut symbols: Vec<Symbol> =
            without_locals(self.graph.symbols_of(file)?).into_iter().filter(is_unit).collect();
        symbols.extend((symbols.is_empty() && file.lines > 0).then(|| Symbol::top_level(file)));
        Ok(symbols.into_iter().map(|symbol| (symbol, change)).collect())
    }

    /// Each changed line counts for the innermost symbol around it, before and after. Line ends and blank lines do not.
    fn compare(&self, file: &Rc<File>, old: &str) -> Result<Vec<(Symbol, Change)>> {
        let [old, new] = [old, &self.graph.text(file).unwrap_or_default()].map(|text| text.replace("\r\n", "\n"));
        if old == new {
            return Ok(Vec::new());
        }
        let [before, after] = [symbols_in(file, &old)?, self.graph.symbols_of(file)?].map(without_locals);
        let (comparison, top_level) = (Comparison::new(old.as_bytes(), new.as_bytes()), Symbol::top_level(file));
        let mut touched = FxHashSet::default();
        let mut touch = |symbols: &[Symbol], text: &str, ranges: Vec<Range<u32>>| {
            let lines: Vec<&str> = text.lines().collect();
            let is_blank = |at: &u32| lines.get(*at as usize).is_none_or(|line| line.trim().is_empty());
            for at in ranges.into_iter().flatten().filter(|at| !is_blank(at)) {
                touched.insert(around(symbols, at + 1).unwrap_or(&top_level).id);
            }
        };
        touch(&before, &old, comparison.hunks().iter().map(|hunk| hunk.before.clone()).collect());
        touch(&after, &new, comparison.hunks().iter().map(|hunk| hunk.after.clone()).collect());
        let mut before: FxHashMap<_, _> = before.into_iter().map(|symbol| (symbol.id, symbol)).collect();
        let mut changes = Vec::from_iter(touched.contains(&top_level.id).then_some((top_level, Change::Body)));
        for symbol in after {
            let change = match before.remove(&symbol.id) {
                None if is_unit(&symbol) || touched.contains(&symbol.id) => Change::Added,
                Some(_) if !touched.contains(&symbol.id) => continue,
                Some(earlier) if earlier.signature != symbol.signature && is_unit(&symbol) => Change::Signature,
                Some(_) => Change::Body,
                None => continue,
            };
            changes.push((symbol, change));
        }
        changes.extend(before.into_values().map(|symbol| (symbol, Change::Removed)));
        Ok(changes)
    }

    /// A submodule's files are not in the revision, and yet not new.
    fn is_in_other_repository(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.graph.root.join(&path[..end]).join(".git").exists())
    }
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
