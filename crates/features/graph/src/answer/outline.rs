//! What is where: the symbols of a file, a definition, a body.

use hilt_ext::protocol::method::graph::{Detail, Entry};
use hilt_index::{Error, Kind, Relation, Result, Symbol, SymbolId, Visibility};
use hilt_sys::text::{token_headline, whole_tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Inquiry, brief, counted, roles::is_type};

const MAX_LINE_BYTES: usize = 500;
const SUMMARY_SIGNATURE_BYTES: usize = 110;
/// With the lines of a body cut, this still fits a tool's result.
const MAX_BODY_BYTES: usize = 40 << 10;

impl Inquiry<'_> {
    pub(super) fn symbols(&mut self) -> Result<()> {
        if let Ok((path, files)) = self.scope(&self.request.target)
            && files.iter().all(|file| file.path != path)
            && self.exactly(self.request.target.trim())?.iter().all(|symbol| !is_type(symbol))
        {
            return self.overview();
        }
        let subject = self.subject()?;
        if self.outline(&subject)? == 0 {
            self.note("It declares nothing but locals, if anything.");
        }
        Ok(())
    }

    pub(super) fn definition(&mut self) -> Result<()> {
        let described = |symbol: &Symbol| {
            let note = (symbol.visibility != Visibility::Public).then(|| symbol.visibility.as_str().to_owned());
            self.placed(symbol, Entry { note: note.unwrap_or_default(), ..self.in_full(symbol) })
        };
        let meanings = self.meanings()?;
        let mut entries = meanings.iter().map(described).collect::<Result<Vec<_>>>()?;
        self.answer.subject = Some(entries.remove(0));
        let prototypes = self.counterparts(&meanings[0])?;
        self.list("prototypes", "Declared at", prototypes.iter().map(brief).collect(), self.short());
        self.list("alternatives", "Other definitions", entries, self.long());
        Ok(())
    }

    pub(super) fn body(&mut self) -> Result<()> {
        let subject = self.subject()?;
        self.answer.subject.iter_mut().for_each(|entry| entry.code.clear());
        let unreadable = || Error::Refused(format!("{} can no longer be read.", subject.file.path));
        let text = self.graph.text(&subject.file).ok_or_else(unreadable)?;
        let (first, last, most) = (*subject.lines.start(), *subject.lines.end(), self.by_detail(30, 250, 2000));
        // Of a large type or file, the outline tells more than the first members do.
        let is_outlined = last - first >= most && (is_type(&subject) || subject.kind == Kind::Namespace);
        let most =
            if is_outlined && self.request.detail != Detail::Full && self.outline(&subject)? > 0 { 30 } else { most };
        let (mut source, mut next) = (String::new(), first);
        for line in text.lines().skip(first as usize - 1).take(most.min(last - first + 1) as usize) {
            if source.len() > MAX_BODY_BYTES {
                break;
            }
            let cut = if line.len() > MAX_LINE_BYTES { "…" } else { "" };
            source += &format!("{next}\t{}{cut}\n", whole_tokens(line, MAX_LINE_BYTES));
            next += 1;
        }
        source.pop();
        self.answer.source = Some(source);
        if next <= last {
            let rest = counted((last - next + 1) as usize, "more line");
            self.note(format!("Left out: {rest}. Read {} from line {next}.", subject.file.path));
        }
        Ok(())
    }

    /// What is declared inside it, or for it elsewhere, as in a Rust `impl`. Each comes with its depth.
    pub(super) fn members(&self, outer: &Symbol) -> Result<Vec<(Symbol, usize)>> {
        let (mut depths, mut members) = (FxHashMap::<SymbolId, usize>::from_iter([(outer.id, 0)]), Vec::new());
        for symbol in self.graph.symbols_of(&outer.file)? {
            let is_its = || outer.id.is_top_level() || (is_type(outer) && symbol.owner.as_ref() == Some(&outer.name));
            let depth = symbol.parent.and_then(|parent| depths.get(&parent).copied()).or_else(|| is_its().then_some(0));
            if let Some(depth) = depth.filter(|_| symbol.id != outer.id) {
                depths.insert(symbol.id, depth + 1);
                members.push((symbol, depth));
            }
        }
        if is_type(outer) {
            let uses = self.graph.edges_to(outer.id)?.into_iter().filter(|edge| edge.relation == Relation::TypeUse);
            let files: FxHashSet<_> =
                uses.map(|edge| edge.source.file()).filter(|file| *file != outer.file.id).collect();
            let apart = files.into_iter().map(|file| self.graph.members_apart(file, &outer.name));
            let mut apart = apart.collect::<Result<Vec<_>>>()?.concat();
            apart.sort_by(|one, other| one.place().cmp(&other.place()));
            members.extend(apart.into_iter().map(|member| (member, 0)));
        }
        Ok(members)
    }

    /// The symbol along with its members.
    pub(super) fn whole(&self, outer: &Symbol) -> Result<Vec<Symbol>> {
        Ok([outer.clone()].into_iter().chain(self.members(outer)?.into_iter().map(|(member, _)| member)).collect())
    }

    /// Where there are too many, fields go first and then the innermost, so that it still covers all of the file.
    fn outline(&mut self, outer: &Symbol) -> Result<usize> {
        let (mut members, limit) = (self.members(outer)?, self.request.limit.unwrap_or(self.by_detail(40, 150, 500)));
        let total = members.len();
        let weight = |(symbol, depth): &(Symbol, usize)| match symbol.kind {
            Kind::Field | Kind::Variant => usize::MAX,
            _ => *depth,
        };
        while members.len() > limit
            && let Some(lightest) = members.iter().map(weight).max().filter(|weight| *weight > 0)
            && members.iter().any(|member| weight(member) < lightest)
        {
            members.retain(|member| weight(member) < lightest);
        }
        let entry = |(symbol, depth): &(Symbol, usize)| {
            let entry = self.in_full(symbol);
            let code = token_headline(&entry.code, self.by_detail(0, SUMMARY_SIGNATURE_BYTES, usize::MAX));
            let entry = Entry { depth: Some(*depth), code, ..entry };
            let is_apart = symbol.parent.is_none() && outer.id.is_top_level();
            match &symbol.owner {
                Some(owner) if is_apart && !entry.code.is_empty() && !entry.code.contains(owner.as_str()) => {
                    Entry { name: symbol.name.clone(), note: owner.clone(), ..entry }
                }
                Some(_) if is_apart && entry.code.is_empty() => entry,
                _ => Entry { name: symbol.name.clone(), ..entry },
            }
        };
        let mut section = super::section("symbols", "Symbols", members.iter().map(entry).collect(), limit);
        section.iter_mut().for_each(|section| section.total = total);
        self.answer.sections.extend(section);
        Ok(total)
    }
}
