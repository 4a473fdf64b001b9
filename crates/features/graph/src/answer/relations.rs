//! Callers and callees. What is only a guess by name has a section of its own, which says so.

use hilt_ext::protocol::method::graph::{Detail, Entry};
use hilt_index::{Edge, Kind, Relation, Result, Symbol, SymbolId};
use hilt_sys::text::token_headline;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Inquiry, brief, counted, name,
    reach::Use,
    roles::{are_related, is_callable, is_test_code},
};

const MAX_CODE_BYTES: usize = 160;
/// More namesakes than this are only counted.
const MAX_CANDIDATES: usize = 3;
const NO_CALLERS: &str = "No use is known. It may be called by a framework, by reflection, from a macro or a template, \
                          or from outside this folder: grep for its name to be sure.";
const NO_FIELDS: &str = "The graph has only the calls of a field, and not what reads or writes it: grep for its name.";
const NO_CALLEES: &str = "It calls nothing in this project that is known. Calls into libraries are not in the graph.";

impl Inquiry<'_> {
    pub(super) fn callers(&mut self) -> Result<()> {
        let subject = self.subject()?;
        let mut uses = if subject.id.is_top_level() {
            let edges = self.graph.edges_into(&subject.file)?.into_iter();
            self.grouped(edges.filter(|edge| edge.source.file() != subject.file.id).collect())?
        } else {
            self.uses(&subject)?
        };
        uses.sort_by_key(|how| is_test_code(&how.user));
        let (guesses, implementers) = (self.plausible_uses(&subject)?, self.implementers(&subject)?);
        if uses.is_empty() && guesses.is_empty() && implementers.is_empty() {
            return self.explain(if subject.kind == Kind::Field { NO_FIELDS } else { NO_CALLERS });
        }
        let of = |wanted: &[Relation]| -> Vec<Use> {
            uses.iter().filter(|how| wanted.contains(&how.relation)).cloned().collect()
        };
        let (through, direct): (Vec<_>, Vec<_>) =
            of(&[Relation::Call]).into_iter().partition(|how| how.through.is_some());
        let (matched, through): (Vec<_>, Vec<_>) = through.into_iter().partition(|how| how.is_matched);
        if direct.is_empty() && is_callable(&subject) && !subject.is_accessor {
            self.note("No call is sure to be of this one.");
        }
        self.list_uses("callers", "Callers", &direct, self.long());
        self.list_uses("through", "Callers of a method that it overrides, which may reach it", &through, self.short());
        let title = "Callers of an interface that its type matches by method names, which may reach it";
        self.list_uses("matched", title, &matched, if direct.is_empty() { self.long() } else { self.short() });
        self.list_implementers(&implementers);
        self.list_uses("subtypes", "Extended or implemented by", &of(&[Relation::Inherit]), self.long());
        self.list_uses("overrides", "Overridden by", &of(&[Relation::Override]), self.short());
        let limit = if direct.is_empty() { self.long() } else { self.short() };
        let title = if subject.is_accessor { "Read or set by" } else { "Used as a value or a type by" };
        self.list_uses("uses", title, &of(&[Relation::Mention, Relation::TypeUse]), limit);
        let limit = if subject.id.is_top_level() {
            self.long()
        } else {
            self.request.limit.unwrap_or(self.by_detail(0, 3, 50))
        };
        self.list_uses("imports", "Imported by", &of(&[Relation::Import]), limit);
        self.list_guesses(&subject, &guesses)
    }

    pub(super) fn callees(&mut self) -> Result<()> {
        let subject = self.subject()?;
        let inside: FxHashSet<SymbolId> = self.whole(&subject)?.iter().map(|symbol| symbol.id).collect();
        let mut edges = self.graph.edges_of(&subject.file)?;
        edges.retain(|edge| inside.contains(&edge.source) && edge.relation != Relation::Import);
        edges.sort_by_key(|edge| edge.line);
        let (mut called, mut used, mut guessed) = (Vec::new(), Vec::new(), Vec::new());
        for (edge, lines) in by_target(&edges) {
            let lines = lines.iter().take(6).map(u32::to_string).collect::<Vec<_>>().join(",");
            match edge.target {
                None if edge.relation == Relation::Call => guessed.extend(self.candidates(edge, &subject, &lines)?),
                Some(target) if edge.relation == Relation::Call => {
                    let entry = |found: Symbol| Entry { note: format!("at {lines}"), ..self.entry(&found) };
                    called.extend(self.graph.symbol(target)?.map(entry));
                }
                Some(target) if !inside.contains(&target) => {
                    let entry = |found: Symbol| Entry { note: verb(edge.relation).to_owned(), ..self.entry(&found) };
                    used.extend(self.graph.symbol(target)?.map(entry));
                }
                _ => {}
            }
        }
        if called.is_empty() {
            self.explain(NO_CALLEES)?;
        }
        self.list("callees", "Calls", called, self.long());
        self.list("uses", "Also refers to", used, self.short());
        self.list(
            "guesses",
            "Guesses, by name only, as the receiver's type or the overload is unknown",
            guessed,
            self.short(),
        );
        Ok(())
    }

    /// Uses of its name that could not be resolved. Those in files that are known to use its file come first.
    pub(super) fn guessed_uses(&self, symbol: &Symbol) -> Result<Vec<Use>> {
        let mut edges = self.graph.unresolved(&symbol.name)?;
        edges.retain(|edge| {
            edge.relation == Relation::Call || (edge.relation == Relation::Mention && symbol.owner.is_some())
        });
        if edges.is_empty() || self.namesakes(&symbol.name, symbol)?.iter().all(|other| other.id != symbol.id) {
            return Ok(Vec::new());
        }
        let mut uses = self.grouped(edges)?;
        uses.retain(|how| are_related(&how.user.file, &symbol.file));
        let mut near = FxHashSet::from_iter([symbol.file.id]);
        if let Some(owner) = symbol.parent.filter(|_| !uses.is_empty()) {
            near.extend(self.graph.edges_to(owner)?.iter().map(|edge| edge.source.file()));
        }
        uses.sort_by_key(|how| (is_test_code(&how.user), !near.contains(&how.user.file.id)));
        Ok(uses)
    }

    pub(super) fn list_guesses(&mut self, symbol: &Symbol, guesses: &[Use]) -> Result<()> {
        let rivals = match self.namesakes(&symbol.name, symbol)?.len() {
            0 | 1 => "nothing else here has that name".to_owned(),
            members => format!("{members} symbols here have that name"),
        };
        let title = format!("Guesses, by name only: uses of `{}` that could not be resolved; {rivals}", symbol.name);
        self.list_uses("guesses", &title, guesses, self.short());
        Ok(())
    }

    pub(super) fn list_implementers(&mut self, implementers: &[Symbol]) {
        let entries = implementers.iter().map(|found| self.entry(found)).collect();
        self.list("implementers", "Implemented by, going by method names", entries, self.long());
    }

    /// In a full answer, each has the line of its first use.
    pub(super) fn list_uses(&mut self, id: &str, title: &str, uses: &[Use], limit: usize) {
        let mut entries: Vec<Entry> = uses.iter().map(place_of).collect();
        if self.request.detail == Detail::Full {
            let mut texts = FxHashMap::default();
            for (entry, how) in entries.iter_mut().zip(uses).take(limit) {
                let text = texts.entry(how.user.file.id).or_insert_with(|| self.graph.text(&how.user.file));
                let line = text.as_ref().and_then(|text| text.lines().nth(how.lines.first()?.checked_sub(1)? as usize));
                entry.code = token_headline(line.unwrap_or_default(), MAX_CODE_BYTES);
            }
        }
        self.list(id, title, entries, limit);
    }

    /// `None` if no member has the name, so that the call must leave the project.
    fn candidates(&self, edge: &Edge, caller: &Symbol, lines: &str) -> Result<Option<Entry>> {
        let members = self.namesakes(&edge.name, caller)?;
        let described = |member: &Symbol| format!("{} ({}:{})", name(member), member.file.path, member.line);
        let maybe = match members.len() {
            0 => return Ok(None),
            1..=MAX_CANDIDATES => members.iter().map(described).collect::<Vec<_>>().join(" or "),
            many => format!("one of {}", counted(many, "symbol")),
        };
        Ok(Some(Entry { name: edge.name.clone(), note: format!("at {lines}; maybe {maybe}"), ..Entry::default() }))
    }

    /// What an unresolved name may mean: the members of that name or, if there is none, the other symbols.
    fn namesakes(&self, name: &str, beside: &Symbol) -> Result<Vec<Symbol>> {
        let mut named = self.exactly(name)?;
        named.retain(|other| other.name == name && are_related(&other.file, &beside.file));
        if named.iter().any(|other| other.owner.is_some()) {
            named.retain(|other| other.owner.is_some());
        }
        self.defined(named)
    }
}

