//! Finds what a target means: `name`, `Owner.name`, `Owner::name`, `path:name`, `path:line`, a file or a folder.

use std::{cmp::Reverse, rc::Rc};

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Error, File, Result, Symbol, is_source};
use hilt_sys::text::headline;

use super::{
    Inquiry, brief, name,
    roles::{around, is_callable, is_test_code, is_type, is_within},
    section,
};

const SUGGESTIONS: usize = 5;
const SEPARATORS: [char; 5] = ['.', ':', '#', '\\', '/'];

type Files = Vec<Rc<File>>;

impl Inquiry<'_> {
    /// The likeliest meaning, which becomes the answer's subject. The others become its alternatives.
    pub(super) fn subject(&mut self) -> Result<Symbol> {
        let mut meanings = self.meanings()?;
        let title = "The target could also mean these, which path:line selects";
        let limit = self.request.limit.unwrap_or(self.by_detail(3, 5, 50));
        let others = meanings.iter().skip(1).map(|other| self.alternative(other, &meanings));
        self.alternatives = section("alternatives", title, others.collect::<Result<_>>()?, limit);
        let subject = meanings.swap_remove(0);
        self.answer.subject = Some(self.placed(&subject, self.in_full(&subject))?);
        Ok(subject)
    }

    /// With its extent and, unless the answer is minimal, its signature.
    pub(super) fn in_full(&self, symbol: &Symbol) -> Entry {
        let (last_line, code) = (Some(*symbol.lines.end()), self.by_detail("", &symbol.signature, &symbol.signature));
        Entry { lines: vec![symbol.line], last_line, code: code.to_owned(), ..brief(symbol) }
    }

    /// At least one, and the likeliest first.
    pub(super) fn meanings(&self) -> Result<Vec<Symbol>> {
        let target = self.request.target.trim().trim_matches('`').trim_end_matches("()");
        let found = match self.split_path(target)? {
            Some((files, rest)) => self.in_files(&files, rest)?,
            None => self.named(target)?,
        };
        if found.is_empty() {
            return Err(self.miss(target)?);
        }
        let mut ranked = Vec::new();
        for symbol in self.defined(found)? {
            let (is_minor, uses) = (!is_callable(&symbol) && !is_type(&symbol), self.graph.popularity(symbol.id)?);
            ranked.push(((is_test_code(&symbol), is_minor, Reverse(uses)), symbol));
        }
        ranked.sort_by(|(rank, one), (other_rank, other)| (rank, one.place()).cmp(&(other_rank, other.place())));
        Ok(ranked.into_iter().map(|(_, symbol)| symbol).collect())
    }

    /// The folder or file that the target names, as a path from the root, with the files in it.
    pub(super) fn scope(&self, written: &str) -> Result<(String, Files)> {
        let path = self.relative(written);
        let mut files = self.graph.files(&path)?;
        files.retain(|file| is_within(&file.path, &path));
        if files.is_empty() {
            let place = if path.is_empty() { "this folder".to_owned() } else { quoted(&path) };
            return Err(Error::Refused(format!("The graph has no source file in {place}. {}", self.why_absent()?)));
        }
        Ok((path, files))
    }

    /// Without a trailing slash, and empty for the root.
    pub(super) fn relative(&self, written: &str) -> String {
        let path = self.workspace.resolve(written.trim());
        let inside = path.strip_prefix(&self.workspace.folder).or_else(|_| path.strip_prefix(self.graph.root));
        inside.unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The files that the target starts with, if it does, and what follows the colon.
    fn split_path<'t>(&self, target: &'t str) -> Result<Option<(Files, &'t str)>> {
        let ends = target.match_indices(':').map(|(at, _)| at).take(2).chain([target.len()]);
        for (written, rest) in ends.map(|at| target.split_at(at)) {
            let has_name = rest.len() > 1 && !rest.starts_with("::") && !written.ends_with(':');
            if written.is_empty() || !(is_source(written) || has_name) {
                continue;
            }
            let path = self.relative(written);
            let mut files = self.graph.files(&path)?;
            if files.iter().any(|file| is_within(&file.path, &path)) {
                files.retain(|file| is_within(&file.path, &path));
            } else {
                files.retain(|file| file.path.ends_with(&format!("/{path}")));
            }
            if !files.is_empty() {
                return Ok(Some((files, rest.trim_start_matches(':'))));
            }
        }
        Ok(None)
    }

    fn in_files(&self, files: &[Rc<File>], rest: &str) -> Result<Vec<Symbol>> {
        if let [file] = files
            && let Some(why) = &file.left_out
        {
            return Err(Error::Refused(format!("{} is left out of the graph: it is {why}.", file.path)));
        }
        if rest.is_empty() {
            return Ok(files.iter().map(Symbol::top_level).collect());
        }
        let Some(line) = rest.split([':', '-', ',']).next().and_then(|line| line.parse::<u32>().ok()) else {
            let mut named = self.named(rest)?;
            named.retain(|symbol| files.iter().any(|file| file.id == symbol.file.id));
            return Ok(named);
        };
        let mut found = Vec::new();
        for file in files.iter().filter(|file| (1..=file.lines).contains(&line)) {
            let symbols = self.graph.symbols_of(file)?;
            let declared = symbols.iter().find(|symbol| symbol.line == line);

            found.push(declared.or_else(|| around(&symbols, line)).cloned().unwrap_or_else(|| Symbol::top_level(file)));
        }
        if let ([], [file]) = (&found[..], files) {
            return Err(Error::Refused(format!("{} has {} lines.", file.path, file.lines)));
        }
        Ok(found)
    }

    /// What comes before the last name may be its owner, the function around it, or its module.
    fn named(&self, target: &str) -> Result<Vec<Symbol>> {
        let whole = self.exactly(target)?;
        let mut parts: Vec<&str> = target.split(SEPARATORS).filter(|part| !part.is_empty()).collect();
        let Some(last) = parts.pop().filter(|last| whole.is_empty() && *last != target) else { return Ok(whole) };
        parts.retain(|part| !["crate", "self", "this", "super"].contains(part));
        let fit = |(symbol, owner): &(Symbol, String)| {
            let is_owner = |part: &str| owner.split(SEPARATORS).any(|ours| ours.eq_ignore_ascii_case(part));
            let is_in_path =
                |part: &&&str| symbol.file.path.split(['/', '.']).any(|ours| ours.replace('-', "_") == **part);
            let is_meant = parts.last().is_none_or(|part| is_owner(part) || is_in_path(&part));
            let is_member = parts.last().is_some_and(|part| is_owner(part));
            is_meant.then(|| (is_member, owner.is_empty(), parts.iter().filter(is_in_path).count()))
        };
        let mut owned = Vec::new();
        for symbol in self.exactly(last)? {
            let owner = self.enclosing(&symbol)?.map(|outer| outer.name).or_else(|| symbol.owner.clone());
            owned.push((symbol, owner.unwrap_or_default()));
        }
        let best = owned.iter().filter_map(fit).max();
        owned.retain(|found| best.is_some() && fit(found) == best);
        let named: Vec<Symbol> = owned.into_iter().map(|(symbol, _)| symbol).collect();
        match parts.last() {
            Some(owner) if named.is_empty() => self.inherited(owner, last),
            _ => Ok(named),
        }
    }

    /// The member of the nearest type above `owner` that has one of this name.
    fn inherited(&self, owner: &str, member: &str) -> Result<Vec<Symbol>> {
        let members = self.exactly(member)?;
        for start in self.exactly(owner)?.iter().filter(|symbol| is_type(symbol)) {
            for above in self.above(start, hilt_index::Relation::Inherit)? {
                if let Some(found) = members.iter().find(|member| member.parent == Some(above.id)) {
                    return Ok(vec![found.clone()]);
                }
            }
        }
        Ok(Vec::new())
    }

    /// In another case only if there is none in this one.
    pub(super) fn exactly(&self, name: &str) -> Result<Vec<Symbol>> {
        let mut named = self.graph.named(name)?;
        if named.iter().any(|symbol| symbol.name == name) {
            named.retain(|symbol| symbol.name == name);
        }
        named.sort_by(|one, other| one.place().cmp(&other.place()));
        Ok(named)
    }

    fn miss(&self, target: &str) -> Result<Error> {
        let path = target.split(':').next().unwrap_or(target);
        let is_path = (path.contains('/') || is_source(path)) && self.split_path(target)?.is_none();
        let (what, near): (_, Vec<String>) = if is_path {
            let files = self.graph.files(path.trim_end_matches('/').rsplit('/').next().unwrap_or(path))?;
            (format!("file {}", quoted(path)), files.iter().take(SUGGESTIONS).map(|file| file.path.clone()).collect())
        } else {
            let last = target.rsplit(SEPARATORS).next().unwrap_or(target);
            let mut near = self.exactly(last)?;
            if near.is_empty() {
                near = self.graph.near(last, SUGGESTIONS)?;
            }
            if near.is_empty() {
                near = self.ranked(last, "", SUGGESTIONS)?;
            }
            let described = |found: &Symbol| format!("{} ({}:{})", name(found), found.file.path, found.line);
            (format!("symbol {}", quoted(target)), near.iter().take(SUGGESTIONS).map(described).collect())
        };
        let near = if near.is_empty() { String::new() } else { format!(" Did you mean: {}?", near.join(", ")) };
        let why = match is_path {
            true => self.why_absent()?,
            false => format!("Locals and the symbols of libraries are not in it.{}", self.blind_spot()?),
        };
        Ok(Error::Refused(format!("The graph has no {what}.{near} {why}")))
    }

    fn why_absent(&self) -> Result<String> {
        let covered = "It covers the languages that hilt knows, below the working folder, without ignored files.";
        Ok(format!("{covered}{}", self.blind_spot()?))
    }
}

fn quoted(target: &str) -> String {
    format!("`{}`", headline(target, 200))
}
