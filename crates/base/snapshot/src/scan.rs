//! Brings a snapshot up to date, on several cores. It lists only folders, and reads only files, whose stamps differ.
//!
//! A stamp is trusted only if it had settled when the scan began.

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::SystemTime,
};

use hilt_sys::disk::{Kind, OpenFolder, Stamp};
use rayon::prelude::*;

use crate::{
    Id, Options, Reason,
    objects::Objects,
    rules::{Rules, Verdict},
    tree::{Entry, Folder, Listing, Node},
};

const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 100;
const MAX_THREADS: usize = 8;
const STACK_BYTES: usize = 16 << 20;
/// What an entry has until it is looked at, and a repository's data always: git changes it by merely looking.
const BLANK: Stamp = Stamp { kind: Kind::Special, mode: 0, size: 0, inode: 0, modified: 0, changed: 0 };

struct Scan<'a> {
    objects: &'a Objects,
    options: &'a Options,
    began: SystemTime,
    entries: AtomicUsize,
}

/// The folder whose entries are being looked at.
struct Here<'a> {
    path: &'a Path,
    open: OpenFolder,
    depth: usize,
    rules: Rules,
    has_new_rules: bool,
}

/// `earlier` is the id of `listing`, if that is not new. After an error the listing is of no use.
pub(crate) fn run(listing: &mut Listing, earlier: Option<Id>, objects: &Objects, options: &Options) -> io::Result<Id> {
    let began = SystemTime::now();
    let (scan, root) = (Scan { objects, options, began, entries: AtomicUsize::new(0) }, &options.root);
    let open = OpenFolder::new(root)?;
    let has_new_names = relist(listing, root)?;
    // Someone who works in a virtual environment's own folder wants it covered.
    let holds = |name: &str| name.starts_with(".git") && listing.find(name.as_bytes()).is_some();
    let rules = Rules::above(root).inside(root, None, holds);
    let here = Here { path: root, open, depth: 0, has_new_rules: rules.fingerprint != listing.rules, rules };
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let has_changed = pool.map_err(io::Error::other)?.install(|| scan.entries(listing, &here))? || has_new_names;
    earlier.filter(|_| !has_changed).map_or_else(|| listing.save(objects), Ok)
}

