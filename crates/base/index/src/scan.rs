//! Finds the source files. It lists a folder only if its stamp differs, and judges a name only if the rules do.
//!
//! No link is followed, and an ignored folder is never entered.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::SystemTime,
};

use hilt_resolve::Unit;
use hilt_snapshot::{
    Reason,
    rules::{Rules, Verdict},
};
use hilt_sys::{
    AbsPath,
    disk::{Kind, OpenFolder},
    git::Repository,
    text::is_obeyed,
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{Control, Error, Result, fingerprint, watcher::Watcher, workers};

const MAX_FILES: usize = 50_000;
const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 100;

/// Stands for a stamp, and vouches for the contents.
pub(crate) type Mark = i64;
/// Vouches for nothing: the stamp is too recent, or is not known.
pub(crate) const UNSETTLED: Mark = 0;
/// Of a file or folder whose name is not UTF-8, or would not stay on one line of an answer. It is never opened.
pub(crate) const MISNAMED: Mark = 1;

/// The user's patterns, written as in `.gitignore`.
pub struct Exclusions {
    patterns: Gitignore,
    fingerprint: i64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Folder {
    mark: Mark,
    /// Those by which its entries were judged.
    rules: i64,
    /// Git ignores it, but tracks some of its files.
    is_ignored: bool,
    /// How many names it has, of any kind.
    size: usize,
    /// Those that the rules depend on.
    landmarks: Vec<String>,
    /// Its folders and source files, sorted.
    entries: Vec<(String, Node)>,
    /// Those that are [`MISNAMED`], under names with escapes.
    misnamed: Vec<(String, Node)>,
}

#[derive(Serialize, Deserialize)]
enum Node {
    File(Mark),
    Folder(Box<Folder>),
    LeftOut(Kind),
}

pub(crate) struct Scan<'a> {
    root: &'a AbsPath,
    open: OpenFolder,
    exclusions: &'a Exclusions,
    watcher: Option<&'a Watcher>,
    /// The folders that may have changed, and those above them. `None` stands for all.
    only: Option<FxHashSet<String>>,
    control: Control<'a>,
    began: SystemTime,
    entries: AtomicUsize,
    files: AtomicUsize,
}

impl Exclusions {
    /// The error says which pattern is wrong.
    pub fn new(patterns: &[String]) -> std::result::Result<Self, String> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            builder.add_line(None, pattern).map_err(|error| error.to_string())?;
        }
        Ok(Self { patterns: builder.build().map_err(|error| error.to_string())?, fingerprint: fingerprint(patterns) })
    }
}

impl Folder {
    pub(crate) fn files(&self) -> Vec<(String, Mark)> {
        let mut files = Vec::new();
        self.gather("", &mut files);
        files
    }

    fn gather(&self, path: &str, files: &mut Vec<(String, Mark)>) {
        let misnamed = self.misnamed.iter().filter(|(_, node)| !matches!(node, Node::LeftOut(_)));
        files.extend(misnamed.map(|(name, _)| (join(path, name), MISNAMED)));
        for (name, node) in &self.entries {
            match node {
                Node::File(mark) => files.push((join(path, name), *mark)),
                Node::Folder(folder) => folder.gather(&join(path, name), files),
                Node::LeftOut(_) => {}
            }
        }
    }

    fn holds(&self, name: &str) -> bool {
        self.landmarks.iter().any(|landmark| landmark == name)
    }
}

impl Node {
    fn kind(&self) -> Kind {
        match self {
            Self::File(_) => Kind::File,
            Self::Folder(_) => Kind::Folder,
            Self::LeftOut(kind) => *kind,
        }
    }
}

// What returns a `bool` says whether anything has changed, or may have.
impl<'a> Scan<'a> {
    pub(crate) fn new(
        root: &'a AbsPath,
        exclusions: &'a Exclusions,
        watcher: Option<&'a Watcher>,
        only: Option<FxHashSet<String>>,
        control: Control<'a>,
    ) -> Result<Self> {
        let open = OpenFolder::new(root).map_err(|error| Error::Refused(format!("Cannot read {root}: {error}.")))?;
        let (began, entries, files) = (SystemTime::now(), AtomicUsize::new(0), AtomicUsize::new(0));
        Ok(Self { root, open, exclusions, watcher, only, control, began, entries, files })
    }

    pub(crate) fn run(&self, tree: &mut Folder) -> Result<bool> {
        let rules = Rules::above(self.root);
        if self.only.is_some() {
            return self.folder(tree, "", &rules);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers::count()).stack_size(hilt_resolve::STACK);
        pool.build().map_err(workers::no_thread)?.install(|| self.folder(tree, "", &rules))
    }

