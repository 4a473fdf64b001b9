//! The folder as a whole: an overview, statistics, and what a build did.

use std::{cmp::Reverse, collections::BTreeMap, rc::Rc};

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{File, Relation, Result};

use super::{
    Inquiry, counted,
    map::Map,
    roles::{is_callable, is_main, is_type, is_within},
};

/// Files and lines.
type Size = (usize, usize);

impl Inquiry<'_> {
    pub(super) fn overview(&mut self) -> Result<()> {
        let ((scope, files), map) = (self.scope(&self.request.target)?, Map::load(self.graph)?);
        self.count(&files);
        self.list_languages(&files);
        let limit = self.request.limit.unwrap_or(self.by_detail(15, 40, 120));
        let part = |(path, size): (&str, Size)| {
            let note = if path.ends_with('/') { described(size) } else { counted(size.1, "line") };
            Entry { path: path.to_owned(), note, ..Entry::default() }
        };
        let parts = parts(&files, &scope, limit);
        let mut shown: Vec<_> = parts.iter().take(limit).copied().collect();
        shown.sort_unstable();
        self.list(
            "layout",
            "Layout",
            shown.into_iter().chain(parts.into_iter().skip(limit)).map(part).collect(),
            limit,
        );

        let is_ours = |node: &usize| !map.is_test_code[*node] && is_within(&map.symbols[*node].file.path, &scope);
        let (nodes, users) = ((0..map.symbols.len()).filter(is_ours), map.using_files());
        let mains =
            nodes.clone().filter(|node| is_main(&map.symbols[*node])).map(|node| self.entry(&map.symbols[node]));
        self.list("entry_points", "Entry points", mains.collect(), self.short());
        let is_central =
            |node: &usize| users[*node] > 0 && (is_type(&map.symbols[*node]) || is_callable(&map.symbols[*node]));
        let mut central: Vec<_> = nodes.filter(is_central).collect();
        central.sort_by_key(|node| Reverse(users[*node]));
        central.truncate(self.request.limit.unwrap_or(self.by_detail(5, 15, 60)));
        let entry = |node: usize| Entry { note: counted(users[node], "file"), ..self.entry(&map.symbols[node]) };
        self.list("central", "Used by the most other files", central.into_iter().map(entry).collect(), usize::MAX);
        Ok(())
    }

    pub(super) fn stats(&mut self) -> Result<()> {
        let files = match self.request.target.trim() {
            "" => self.graph.files("")?,
            scope => self.scope(scope)?.1,
        };
        self.count(&files);
        let (mut kinds, mut tests) = (BTreeMap::<&str, usize>::new(), 0);
        let names =
            ["calls", "inferred_calls", "unresolved_calls", "imports", "inheritance", "overrides", "other_uses"];
        let mut edges = [0; 7];
        for file in &files {
            for symbol in self.graph.symbols_of(file)? {
                *kinds.entry(symbol.label()).or_default() += 1;
                tests += usize::from(symbol.is_test);
            }
            for edge in self.graph.edges_of(file)? {
                edges[1] += usize::from(edge.is_inferred && edge.relation == Relation::Call);
                edges[match (edge.relation, edge.target) {
                    (Relation::Call, Some(_)) => 0,
                    (Relation::Call, None) => 2,
                    (_, None) => continue,
                    (Relation::Import, _) => 3,
                    (Relation::Inherit, _) => 4,
                    (Relation::Override, _) => 5,
                    (Relation::TypeUse | Relation::Mention, _) => 6,
                }] += 1;
            }
        }
        self.figure("tests", tests);
        names.into_iter().zip(edges).for_each(|(name, count)| self.figure(name, count));
        self.list_languages(&files);
        let kind =
            |(kind, count): (&str, usize)| Entry { kind: kind.to_owned(), note: count.to_string(), ..Entry::default() };
        self.list("kinds", "Kinds of symbol", kinds.into_iter().map(kind).collect(), usize::MAX);
        let left_out =
            |file: &Rc<File>| Some(Entry { path: file.path.clone(), note: file.left_out.clone()?, ..Entry::default() });
        self.list("left_out", "Left out", files.iter().filter_map(left_out).collect(), self.short());
        self.explain("Inferred calls are those among the sure ones that rest on the receiver's type.")
    }

    pub(super) fn built(&mut self) -> Result<()> {
        self.count(&self.graph.files("")?);
        self.figure("parsed_now", self.graph.changes.parsed);
        self.figure("resolved_now", self.graph.changes.resolved);
        self.explain("The code graph is up to date.")
    }

    fn count(&mut self, files: &[Rc<File>]) {
        let left_out = files.iter().filter(|file| file.left_out.is_some()).count();
        self.figure("files", files.len() - left_out);
        self.figure("lines", files.iter().map(|file| file.lines as usize).sum());
        self.figure("symbols", files.iter().map(|file| file.symbols as usize).sum());
        if left_out > 0 {
            self.figure("files_left_out", left_out);
        }
    }

    fn list_languages(&mut self, files: &[Rc<File>]) {
        let languages = sizes(files.iter().filter(|file| file.left_out.is_none()), |file| &file.language);
        let entry =
            |(name, size): (&str, Size)| Entry { name: name.to_owned(), note: described(size), ..Entry::default() };
        self.list("languages", "Languages", languages.into_iter().map(entry).collect(), usize::MAX);
    }
}

/// The folders and files of the scope, the largest first. While there is room, the largest folder gives way to its parts.
fn parts<'a>(files: &'a [Rc<File>], scope: &str, limit: usize) -> Vec<(&'a str, Size)> {
    let inside = |folder: &str| {
        let part = |file: &'a File| {
            file.path[folder.len()..].find('/').map_or(&*file.path, |end| &file.path[..=folder.len() + end])
        };
        sizes(files.iter().filter(|file| file.path.starts_with(folder)), part)
    };
    let mut parts = inside(&if scope.is_empty() { String::new() } else { format!("{scope}/") });
    let total: usize = parts.iter().map(|(_, (_, lines))| lines).sum();
    while let Some(largest) = parts.iter().position(|(path, _)| path.ends_with('/')) {
        let (path, (_, lines)) = parts[largest];
        let (inner, is_nearly_all) = (inside(path), 4 * lines > 3 * total);
        if parts.len() + inner.len() > limit.saturating_add(1) && !is_nearly_all {
            break;
        }
        parts.splice(largest..=largest, inner);
        parts.sort_by_key(|(_, (_, lines))| Reverse(*lines));
    }
    parts
}

/// The largest first.
fn sizes<'a>(files: impl Iterator<Item = &'a Rc<File>>, key: impl Fn(&'a File) -> &'a str) -> Vec<(&'a str, Size)> {
    let mut sizes = BTreeMap::<&str, Size>::new();
    for file in files {
        let size = sizes.entry(key(file)).or_default();
        *size = (size.0 + 1, size.1 + file.lines as usize);
    }
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, (_, lines))| Reverse(*lines));
    sizes
}

fn described((files, lines): Size) -> String {
    format!("{}, {}", counted(files, "file"), counted(lines, "line"))
}