pub(super) fn place_of(how: &Use) -> Entry {
    let note = how.through.as_ref().map(|method| format!("through {method}")).unwrap_or_default();
    let name = match &how.within {
        Some(outer) => format!("{} in {outer}", name(&how.user)),
        None if how.user.id.is_top_level() => "(top level)".to_owned(),
        None => name(&how.user),
    };
    Entry { lines: how.lines.clone(), kind: String::new(), name, note, ..brief(&how.user) }
}

pub(super) fn verb(relation: Relation) -> &'static str {
    match relation {
        Relation::Call => "calls",
        Relation::Import => "imports",
        Relation::Inherit => "extends",
        Relation::Override => "overrides",
        Relation::TypeUse => "uses the type",
        Relation::Mention => "uses",
    }
}

/// The first edge to each target, with the lines of all.
fn by_target(edges: &[Edge]) -> Vec<(&Edge, Vec<u32>)> {
    let (mut places, mut targets) = (FxHashMap::default(), Vec::new());
    for edge in edges {
        let key = (edge.target, &edge.name, edge.relation == Relation::Call);
        let place = *places.entry(key).or_insert(targets.len());
        if place == targets.len() {
            targets.push((edge, Vec::new()));
        }
        let lines = &mut targets[place].1;
        lines.extend((lines.last() != Some(&edge.line)).then_some(edge.line));
    }
    targets
}