    fn folder(&self, folder: &mut Folder, path: &str, above: &Rules) -> Result<bool> {
        self.control.check()?;
        // Before the look, so that nothing can fall between the two.
        self.watcher.inspect(|watcher| watcher.add(self.root, path));
        let mark = self.mark(if path.is_empty() { "." } else { path });
        let is_listed = mark != UNSETTLED && mark == folder.mark;
        if !is_listed {
            self.list(folder, path)?;
            folder.mark = mark;
        }
        count(&self.entries, folder.size, MAX_ENTRIES, "files that are not ignored")?;
        if folder.holds(".git") {
            self.watcher.inspect(|watcher| watcher.always_look_at(path));
        }
        let own = (folder.is_ignored || !folder.landmarks.is_empty()).then(|| {
            // Someone who works in a virtual environment's own folder wants it covered.
            let holds = |name: &str| folder.holds(name) && (!path.is_empty() || name.starts_with(".git"));
            above.inside(&self.root.join(path), folder.is_ignored.then_some(Reason::Ignored), holds)
        });
        let rules = own.as_ref().unwrap_or(above);
        let in_force = fingerprint((rules.fingerprint, self.exclusions.fingerprint));
        let has_new_rules = std::mem::replace(&mut folder.rules, in_force) != in_force;
        if has_new_rules || !is_listed {
            let all = folder.entries.iter_mut().chain(&mut folder.misnamed);
            all.for_each(|(name, node)| self.judge(node, &join(path, name), rules));
        }
        let files = folder.entries.iter().filter(|(_, node)| matches!(node, Node::File(_))).count();
        count(&self.files, files, MAX_FILES, "source files")?;
        let visit = |(name, node): &mut (String, Node)| match node {
            Node::LeftOut(_) => Result::Ok(false),
            Node::File(known) => {
                let mark = self.mark(&join(path, name));
                Ok(std::mem::replace(known, mark) != mark || mark == UNSETTLED)
            }
            Node::Folder(inner) => {
                let path = join(path, name);
                let may_differ = self.only.as_ref().is_none_or(|only| only.contains(&path));
                Ok((may_differ || has_new_rules || inner.rules == 0) && self.folder(inner, &path, rules)?)
            }
        };
        let has_changed = match self.only {
            Some(_) => folder.entries.iter_mut().try_fold(false, |any, entry| visit(entry).map(|this| any || this)),
            None => folder.entries.par_iter_mut().map(visit).try_reduce(|| false, |one, other| Ok(one || other)),
        };
        Ok(has_changed? || has_new_rules || !is_listed)
    }

    /// A folder that cannot be read is empty.
    fn list(&self, folder: &mut Folder, path: &str) -> Result<()> {
        let (mut found, mut misnamed) = (Vec::new(), BTreeMap::new());
        (folder.size, folder.landmarks) = (0, Vec::new());
        for entry in fs::read_dir(self.root.join(path)).into_iter().flatten().map_while(|entry| entry.ok()) {
            folder.size += 1;
            if folder.size > MAX_ENTRIES {
                return Err(too_many(MAX_ENTRIES, "files that are not ignored"));
            }
            let Ok(kind) = entry.file_type() else { continue };
            let plain = entry.file_name().into_string().ok().filter(|name| !name.contains(is_obeyed));
            let (is_plain, name) = (plain.is_some(), plain.unwrap_or_else(|| escaped(&entry.file_name())));
            let kind = if Rules::depend_on(&name) {
                folder.landmarks.push(name);
                continue;
            } else if kind.is_dir() && path.matches('/').count() < MAX_DEPTH {
                Kind::Folder
            } else if kind.is_file() && Unit::is_wanted(&join(path, &name)) {
                Kind::File
            } else {
                continue;
            };
            if is_plain {
                found.push((name, kind));
            } else {
                misnamed.insert(name, Node::LeftOut(kind));
            }
        }
        // Another file may be called just what an escaped name reads as.
        found.iter().for_each(|(name, _)| drop(misnamed.remove(name)));
        folder.misnamed = misnamed.into_iter().collect();
        found.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        folder.landmarks.sort_unstable();
        let mut earlier = std::mem::take(&mut folder.entries).into_iter().peekable();
        let entry = |(name, kind): (String, Kind)| {
            while earlier.next_if(|(known, _)| *known < name).is_some() {}
            earlier
                .next_if(|(known, node)| *known == name && node.kind() == kind)
                .unwrap_or((name, Node::LeftOut(kind)))
        };
        folder.entries = found.into_iter().map(entry).collect();
        // A linked worktree is a second copy of the project.
        let is_copy = || Repository { root: self.root.join(path) }.common_dir().is_some();
        if !path.is_empty() && folder.holds(".git") && is_copy() {
            (folder.entries, folder.misnamed) = Default::default();
        }
        Ok(())
    }

    fn judge(&self, node: &mut Node, path: &str, rules: &Rules) {
        let kind = node.kind();
        let is_excluded = self.exclusions.patterns.matched(path, kind == Kind::Folder).is_ignore();
        let is_ignored = match rules.judge(&self.root.join(path), kind) {
            Verdict::Covered if !is_excluded => false,
            Verdict::Partly(Reason::Ignored) if !is_excluded => true,
            _ => return *node = Node::LeftOut(kind),
        };
        match node {
            Node::Folder(folder) => folder.is_ignored = is_ignored,
            Node::LeftOut(Kind::Folder) => *node = Node::Folder(Box::new(Folder { is_ignored, ..Folder::default() })),
            Node::LeftOut(_) => *node = Node::File(UNSETTLED),
            Node::File(_) => {}
        }
    }

    fn mark(&self, path: &str) -> Mark {
        self.open
            .stamp(path.as_ref())
            .ok()
            .filter(|stamp| stamp.is_settled_by(self.began))
            .map_or(UNSETTLED, fingerprint)
    }
}

fn escaped(name: &OsStr) -> String {
    let quoted = format!("{name:?}");
    quoted[1..quoted.len() - 1].to_owned()
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

fn count(counter: &AtomicUsize, more: usize, limit: usize, what: &str) -> Result<()> {
    if counter.fetch_add(more, Relaxed) + more > limit { Err(too_many(limit, what)) } else { Ok(()) }
}

fn too_many(limit: usize, what: &str) -> Error {
    Error::Refused(format!(
        "This folder has more than {limit} {what}, which is too many for the code graph. \
         Work in a subfolder, or name folders to leave out in the setting graph.exclude."
    ))
}