// Each of these returns whether it changed anything. An error is the store's: what cannot be read is only left out.
impl Scan<'_> {
    fn entries(&self, listing: &mut Listing, here: &Here<'_>) -> io::Result<bool> {
        if self.entries.fetch_add(listing.entries.len(), Relaxed) > MAX_ENTRIES {
            return Err(io::Error::other(format!("the folder has more than {MAX_ENTRIES} files that are not ignored")));
        }
        let changes = listing.entries.par_iter_mut().map(|entry| self.entry(entry, here));
        let has_changed = changes.try_reduce(|| false, |one, other| Ok(one || other))?;
        listing.entries.retain(|entry| !matches!(entry.node, Node::Unknown));
        listing.rules = here.rules.fingerprint;
        Ok(has_changed || here.has_new_rules)
    }

    fn entry(&self, entry: &mut Entry, here: &Here<'_>) -> io::Result<bool> {
        if self.options.stop.load(Relaxed) {
            return Err(io::Error::other("the session is closing"));
        }
        let stamp = match here.open.stamp(entry.name()) {
            _ if matches!(entry.node, Node::LeftOut(Reason::Repository)) => return Ok(false),
            Ok(stamp) => stamp,
            Err(error) => {
                (entry.stamp, entry.node) = (BLANK, unreadable(&error));
                return Ok(true);
            }
        };
        let (is_same, was_settled) = (entry.stamp == stamp, entry.is_settled);
        if here.has_new_rules || entry.stamp.kind != stamp.kind || entry.stamp == BLANK {
            self.judge(entry, stamp, here);
        }
        if matches!(entry.node, Node::LeftOut(Reason::Repository)) {
            entry.stamp = BLANK;
            return Ok(true);
        }
        let is_known = is_same && was_settled;
        (entry.stamp, entry.is_settled) = (stamp, is_known || stamp.is_settled_by(self.began));
        let has_changed = match entry.node {
            Node::File(_) | Node::Link(_) | Node::LeftOut(Reason::Special) if is_known => false,
            Node::LeftOut(Reason::Ignored | Reason::Generated | Reason::Bulky | Reason::InLfs) => false,
            _ if stamp.kind == Kind::Folder => self.folder(entry, is_known.then_some(stamp), here)?,
            _ => {
                let node = self.read(entry, here)?;
                !are_alike(&std::mem::replace(&mut entry.node, node), &entry.node)
            }
        };
        Ok(has_changed || !is_same || was_settled != entry.is_settled)
    }

    /// Leaves an entry that is covered, and has no copy yet, as `Unknown`.
    fn judge(&self, entry: &mut Entry, stamp: Stamp, here: &Here<'_>) {
        let path = here.path.join(entry.name());
        let is_avoided = stamp.kind == Kind::Folder && path == *self.options.avoid;
        let verdict =
            if is_avoided { Verdict::LeftOut(Reason::Repository) } else { here.rules.judge(&path, stamp.kind) };
        let excluded = match verdict {
            Verdict::LeftOut(reason) => return entry.node = Node::LeftOut(reason),
            Verdict::Partly(reason) => Some(reason),
            Verdict::Covered => None,
        };
        match (&mut entry.node, stamp.kind) {
            (Node::Folder(folder), Kind::Folder) => folder.excluded = excluded,
            (_, Kind::Folder) => entry.node = Node::Folder(Box::new(Folder { excluded, ..Folder::default() })),
            (Node::File(_), Kind::File) | (Node::Link(_), Kind::Link) => {}
            _ => entry.node = Node::Unknown,
        }
    }

    /// `unchanged` is the folder's stamp, if that vouches for its list of names.
    fn folder(&self, entry: &mut Entry, unchanged: Option<Stamp>, above: &Here<'_>) -> io::Result<bool> {
        if !matches!(entry.node, Node::Folder(_)) {
            self.judge(entry, entry.stamp, above);
        }
        let path = above.path.join(entry.name());
        let Node::Folder(folder) = &mut entry.node else { return Ok(true) };
        let is_new = folder.id == Id::default();
        let opened = if above.depth < MAX_DEPTH { OpenFolder::new(&path) } else { Err(io::ErrorKind::Other.into()) };
        let needs_listing = is_new || unchanged.is_none();
        let listed = opened.and_then(|open| Ok((open, needs_listing && relist(&mut folder.listing, &path)?)));
        let (open, has_new_names) = match listed {
            Ok(listed) => listed,
            Err(error) => {
                entry.node = unreadable(&error);
                return Ok(true);
            }
        };
        let rules = above.rules.inside(&path, folder.excluded, |name| folder.listing.find(name.as_bytes()).is_some());
        let has_new_rules = rules.fingerprint != folder.listing.rules;
        let here = Here { path: &path, open, depth: above.depth + 1, rules, has_new_rules };
        let has_changed = self.entries(&mut folder.listing, &here)? || has_new_names || is_new;
        if has_changed {
            folder.id = folder.listing.save(self.objects)?;
        }
        Ok(has_changed)
    }

    fn read(&self, entry: &Entry, here: &Here<'_>) -> io::Result<Node> {
        let contents = match contents(&here.open, &here.path.join(entry.name()), entry.stamp, self.options) {
            Ok(Ok(contents)) => contents,
            Ok(Err(reason)) => return Ok(Node::LeftOut(reason)),
            Err(error) => return Ok(unreadable(&error)),
        };
        let is_full = self.objects.size() >= self.options.max_store_bytes;
        if is_full && self.objects.size_of(Id::of(&contents)).is_none() {
            return Ok(Node::LeftOut(Reason::StoreFull));
        }
        let id = self.objects.put(&contents)?;
        Ok(if entry.stamp.kind == Kind::Link { Node::Link(id) } else { Node::File(id) })
    }
}

/// A file's bytes or a link's target, or why it has none to save.
pub(crate) fn contents(
    folder: &OpenFolder,
    path: &Path,
    stamp: Stamp,
    options: &Options,
) -> io::Result<Result<Vec<u8>, Reason>> {
    match stamp.kind {
        Kind::Link => Ok(Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes())),
        Kind::File if stamp.size > options.max_file_bytes => Ok(Err(Reason::TooLarge)),
        Kind::File => {
            let mut contents = Vec::with_capacity(stamp.size as usize + 1);
            let file = folder.open(path.file_name().unwrap_or_default())?;
            let length = file.take(options.max_file_bytes + 1).read_to_end(&mut contents)?;
            Ok(if length as u64 > options.max_file_bytes { Err(Reason::TooLarge) } else { Ok(contents) })
        }
        Kind::Folder | Kind::Special => Ok(Err(Reason::Special)),
    }
}

/// Makes the entries those that the folder has now. Returns whether any has come or gone.
fn relist(listing: &mut Listing, path: &Path) -> io::Result<bool> {
    let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().into_encoded_bytes().into_boxed_slice()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    names.dedup();
    if names.iter().eq(listing.entries.iter().map(|entry| &entry.name)) {
        return Ok(false);
    }
    let mut earlier = std::mem::take(&mut listing.entries).into_iter().peekable();
    let entry = |name: Box<[u8]>| {
        while earlier.next_if(|entry| entry.name < name).is_some() {}
        let known = earlier.next_if(|entry| entry.name == name);
        known.unwrap_or(Entry { name, stamp: BLANK, is_settled: false, node: Node::Unknown })
    };
    listing.entries = names.into_iter().map(entry).collect();
    Ok(true)
}

fn unreadable(error: &io::Error) -> Node {
    if error.kind() == io::ErrorKind::NotFound { Node::Unknown } else { Node::LeftOut(Reason::Unreadable) }
}

fn are_alike(one: &Node, other: &Node) -> bool {
    match (one, other) {
        (Node::File(one), Node::File(other)) | (Node::Link(one), Node::Link(other)) => one == other,
        (Node::LeftOut(one), Node::LeftOut(other)) => one == other,
        _ => false,
    }
}
